// Code that a reply gives no path for. It is an edit where it can only be meant for one file, as when it defines one of
// that file's functions. Examples of use, tests, commands and output define none.
import { type Edit, EditFault } from "./hunks.ts";
import { isCopied } from "./indentation.ts";
import { type KnownFiles, onlyFile, pathOnLine, quotesFile, showsOldCode } from "./labels.ts";
import { filled, linesOf, withoutBlankEnds } from "./lines.ts";
import { RESULT_HEADING } from "./marks.ts";
import { captionOf, type Passage } from "./passages.ts";

const EXTENSIONS: Record<string, string> = {
  javascript: "js",
  node: "js",
  typescript: "ts",
  python: "py",
  python3: "py",
  golang: "go",
  rust: "rs",
  ruby: "rb",
  kotlin: "kt",
  csharp: "cs",
  elixir: "ex",
  markdown: "md",
  yml: "yaml",
};
const MODIFIERS = "(?:(?:export|default|pub(?:\\(\\w+\\))?|async|static|public|private|protected|abstract|unsafe) )*";
/** A first look, before any parser is loaded. Each has the name as its group. */
const DECLARATIONS = [
  // "def add(", "export class Stack", "func (s *Stack) Push("
  new RegExp(
    `^\\s*${MODIFIERS}(?:def|class|function\\*?|fn|func(?: \\([^()]*\\))?|struct|enum|interface|trait) (\\w+)`,
  ),
  // "const add = (a, b) =>", "exports.add = function"
  new RegExp(`^\\s*${MODIFIERS}(?:const |let |var |[\\w.]+\\.)(\\w+) = (?:async )?(?:function\\b|\\(.*=>|\\w+ =>)`),
  // "  parse(text) {", "public int size() {"
  /^\s*(?!(?:if|for|while|switch|catch|return|else|with|await)\b)(?:[\w<>[\]*]+ )*\*?(\w+)\((?:[^()"'`]*\)[^(){};=]*\{)\s*$/,
];
/** "MAX = 10", "export const limit = 10" */
const CONSTANT = /^(?:export )?(?:const |let |var )?(\w+)(?::[^=]+)? = /;
/** What bare code starts with, besides a declaration. */
const PREAMBLE = /^(?:import \S|from \S+ import |package \w+$|use \w+::|@\w|#!)/;
/** "This function adds them.", "Explanation:" */
const SENTENCE = /^(?:\p{Lu}[\p{L}'’]*,? [\p{L}`]+[ ,`]|\p{Lu}[\p{L} ]*[:.!]$|\*\*|#{2,} )/u;
const MAX_LINE = 300;

/** The edits in the fences that name no file. */
export function unnamedEdits(passages: Passage[], known: KnownFiles): Edit[] {
  const found = [...known.files].flatMap(([path, text]) =>
    passagesFor(path, linesOf(text), passages, path === onlyFile(known)).map((passage) => ({ path, passage }))
  );
  if (new Set(found.map(({ passage }) => passage)).size < found.length) return [];
  return found.map(({ path, passage }) => {
    requireClosed(passage, path);
    return { kind: "write", path, lines: passage.lines, isUnnamed: true };
  });
}

export function requireClosed({ ending }: Passage, path: string): void {
  if (ending === "open") throw new EditFault(`The code for ${path} never ends. Close its fence.`);
  if (ending === "doubtful") {
    throw new EditFault(`It is unclear which fence ends ${path}. Put four backticks around the file.`);
  }
}

/** Code with no fence at all, from its first declaration to the next sentence. */
export function bareCode(prose: string[], known: KnownFiles): Passage | undefined {
  const start = prose.findIndex((line) => PREAMBLE.test(line) || namesIn([line], DECLARATIONS).size > 0);
  if (start < 0) return undefined;
  const own = new Set(known.files.values().flatMap((text) => linesOf(text)));
  let quotes = 0;
  const length = prose.slice(start).findIndex((line) => {
    const isInString = quotes % 2 === 1;
    quotes += line.match(/"""|'''|\/\*|\*\//g)?.length ?? 0;
    return !isInString && !own.has(line) &&
      (SENTENCE.test(line) || RESULT_HEADING.test(line) ||
        (/^\S+$/.test(line) && known.files.has(pathOnLine(line, known) ?? "")));
  });
  const lines = withoutBlankEnds(prose.slice(start, length < 0 ? undefined : start + length));
  return { above: prose.slice(0, start), info: "", lines, source: lines, ending: "closed" };
}

function passagesFor(path: string, file: string[], passages: Passage[], isOnlyFile: boolean): Passage[] {
  const own = filled(file);
  const candidates = passages.filter(({ info, lines, above }) =>
    isInLanguage(info, path) && filled(lines).length > 0 && !isCopied(lines, file) &&
    !(showsOldCode(captionOf(above)) &&
      !/\b(?:updated?|fixed|corrected|modified|new|replace)\b/i.test(captionOf(above)))
  );
  const isOffered = ({ above }: Passage): boolean => !quotesFile(captionOf(above));
  const defined = namesIn(file, DECLARATIONS);
  const redefining = candidates.filter(({ lines }) => !namesIn(lines, DECLARATIONS).isDisjointFrom(defined));
  // An example of use may repeat the function, so it counts only if nothing else does.
  const taken = redefining.some(isOffered) ? redefining.filter(isOffered) : redefining.slice(0, 1);
  if (taken.length > 0) {
    const used = new Set(taken.flatMap(({ lines }) => lines.join("\n").match(/\w+(?=\()/g) ?? []));
    const isHelper = (passage: Passage): boolean =>
      !redefining.includes(passage) && !namesIn(passage.lines, DECLARATIONS).isDisjointFrom(used);
    return candidates.filter((passage) => taken.includes(passage) || isHelper(passage));
  }
  if (!isOnlyFile) return [];

  const module = path.replace(/^.*\/|\.\w+$/g, "");
  const [constants, ownLines] = [namesIn(file, [CONSTANT]), new Set(own)];
  const [code, another] = candidates.filter((passage) => {
    const { info, lines } = passage;
    const usesFile = lines.some((line) => /\b(?:import|require)\b/.test(line) && line.split(/\W/).includes(module));
    if (usesFile && !lines.some((line) => ownLines.has(line.trim()) && line.includes(module))) return false;
    const names = namesIn(lines, DECLARATIONS);
    if (names.size > 0) return !names.values().every((name) => /^test|^main$/i.test(name) && own.length > 0);
    const isAlike = filled(lines).filter((line) => ownLines.has(line)).length * 2 >= filled(lines).length;
    return isOffered(passage) &&
      (isAlike || !namesIn(lines, [CONSTANT]).isDisjointFrom(constants) || (defined.size === 0 && info !== ""));
  });
  return code && !another && !/\b(?:example|usage)\b/i.test(captionOf(code.above)) ? [code] : [];
}

/** Whether a fence's language is that of a file. One with no language may be any. */
function isInLanguage(info: string, path: string): boolean {
  const family = (name: string): string =>
    (Object.hasOwn(EXTENSIONS, name) ? EXTENSIONS[name]! : name).replace(/^[mc]?[jt]sx?$/, "js");
  return info === "" || family(info.toLowerCase()) === family(path.replace(/^.*\./, "").toLowerCase());
}

function namesIn(lines: string[], patterns: RegExp[]): Set<string> {
  const short = lines.filter((line) => line.length <= MAX_LINE);
  return new Set(short.flatMap((line) => patterns.flatMap((pattern) => pattern.exec(line)?.[1] ?? [])));
}
