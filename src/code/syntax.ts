// Parses source code with tree-sitter. The library and each grammar are loaded on first use.
import type { Node, Parser } from "web-tree-sitter";

export type SyntaxNode = Node;

/** Parses a text and hands its root to `read`. The tree is freed afterwards, so no node may leave `read`. */
export type Parse = <Result>(text: string, read: (root: SyntaxNode) => Result) => Result;

/** As imports, the grammars are part of the bundle, and so of the package and the compiled program. */
const GRAMMARS = {
  javascript: () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-javascript.wasm", { with: { type: "bytes" } }),
  typescript: () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm", { with: { type: "bytes" } }),
  tsx: () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm", { with: { type: "bytes" } }),
  python: () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm", { with: { type: "bytes" } }),
  go: () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm", { with: { type: "bytes" } }),
  rust: () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm", { with: { type: "bytes" } }),
};
type Grammar = keyof typeof GRAMMARS;

const FILE_NAMES: [Grammar, RegExp][] = [
  ["javascript", /\.(?:[cm]?js|jsx)$/i],
  ["typescript", /\.[cm]?ts$/i],
  ["tsx", /\.tsx$/i],
  ["python", /\.pyi?$/i],
  ["go", /\.go$/i],
  ["rust", /\.rs$/i],
];

let library: Promise<typeof import("web-tree-sitter")> | undefined;
const parsers = new Map<Grammar, Promise<Parser>>();

export function grammarOf(path: string): Grammar | undefined {
  return FILE_NAMES.find(([, name]) => name.test(path))?.[0];
}

/** The parser for a file, if Anchor has a grammar for its language. */
export async function parserFor(path: string): Promise<Parse | undefined> {
  const grammar = grammarOf(path);
  if (!grammar) return undefined;
  if (!parsers.has(grammar)) parsers.set(grammar, loadParser(grammar));
  const parser = await parsers.get(grammar)!;
  return (text, read) => {
    const tree = parser.parse(text)!;
    try {
      return read(tree.rootNode);
    } finally {
      tree.delete();
    }
  };
}

async function loadParser(grammar: Grammar): Promise<Parser> {
  const [{ Parser, Language }, bytes] = await Promise.all([library ??= loadLibrary(), GRAMMARS[grammar]()]);
  return new Parser().setLanguage(await Language.load(bytes.default));
}

async function loadLibrary(): Promise<typeof import("web-tree-sitter")> {
  const [treeSitter, bytes] = await Promise.all([
    import("web-tree-sitter"),
    import("web-tree-sitter/web-tree-sitter.wasm", { with: { type: "bytes" } }),
  ]);
  await treeSitter.Parser.init({ wasmBinary: bytes.default.buffer });
  return treeSitter;
}
