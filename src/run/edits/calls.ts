// Edits written as a call to some agent's tool. The executor has no tools, but a model trained on them calls them anyway.
import { asObjects, asString, type JsonObject } from "../../base/json.ts";
import { OfferedTool } from "../../wire/repair/tools.ts";
import { findWrittenCalls } from "../../wire/repair/written-calls.ts";
import { pathNamed, readSearchBlocks, requireFew } from "./blocks.ts";
import { isDiff, readDiff } from "./diff.ts";
import { type Edit, EditFault } from "./hunks.ts";
import { isDocument, type KnownFiles, onlyFile, resolvePath } from "./labels.ts";
import { linesOf, writable } from "./lines.ts";
import { FENCE, isFenced, SEARCH_MARK } from "./marks.ts";

const TOOLS = [
  ...["write", "write_file", "write_to_file", "create_file", "file"],
  ...["edit", "edit_file", "multiedit", "replace", "replace_in_file", "search_and_replace", "search_replace"],
  ...["str_replace", "str_replace_editor", "str_replace_based_edit_tool", "apply_diff", "apply_patch"],
];
/** The names that those tools give to each thing. */
const FIELDS = {
  path: ["path", "file_path", "filePath", "filename", "target_file", "file"],
  search: ["old_string", "old_str", "oldString", "old_text", "oldText", "search"],
  replacement: ["new_string", "new_str", "newString", "new_text", "newText", "replace"],
  content: ["content", "file_text", "contents", "diff", "patch", "input"],
};
const OFFERED = new Map(
  [...TOOLS, "Write", "Edit", "MultiEdit"].map((name) => [name, new OfferedTool(name, {})]),
);
/** `<tool_call>`, `<function=edit>`, `<invoke name="edit">`, `<write_to_file>`, `<file path="a.ts">` */
const OPENER = new RegExp(
  `^\\s*<(tool_call(?=>)|function(?==)|invoke(?= )|(?:${TOOLS.join("|")})(?=>| \\w+=))([^>]*)>`,
);
const WRAPPER = /^\s*<\/?(?:\w+:)?function_calls>/;
const ENTITIES: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"', "&apos;": "'" };
const ENTITY = /&(?:lt|gt|amp|quot|apos);/g;

/** The last line of the call that starts at `start`, if one does. It is the reply's length if the call never ends. */
export function callEnd(lines: string[], start: number): number | undefined {
  const [, tag] = OPENER.exec(lines[start]!) ?? [];
  const next = lines[start + 1] ?? "";
  // Above a fence, `<file path="a.ts">` is only a label.
  if (!tag || (tag === "file" && (FENCE.test(next) || SEARCH_MARK.test(next)))) return undefined;
  let end = lines.length;
  // The file may hold the closing tag too, so the last one before the next call counts.
  for (let index = start; index < lines.length; index++) {
    if (index > end && OPENER.exec(lines[index]!)?.[1] === tag) break;
    if (lines[index]!.trimEnd().endsWith(`</${tag}>`)) end = index;
  }
  return end;
}

/** The edits of the calls that these lines consist of. Undefined if they are no call. */
export function readCalls(lines: string[], known: KnownFiles): Edit[] | undefined {
  const json = lines.join("\n").trim();
  if (json.startsWith("{")) return findWrittenCalls(json, OFFERED)?.calls.flatMap(({ input }) => editsOf(input, known));
  const calls: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    if (!lines[index]!.trim() || WRAPPER.test(lines[index]!)) continue;
    const end = callEnd(lines, index);
    if (end === undefined) break;
    requireFew(calls.push(lines.slice(index, end + 1).join("\n").trim()));
    index = end;
  }
  return calls.length > 0 ? calls.flatMap(inputsOf).flatMap((input) => editsOf(input, known)) : undefined;
}

/** The arguments of the calls in one pair of tags. A call to a tool that edits nothing has none. */
function inputsOf(text: string): JsonObject[] {
  const written = findWrittenCalls(text, OFFERED);
  if (written) return written.calls.map(({ input }) => input);
  if (!/^<(?:tool_call|function)\b/.test(text)) return [readTags(text)];
  const tool = /(?:function=|"name": ?")(\w+)/.exec(text)?.[1] ?? "";
  if (OFFERED.has(tool)) throw new EditFault(`The call to ${tool} cannot be read. Put the path above a fence instead.`);
  return [];
}

/** `<write_to_file><path>…</path><content>…</content></write_to_file>`, or the same with `<parameter name="path">`. */
function readTags(text: string): JsonObject {
  const [opener = "", tag = "", attributes = ""] = OPENER.exec(text) ?? [];
  if (!text.endsWith(`</${tag}>`)) throw new EditFault(`A <${tag}> never ends. Put the path above a fence instead.`);
  const inner = text.slice(opener.length, -`</${tag}>`.length);
  const fields = new Map<string, string>();
  const path = /\b(?:path|file|filename)=["']([^"']+)/.exec(attributes)?.[1];
  if (path) fields.set("path", path);

  const field = /\s*<(?:parameter name="(\w+)"|(\w+))>/y;
  for (let match; (match = field.exec(inner));) {
    const [name, closer] = match[1] ? [match[1], "</parameter>"] : [match[2]!, `</${match[2]}>`];
    const isKnown = Object.values(FIELDS).some((names) => names.includes(name));
    if (tag === "file" && !isKnown) break;
    if (fields.has(name)) throw new EditFault(`A <${tag}> holds several <${name}>. Use search/replace blocks instead.`);
    const isContent = name === "content" || name === "file_text";
    const end = valueEnd(inner, field.lastIndex, closer, isContent);
    if (end < field.lastIndex) throw new EditFault(`A <${name}> never ends. Put the path above a fence instead.`);
    const value = valueOf(inner.slice(field.lastIndex, end));
    fields.set(name, isContent ? value : value.replace(/\n$/, ""));
    field.lastIndex = end + closer.length;
  }
  if (path && fields.size === 1 && tag !== "invoke") fields.set("content", valueOf(inner));
  return Object.fromEntries(fields);
}

/** A file may hold the tag that closes it, so its content runs to the last, unless another parameter follows. */
function valueEnd(inner: string, start: number, closer: string, isContent: boolean): number {
  if (!isContent) return inner.indexOf(closer, start);
  const following = inner.indexOf(`${closer}\n<parameter name="`, start);
  return following >= 0 ? following : inner.lastIndexOf(closer);
}

/** A value's tags may stand on lines of their own. */
function valueOf(text: string): string {
  const value = /^\s*<!\[CDATA\[([^]*)\]\]>\s*$/.exec(text)?.[1] ?? text;
  return value.replace(/^\n/, "").replace(/\n[ \t]+$/, "\n");
}

function editsOf(input: JsonObject, known: KnownFiles): Edit[] {
  if (Array.isArray(input.edits)) {
    requireFew(input.edits.length);
    return asObjects(input.edits).flatMap((each) => editsOf({ ...input, ...each, edits: undefined }, known));
  }
  const field = (names: string[]): string | undefined => {
    const value = names.map((name) => input[name]).find((each) => typeof each === "string");
    return value && writable(value);
  };
  const [name, ...given] = [FIELDS.path, FIELDS.search, FIELDS.replacement, FIELDS.content].map(field);
  const named = name === undefined ? onlyFile(known) : resolvePath(name.trim(), known);
  const file = linesOf(known.files.get(named ?? "")).join("\n");
  const [search, replacement, content] = unescaped(given, named ?? "", file);

  if (search !== undefined && replacement !== undefined) {
    const path = pathNamed("", named, known);
    const isEverywhere = input.replace_all === true || /^true$/i.test(asString(input.replace_all));
    return [replaceText({ path, search, replacement, isEverywhere }, file)];
  }
  if (input.command === "insert" || input.mode === "append") {
    throw new EditFault("A call cannot insert or append. Use a search/replace block.");
  }
  if (content === undefined) return [];
  const lines = linesOf(content);
  const isWhole = input.diff === undefined && input.patch === undefined && input.input === undefined;
  if (!isWhole && lines.some((line) => SEARCH_MARK.test(line))) return readSearchBlocks(lines, named, known);
  if (!isWhole) return isDiff("", lines) ? readDiff(lines, named, known) : [];
  const path = pathNamed("", named, known);
  const isWrapped = isFenced(lines) && !isDocument(path) && !file.includes(lines.at(-1)!);
  return [{ kind: "write", path, lines: isWrapped ? lines.slice(1, -1) : lines }];
}

/** Some models escape code as XML would want. That shows where no "<" is left, in a file that has no such escapes. */
function unescaped(values: (string | undefined)[], path: string, file: string): (string | undefined)[] {
  const isEscaped = file !== "" && !file.match(ENTITY) && !/\.(?:html?|xml|svg|md|[jt]sx|vue)$/i.test(path) &&
    values.every((value) => !value?.includes("<")) &&
    values.some((value) => /[ =]&[lg]t;|&amp;&amp;/.test(value ?? ""));
  return isEscaped ? values.map((value) => value?.replace(ENTITY, (entity) => ENTITIES[entity]!)) : values;
}

/** These tools search for text, which may start and end inside a line. An edit is made of whole lines. */
function replaceText(
  { path, search, replacement, isEverywhere }: {
    path: string;
    search: string;
    replacement: string;
    isEverywhere: boolean;
  },
  file: string,
): Edit {
  const [first, last] = [file.indexOf(search), file.lastIndexOf(search)];
  const isPlaced = search !== "" && first >= 0 && (isEverywhere || (first === last && search.includes("\n")));
  if (!isPlaced) return { kind: "replace", path, search: linesOf(search), replacement: linesOf(replacement) };
  const end = `${file}\n\n`.indexOf("\n", last + search.length);
  const old = file.slice(file.slice(0, first).lastIndexOf("\n") + 1, end);
  return {
    kind: "replace",
    path,
    search: old.split("\n"),
    replacement: old.split(search).join(replacement).split("\n"),
  };
}
