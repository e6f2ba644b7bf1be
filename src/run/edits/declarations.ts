// A first look at the names that code defines: before any parser is loaded, in any language, and on broken code too.

const MODIFIERS = "(?:(?:export|default|pub(?:\\(\\w+\\))?|async|static|public|private|protected|abstract|unsafe) )*";
/** Each has the name as its group. */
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
const MAX_LINE = 300;

/** The names of functions, methods and types. */
export function declaredIn(lines: string[]): Set<string> {
  return namesIn(lines, DECLARATIONS);
}

export function constantsIn(lines: string[]): Set<string> {
  return namesIn(lines, [CONSTANT]);
}

function namesIn(lines: string[], patterns: RegExp[]): Set<string> {
  const short = lines.filter((line) => line.length <= MAX_LINE);
  return new Set(short.flatMap((line) => patterns.flatMap((pattern) => pattern.exec(line)?.[1] ?? [])));
}
