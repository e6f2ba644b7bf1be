// Which file a piece of code is meant for, from the many ways in which models say so.
import type { ShownLines } from "./hunks.ts";

/** What the executor was working on. */
export interface KnownFiles {
  root: string;
  /** The text of each file that it was shown. One that the scope names and that does not exist yet has none. */
  files: ReadonlyMap<string, string | undefined>;
  /** Those of which it was shown only some lines, with those lines. */
  excerpted?: ReadonlyMap<string, ShownLines>;
  inScope(path: string): boolean;
  exists(path: string): boolean;
}

const MAX_LABEL = 400;
const LIST_OR_HEADING = /^(?:#{1,6} ?|[-*+>] |\d{1,3}[.)] |(?:step|edit) \d+[.:] )+/i;
/** "File:", "**Updated file:**", "New" */
const CAPTION =
  /^(?:(?:new|updated?|modified|create|edit|full|final|fixed)(?: file)?|file ?(?:name|path)?(?: \d+)?|path)(?:\**:\**\s*|\s+)/i;
/** "File:" in another script. */
const FOREIGN_CAPTION = /^[^\p{ASCII}：]+\**[:：]\**\s*/u;
const ATTRIBUTE = /\b(?:title|file|filename|path|name)=["']?([^"'>}]+)/i;
const COMMENT = /^\s*(?:\/\/|#|--|;|\/\*|<!--) ?(.*?)(?:\*\/|-->)?$/;
/** "Here is the corrected version" */
const OFFERS_FILE =
  /\b(?:updated?|new|full|complete|entire|whole|fixed|corrected|modified|revised|final|create|write|replace|here(?:['’]s| is))\b/i;
/** "The current code:" */
const SHOWS_OLD_CODE = /\b(?:current(?:ly)?|original|before|old|existing)\b/i;
/** "Example usage:", "To test it:", "Add this line:" */
const SHOWS_OTHER_CODE =
  /\b(?:output|run|example|usage|(?:to|can) (?:use|test|call|verify|try))\b|^\W*(?:add|append|insert)\b/i;
const DOCUMENT = /^(?:md|mdx|markdown|rst)$|\.(?:mdx?|markdown|rst|txt|adoc)$/i;

/** The path on a line that holds nothing else but decoration, such as `### 1. File: **src/a.ts** (new)`. */
export function pathOnLine(line: string, known: KnownFiles): string | undefined {
  if (line.length > MAX_LABEL) return undefined;
  const tagged = /^\s*<\w+ /.test(line) ? ATTRIBUTE.exec(line)?.[1] : undefined;
  const bare = line.trim().replace(/^[-=]{2,} | [-=]{2,}$/g, "").replace(LIST_OR_HEADING, "");
  const name = unwrapped(
    unwrapped(bare).replace(CAPTION, "").replace(FOREIGN_CAPTION, "").replace(/ \([^()]*\)\W*$/, ""),
  );
  return resolvePath(tagged ?? name, known);
}

/** The path after an opening fence: `src/a.ts`, `ts:src/a.ts`, `ts src/a.ts` or `ts title="src/a.ts"`. */
export function pathInInfo(info: string, known: KnownFiles): string | undefined {
  if (info.length > MAX_LABEL) return undefined;
  const name = ATTRIBUTE.exec(info)?.[1] ?? info.replace(/^[\w+#-]+[: ]\s*/, "");
  // A language's name could otherwise pass for a new file, in a scope that allows any.
  return /[./]/.test(name) ? resolvePath(name.trim(), known) : undefined;
}

export function pathInComment(line: string, known: KnownFiles): string | undefined {
  const text = line.length > MAX_LABEL ? undefined : COMMENT.exec(line)?.[1];
  return text && !text.startsWith("!") ? pathOnLine(text, known) : undefined;
}

/** The one file in scope that a sentence names. */
export function pathInSentence(line: string, known: KnownFiles): string | undefined {
  if (line.length > MAX_LABEL) return undefined;
  const paths = line.split(/\s+/).flatMap((word) => {
    const path = resolvePath(unwrapped(word.replace(/[.,]$/, "")), known);
    return path && (known.files.has(path) || (word.includes("`") && path.includes("/") && known.inScope(path)))
      ? [path]
      : [];
  });
  return new Set(paths).size === 1 ? paths[0] : undefined;
}

/**
 * Whether a sentence introduces an edit: "Here is the new src/a.ts:" does, and "src/a.ts currently reads:" does not.
 */
export function offersFile(sentence: string): boolean {
  return OFFERS_FILE.test(sentence) && !quotesFile(sentence);
}

/** Whether the code below it is shown for some other reason than to be the whole file. */
export function quotesFile(sentence: string): boolean {
  return showsOldCode(sentence) || SHOWS_OTHER_CODE.test(withoutNames(sentence));
}

export function showsOldCode(sentence: string): boolean {
  return SHOWS_OLD_CODE.test(withoutNames(sentence));
}

/** Whether a path, or a fence's language, is that of prose. */
export function isDocument(name: string): boolean {
  return DOCUMENT.test(name);
}

export function onlyFile({ files }: KnownFiles): string | undefined {
  return files.size === 1 ? [...files.keys()][0] : undefined;
}

function withoutNames(sentence: string): string {
  return sentence.slice(-MAX_LABEL).replace(/`[^`]*`|\S*[./]\w\S*/g, "");
}

/** The file that a name stands for. One that leaves the project comes back as it is, for the scope check to refuse. */
export function resolvePath(name: string, { root, files, inScope, exists }: KnownFiles): string | undefined {
  const slashed = name.replace(/\\(?=_)/g, "").replaceAll("\\", "/");
  const relative = slashed.startsWith(`${root}/`) ? slashed.slice(root.length + 1) : slashed;
  const path = relative.split("/").filter((segment) => segment !== ".").join("/");
  if (files.has(path)) return path;
  if (path.length > MAX_LABEL || /[\p{Cc}\s*?"<>|`=;,]|[:/]\/|\/$/u.test(path)) return undefined;
  const isFileName = /(?:^|\/)\.[a-z]|\.[a-z][a-z\d]{0,9}$|[\w.]\/[\w.-]+$|^[A-Z][a-z]+file$/.test(path);
  if (!isFileName || /^(?:e\.g|i\.e|and\/or|n\/a)$/i.test(path)) return undefined;
  if (exists(path)) return path;

  const unprefixed = path.replace(/^(?:[ab]\/|\/?path\/to\/|\/)/, "");
  if (files.has(unprefixed)) return unprefixed;
  // The instructions' own example, copied as it stands, names nothing.
  if (unprefixed === "file.ext") return undefined;
  if (inScope(path)) return path;
  const [match, another] = files.keys().filter((file) => file.endsWith(`/${unprefixed}`));
  return match && !another ? match : path;
}

function unwrapped(text: string): string {
  const name = text.replace(/^[\s*`"'“]+|[\s*`"'”:：]+$/g, "");
  return /^\[`?([^[\]`]+)`?\](?:\([^()]*\))?$/.exec(name)?.[1] ?? name;
}
