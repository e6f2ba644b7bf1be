import { namedCommand } from "./conventions.ts";
import { ProjectFiles } from "./project-files.ts";
import { usualTestCommand } from "./test-commands/usual.ts";

export const NO_TEST_COMMAND = "Anchor knows no test command for this project, so it checks nothing. " +
  'Name one in ANCHOR-CONVENTIONS.md, as "Test command: `make check`", or give it to "anchor exec" with --verify.';

/** The command that the project's conventions name, or else the usual one for what the project is made with. */
export function testCommandOf(root: string): string | undefined {
  return namedCommand(root, "test") ?? usualTestCommand(new ProjectFiles(root));
}
