// Whether an edit broke a file's syntax, in words for the model that made it.
import { grammarOf, parserFor, type SyntaxNode } from "./syntax.ts";

interface Fault {
  line: number;
  message: string;
}

/** Parses stdin and runs none of it. It exits 0 either way, so any other exit means that Python did not work. */
const PYTHON_PARSER = `import ast, sys
try:
    ast.parse(sys.stdin.buffer.read())
except SyntaxError as error:
    print(error.lineno or 1, error.msg)`;
const MAX_QUOTED = 200;

/**
 * The first syntax error of `after`, with its line, if `before` had none. A parser that cannot read the old text may be
 * behind the language, and is no judge of the new one. `before` is undefined for a new file.
 */
export async function newSyntaxError(
  path: string,
  before: string | undefined,
  after: string,
): Promise<string | undefined> {
  const fault = await firstFault(path, after);
  if (!fault || (before !== undefined && await firstFault(path, before))) return undefined;
  const quoted = after.split("\n")[fault.line - 1]?.trim().slice(0, MAX_QUOTED).toWellFormed();
  return `${path} has a syntax error at line ${fault.line}: ${fault.message}${quoted ? `\n${quoted}` : ""}`;
}

async function firstFault(path: string, text: string): Promise<Fault | undefined> {
  // Tree-sitter lets wrong indentation pass.
  const answer = grammarOf(path) === "python" ? await askPython(text) : undefined;
  if (answer === undefined) return (await parserFor(path))?.(text, faultIn);
  const [, line, message] = /^(\d+) (.*)/.exec(answer) ?? [];
  return message ? { line: Number(line), message } : undefined;
}

/** What Python says of a text, which is nothing if it parses. Undefined where there is no Python. */
async function askPython(text: string): Promise<string | undefined> {
  try {
    // -I keeps a project's own ast.py from being imported, and -S saves most of the start-up.
    const args = ["-I", "-S", "-c", PYTHON_PARSER];
    const python = new Deno.Command("python3", { args, stdin: "piped", stdout: "piped", stderr: "null" }).spawn();
    const [{ success, stdout }] = await Promise.all([python.output(), new Blob([text]).stream().pipeTo(python.stdin)]);
    return success ? new TextDecoder().decode(stdout) : undefined;
  } catch {
    return undefined;
  }
}

function faultIn(root: SyntaxNode): Fault | undefined {
  if (!root.hasError) return undefined;
  let node = root;
  for (let inner: SyntaxNode | undefined = root; inner; inner = inner.children.find(({ hasError }) => hasError)) {
    node = inner;
  }
  const message = node.isMissing ? `"${node.type}" is missing` : "the code from here on cannot be parsed";
  return { line: node.startPosition.row + 1, message };
}
