// The hooks that "anchor init --hooks" installs. No Anchor outlives an event here, so a session is kept in a file.
import { join } from "node:path";
import { parseJson } from "../../base/json.ts";
import type { ProxyClient } from "../../host/client.ts";
import { readIfPresent, replaceFile, statOf } from "../../system/files.ts";
import { findRepository, projectRoot } from "../../system/root.ts";
import { pruneStore, storeFolder } from "../../task/tree/store.ts";
import type { Verification } from "../../task/verification.ts";
import { handleEvent } from "../session/events.ts";
import { newTurn, type SessionState } from "../session/session.ts";
import type { HookAnswer, HookEvent } from "./protocol.ts";

interface SavedSession extends SessionState {
  /** Set while a stop is being judged, so that the next event can tell if that hook was killed. */
  isJudging?: boolean;
}

const CUT_SHORT = 'Anchor\'s last check was cut short, so that work has no verdict. "anchor verify" runs the check.';

export async function handleProjectEvent(event: HookEvent, signal?: AbortSignal): Promise<HookAnswer> {
  if (["other", "status", "last-words"].includes(event.kind) || !event.conversation) return {};
  if (event.kind.startsWith("tool-") && !event.tool.mayWrite) return {};
  // The agent's shell may have moved to another folder since the session began.
  const root = projectRoot(Deno.env.get("CLAUDE_PROJECT_DIR") ?? (event.cwd || "."));
  if (!findRepository(root)) {
    return event.kind === "stop" ? { notice: "Anchor checks nothing outside a git repository." } : {};
  }

  const files = filesOf(root, event.conversation);
  using _lock = await lock(files.lock);
  const saved = parseJson(readIfPresent(files.state) ?? "") as SavedSession | undefined;
  const state: SavedSession = saved && event.kind !== "start" ? saved : await begin(root, event.conversation);
  const wasCutShort = saved?.isJudging;
  const save = (isJudging: boolean): void => replaceFile(files.state, JSON.stringify({ ...state, isJudging }));
  if (event.kind === "stop") save(true);
  let attempt: Verification | undefined;
  try {
    const answer = await handleEvent({
      state,
      client: () => clientFor(root),
      settings: { signal },
      firstCheck: { isDone: () => Boolean(statOf(files.checked)), done: () => runFirstCheck(root, state.id) },
      onAttempt: (verification) => attempt = verification,
    }, { ...event, canHold: event.canHold || Boolean(event.headlessArgs) });
    if (attempt && event.headlessArgs) answer.headless = await whatFollows(event, attempt, answer);
    return wasCutShort ? { ...answer, notice: [CUT_SHORT, answer.notice].filter(Boolean).join("\n") } : answer;
  } finally {
    save(Boolean(signal?.aborted));
  }
}

async function whatFollows(
  { headlessArgs = [], conversation }: HookEvent,
  attempt: Verification,
  { feedback }: HookAnswer,
): Promise<HookAnswer["headless"]> {
  if (!feedback) return { exit: (await import("../../task/attempt.ts")).exitOfVerification(attempt) };
  const { opencode } = await import("../recipes/opencode.ts");
  return { resume: opencode.resume!(headlessArgs, conversation) };
}

async function begin(root: string, id: string): Promise<SessionState> {
  const [{ testCommandOf }, { ownArguments }] = await Promise.all([
    import("../../system/test-command.ts"),
    import("../../system/own-command.ts"),
  ]);
  const state = { id, root, command: testCommandOf(root), turn: await newTurn(root) };
  const files = filesOf(root, id);
  if (statOf(files.checked)) Deno.removeSync(files.checked);
  replaceFile(files.state, JSON.stringify(state));
  const [program = "", ...args] = ownArguments("hook", "--first-check", id);
  new Deno.Command(program, { args, cwd: root, stdin: "null", stdout: "null", stderr: "null", detached: true }).spawn()
    .unref();
  return state;
}

/** Runs once for a session: in the background, or else in the first hook that cannot go on without it. */
export async function runFirstCheck(root: string, id: string): Promise<void> {
  const files = filesOf(root, id);
  if (statOf(files.checked)) return;
  using _lock = await lock(`${files.checked}.lock`);
  if (statOf(files.checked)) return;
  const { command, turn }: SessionState = JSON.parse(Deno.readTextFileSync(files.state));
  const [{ takeBaseline }, { titleOf }] = await Promise.all([
    import("../../task/baseline.ts"),
    import("../session/messages.ts"),
  ]);
  try {
    pruneStore(root);
    if (command) await takeBaseline(root, turn.found, { command });
    const client = await clientFor(root);
    await client.declareTask(id, { title: titleOf(root) });
    // Whoever resumes a session has looked at it.
    await client.liftStop(id);
  } finally {
    replaceFile(files.checked, "");
  }
}

let client: Promise<ProxyClient> | undefined;

function clientFor(root: string): Promise<ProxyClient> {
  return client ??= import("../../host/client.ts").then(({ connect }) => connect({ root }));
}

function filesOf(root: string, id: string): Record<"state" | "lock" | "checked", string> {
  const base = join(storeFolder(root, "sessions"), encodeURIComponent(id));
  return { state: `${base}.json`, lock: `${base}.lock`, checked: `${base}.checked` };
}

/** An agent runs the hooks of parallel tool calls side by side. */
async function lock(path: string): Promise<Disposable> {
  const file = Deno.openSync(path, { create: true, write: true });
  await file.lock(true);
  return file;
}
