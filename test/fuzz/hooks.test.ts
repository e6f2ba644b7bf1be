import fc from "fast-check";
import { expect, test } from "vitest";
import { answerEvent } from "../../src/agents/hooks/protocol.ts";
import { FUZZ, jsonOr, someOf, soupOf } from "./support.ts";

const KINDS = ["start", "prompt", "tool-start", "tool-end", "stop", "last-words", "status", "other"];
const text = jsonOr(soupOf("*** Update File: a", "&", "&&", "nohup ", "Process running"));
const payload = jsonOr(someOf({
  hook_event_name: jsonOr("Stop", "PreToolUse", "PostToolUse", "SessionStart"),
  session_id: text,
  cwd: text,
  workspace: jsonOr({}),
  prompt: text,
  background_tasks: jsonOr([1]),
  headless_args: jsonOr(["run"]),
  tool_name: jsonOr("Bash", "Edit", "apply_patch"),
  tool_input: jsonOr(someOf({ command: text, file_path: text, run_in_background: jsonOr(true) })),
  tool_response: text,
}));

test("any payload, whole or cut short, is an event of a known kind, and gets an answer", async () => {
  await fc.assert(
    fc.asyncProperty(payload, fc.option(fc.nat(200), { freq: 2, nil: undefined }), async (value, cut) => {
      let event;
      const answer = await answerEvent(JSON.stringify(value).slice(0, cut), (read) => {
        event = read;
        return { notice: "seen" };
      });
      const { kind, conversation, cwd, text, tool: { command, files }, headlessArgs = [] } = event;
      expect(KINDS).toContain(kind);
      expect([conversation, cwd, text, command, ...files, ...headlessArgs].filter((each) => typeof each !== "string"))
        .toEqual([]);
      expect(answer).toContain("seen");
    }),
    FUZZ,
  );
});
