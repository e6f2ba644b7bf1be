// The end of a turn: whether it was an attempt, and who hears the result. Judging it is the task's one path.
import { join, relative } from "node:path";
import { listed } from "../../base/format.ts";
import { claimOf, claimOfMessage, claimOnTests } from "../../rules/claim.ts";
import { extractFooter } from "../../rules/footer.ts";
import { statOf } from "../../system/files.ts";
import { gitRecords } from "../../system/git.ts";
import { ownWriters } from "../../system/own-writes.ts";
import { findRepository } from "../../system/root.ts";
import { NO_TEST_COMMAND } from "../../system/test-command.ts";
import { baselineCheck } from "../../task/baseline.ts";
import { SharedStatus } from "../../task/changes.ts";
import { requireTop, workChanges } from "../../task/gate.ts";
import type { HookAnswer } from "../hooks/protocol.ts";
import { beginTurn, type Session, type TurnChanges, type TurnEnd } from "./session.ts";
import { hasRunSince, isSavedByOthers } from "./tool-times.ts";

export async function endTurn(session: Session, end: TurnEnd): Promise<HookAnswer> {
  const { state } = session;
  const notes: string[] = [];
  if (end.hasBackgroundTasks && claimOfMessage(end.text) !== "success") return {};
  if (end.cwd && isAnotherWorktree(end.cwd, state.root)) {
    return {
      notice:
        `Anchor checks ${state.root}, and this turn ended in another worktree. Start the session there to have it checked.`,
    };
  }
  const mayHaveChanged = !state.tools || hasRunSince(state.tools, state.turn.at);
  if (mayHaveChanged) await session.firstCheck.done();
  const status = new SharedStatus();
  let changes: TurnChanges = mayHaveChanged ? await changesOfTurn(session, status) : { models: [], persons: [] };
  if (changes.models.length > 0 && !session.spec && await hasMovedToOlderCommits(session, status)) {
    const { request, claim } = state.turn;
    await beginTurn(session);
    Object.assign(state.turn, { request, claim });
    changes = { models: [], persons: [] };
    notes.push("Anchor: this turn brought in commits that it did not make, so its changes are not judged.");
  }

  const said = claimOnTests(end.text, { request: state.turn.request, hasChanges: changes.models.length > 0 }) ??
    (session.spec && isSuccessFooter(end.text) ? "mended" : undefined);
  state.turn.claim = said === "all-pass" ? said : state.turn.claim ?? said;
  if (state.turn.claim) await session.firstCheck.done();
  state.turn.isOpen = false;
  if (changes.models.length === 0 && !end.isOwed && !isClaimInDoubt(session)) return { notice: notes.join("\n") };
  if (!state.command) return { notice: NO_TEST_COMMAND };
  if (changes.persons.length > 0) {
    notes.push(`Saved while none of the agent's tools ran, and not counted as its work:\n${listed(changes.persons)}`);
  }
  const { judgeTurn } = await import("./judge-turn.ts");
  return await judgeTurn(session, { end, changes, notes, status });
}

export async function changesOfTurn(
  { state: { root, turn, tools }, spec, settings }: Session,
  status?: SharedStatus,
): Promise<TurnChanges> {
  const { changed } = await workChanges({ root, file: spec?.file }, {
    base: turn.found.tree,
    own: settings.own,
    status,
  });
  const top = requireTop(root);
  const writerOf = ownWriters(top);
  const { models = [], persons = [] } = Object.groupBy(changed, (path) => {
    const file = join(root, path);
    if (writerOf(relative(top, file)) && !tools?.files.includes(file)) return "checks";
    return tools && isSavedByOthers(tools, file) ? "persons" : "models";
  });
  return { models, persons };
}

function isAnotherWorktree(folder: string, root: string): boolean {
  const [here, home] = [statOf(folder) && findRepository(folder), findRepository(root)];
  return here?.commonDir === home?.commonDir && here?.top !== home?.top;
}

function isSuccessFooter(message: string): boolean {
  return claimOf(extractFooter(message).footer) === "success";
}

/** Whether the model says that the tests pass, on a tree where they are not known to. */
function isClaimInDoubt({ state: { root, turn, command } }: Session): boolean {
  return Boolean(turn.claim && command && baselineCheck(root, turn.found, command)?.exit !== 0);
}

/** After a pull or a change of branch, the tests that came and went are not the model's doing. */
async function hasMovedToOlderCommits({ state: { root, turn } }: Session, status: SharedStatus): Promise<boolean> {
  const { commit } = turn.found.tree;
  if (!commit || commit === (await status.read(requireTop(root))).head) return false;
  const before = `--before=@${Math.floor(turn.at / 1000) - 1}`;
  return (await gitRecords(root, ["log", "-z", "-1", "--format=%H", before, `${commit}...HEAD`, "--"])).length > 0;
}
