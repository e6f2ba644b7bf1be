// What a caller gives a run, and what it gets back.
import type { ExitCode } from "../base/errors.ts";
import type { ProxyClient } from "../host/client.ts";
import type { Claim } from "../rules/claim.ts";
import type { Result } from "../rules/result.ts";
import type { WorkRole } from "../rules/roles.ts";
import type { Unchecked } from "../rules/spec/unchecked.ts";
import type { Tier } from "../rules/tiers.ts";
import type { CheckOptions } from "../task/check.ts";
import type { CriticVerdict } from "./critic-verdict.ts";
import type { Cause, Status } from "./halt.ts";
import type { Work } from "./jobs.ts";
import type { TierSpend } from "./spend.ts";
import type { LostLine } from "./tree/lost-lines.ts";

export interface RunOptions extends Pick<CheckOptions, "timeoutSeconds" | "keepEnv" | "signal"> {
  client: ProxyClient;
  /** Where the edits are made and the checks run. The plan may be somewhere else. */
  root: string;
  /** A plan or a spec that has been read, or a goal for the planner. */
  source: { work: Work } | { goal: string };
  /** The ids of the steps that passed in another worktree, and whose edits this one has. */
  passedElsewhere?: string[];
  /** Replaces a spec's command. In a plan it stands in for a missing one, and is the last check. */
  verify?: string;
  /** `claude`, `codex`, `opencode` or a shell command, in place of the built-in executor. */
  agent?: string;
  /** Where the proxy that an agent is given finds its fleet and ledger. */
  registry?: string;
  data?: string;
  /** A role or an endpoint to ask in place of the executor role. */
  model?: string;
  /** The lowest tier that a step starts on. */
  tier?: Tier;
  insist?: boolean;
  holdOnFail?: boolean;
  /** Runs the commands that the planner wrote, unseen. */
  trustPlan?: boolean;
  /** Forgets an earlier run's plan and passed steps. */
  fresh?: boolean;
  /** Commits each step that passes. */
  commit?: boolean;
  /** The commit that the critic's diff starts from, where some of the work was committed before this run. */
  since?: string;
  /** Shows the operator what the planner wrote. Without it, no command of the planner's is approved. */
  approve?(proposal: Proposal): Promise<boolean>;
  onEvent?(event: RunEvent): void;
}

export interface Proposal {
  path: string;
  steps: { title: string; scope: string[]; command: string }[];
  /** Those that the operator has neither given nor approved. There may be none. */
  commands: string[];
}

export type RunEvent =
  | { type: "role"; from: WorkRole | null; to: WorkRole }
  | { type: "plan"; path: string; steps: number }
  | { type: "step"; step: number; of: number; title: string; passed_earlier: boolean }
  /** Sent before a call and for each piece of its reply, and left out of the record. `tokens` is an estimate. */
  | { type: "streaming"; label: string; endpoint: string; tokens: number }
  | { type: "reply"; endpoint: string; tier: string; tokens: number }
  | { type: "check"; command: string; purpose?: string }
  | { type: "attempt"; step: number } & Attempt
  | { type: "escalation"; message: string }
  | { type: "suggestion"; line: string; moved_to: string | null }
  | { type: "handoff"; continuation: number; remaining: string[] }
  | { type: "notice"; message: string };

export interface Attempt {
  attempt: number;
  model: string;
  tier: string;
  tokens: number;
  claimed: Claim;
  result: Result;
  /** Null unless it counts against the model. */
  failure: string | null;
}

export interface Review {
  /** `unreadable` is a reply with no clear verdict. `skipped` means that no model could be asked, and `findings` says why. */
  verdict: CriticVerdict | "unreadable" | "skipped";
  findings: string;
  /** Where the whole reply is. */
  transcript: string | null;
}

export interface StepResult {
  step: number;
  title: string;
  task_id: string;
  command: string;
  /** `undone` is a repair that did not pass. */
  status: "passed" | "passed-earlier" | "not-run" | "undone" | Cause;
  attempts: Attempt[];
  /** It passed, now or in an earlier run, and its check showed nothing new. */
  unproven: boolean;
  /** The files that it left changed. */
  changed: string[];
  /** Why a pass is unproven, and what a reviewer should look at: changed tests, and code that may fool a check. */
  remarks: string[];
  /** All that is relayed of the executor's last reply. */
  footer: string | null;
  /** The built-in executor's edits, whether they were kept or undone. */
  patches: string[];
}

/** Also the run's record. Paths of Anchor's own files are absolute. */
export interface RunResult {
  status: Status;
  /** Null when it passed. */
  cause: Cause | null;
  exit_code: ExitCode;
  /** What happened, and what to do next. */
  message: string;
  /** Seconds since the epoch, when the status is `out-of-capacity`. */
  reset_at: number | null;
  human_report: string | null;
  /** The plan or spec. */
  file: string | null;
  steps: StepResult[];
  review: Review | null;
  spend: TierSpend[];
  /** A git ref to the uncommitted work that the run found, if there was any. */
  snapshot: string | null;
  /** The uncommitted lines that the run's edits took out. The snapshot has them. */
  lost_lines: LostLine[];
  /** What the plan or spec asks for, and no command checked. */
  unchecked: Unchecked[];
  events: (RunEvent & { at: number })[];
  record: string;
}
