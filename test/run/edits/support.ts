import { applyEdits } from "../../../src/run/edits/apply.ts";
import { EditFault } from "../../../src/run/edits/hunks.ts";
import { readEdits } from "../../../src/run/edits/read.ts";

const OLD = "function add(a, b) {\n  return a - b;\n}\n";
export const ADD = {
  OLD,
  NEW: OLD.replace("-", "+"),
  FILES: { "src/add.js": OLD, "src/__init__.py": "", "README.md": "# Old\n" },
};

export const knownFilesOf = (files, excerpted = {}) => ({
  root: "/home/me/app",
  files: new Map(Object.entries(files)),
  excerpted: new Map(Object.entries(excerpted)),
  inScope: (path) => Object.hasOwn(files, path) || path.startsWith("src/"),
  exists: (path) => Object.hasOwn(files, path) || path === "test/add.test.js",
});

/** Three apostrophes stand for a fence. */
export const ticks = (text) => text.replaceAll("'''", "```");

export const hunk = (search, replacement) => `<<<<<<< SEARCH\n${search}\n=======\n${replacement}\n>>>>>>> REPLACE\n`;

/** The changed files, or the fault. */
export async function outcome(reply, files = ADD.FILES, excerpted = {}) {
  const known = knownFilesOf(files, excerpted);
  const { edits, fault } = readEdits(ticks(reply), known);
  try {
    return fault ?? Object.fromEntries(await applyEdits(known.files, edits));
  } catch (error) {
    if (error instanceof EditFault) return error.message;
    throw error;
  }
}
