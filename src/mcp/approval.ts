// Which commands an agent may have run. It writes the spec, so it could otherwise run any command, shell or no shell.
import { join } from "node:path";
import { AnchorError } from "../base/errors.ts";
import { statOf } from "../system/files.ts";
import { testCommandOf } from "../system/test-command.ts";

/** A path in the project, and perhaps a test in it: "tests/test_a.py::test_b" */
const TEST_PATH = /^(?:\.\/)?\w[\w-]*(?:[./][\w-]+)*\/?(?:::\w+)*$/;

/**
 * Allows the commands that the operator listed and the project's test command, each also followed by paths in the
 * project. The test command is read now, before the agent can rewrite the file that names it.
 */
export function commandApproval(root: string, listed: string[]): (command: string) => void {
  const allowed = [...new Set([...listed, testCommandOf(root) ?? []].flat())];
  const isPath = (word: string): boolean => TEST_PATH.test(word) && Boolean(statOf(join(root, word.split("::")[0]!)));
  const narrows = (command: string, base: string): boolean =>
    command.startsWith(`${base} `) &&
    command.slice(base.length + 1).split(" ").every((word) => word === "--" || isPath(word));
  return (command) => {
    if (allowed.some((base) => command === base || narrows(command, base))) return;
    const choice = allowed.map((base) => `\`${base}\``).join(" or ");
    throw new AnchorError(
      `\`${command}\` is not approved. ${choice && `Verify by ${choice}, which test files may follow. `}` +
        'The operator approves another with "anchor mcp --allow COMMAND".',
    );
  };
}
