// The ways in which a text points into a file: `a.py`, `a.py#Stack.pop`, `a.py:10-90`, or a stack frame's `a.py:12`.
import { withMembers } from "./definitions.ts";
import type { Lines, Source } from "./source.ts";

export interface Pointer {
  path: string;
  symbol?: string;
  lines?: Lines;
}

const MAX_POINTER = 400;
/** "a.py:10-90", "a.js:12:5", "a.py#L10-L90" */
const AT_LINES = /^(.+?)(?::|#L)(\d+)(?:[-–]L?(\d+)|:\d+)?$/;
/** "a.py#Stack.pop", "a.rs#Stack::pop", "test_a.py::TestStack::test_pop" */
const AT_SYMBOL = /^(.+?\.\w+)(?:#|::)(.+?)(?:\(\))?$/;

export function readPointer(text: string): Pointer {
  const [, path, from, to = from] = AT_LINES.exec(text) ?? [];
  if (path) {
    return { path, lines: { from: Math.min(Number(from), Number(to)), to: Math.max(Number(from), Number(to)) } };
  }
  const [, file, symbol] = AT_SYMBOL.exec(text) ?? [];
  return file ? { path: file, symbol } : { path: text };
}

export function pointerText({ path, symbol, lines }: Pointer): string {
  return symbol ? `${path}#${symbol}` : lines ? `${path}:${lines.from}-${lines.to}` : path;
}

/** Each word of a text, read as a pointer. Which of them name a file is for the caller to tell. */
export function pointersIn(text: string): Pointer[] {
  const quoted = Array.from(text.matchAll(/`([^`\n]+)`/g), ([, code]) => code!);
  // Python writes a frame as: File "a.py", line 12
  const words = text.replaceAll('", line ', ":").split(/[\s`"'(),;|，。、：（）]+/);
  return [...new Set([...quoted, ...words])].filter(({ length }) => length > 0 && length <= MAX_POINTER)
    .map((word) => readPointer(word.replace(/^\.\/|[.:]+$/g, "")));
}

export function isPart({ symbol, lines }: Pointer): boolean {
  return Boolean(symbol ?? lines);
}

/** The lines that a pointer means. A single line stands for the piece around it. */
export async function linesAt(source: Source, { symbol, lines }: Pointer): Promise<Lines[]> {
  if (!symbol && !lines) return [source.whole];
  if (lines && lines.to > lines.from) {
    const [from, to] = [Math.max(1, lines.from), Math.min(lines.to, source.lines.length)];
    return from <= to ? [{ from, to }] : [];
  }
  const isNamed = ({ names }: { names: string[] }): boolean =>
    `.${names.join(".")}`.endsWith(`.${symbol!.replaceAll("::", ".")}`);
  const meant = lines ? [lines] : withMembers(await source.definitions()).filter(isNamed);
  const pieces = await source.pieces();
  if (meant.length > 0) {
    return pieces.filter((piece) => meant.some(({ from, to }) => piece.from <= to && piece.to >= from));
  }
  // A language with no grammar, a method in Go, or a function inside another
  const word = new RegExp(`(?<![\\w$])${RegExp.escape(symbol!.split(/\.|::/).at(-1)!)}(?![\\w$])`);
  return pieces.filter((piece) => word.test(source.textOf(piece)));
}
