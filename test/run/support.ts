import { readdirSync } from "node:fs";
import { startModel } from "../support/model.ts";
import { Project } from "../support/project.ts";
import { withFooter } from "../support/replies.ts";

export const BROKEN = "export const add = (a, b) => a - b;\n";
export const WRONG = "export const add = (a, b) => a * b;\n";
export const FIXED = "export const add = (a, b) => a + b;\n";
export const CHECK = "node check.mjs";

export const file = (path, text) => `${path}\n\`\`\`\n${text}\`\`\`\n\n`;
export const done = (...edits) => `${edits.join("")}${withFooter("Done. All tests pass.")}`;
export const fix = done(file("src/add.mjs", FIXED));
export const miss = (n = 0) => done(file("src/add.mjs", `${WRONG}// try ${n}\n`));

export const spec = ({ scope = ["src/add.mjs"], command = CHECK, extra = "" } = {}) =>
  `# Task: Fix add\n\n## Goal\nadd returns the sum.\n\n## Files in scope\n${
    scope.map((path) => `- \`${path}\``).join("\n")
  }\n\n## Acceptance criteria\n- add(2, 3) is 5\n\n## Definition of done\n- Verify by: \`${command}\`\n${extra}`;

/** Each row is `[task, touches, command, route]`. */
export const plan = (rows, doneWhen = "It works") =>
  `# Plan: Arithmetic\n\n## Goal\nArithmetic works.\n\n## Steps\n| # | Task | Touches | Verify by | Route to |\n|---|---|---|---|---|\n${
    rows.map(([task, touches, command, route = ""], index) =>
      `| ${index + 1} | ${task} | \`${touches}\` | ${command && `\`${command}\``} | ${route} |`
    ).join("\n")
  }\n\n## Done when\n- [ ] ${doneWhen}\n`;

export const FIX_STEP = ["Fix add", "src/add.mjs", CHECK];
export const NOTE_STEP = ["Write the notes", "NOTES.md", "grep -q sum NOTES.md"];
export const notes = done(file("NOTES.md", "add gives the sum\n"));

const isReview = ({ body }) => /^You are the critic/.test(body.messages?.[0]?.content);

const TIERS = { tiny: "small", weak: "mid", peer: "mid", strong: "reasoner", top: "frontier" };

/**
 * A repository with a real bug, and a fleet of scripted models. `replies` gives each model's replies in order: text,
 * a reply as test/support/model.ts takes it, or a function of the request that returns one. A review is an ACCEPT, left out of
 * `calls` and `prompt`, unless it is asked of `top` or the model's next reply has a verdict. Declare it with `using`.
 */
export async function scene(replies, { files = {}, fields = {}, roles = { critic: ["frontier"] } } = {}) {
  const model = await startModel((request, response) => {
    const [next] = replies[request.body.model];
    if (isReview(request) && !(next && (request.body.model === "top" || /Verdict/.test(next)))) {
      model.requests.splice(model.requests.indexOf(request), 1);
      return "## Verdict\nACCEPT";
    }
    const reply = replies[request.body.model].shift() ?? { status: 400, body: "The script has no more replies." };
    return typeof reply === "function" ? reply(request, response) : reply;
  });
  const endpoints = Object.keys(replies).map((name) => ({
    ...{ name, tier: TIERS[name], base_url: model.url },
    ...fields[name],
  }));
  const project = Project.withGit({
    "src/add.mjs": BROKEN,
    "check.mjs": 'import { add } from "./src/add.mjs";\n' +
      "if (add(2, 3) !== 5) { console.log(`add(2, 3) is ${add(2, 3)}`); process.exit(1); }\n",
    "task.md": spec(),
    ".anchor/endpoints.yaml": JSON.stringify({ endpoints, roles }),
    ...files,
  });
  const json = async (...args) => {
    const ran = await project.anchor([...args, "--json"]);
    return { ...ran, result: ran.stdout && JSON.parse(ran.stdout) };
  };
  return {
    project,
    model,
    run: (...args) => json("run", ...args),
    /** The ledger's rows for a step of a result. */
    outcomes: async ({ task_id }) => (await json("task", "show", task_id)).result.outcomes,
    calls: () => model.requests.map(({ body }) => body.model),
    prompt: (index) => model.requests.at(index).body.messages.map(({ content }) => content).join("\n"),
    status: () => project.git("status", "--porcelain"),
    archived: (folder) => readdirSync(project.path(`var/${folder}`)).filter((name) => name !== ".gitignore"),
    [Symbol.dispose]() {
      model[Symbol.dispose]();
      project[Symbol.dispose]();
    },
  };
}

export const handoff = (
  { did = "first half", title = "Second half", files = "src/add.mjs", verify = "`touch ran`" } = {},
) =>
  `## Done\n- [x] ${did}\n\n## Remaining\n### ${title}\n- Goal: finish\n- Files in scope: ${files}\n- Verify by: ${verify}\n\n` +
  "## Decisions made\n- kept the signature\n\n## Files touched\n- none\n\n## Open concerns\nnone\n";
