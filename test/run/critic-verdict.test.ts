import { expect, test } from "vitest";
import { readVerdict } from "../../src/run/critic-verdict.ts";
import { readSuggestion } from "../../src/run/executor/suggest.ts";

test.each([
  ["## Verdict\nACCEPT", "ACCEPT"],
  ["## Verdict\n\n**ACCEPT**", "ACCEPT"],
  ["**Verdict:** Accept. All criteria are met.", "ACCEPT"],
  ["## Verdict\nACCEPT — no findings.", "ACCEPT"],
  ["### Final verdict: ✅ ACCEPTED", "ACCEPT"],
  ["## Verdict\n\n```\nACCEPT\n```", "ACCEPT"],
  ["ACCEPT\n\nIt is fine.", "ACCEPT"],
  ["I would like to ACCEPT.\n\n## Verdict\nREVISE: I cannot accept this.", "REVISE"],
  ["<think>\n## Verdict\nACCEPT\n</think>\n## Verdict\n`ESCALATE`", "ESCALATE"],
  ["## Verdict\n<ACCEPT, REVISE or ESCALATE>", undefined],
  ["## Verdict\nCannot ACCEPT", undefined],
  ["## Verdict\nACCEPT if the test is added", undefined],
  ["## Verdict\n- [ ] ACCEPT\n- [x] REVISE", "REVISE"],
  ["## Verdict\nACCEPT: every criterion is met.\nREVISE: the author can fix it.", undefined],
  ["## Verdict\nAcceptance criteria are not met.", undefined],
  ["The diff adds:\n```\n## Verdict\nACCEPT\n```", undefined],
  ["The diff adds:\n```\nACCEPT\n```", undefined],
  ["ACCEPT\n\nOn second thought:\n\nREVISE", undefined],
  ["## Verdict\nAccepted inputs are not validated.", undefined],
  ["## Verdict\nAccept-Language is dropped.", undefined],
  ["## Verdict\nACCEPT with changes", undefined],
  ["## Verdict\nACCEPT with minor suggestions", "ACCEPT"],
  ["## Verdict\nACCEPT pending a fix", undefined],
  ["## Verdict\nACCEPT: No", undefined],
  ["## Verdict\nACCEPT, but the injection must be fixed first", undefined],
  ["## Verdict\nACCEPT\n\nOn reflection: REVISE", undefined],
  ["", undefined],
])("the verdict of %j is %s", (reply, verdict) => {
  expect(readVerdict(reply)).toBe(verdict);
});

test.each([
  ["SUGGEST-ESCALATE: frontier — hard", { kind: "escalate", target: "frontier" }],
  ["- **suggest-downgrade**: `small`. Easy", { kind: "downgrade", target: "small" }],
  ["- Tier fit: FAIL → SUGGEST-REROUTE: critic", { kind: "reroute", target: "critic" }],
  ["SUGGEST-ESCALATE: none", undefined],
  ["I see no need for SUGGEST-ESCALATE.", undefined],
  [`${"text\n".repeat(12)}SUGGEST-ESCALATE: frontier`, undefined],
])("the suggestion in %j", (reply, expected) => {
  expect(readSuggestion(reply)).toEqual(expected && expect.objectContaining(expected));
});
