// What an agent tells its hooks, and what it is told back. Claude Code and Codex share this JSON, and Anchor's OpenCode
// plugin writes the same.
import { messageOf } from "../../base/errors.ts";
import { asObject, asString, type JsonObject, parseJson } from "../../base/json.ts";

const KINDS = {
  "SessionStart": "start",
  "UserPromptSubmit": "prompt",
  "PreToolUse": "tool-start",
  "PostToolUse": "tool-end",
  "PostToolUseFailure": "tool-end",
  "Stop": "stop",
  // Codex's `notify`, which needs no trust and can hold nothing.
  "agent-turn-complete": "last-words",
} as const;

export interface HookEvent {
  kind: (typeof KINDS)[keyof typeof KINDS] | "status" | "other";
  /** The agent's id for the conversation. */
  conversation: string;
  cwd: string;
  /** The model that the agent asked for. */
  model: string;
  /** The person's prompt, or the model's last message. */
  text: string;
  tool: ToolEvent;
  /** The model may have stopped only to wait for these. */
  hasBackgroundTasks: boolean;
  /** The agent can take a failure back to the model. */
  canHold: boolean;
  /** The agent lets a hook spare the person a permission prompt. */
  canAllow: boolean;
  /** The arguments of a headless OpenCode, whose plugin can resume it and set its exit code. */
  headlessArgs: string[] | undefined;
}

export interface ToolEvent {
  id: string;
  mayWrite: boolean;
  command: string;
  /** The files that an edit names. */
  files: string[];
  /** It starts something that may go on writing after it has returned. */
  outlivesCall: boolean;
}

export interface HookAnswer {
  /** Refuses a tool call, and tells the model this. */
  denial?: string;
  isAllowed?: boolean;
  /** Keeps the turn open, and tells the model this. */
  feedback?: string;
  /** For the person. */
  notice?: string;
  /** For a headless OpenCode: the arguments with which the feedback is to be given to it, or else its exit code. */
  headless?: { resume: string[] } | { exit: number };
}

/** A subagent's own tools are reported, so the tool that starts it writes nothing itself. */
const READS_ONLY =
  /^(?:read|grep|glob|ls|list|web_?fetch|web_?search|todo\w*|task|agent|skill|askuser\w*|question|update_plan|view_image)$/i;
/** "npm start &", "nohup make", but not "a && b" or "2>&1" */
const DETACHES = /(?<![&>|])&(?![&>])|\b(?:nohup|setsid|tmux|screen|docker|systemd-run)\s/;
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

export function readEvent(json: string): HookEvent {
  const event = asObject(parseJson(json));
  // Claude Code reports a start after each compaction too.
  const name = event.source === "compact" ? "" : asString(event.hook_event_name ?? event.type);
  return {
    // Claude Code's status line names no event.
    kind: Object.hasOwn(KINDS, name) ? KINDS[name as keyof typeof KINDS] : event.workspace ? "status" : "other",
    conversation: asString(event.session_id ?? event["thread-id"]),
    cwd: asString(event.cwd),
    model: asString(event.model),
    text: asString(event.prompt ?? event.last_assistant_message ?? event["last-assistant-message"]),
    tool: readTool(event),
    hasBackgroundTasks: Array.isArray(event.background_tasks) && event.background_tasks.length > 0,
    canHold: event.can_hold !== false,
    canAllow: "prompt_id" in event,
    headlessArgs: Array.isArray(event.headless_args) ? event.headless_args.map(asString) : undefined,
  };
}

function readTool({ tool_name, tool_use_id, tool_input, tool_response }: JsonObject): ToolEvent {
  const input = asObject(tool_input);
  const mayWrite = !READS_ONLY.test(asString(tool_name));
  const isPatch = tool_name === "apply_patch";
  const patch = isPatch ? asString(input.command ?? input.patchText) : "";
  const command = /^bash$/i.test(asString(tool_name)) ? asString(input.command) : "";
  const file = /^(?:multi|notebook)?edit$|^write$/i.test(asString(tool_name))
    ? asString(input.file_path ?? input.notebook_path ?? input.filePath)
    : "";
  return {
    id: asString(tool_use_id),
    mayWrite,
    command,
    files: file ? [file] : Array.from(patch.matchAll(PATCHED_FILE), ([, path]) => path!.trim()),
    outlivesCall: input.run_in_background === true || DETACHES.test(command) ||
      Boolean(asObject(tool_response).backgroundTaskId) || /^Process running/m.test(asString(tool_response)),
  };
}

/** What the hook prints. With nothing to say it is silent, which leaves the user's own permission rules in force. */
function writeAnswer({ kind }: HookEvent, answer: HookAnswer): string {
  const { denial, isAllowed, feedback, notice, headless } = answer;
  if (kind === "status") return notice ?? "";
  const permissionDecision = denial ? "deny" : isAllowed && "allow";
  const output = {
    ...permissionDecision &&
      { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason: denial } },
    ...feedback && { decision: "block", reason: feedback },
    ...notice && { systemMessage: notice },
    ...headless,
  };
  return Object.keys(output).length > 0 ? JSON.stringify(output) : "";
}

/** Answers one event. It never throws: to an agent, a hook that fails either says nothing or blocks without end. */
export async function answerEvent(json: string, handle: HookHandler): Promise<string> {
  const event = readEvent(json);
  try {
    return writeAnswer(event, await handle(event));
  } catch (error) {
    const notice = `Anchor could not check this work: ${messageOf(error)}`;
    return writeAnswer(event, event.kind === "tool-start" || event.kind === "tool-end" ? {} : { notice });
  }
}

export type HookHandler = (event: HookEvent) => HookAnswer | Promise<HookAnswer>;
