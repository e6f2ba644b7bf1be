// What "anchor exec" prints when the agent has gone.
import type { AgentRun } from "../../agents/run-agent.ts";
import { spendOf } from "../../agents/session/messages.ts";
import type { SessionEnd } from "../../agents/session/run-session.ts";
import { counted, listed } from "../../base/format.ts";
import { describeResult, resultOf } from "../../rules/result.ts";
import type { Verification } from "../../task/verification.ts";
import { describeVerification } from "../tasks/attempt.ts";

const UNTRUSTED = "Codex ran none of Anchor's hooks, so its work could be checked only after it had exited. " +
  "To have each turn checked, trust the hooks when an interactive Codex asks.";

export function describeSession(
  { agent, attempts, unchecked, hadHooks, conversation, view }: SessionEnd,
  { program, hasSpec }: { program: string; hasSpec: boolean },
): string {
  const last = attempts.at(-1);
  const history = view.outcomes.map((outcome) =>
    `${outcome.model === "unknown" ? "" : `${outcome.model}: `}${
      outcome.reply_fault === "loop" ? "looped" : describeResult(resultOf(outcome))
    }`
  );
  const isStopUntold = agent.stopped && last?.next?.message !== view.next.message;
  return [
    last && failedCheckOf(last),
    [describeAgent(agent), spendOf(view)].filter(Boolean).join(" "),
    history.length > (last ? 1 : 0) && `Attempts on ${view.task_id}:\n${listed(history.slice(-10))}`,
    last && describeVerification(last),
    !last && unchecked.length === 0 && (hasSpec || agent.idle ? "No outcome is recorded." : "No turn was checked."),
    unchecked.length > 0 &&
    `The last turn did not end, so these changes have no verdict. "anchor verify" checks them.\n${listed(unchecked)}`,
    isStopUntold && view.next.message,
    view.halt?.message,
    // The command that Claude Code prints names a settings file that is gone by now.
    program === "claude" && conversation && `To go on with it: anchor exec -- claude --resume ${conversation}`,
    program === "codex" && !hadHooks && !agent.idle && UNTRUSTED,
  ].filter(Boolean).join("\n");
}

/** The evidence from the check's command on. The reason before that is given with the result. */
function failedCheckOf({ check, evidence }: Verification): string | undefined {
  return check?.exit ? /^\$ [^]*/m.exec(evidence)?.[0] : undefined;
}

function describeAgent({ exit, calls }: AgentRun): string {
  if (calls > 0) return `Agent: exit ${exit}, ${counted(calls, "model call")}.`;
  return `Agent: exit ${exit}. The proxy served it no model call: its calls were refused, or went elsewhere with no budget.`;
}
