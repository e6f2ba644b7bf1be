// Reads tool calls that a model wrote into its text, because its server did not know the format or the model slipped.
// A call is run, so any doubt leaves the text as it is: all of the reply's end must be calls, and each must be whole.
import { asObject, isObject, type JsonObject } from "../../base/json.ts";
import { decodeArguments } from "./decoder.ts";
import { type OfferedTool, type OfferedTools, parseExactly } from "./tools.ts";

export interface WrittenCall {
  tool: OfferedTool;
  input: JsonObject;
}

export interface Rescue {
  /** The end of the text, which the calls replace. */
  written: string;
  calls: WrittenCall[];
}

/** What calls begin with: in Hermes and Qwen, in Qwen3-Coder and Llama 3, and in Mistral. */
export const OPENERS = ["<tool_call>", "<tools>", "<function_call>", "<function=", "<|python_tag|>", "[TOOL_CALLS]"];
export const THINK_END = "</think>";

const ANY_OPENER = OPENERS.map((opener) => opener.replace(/[[\]|]/g, "\\$&")).join("|");
/** A fenced block, a code span, or else an opener, which is then the second group. */
const CODE_OR_OPENER = new RegExp(`(\`{3,}|~{3,})[^]*?(?:\\1|$)|\`[^\`\\n]*\`|(${ANY_OPENER})`, "g");
const ONE_FENCE = /^```\w*\s([^]*)```$/;
/** What may stand before a call on its line: nothing, or a finished sentence that is no quotation. */
const BEFORE_CALL = /^(?: {0,3}|[^>\s].*[.!] ?)$/;
/** "For example:", "It would look like this:", but not "I will read example.ts". */
const INTRODUCES_EXAMPLE =
  /\b(?:example(?![\w/-]|\.\w)|e\.g\.|for instance|such as|looks? like|like (?:this|so)|would (?!like))/i;

const WRAPPING = /(?:\s|<\/?(?:tool_call|tools|function_call)>|<\|python_tag\|>|\[TOOL_CALLS\])*/y;
const FUNCTION_START = /<function=([^<>\s]+)>\s*/y;
const FUNCTION_END = /\s*<\/function>/y;
/** The template puts one line break on each side of a value. Any others are the value's own. */
const PARAMETER = /<parameter=([^<>\s]+)>\n?([^]*?)\n?<\/parameter>\s*(?=<parameter=|<\/function>)/y;
/** Inside a value, this means that the model left a closing tag out. */
const STRAY_TAG = /<(?:parameter|function)=/;
const MISTRAL_NAME = /([\w.-]+)\[ARGS\]/y;
const STRING_OR_BRACKET = /"[^"\\]*(?:\\[^][^"\\]*)*"?|[{}[\]]/g;
const CALL_FIELDS = new Set(["name", "arguments", "parameters", "id", "type"]);

export function findWrittenCalls(text: string, tools: OfferedTools): Rescue | undefined {
  const answer = afterReasoning(text).trimStart();
  // JSON with no tag is a call only if the model said nothing else.
  const unfenced = ONE_FENCE.exec(answer.trimEnd())?.[1] ?? answer;
  const calls = answer.startsWith("</") ? undefined : new CallParser(unfenced, tools).all();
  if (calls) return { written: answer, calls };

  const opener = answer.matchAll(CODE_OR_OPENER).find((match) => match[2]);
  if (!opener || isQuoted(answer.slice(0, opener.index))) return undefined;
  const written = answer.slice(opener.index);
  const tagged = new CallParser(written, tools).all();
  return tagged && { written, calls: tagged };
}

function afterReasoning(text: string): string {
  if (!text.trimStart().startsWith("<think>")) return text;
  const end = text.indexOf(THINK_END);
  return end < 0 ? "" : text.slice(end + THINK_END.length);
}

function isQuoted(prose: string): boolean {
  const lastLine = (text: string): string => text.slice(text.lastIndexOf("\n") + 1);
  return !BEFORE_CALL.test(lastLine(prose)) || INTRODUCES_EXAMPLE.test(lastLine(prose.trimEnd()));
}

class CallParser {
  #at = 0;

  constructor(readonly text: string, readonly tools: OfferedTools) {}

  /** Nothing unless the text is one or more good calls and no more. */
  all(): WrittenCall[] | undefined {
    const calls: WrittenCall[] = [];
    for (this.#take(WRAPPING); this.#at < this.text.length; this.#take(WRAPPING)) {
      for (const call of this.#next()) {
        if (!call) return undefined;
        calls.push(call);
      }
    }
    return calls.length > 0 ? calls : undefined;
  }

  #next(): (WrittenCall | undefined)[] {
    const tagged = this.#take(FUNCTION_START)?.[1];
    if (tagged) {
      const input = this.text[this.#at] === "{" ? this.#json() : this.#parameters(this.tools.get(tagged));
      return [this.#take(FUNCTION_END) && this.#call(tagged, input)];
    }
    const named = this.#take(MISTRAL_NAME)?.[1];
    if (named) return [this.#call(named, this.#json())];
    return [this.#json()].flat().map((value) => this.#jsonCall(value));
  }

  /** `{"name": …, "arguments": …}`. With any other field it is something else, such as the tool's definition. */
  #jsonCall(value: unknown): WrittenCall | undefined {
    const { function: inner, ...outer } = asObject(value);
    const fields = { ...outer, ...asObject(inner) };
    const isCall = Object.keys(fields).every((field) => CALL_FIELDS.has(field));
    const [input, another] = [fields.arguments, fields.parameters].filter((given) => given !== undefined);
    return isCall && another === undefined ? this.#call(fields.name, input) : undefined;
  }

  #call(name: unknown, given: unknown): WrittenCall | undefined {
    const tool = this.tools.get(name);
    const input = parseExactly(decodeArguments(JSON.stringify(given ?? null), tool));
    return isObject(input) && tool?.takes(input) ? { tool, input } : undefined;
  }

  #parameters(tool: OfferedTool | undefined): JsonObject | undefined {
    const input = new Map<string, unknown>();
    for (let match; (match = this.#take(PARAMETER));) {
      const [, name = "", text = ""] = match;
      if (input.has(name) || STRAY_TAG.test(text)) return undefined;
      // Qwen3-Coder's template shows truth values as Python writes them.
      const value = tool?.decoded(name, /^(?:True|False)$/.test(text) ? text.toLowerCase() : text);
      input.set(name, value === undefined ? text : value);
    }
    return Object.fromEntries(input);
  }

  /** The object or list that starts here. A line break left raw in a string is the only slip that is let through. */
  #json(): unknown {
    const start = this.#at;
    let depth = 0;
    STRING_OR_BRACKET.lastIndex = start;
    do {
      const [token] = STRING_OR_BRACKET.exec(this.text) ?? [];
      if (!token) return undefined;
      if (token === "{" || token === "[") depth++;
      else if (token === "}" || token === "]") depth--;
    } while (depth > 0);
    this.#at = STRING_OR_BRACKET.lastIndex;
    return parseExactly(this.text.slice(start, this.#at).replace(STRING_OR_BRACKET, escapeBreaks));
  }

  #take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.text) ?? undefined;
    if (match) this.#at = pattern.lastIndex;
    return match;
  }
}

/** A break after a backslash is left, and so refused: escaping it would turn the pair into a backslash and an `n`. */
function escapeBreaks(token: string): string {
  return token.replace(/\\[^]|[\n\r\t]/g, (found) => found.length > 1 ? found : JSON.stringify(found).slice(1, -1));
}
