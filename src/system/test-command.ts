import { namedCommand } from "./conventions.ts";
import { detectLanguage, LANGUAGES } from "./languages.ts";
import { ProjectFiles } from "./project-files.ts";

export const NO_TEST_COMMAND = "Anchor knows no test command for this project, so it checks nothing. " +
  'Name one in ANCHOR-CONVENTIONS.md, as "Test command: `make check`", or give it to "anchor exec" with --verify.';

/** The command that the project's conventions name, or else the usual one for what the project is made with. */
export function testCommandOf(root: string): string | undefined {
  const named = namedCommand(root, "test");
  if (named) return named;
  const files = new ProjectFiles(root);
  return LANGUAGES[detectLanguage(files)?.name ?? "other"].testCommand(files);
}
