// Finds the tests inside a Rust source file.

/** A stretch of a text, and the name by which it is found again in another version of that text. */
export interface RustItem {
  key: string;
  start: number;
  end: number;
}

/** Comments, raw strings, strings and characters: wherever a brace is no brace. */
const NOT_CODE = /\/\/.*|\/\*[^]*?(?:\*\/|$)|\bb?r(#*)"[^]*?(?:"\1|$)|"(?:\\[^]|[^"\\])*"?|'(?:\\.[^']*|[^'\\])'/gu;
/** `#[cfg(test)] mod tests` or `#[test] async fn adds`: the attributes, the kind and the name. Or just attributes. */
const ITEM = /((?:#\[[^\]]*\]\s*)*)(?:\bpub(?:\([^)]*\))?\s+)?(?:\basync\s+)?\b(mod|fn)\s+(\w+)|(?:#\[[^\]]*\]?\s*)+/g;
/** `#[test]`, `#[tokio::test]`, `#[rstest]`, `#[cfg(test)]` or `#[cfg(all(test, unix))]`. */
const TEST_ATTRIBUTE = { fn: /#\[(?:\w+::)*(?:rs)?test\b/, mod: /#\[cfg\((?:all\()?test\b/ };
/** A run of doc comments, then any attributes, then the line that they document up to its arguments or body. */
const DOCUMENTED = /((?:^[ \t]*\/\/[/!].*\r?\n)+)(?:\s*#\[.*\r?\n)*([^\n({=;]*)/gm;
const EXAMPLE = /```[^]*?```/g;

/** Test modules, and test functions outside them, each with its attributes. */
export function rustTestsOf(source: string): RustItem[] {
  const code = source.replace(NOT_CODE, (text) => " ".repeat(text.length));
  const parts: RustItem[] = [];
  for (const { 1: attributes = "", 2: kind, 3: name = "", index: start } of code.matchAll(ITEM)) {
    if (!kind || start < (parts.at(-1)?.end ?? 0)) continue;
    const isTest = kind === "fn"
      ? TEST_ATTRIBUTE.fn.test(attributes)
      : TEST_ATTRIBUTE.mod.test(attributes) || /^tests?$/.test(name);
    if (isTest) parts.push({ key: `${kind} ${name}`, start, end: endOfItem(code, start + attributes.length) });
  }
  return parts;
}

/** The fenced examples in doc comments, keyed by what they document. */
export function docTestsOf(source: string): RustItem[] {
  return [...source.matchAll(DOCUMENTED)].flatMap(({ 1: comment = "", 2: item = "", index }) =>
    Array.from(comment.matchAll(EXAMPLE), (example) => ({
      key: comment.trimStart().startsWith("//!") ? "//!" : item.trim(),
      start: index + example.index,
      end: index + example.index + example[0].length,
    }))
  );
}

function endOfItem(code: string, from: number): number {
  let depth = 0;
  for (let at = from; at < code.length; at++) {
    if (code[at] === "{") depth++;
    if (code[at] === "}" && --depth === 0) return at + 1;
    if (code[at] === ";" && depth === 0) return at + 1;
  }
  return code.length;
}
