// The end of an attempt, whoever made it: the gate, the check, the comparison with the baseline, and one outcome.
import { AnchorError, Exit, type ExitCode } from "../base/errors.ts";
import { type ProxyClient, ProxyError } from "../host/client.ts";
import type { OutcomeReport, TaskView } from "../proxy/api.ts";
import { whyBlocked } from "../rules/blocked.ts";
import { isPassing } from "../rules/result.ts";
import type { Terms } from "../rules/spec/terms.ts";
import { describeUnchecked } from "../rules/spec/unchecked.ts";
import { FAILURES_TO_STOP, NO_VERDICTS } from "../rules/stop.ts";
import { baselineOf, cacheCheck } from "./baseline.ts";
import { CannotCheck } from "./cannot-check.ts";
import { type Baseline, readTree, SharedStatus } from "./changes.ts";
import { describeCheck } from "./check.ts";
import {
  describeViolations,
  exitOfGate,
  type GateOptions,
  type GateResult,
  requireTop,
  runGate,
  workChanges,
} from "./gate.ts";
import { deliverOutcome } from "./outbox.ts";
import { secretsOf } from "./project-secrets.ts";
import { saveAfterAttempt, type Task } from "./task.ts";
import { type CheckSettings, recoverSwap } from "./tree/guarded-check.ts";
import { countTests } from "./verdict/compare.ts";
import { judgeCheck, type Judgement } from "./verdict/judge.ts";
import type { Verdict, WorkDone } from "./verdict/verdict.ts";
import { type Verification, writeVerification } from "./verification.ts";

export interface AttemptOptions
  extends GateOptions, CheckSettings, Pick<WorkDone, "oldFailures">, Pick<OutcomeReport, "model" | "claimed"> {
  /** The checks, in order, which stop at the first that does not pass. By default, the task's own command. */
  commands?: string[];
  /** The model's last message. By default, the last footer that the proxy saw. */
  message?: string;
  /** A file to write the filled verification template to. */
  report?: string;
}

/** What tooling found, before it is recorded. */
export interface Findings extends Verdict {
  gate: GateResult;
  /** One for each check that was run. */
  judgements?: Judgement[];
  fault?: OutcomeReport["reply_fault"];
}

/** Judges an attempt and records it. `role` defaults to executor. `task` is updated for its next attempt. */
export async function judgeAttempt(
  client: ProxyClient,
  task: Task,
  options: AttemptOptions = {},
): Promise<Verification> {
  const settings = { status: new SharedStatus(), ...options };
  return await recordAttempt(client, task, await examineAttempt(client, task, settings), settings);
}

/** A client, or a way to get one. Most attempts need none until they are recorded. */
type Ledger = ProxyClient | (() => Promise<ProxyClient>);

/** Gates an attempt and checks it, and records nothing. */
export async function examineAttempt(client: Ledger, task: Task, given: AttemptOptions): Promise<Findings> {
  const options = { status: new SharedStatus(), ...given };
  const { role = task.isDirected ? undefined : "executor", own = [], report, written, status } = options;
  await recoverSwap(task.root, status);
  const gate = await runGate(task, { ...options, role, own: [...own, report] });
  if (exitOfGate(gate) !== Exit.done) return { gate, result: "failed", reason: describeViolations(gate) };

  const tree = task.start && await treeNow(task, status);
  if (!written && (gate.changed.length === 0 || (tree && tree.key === task.lastSeen))) {
    const message = options.message ?? (await ledgerView(client, task))?.attempt[0]?.footer;
    const reason = message && whyBlocked(message, task.terms.text);
    if (reason) return { gate, result: "blocked", reason };
  }

  const changed = !written && task.keepsBaseline && task.baseline
    ? (await workChanges(task, { ...options, base: task.baseline.tree })).changed
    : gate.changed;
  const isLastTry = async (): Promise<boolean> => {
    const next = (await ledgerView(client, task))?.next;
    return next?.action === "continue" && next.failures === FAILURES_TO_STOP - 1;
  };
  const judgements: Judgement[] = [];
  for (const command of options.commands ?? [requireCommand(task.terms)]) {
    let judgement: Judgement;
    try {
      judgement = await judgeCheck(task, { ...options, command, changed, base: gate.base, isLastTry });
    } catch (error) {
      if (error instanceof CannotCheck) return { gate, result: "cannot-check", reason: error.message };
      throw error;
    }
    judgements.push(judgement);
    if (!isPassing(judgement.result)) return { gate, judgements, result: judgement.result, reason: judgement.reason };
    // The next task is likely to start from this tree.
    if (tree && tree.key !== task.baseline?.key) cacheCheck(task.root, tree, { command, check: judgement.check });
  }
  const best = judgements.find(({ result }) => result === "passed") ?? judgements.at(-1);
  return { gate, judgements, result: best?.result ?? "unproven", reason: best?.reason ?? "No check was run." };
}

/** Sends the attempt's one outcome to the ledger, and readies `task` for the next. */
export async function recordAttempt(
  client: ProxyClient,
  task: Task,
  findings: Findings,
  { model, claimed, report, status }: AttemptOptions = {},
): Promise<Verification> {
  const unrecorded = await withoutSecrets(task.root, verificationOf(task, findings));
  const { result, gate, check, evidence } = unrecorded;
  const { receipt, kept = null } = await deliverOutcome(client, task.root, {
    task_id: task.id,
    actual_verify_exit: check?.exit ?? null,
    scope_verdict: gate.scope_verdict === "inactive" ? null : gate.scope_verdict,
    role_verdict: gate.role_verdict,
    reply_fault: result === "weakened" ? "weakened-check" : findings.fault,
    proof: result === "passed" ? "fixed" : result === "unproven" ? "unproven" : null,
    no_verdict: NO_VERDICTS.find((name) => name === result),
    changed: gate.changed,
    tests: check?.tests,
    model,
    claimed: claimed ?? (result === "blocked" ? "blocked" : undefined),
    evidence: unrecorded.passed ? null : evidence,
  });
  const verification = { ...unrecorded, outcome: receipt?.outcome ?? null, next: receipt?.task.next ?? null, kept };
  if (report) {
    writeVerification(report, task.root, verification);
    status?.forget();
  }
  await handOn(task, findings, status);
  return verification;
}

/** A check's output is blanked already. A reason or a warning may quote a model, a test's name or a line of code. */
async function withoutSecrets(root: string, verification: Verification): Promise<Verification> {
  const { passed, reason, warnings, evidence } = verification;
  if (passed && warnings.length === 0) return verification;
  const secrets = await secretsOf(root);
  return {
    ...verification,
    reason: secrets.blank(reason),
    warnings: warnings.map((warning) => secrets.blank(warning)),
    evidence: secrets.blank(evidence),
  };
}

const MAX_REASON_CHARACTERS = 3000;
/** Within what the ledger keeps. */
const MAX_EVIDENCE_CHARACTERS = 3900;

/** The findings as they are reported, before the ledger has them. */
export function verificationOf({ id, terms }: Task, { result, reason, gate, judgements = [] }: Findings): Verification {
  const checks = judgements.map(({ check: { report, ...check } }) => ({
    ...check,
    tests: report && countTests(report),
  }));
  const last = judgements.at(-1)?.check;
  // The output of a check that exits 0 says only that all is well.
  const output = last && (last.exit !== 0 || isPassing(result)) ? describeCheck(last) : "";
  const said = reason.slice(0, output ? MAX_EVIDENCE_CHARACTERS / 4 : MAX_REASON_CHARACTERS);
  return {
    task_id: id,
    result,
    passed: isPassing(result),
    reason,
    gate,
    check: checks.at(-1) ?? null,
    checks,
    warnings: [...new Set(judgements.flatMap(({ warnings }) => warnings))],
    unchecked: terms.unchecked ?? [],
    evidence: [said, output].filter(Boolean).join("\n").slice(0, Math.max(MAX_EVIDENCE_CHARACTERS, output.length))
      .toWellFormed(),
    outcome: null,
    next: null,
    kept: null,
  };
}

async function handOn(task: Task, { result, gate, judgements = [] }: Findings, status?: SharedStatus): Promise<void> {
  if (!task.start) return;
  task.cleared = exitOfGate(gate) === Exit.done;
  if (isPassing(result)) task.keepsBaseline = false;
  else task.keepsBaseline ||= judgements.some(({ hasHarmedTests }) => hasHarmedTests);
  task.lastSeen = (await treeNow(task, status)).key;
  saveAfterAttempt(task);
}

async function treeNow({ root, file }: Task, status?: SharedStatus): Promise<Baseline> {
  return baselineOf(root, await readTree(requireTop(root), status), file?.path);
}

/** The task as the ledger has it. One that cannot be had must not keep the attempt from being judged. */
async function ledgerView(ledger: Ledger, task: Task): Promise<TaskView | undefined> {
  const client = typeof ledger === "function" ? await ledger() : ledger;
  try {
    return await client.task(task.id);
  } catch (error) {
    if (!(error instanceof ProxyError)) throw error;
  }
}

export function requireCommand(terms: Terms, given?: string): string {
  const command = given ?? terms.command;
  if (command?.trim()) return command;
  const fix = `Add one to ${terms.name} under "Definition of done", as in "- Verify by: \`npm test\`".`;
  throw new AnchorError(
    `There is no command to verify with. ${fix}\n${describeUnchecked(terms.unchecked ?? [])}`.trim(),
  );
}

export function exitOfVerification({ result, gate, next }: Verification): ExitCode {
  if (isPassing(result)) return Exit.done;
  if (result === "cannot-check") return Exit.badInput;
  const needsPerson = result === "blocked" || result === "tests-changed" || next?.action === "human-report";
  return exitOfGate(gate) || (needsPerson ? Exit.needsPerson : Exit.failed);
}
