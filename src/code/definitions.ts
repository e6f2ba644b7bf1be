// What a source file defines: its functions, types, constants and tests, and the members of each.
import { parserFor, type SyntaxNode } from "./syntax.ts";

export interface Definition {
  /** A test's name is its title. */
  name: string;
  /** Its first and last line, counted from 1. They take in decorators and `export`, but no comment above. */
  from: number;
  to: number;
  /** The line that has its name. */
  line: number;
  /** A class's methods, a suite's tests. What a function defines for itself is left out. */
  members: Definition[];
}

const WITH_MEMBERS = new Set([
  ...["class_declaration", "abstract_class_declaration", "internal_module", "class_definition"],
  ...["impl_item", "trait_item", "mod_item"],
]);
const WITHOUT_MEMBERS = new Set([
  ...["function_declaration", "generator_function_declaration", "function_signature", "method_definition"],
  ...["interface_declaration", "type_alias_declaration", "enum_declaration"],
  ...["function_definition", "method_declaration", "type_spec", "type_alias", "const_spec", "var_spec"],
  ...["function_item", "function_signature_item", "struct_item", "enum_item", "union_item", "type_item"],
  ...["const_item", "static_item", "macro_definition"],
]);
/** Each binds a name to a value, which may be a function. */
const BINDINGS = new Set([
  ...["variable_declarator", "field_definition", "public_field_definition"],
  ...["assignment", "assignment_expression"],
]);
/** Each only dresses the one definition in it. */
const WRAPPERS = new Set([
  ...["export_statement", "ambient_declaration", "lexical_declaration", "variable_declaration"],
  ...["decorated_definition", "expression_statement", "type_declaration", "const_declaration", "var_declaration"],
]);
const ATTRIBUTES = new Set(["attribute_item", "decorator"]);
/** `test`, `it.skip`, `describe.each([…])`, `Deno.test` */
const TEST_CALL = /^(?:(describe|suite|context)|test|it|Deno\.test)\b/;
/** Definitions are not looked for deeper than this, which a long chain of calls would otherwise lead to. */
const MAX_DEPTH = 24;

/** A file's definitions. There are none in a language that Anchor has no grammar for. */
export async function definitionsOf(path: string, text: string): Promise<Definition[]> {
  return (await parserFor(path))?.(text, definitionsIn) ?? [];
}

/** The definitions under a node, also those in an `if` or a function that is called at once. */
export function definitionsIn(parent: SyntaxNode, depth = 0): Definition[] {
  if (depth > MAX_DEPTH) return [];
  return parent.namedChildren.flatMap((node) => {
    const own = definitionAt(node, depth);
    if (own) return [{ ...own, from: firstLineOf(node), to: lastLineOf(node) }];
    const mayHoldSome = WRAPPERS.has(node.type) || node.endPosition.row > node.startPosition.row;
    return mayHoldSome || node.type.endsWith("block") ? definitionsIn(node, depth + 1) : [];
  });
}

/** Every definition, with the names that lead to it: `["Command", "parse"]`. */
export function withMembers(definitions: Definition[], owners: string[] = []): (Definition & { names: string[] })[] {
  return definitions.flatMap((definition) => {
    const names = [...owners, definition.name];
    return [{ ...definition, names }, ...withMembers(definition.members, names)];
  });
}

function definitionAt(node: SyntaxNode, depth: number): Omit<Definition, "from" | "to"> | undefined {
  const { type } = node;
  if (WRAPPERS.has(type)) {
    const [inner, another] = node.namedChildren.filter(({ type }) => !ATTRIBUTES.has(type) && type !== "comment");
    return inner && !another ? definitionAt(inner, depth) : undefined;
  }
  if (type === "call_expression") return testAt(node, depth);
  if (!WITH_MEMBERS.has(type) && !WITHOUT_MEMBERS.has(type) && !BINDINGS.has(type)) return undefined;

  const label = ["name", "property", "left", "type"].map((field) => node.childForFieldName(field)).find(Boolean);
  // `Stack<T>` is Stack, and `exports.parse` is parse. A pattern such as `{ a, b }` names no one thing.
  const name = /^(?:[\p{L}\p{N}_$]+(?:\.|::))*([\p{L}\p{N}_$#]+)(?:<|$)/u.exec(label?.text ?? "")?.[1];
  const value = node.childForFieldName("value") ?? node.childForFieldName("right");
  if (!label || !name || value?.text.startsWith("require(")) return undefined;
  const holder = BINDINGS.has(type) ? value : WITH_MEMBERS.has(type) && node;
  const body = holder && (holder.type === "object" ? holder : !isFunction(holder) && holder.childForFieldName("body"));
  return { name, line: label.startPosition.row + 1, members: body ? definitionsIn(body, depth + 1) : [] };
}

function testAt(call: SyntaxNode, depth: number): Omit<Definition, "from" | "to"> | undefined {
  const [isTest, isSuite] = TEST_CALL.exec(call.childForFieldName("function")?.text ?? "") ?? [];
  const [title, ...others] = isTest && call.childForFieldName("arguments")?.namedChildren || [];
  if (!title?.type.endsWith("string")) return undefined;
  const body = isSuite && others.find(isFunction)?.childForFieldName("body");
  const members = body ? definitionsIn(body, depth + 1) : [];
  return { name: title.text.slice(1, -1), line: title.startPosition.row + 1, members };
}

function isFunction({ type }: SyntaxNode): boolean {
  return type.includes("function") || type === "lambda";
}

/** Rust's attributes, and a method's decorators in TypeScript, are its siblings. */
function firstLineOf(node: SyntaxNode): number {
  let first = node;
  while (ATTRIBUTES.has(first.previousNamedSibling?.type ?? "")) first = first.previousNamedSibling!;
  return first.startPosition.row + 1;
}

function lastLineOf({ endPosition: { row, column } }: SyntaxNode): number {
  return column === 0 ? row : row + 1;
}
