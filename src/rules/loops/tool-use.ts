// One tool call with its result: whether two are the same, and whether one failed, waited or passed.
// Every request is read, and nearly none loops, so all that costs time is worked out only when it is asked for.
import { asString, isObject, parseJson } from "../../base/json.ts";
import { withoutVolatile } from "../volatile.ts";

/** Arguments that label a call or bound its wait, and do not change what it does. */
const LABELS = new Set(["description", "justification", "task_progress", "timeout", "timeout_ms", "yield_time_ms"]);
/** Longer arguments are a file's content, not a command that is run again and again. */
const MAX_COMMAND_CHARACTERS = 1000;
/** Arguments that nest deeper are taken to differ. */
const MAX_DEPTH = 64;

/** What Claude Code and OpenCode leave of an old result, to save room. */
const CLEARED = "[Old tool result content cleared]";

const SHELL_TOOL = /bash|shell|exec|terminal|command|^run/i;
/** "Exit code 1", "Process exited with code 1", `"exit_code":1`, "<returncode>1" */
const EXIT_CODE = /(?:exit(?:ed with)?[ _]code|returncode)\W{1,3}(\d+)/i;
// These two are for agents that send no exit code, and for `npm test | tail`.
/** "2 failed", "# fail 1", "FAIL src/a.test.js" */
const FAILED_TESTS = /\b[1-9]\d* (?:\w+ )?(?:failed|failing)\b|\bfail [1-9]|^[^\w\n]{0,9}(?:FAIL|not ok)/m;
/** "Found 3 errors", "TypeError: x is not a function", "a.c:1: error: ..." */
const ERROR_TEXT =
  /\b[1-9]\d* errors?\b|^[^\w\n]{0,9}(?:Traceback|panic:|npm (?:ERR|error)|\w*(?:Error|Exception)\b|error\b)|: error\b|command not found/m;
/** How another tool's error starts, in a protocol that has no flag for it. */
const TOOL_ERROR = /^(?:error\b|could not|failed to)/i;
/** These show the project as it is. An error in what they print is not theirs, and `grep` exits 1 on no match. */
const LOOKS_ONLY = /^(?:cd \S+ && )?(?:grep|rg|cat|ls|sed|head|tail|find|diff|git (?:diff|status|log|show|grep))\b/;
const RUNS_TESTS = /test|jest|mocha|spec|check/;

/** BashOutput, TaskOutput, write_stdin, wait_agent, task_list, browser_scroll */
const WAITING_TOOL = /output$|stdin|wait|sleep|poll|monitor|status|task_?list|scroll|press_?key/i;
/** "sleep 30 && curl ...", "gh run view 12", "tail -n 5 build.log" */
const WAITING_COMMAND =
  /\b(?:sleep \d|gh (?:run|pr checks)|kubectl (?:get|rollout|logs)|docker (?:compose )?(?:ps|logs)|(?:tail|cat) .*\.(?:log|out)\b|pgrep|ps -?[aep])/;
/** A process that has not ended, or a service that is not there yet. */
const WAITING_TEXT =
  /(?:still|process|script) running|in[_ ]progress|\bqueued\b|stat(?:us|e)\W+(?:running|pending)|rate.limit|too many requests|service unavailable|bad gateway|connection refused/i;
const MAX_WAITING_TEXT = 500;

export class ToolUse {
  result = "";
  /** The client marked the result as an error. */
  isFlagged = false;
  #parsed: unknown;
  #split: string[] | undefined;

  /** `position` counts the conversation's calls. `input` is the arguments, as JSON text or parsed. */
  constructor(readonly position: number, readonly id: string, readonly name: string, readonly input: unknown) {}

  /** The shell command, if it is one. */
  get command(): string | undefined {
    const { name, input } = this;
    if (!SHELL_TOOL.test(name) || (typeof input === "string" && input.length > MAX_COMMAND_CHARACTERS)) {
      return undefined;
    }
    const given = this.#arguments();
    const command = isObject(given) ? given.command ?? given.cmd : given;
    if (Array.isArray(command)) return command.map(asString).join(" ");
    return typeof command === "string" && command.length <= MAX_COMMAND_CHARACTERS ? command : undefined;
  }

  get hasFailed(): boolean {
    const { command, result } = this;
    if (command === undefined) return this.isFlagged || TOOL_ERROR.test(result);
    if (LOOKS_ONLY.test(command)) return false;
    if (this.isFlagged || Number(EXIT_CODE.exec(result)?.[1]) > 0) return true;
    return FAILED_TESTS.test(result) || ERROR_TEXT.test(result);
  }

  /** A quiet process gives the same result each time that it is asked. */
  get isWaiting(): boolean {
    const { name, command, result } = this;
    if (WAITING_TOOL.test(name) || command === "" || WAITING_COMMAND.test(command ?? "")) return true;
    return result.length <= MAX_WAITING_TEXT && WAITING_TEXT.test(result) && !FAILED_TESTS.test(result);
  }

  /** Running passing tests again is how a flaky one is found. */
  get isPassingTests(): boolean {
    const { command = "", result } = this;
    const showsPass = EXIT_CODE.test(result) || /pass|\bok\b/i.test(result);
    return RUNS_TESTS.test(command) && !LOOKS_ONLY.test(command) && showsPass && !this.hasFailed;
  }

  /** A quick test that every repeat passes. Timings and an agent's reminder change a result's length only so much. */
  resembles({ name, result }: ToolUse): boolean {
    return this.name === name && Math.abs(this.result.length - result.length) <= 400 + result.length / 50;
  }

  /** The same call with the same result, less ids and timings. */
  repeats(other: ToolUse): boolean {
    if (!this.resembles(other) || this.result === CLEARED || !this.isSameCall(other)) return false;
    if (this.result === other.result) return true;
    // From the end, where a runner's summary stands, so that two runs that differ are seldom read whole.
    const [own, others] = [this.#lines(), other.#lines()];
    return own.length === others.length && own.findLastIndex((line, index) => !isSameLine(line, others[index]!)) < 0;
  }

  isSameCall(other: ToolUse): boolean {
    if (this.name !== other.name) return false;
    return this.input === other.input || isSameValue(this.#arguments(), other.#arguments());
  }

  #arguments(): unknown {
    return this.#parsed ??= typeof this.input === "string" ? parseJson(this.input) ?? this.input : this.input;
  }

  /** Without the reminder that Claude Code sometimes adds. */
  #lines(): string[] {
    return this.#split ??= this.result.split("\n<system-reminder>", 1)[0]!.trimEnd().split("\n");
  }
}

function isSameLine(a: string, b: string): boolean {
  return a === b || withoutVolatile(a) === withoutVolatile(b);
}

/** In a list, a field such as `description` is content and no label. */
function isSameValue(a: unknown, b: unknown, depth = 0, isListed = false): boolean {
  if (a === b) return true;
  if (depth > MAX_DEPTH) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => isSameValue(item, b[index], depth + 1, true));
  }
  if (!isObject(a) || !isObject(b)) return false;
  return [...Object.keys(a), ...Object.keys(b).filter((name) => !(name in a))]
    .every((name) => (!isListed && LABELS.has(name)) || isSameValue(a[name], b[name], depth + 1, isListed));
}
