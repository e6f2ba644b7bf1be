import { expect, test } from "vitest";
import { readMarkdown } from "../../src/base/markdown.ts";
import { checksOf } from "../../src/plans/rules/checks.ts";
import { errorsOf } from "../../src/plans/rules/lint.ts";
import { readPlan } from "../../src/plans/rules/plan.ts";
import { coverageOf, sourceSection } from "../../src/plans/rules/source-coverage.ts";
import { sourceItemsOf } from "../../src/plans/rules/source-items.ts";
import { stepsOf } from "../../src/plans/rules/steps.ts";
import { stepTerms } from "../../src/plans/rules/terms.ts";
import { planText } from "../support/plans.ts";

const itemsOf = (text) => sourceItemsOf(readMarkdown(text)).items;
const textsOf = (text) => itemsOf(text).map(({ text }) => text.replace(/\s+/g, " ").trim());

test.each([
  [
    "boxes, of which the ticked are done",
    "# Tasks\n\n## Phase 1\n\nWhy.\n\n- [x] T1 old\n  - detail\n- [ ] T2 new\n  - detail\n  - [ ] T3 inner\n",
    ["## Phase 1 Why.", "- [ ] T2 new - detail", "- [ ] T3 inner"],
  ],
  ["an open box under a ticked one", "- [X] a\n  - [ ] b\n", ["- [ ] b"]],
  [
    "boxes and a numbered list",
    "## Criteria\n- [ ] #1 works\n## Implementation Plan\n1. Parse\n2. Print\n## Notes\n- a\n- b\n",
    ["- [ ] #1 works", "1. Parse", "2. Print", "## Notes - a - b"],
  ],
  [
    "headings, in any language",
    "# Plan\n## Etapas\n### Etapa 1\nCriar.\n```js\n# no heading\n```\n### Etapa 2\n**Etapa 3**\nTestar.\n### Etapa 4\n",
    ["### Etapa 1 Criar. ```js # no heading ```", "**Etapa 3** Testar.", "### Etapa 4"],
  ],
  ["headings with boxes", "### [x] 1. Old\nText.\n### [ ] 2. New\nText.\n", ["### [ ] 2. New Text."]],
  ["a plain list", "## To do\n* one\n* two\n", ["* one", "* two"]],
  ["a table", "| File | Change |\n|---|---|\n| a | b |\n", ["| File | Change | |---|---|", "| a | b |"]],
  ["a warning in bold", "## Tests\n**Write these first**\n- [ ] a\n", ["## Tests **Write these first**", "- [ ] a"]],
])("a source's items: %s", (_, source, items) => {
  expect(textsOf(source)).toEqual(items);
  expect(textsOf(`\uFEFF${source.replaceAll("\n", "\r\n")}`)).toEqual(items);
});

const SOURCE = "- [ ] one\n- [ ] two\n  ```sh\n  touch ran\n  ```\n- [ ] three\n- [ ] four\n## Steps\n- [ ] five\n";
const converted = (task, more = "") =>
  readPlan(`${planText("a", { steps: [[task, "a.txt", "true"]] })}${more}\n${sourceSection("t.md", itemsOf(SOURCE))}`);

test.each([
  ["Do it [items 1-5]", "", []],
  ["Do it (Item 1) [items 2, 4 and 5]", "", [3]],
  ["Do it [item 1]", "- [ ] `true` passes [item 2]\n\n## Left out\n- [items 3–4] Not now.\n", [5]],
  ["Do all five", "", [1, 2, 3, 4, 5]],
])("what a conversion loses: %s", (task, more, lost) => {
  const plan = converted(task, more);
  expect(coverageOf(plan).lost.map(({ number }) => number)).toEqual(lost);
  expect(errorsOf(plan)).toHaveLength(Math.min(lost.length, 1));
});

test("a step's executor reads the items that it cites, and nothing of the source is a step or a command", () => {
  const plan = converted("Do it [item 2]");
  const { text } = stepTerms(plan, stepsOf(plan)[0], undefined);
  expect([text.includes("touch ran"), text.includes("three")]).toEqual([true, false]);
  expect([stepsOf(plan).length, checksOf(plan)]).toEqual([1, ["true"]]);
});

test("a note is never a command, whatever the level of the heading above it", () => {
  const text = `${planText("a").replace("## Done when", "# Done when")}\n## Parked\n\n\`\`\`\ntouch ran\n\`\`\`\n`;
  expect(checksOf(readPlan(text))).toEqual(["test -f a.txt"]);
});
