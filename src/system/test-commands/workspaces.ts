// In a workspace, the plain commands of Cargo and Go test only the package at its top.
import { join } from "node:path";
import { shellQuote } from "../../base/shell.ts";
import type { ProjectFiles } from "../project-files.ts";

/** `use ./api`, or a block of such paths in brackets. */
const GO_USE = /^\s*use\b\s*(?:\(([^)]*)\)|(.*))/gm;

/** Without --no-fail-fast, one package's old failure would hide the tests of those after it. */
export function cargoTestCommand(files: ProjectFiles): string {
  return /^\s*\[workspace[\].]/m.test(files.text("Cargo.toml"))
    ? "cargo test --workspace --no-fail-fast"
    : "cargo test";
}

export function goTestCommand(files: ProjectFiles): string {
  const modules = [...files.text("go.work").replace(/\/\/.*/g, "").matchAll(GO_USE)]
    .flatMap(([, block, line]) => (block ?? line!).split("\n"))
    .map((path) => path.trim().replace(/^["`]|["`]$/g, ""))
    .filter((path) => path && !path.startsWith("..") && !path.startsWith("/"));
  const patterns = (modules.length > 0 ? modules : ["."]).map((path) => shellQuote(`./${join(path, "...")}`));
  return `go test ${patterns.join(" ")}`;
}
