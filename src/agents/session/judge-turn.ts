// Makes a turn into an attempt, and decides whether its failure goes back to the model.
import { join, relative } from "node:path";
import { isRole } from "../../fleet/registry.ts";
import { claimOfMessage } from "../../rules/claim.ts";
import { FAILURES_TO_STOP } from "../../rules/stop.ts";
import { RUNGS } from "../../rules/tiers.ts";
import { judgeAttempt } from "../../task/attempt.ts";
import { baselineCheck, baselineOf, takeBaseline } from "../../task/baseline.ts";
import { type Baseline, excusing, type SharedStatus } from "../../task/changes.ts";
import { keepCopies } from "../../task/tree/copies.ts";
import { requireTop, workChanges } from "../../task/gate.ts";
import { projectTask } from "../../task/project-task.ts";
import type { Task } from "../../task/task.ts";
import type { Verification } from "../../task/verification.ts";
import type { HookAnswer } from "../hooks/protocol.ts";
import { describeAttempt, feedbackOn } from "./messages.ts";
import { beginTurn, type Session, type TurnChanges, type TurnEnd } from "./session.ts";
import { isSavedByOthers } from "./tool-times.ts";

/** The stop rule ends a turn before this. Codex and OpenCode have no limit of their own. */
const MAX_HANDED_BACK = RUNGS.length * FAILURES_TO_STOP - 1;
/** No test depends on these, so the person's edit of one needs no new baseline. */
const PROSE = /\.(?:md|rst|adoc)$/i;

/** With no spec, a test that was already red counts only as far as the model's own words go. */
const OLD_FAILURES = { "all-pass": "blamed", "mended": undefined, "none": "excused" } as const;

export async function judgeTurn(
  session: Session,
  { end, changes, notes, status }: { end: TurnEnd; changes: TurnChanges; notes: string[]; status: SharedStatus },
): Promise<HookAnswer> {
  const { state, spec } = session;
  const { turn, tools } = state;
  const client = await session.client();
  const task = spec ?? { ...projectTask({ ...state, request: turn.request }), ...stateOf(session) };
  const persons = await setApartPersonsFiles(session, task, changes.persons);
  const hasCalls = await client.task(state.id).then(({ attempt }) => attempt.length > 0, () => false);

  // A run with the old tests rewrites files, which must not make them look like the person's.
  const run = { id: "check", from: Date.now(), to: undefined as number | undefined };
  tools?.runs.push(run);
  const settings = { ...session.settings, status, onNote: (note: string) => notes.push(note) };
  const command = state.command!;
  const before = task.baseline && baselineCheck(task.root, task.baseline, command);
  if (task.baseline && (!before || before.missing)) {
    await takeBaseline(task.root, task.baseline, { ...settings, command });
  }
  const verification = await judgeAttempt(client, task, {
    ...settings,
    commands: [command],
    oldFailures: spec ? undefined : OLD_FAILURES[turn.claim ?? "none"],
    isPersons: (path) => persons.has(path),
    message: end.text || undefined,
    claimed: end.text ? claimOfMessage(end.text) : undefined,
    model: hasCalls ? undefined : end.model || undefined,
  }).finally(() => run.to = Date.now());
  session.onAttempt?.(verification);

  const goesOn = end.canHold && mayTryAgain(session, verification, end.model);
  const view = await client.task(state.id).catch(() => undefined);
  const notice = [describeAttempt(verification, { view, goesOn, isSession: !spec }), ...notes].join("\n");
  if (goesOn) {
    // The model that takes over has to finish the work, but does not answer for another's "all tests pass".
    if (verification.next?.action === "escalate-tier" && turn.claim === "all-pass") turn.claim = "mended";
    Object.assign(turn, { isOpen: true, handedBack: turn.handedBack + 1, lastSeen: task.lastSeen });
    return { notice, feedback: feedbackOn(verification) };
  }
  state.isStopped = verification.next?.action === "human-report";
  await beginTurn(session, status);
  return { notice };
}

function stateOf({ state: { turn } }: Session): Pick<Task, "start" | "baseline" | "lastSeen"> {
  return { start: turn.found.tree, baseline: turn.found, lastSeen: turn.lastSeen ?? turn.found.key };
}

/** Counts the person's files as having been there from the start, so that neither they nor what they break is the model's. */
async function setApartPersonsFiles({ state, spec }: Session, task: Task, ofTurn: string[]): Promise<Set<string>> {
  const { root, tools, turn } = state;
  if (!tools || !task.start) return new Set();
  // A spec's gate also sees what was saved between turns.
  const earlier = spec ? (await workChanges(task)).changed : [];
  const persons = new Set([...ofTurn, ...earlier.filter((path) => isSavedByOthers(tools, join(root, path)))]);
  if (persons.size === 0) return persons;

  const top = requireTop(root);
  const paths = [...persons].map((path) => relative(top, join(root, path)));
  const rebased = async ({ tree: old, key }: Baseline): Promise<Baseline> => {
    const tree = await excusing(top, old, paths);
    keepCopies(top, tree);
    return paths.every((path) => PROSE.test(path)) ? { tree, key } : baselineOf(root, tree, task.file?.path);
  };
  task.start = await excusing(top, task.start, paths);
  task.baseline &&= await rebased(task.baseline);
  turn.found = await rebased(turn.found);
  return persons;
}

/** Only a call that names a role can be moved up a tier. With no ledger to count, a model gets its one retry. */
function mayTryAgain({ state: { turn } }: Session, { result, next }: Verification, model: string): boolean {
  if ((result !== "failed" && result !== "weakened") || turn.handedBack >= MAX_HANDED_BACK) return false;
  if (!next) return turn.handedBack === 0;
  return next.action === "continue" || (next.action === "escalate-tier" && (isRole(model) || model === "auto"));
}
