// Reads a list of paths, in which subheadings, labels and nesting change what the lines under them mean.
import { AnchorError } from "../../base/errors.ts";
import { type Block, BOLD_LEVEL } from "../../base/markdown.ts";
import { allowedBy, readScopeLine, startsWithPath } from "./scope-line.ts";
import { forbidsItsPath, limitsPaths, type Permission, permissionOf } from "./scope-words.ts";
import { atLine, type Spec } from "./spec.ts";

interface Line {
  line: number;
  text: string;
  /** -1 outside a list. In a fence, where people draw trees, its indentation. */
  depth: number;
  isProse: boolean;
}

/** A label, or a path, that governs the lines under it. */
interface Parent {
  depth: number;
  permission: Permission;
  text: string;
  path?: string;
}

export function listedPaths(spec: Spec, blocks: Block[]): { allows: string[]; forbids: string[] } {
  const listed = { allows: [] as string[], forbids: [] as string[] };
  let heading: Parent = { depth: -2, permission: "allows", text: "" };
  let parents: Parent[] = [];
  for (const [index, block] of blocks.entries()) {
    if (block.kind === "heading" && !(block.level === BOLD_LEVEL && /^\S*[./]\S*$/.test(block.text))) {
      heading = { depth: -2, permission: permissionOf(block.text), text: block.text };
      parents = [];
      continue;
    }
    if (heading.permission === "mentions") continue;
    for (const line of linesOf(block, blocks[index - 1])) {
      // A label governs its siblings too, until the next label; a path governs only what is nested under it.
      parents = parents.filter(({ depth, path }) => path ? depth < line.depth : depth <= line.depth || depth < 0);
      const parent = parents.at(-1) ?? heading;
      atLine(spec, line.line, () => {
        if (parent.path && isNoteOn(parent.path, line.text)) return;
        const { paths, permission: own } = readScopeLine(line.text, line.isProse || parent.permission !== "allows");
        const permission = parent.permission === "forbids" && paths.length > 0 ? "forbids" : own ?? parent.permission;
        if (paths.length === 0) {
          const inherits = heading.permission === "forbids" ||
            (parent.permission === "forbids" && parent.depth < line.depth);
          const label = own && { depth: line.depth, permission: inherits ? "forbids" : own, text: line.text };
          if (label) parents = [...parents.filter(({ depth }) => depth < line.depth), label];
          return;
        }
        if (permission === "unclear") {
          throw new AnchorError(
            `Cannot tell whether the files under "${parent.text}" may change. Remove that line, or move them out of "Files in scope".`,
          );
        }
        if (permission === "allows") listed.allows.push(...paths.map(allowedBy));
        if (permission === "forbids") listed.forbids.push(...paths);
        if (line.depth >= 0) parents.push({ depth: line.depth, permission, text: line.text, path: paths[0] });
      });
    }
  }
  return listed;
}

/** Whether a nested item remarks on the path above it. A bare name under a folder could be in it or at the root. */
function isNoteOn(path: string, text: string): boolean {
  const bare = text.replace(/^[`*]+(?=[\w!])/, "");
  if (bare.startsWith("!") || (path.endsWith("/") && bare.startsWith(path))) return false;
  if (limitsPaths(text) || forbidsItsPath(text) || (path.endsWith("/") && startsWithPath(text))) {
    throw new AnchorError(
      `Cannot tell what "${text}" means under "${path}". Give each path in full, on a line of its own; "!" excludes.`,
    );
  }
  return true;
}

function linesOf(block: Block, previous: Block | undefined): Line[] {
  const { line, text } = block;
  if (block.kind === "item") return [{ line, text, depth: block.depth, isProse: false }];
  if (block.kind === "fence") {
    return text.split("\n").map((row, offset) => ({
      line: line + offset + 1,
      text: row.trim().replace(/^[-*] /, ""),
      depth: row.search(/\S/),
      isProse: false,
    })).filter(({ text }) => text);
  }
  if (block.kind === "row") {
    const first = block.cells.findIndex(startsWithPath);
    if (first < 0 && previous?.kind !== "row") return [];
    const [path, ...notes] = [block.cells[Math.max(first, 0)], ...block.cells.toSpliced(Math.max(first, 0), 1)];
    return [{ line, text: `${path} - ${notes.join(", ")}`, depth: -1, isProse: false }];
  }
  return text.split("\n").map((row, offset) => ({ line: line + offset, text: row, depth: -1, isProse: true }));
}
