// Code that a reply gives no path for. It is an edit where it can only be meant for one file, as when it defines one of
// that file's functions. Examples of use, tests, commands and output define none.
import { constantsIn, declaredIn } from "./declarations.ts";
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
/** What bare code starts with, besides a declaration. */
const PREAMBLE = /^(?:import \S|from \S+ import |package \w+$|use \w+::|@\w|#!)/;
/** "This function adds them.", "Explanation:" */
const SENTENCE = /^(?:\p{Lu}[\p{L}'’]*,? [\p{L}`]+[ ,`]|\p{Lu}[\p{L} ]*[:.!]$|\*\*|#{2,} )/u;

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
  const start = prose.findIndex((line) =>
    PREAMBLE.test(line) || (declaredIn([line]).size > 0 && /[:{(,;}]\s*$|\):/.test(line))
  );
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
  const candidates = passages.filter(({ info, lines, above }) =>
    isInLanguage(info, path) && filled(lines).length > 0 && !isCopied(lines, file) &&
    !(showsOldCode(captionOf(above)) &&
      !/\b(?:updated?|fixed|corrected|modified|new|replace)\b/i.test(captionOf(above)))
  );
  const isOffered = ({ above }: Passage): boolean => !quotesFile(captionOf(above));
  const defined = declaredIn(file);
  const redefining = candidates.filter(({ lines }) => !declaredIn(lines).isDisjointFrom(defined));
  // An example of use may repeat the function, so it counts only if nothing else does.
  const taken = redefining.some(isOffered) ? redefining.filter(isOffered) : redefining.slice(0, 1);
  if (taken.length > 0) {
    const used = new Set(taken.flatMap(({ lines }) => lines.join("\n").match(/\w+(?=\()/g) ?? []));
    const isHelper = (passage: Passage): boolean =>
      !redefining.includes(passage) && !declaredIn(passage.lines).isDisjointFrom(used);
    return candidates.filter((passage) => taken.includes(passage) || isHelper(passage));
  }
  return isOnlyFile ? soleCandidate(path, file, candidates) : [];
}

/** Of code that redefines nothing, the one fence that is no test or example, if there is just one. */
function soleCandidate(path: string, file: string[], candidates: Passage[]): Passage[] {
  const module = path.replace(/^.*\/|\.\w+$/g, "");
  const own = new Set(filled(file));
  const importsFile = (line: string): boolean =>
    /\b(?:import|require)\b/.test(line) && line.split(/\W/).includes(module) && !own.has(line.trim());
  const meant = candidates.filter(({ lines, above }) =>
    !lines.some(importsFile) && !/\b(?:example|usage)\b/i.test(captionOf(above))
  );
  const isNew = (name: string): boolean => own.size === 0 || !/^test|^main$/i.test(name);
  const defining = meant.filter(({ lines }) => declaredIn(lines).values().some(isNew));
  const isRewrite = ({ lines, info, above }: Passage): boolean => {
    if (declaredIn(lines).size > 0 || quotesFile(captionOf(above))) return false;
    const isAlike = filled(lines).filter((line) => own.has(line)).length * 2 >= filled(lines).length;
    return isAlike || !constantsIn(lines).isDisjointFrom(constantsIn(file)) ||
      (info !== "" && declaredIn(file).size === 0);
  };
  const found = defining.length > 0 ? defining : meant.filter(isRewrite);
  return found.length === 1 ? found : [];
}

/** Whether a fence's language is that of a file. One with no language may be any. */
function isInLanguage(info: string, path: string): boolean {
  const family = (name: string): string =>
    (Object.hasOwn(EXTENSIONS, name) ? EXTENSIONS[name]! : name).replace(/^[mc]?[jt]sx?$/, "js");
  return info === "" || family(info.toLowerCase()) === family(path.replace(/^.*\./, "").toLowerCase());
}
