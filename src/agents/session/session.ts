// A person's conversation with an agent, followed through its hooks. Each turn that changes files is one attempt.
import type { ProxyClient } from "../../host/client.ts";
import type { Baseline, SharedStatus } from "../../task/changes.ts";
import type { CheckSettings } from "../../task/tree/guarded-check.ts";
import type { Task } from "../../task/task.ts";
import type { Verification } from "../../task/verification.ts";
import type { HookEvent } from "../hooks/protocol.ts";
import { endRuns, type ToolTimes } from "./tool-times.ts";

/** All that is remembered between events. It is plain JSON. */
export interface SessionState {
  id: string;
  root: string;
  /** The check. Without one, nothing is judged. */
  command: string | undefined;
  turn: Turn;
  /** Absent until a hook has run. */
  tools?: ToolTimes;
  /** The model was stopped, and the person has not spoken since. */
  isStopped?: boolean;
}

export interface Turn {
  at: number;
  /** The tree as the model found it. */
  found: Baseline;
  request: string;
  /** The model has not stopped since the person, or Anchor, last spoke to it. */
  isOpen: boolean;
  /** How often a failure has gone back to the model. */
  handedBack: number;
  /** What the model has said of the tests. It is held to that for the rest of the turn. */
  claim?: "all-pass" | "mended";
  /** The key of the tree as the turn's last attempt left it. */
  lastSeen?: string;
}

export interface Session {
  state: SessionState;
  /** The started task, if there is a spec. */
  spec?: Task;
  client(): Promise<ProxyClient>;
  settings: CheckSettings & { report?: string; own?: (string | undefined)[] };
  /** The check on the tree that the session began with. It runs while the person types. */
  firstCheck: { isDone(): boolean; done(): Promise<void> };
  onAttempt?(verification: Verification): void;
}

export type TurnEnd = Pick<HookEvent, "text" | "model" | "canHold"> & {
  hasBackgroundTasks?: boolean;
  cwd?: string;
  /** It is an attempt even if it changed nothing. */
  isOwed?: boolean;
};

/** Paths start from the root. */
export interface TurnChanges {
  models: string[];
  persons: string[];
}

/** Takes the tree as it is now for the start of the next turn. */
export async function beginTurn({ state, spec }: Session, status?: SharedStatus): Promise<void> {
  state.turn = await newTurn(state.root, spec, status);
  if (!state.tools) return;
  endRuns(state.tools);
  // A spec's gate looks back over all of the session's turns.
  if (spec) return;
  state.tools = { since: state.turn.at, runs: state.tools.runs.filter(({ to }) => to === undefined), files: [] };
}

export async function newTurn(root: string, spec?: Task, status?: SharedStatus): Promise<Turn> {
  const { currentBaseline } = await import("../../task/baseline.ts");
  const found = await currentBaseline(root, spec?.file?.path, status);
  return { at: Date.now(), found, request: "", isOpen: false, handedBack: 0 };
}
