// A check's output, opened where it starts to fail.
import { html } from "hono/html";
import { counted } from "../../base/format.ts";
import { type Html, textBlock } from "./parts.ts";

/** A terminal's colour or cursor code, such as ESC[31m, or a link's. */
// deno-lint-ignore no-control-regex
const TERMINAL_CODE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;
/** "✓ rejects an error", "ok 3 - fails late", "test_a.py::test_error PASSED", "--- PASS: TestFailure" */
const PASSING = /^\s*(?:[✓✔√]|ok\b|PASS\b|--- PASS|=== RUN|# Subtest)|\bPASSED\b|\.\.\. ok$/;
/** "FAIL a.test.ts", "not ok 4", "✖ adds", "AssertionError: …", "error[E0308]", "2 failing" */
const FAILING = /^\s*(?:[✗✖✘×●]|not ok\b)|\bFAIL|Error\b|\berror[:[ ]|\bpanic|\bTraceback|\b[1-9]\d* fail/;
/** Fewer lines than this are not worth a fold. */
const LEAST_FOLDED = 3;

/** The output's lines without terminal codes, parted where the first failure is reported. */
export function splitEvidence(evidence: string): { before: string[]; from: string[] } {
  const lines = evidence.replace(TERMINAL_CODE, "").trimEnd().split(/\r?\n|\r/);
  const first = lines.findIndex((line) => FAILING.test(line) && !PASSING.test(line));
  const followsPasses = first >= LEAST_FOLDED && lines.slice(0, first).some((line) => PASSING.test(line));
  const start = followsPasses ? first : 0;
  return { before: lines.slice(0, start), from: lines.slice(start) };
}

export function evidenceBlock(evidence: string): Html {
  const { before, from } = splitEvidence(evidence);
  return html`
    ${before.length > 0 && html`
      <details>
        <summary>${counted(before.length, "line")} before the first failure</summary>
        ${textBlock(before.join("\n"))}
      </details>
    `} ${textBlock(from.join("\n"))}
  `;
}
