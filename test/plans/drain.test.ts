import { expect, test, vi } from "vitest";
import { done, file, scene } from "../run/support.ts";
import { plansOf, planText } from "../support/plans.ts";

const writes = (name, path = `${name}.txt`) => [`Write ${name} to ${path}`, path, `grep -q ${name} ${path}`];
const after = (...slugs) => ({ headers: { "Depends on": slugs.join(", ") } });
/** A link's check needs the files of those before it. */
const link = (name, ...slugs) => ({
  ...after(...slugs),
  steps: [[writes(name)[0], `${name}.txt`, `cat ${[...slugs, name].map((slug) => `${slug}.txt`).join(" ")}`]],
});

const PLANS = {
  killed: { steps: [writes("early"), writes("late")], headers: { Priority: "P1" } },
  ...Object.fromEntries(["one", "two", "three", "four", "chain1", "root"].map((name) => [name, {}])),
  chain2: link("chain2", "chain1"),
  chain3: link("chain3", "chain2"),
  chain4: link("chain4", "chain3"),
  left: link("left", "root"),
  right: link("right", "root"),
  joined: link("joined", "left", "right"),
  ours: { steps: [writes("ours", "shared.txt")] },
  theirs: { steps: [writes("theirs", "shared.txt")] },
  big1: {},
  big2: {},
  question: {},
  answered: after("question"),
  hopeless: {},
};

test("three workers drain 20 plans, and dev is green after the approvals", { timeout: 600_000 }, async () => {
  // big1 and big2 each pass alone, and together break the project's own check.
  const check = "! (grep -qs big big1.txt && grep -qs big2$ big2.txt)";
  const texts = Object.entries(PLANS).map(([slug, parts]) => [
    `.plans/features/${slug}.md`,
    planText(slug, { steps: [writes(slug)], ...parts }),
  ]);
  using story = await scene({ weak: [] }, {
    files: { ...Object.fromEntries(texts), "shared.txt": "", "ANCHOR-CONVENTIONS.md": `Test command: \`${check}\`` },
  });
  const { project, model } = story;
  const anchor = (...args) => project.anchor(args);
  const watch = (id) => project.start(["work", "--watch", "--interval", "0.5", "--agent-id", id]);
  const workers = {};
  using _ = { [Symbol.dispose]: () => Object.values(workers).forEach(({ child }) => child.kill("SIGKILL")) };

  const asked = [];
  model.script = async ({ body }) => {
    const prompt = body.messages.map(({ content }) => content).join("\n");
    if (prompt.startsWith("You are the critic")) return "## Verdict\nACCEPT";
    if (prompt.includes("Make it small")) return done(file("big2.txt", "big2, small\n"));
    if (prompt.includes("Sign it")) return done(file("chain2.txt", "chain2, signed\n"));
    const [, name, path] = /Write (\w+) to (\S+)/.exec(prompt);
    asked.push(name);
    if (name === "late" && asked.indexOf(name) === asked.length - 1) {
      const { agent_id } = JSON.parse(project.read(".plans/.leases/in-progress__killed.md.json"));
      workers[agent_id].child.kill("SIGKILL");
      await workers[agent_id].done;
      workers[agent_id] = watch(agent_id);
    }
    if (name === "question" && !prompt.includes("In English")) return "BLOCKED: In which language?";
    if (name === "hopeless") return done(file(path, `try ${asked.length}\n`));
    return done(file(path, `${path === "shared.txt" ? project.git("show", "dev:shared.txt") : ""}${name}\n`));
  };

  const inLane = (lane) => plansOf(project).flatMap((plan) => plan.startsWith(`${lane}/`) ? plan.split("/")[1] : []);
  const awaitReview = (count, andAlso = () => true) =>
    vi.waitUntil(() => inLane("review-needed").length === count && andAlso(), { timeout: 240_000, interval: 100 });
  const reasons = async () => {
    const { plans } = JSON.parse((await anchor("plans", "--json")).stdout);
    return Object.fromEntries(plans.map((plan) => [`${plan.lane}/${plan.slug}`, plan.reasons?.[0] ?? plan.reason]));
  };
  const approve = async (...slugs) => {
    for (const slug of slugs) expect(await anchor("review", slug, "--approve")).toMatchObject({ code: 0 });
  };

  for (const id of ["w1", "w2", "w3"]) workers[id] = watch(id);
  await awaitReview(17, () => inLane("ambiguous").length + inLane("blocked").length === 2);
  expect(await reasons()).toMatchObject({
    "ambiguous/question": expect.stringContaining("In which language?"),
    "features/answered": "waits for question (ambiguous)",
    "blocked/hopeless": expect.stringContaining("human-reports"),
    "review-needed/killed": null,
    "review-needed/chain4": "waits for chain3 (review-needed)",
    "review-needed/joined": "waits for left (review-needed); waits for right (review-needed)",
  });

  await approve("killed", "one", "two", "three", "four", "chain1", "root", "left", "right", "joined", "ours", "big1");
  expect((await anchor("review", "theirs")).stdout).toContain("conflicts with dev in shared.txt");
  expect((await anchor("review", "big2", "--approve")).stderr).toContain("fails on the merged tree");
  await anchor("review", "theirs", "--needs-work", "It conflicts.");
  await anchor("review", "big2", "--needs-work", "Make it small.");
  expect((await anchor("review", "chain2", "--needs-work", "Sign it.")).stderr).toContain("chain4 is built on it");
  await anchor("work", "question", "--release", "--note", "In English.");
  await awaitReview(7);
  await approve("theirs", "big2", "chain2", "chain3", "chain4", "question", "answered");

  expect((await anchor("review", "--promote")).code).toBe(0);
  expect([inLane("completed").length, Object.keys(await reasons())]).toEqual([19, ["blocked/hopeless"]]);
  expect(["shared", "chain2", "big2", "early"].map((name) => project.read(`${name}.txt`)))
    .toEqual(["ourstheirs\n", "chain2, signed\n", "big2, small\n", "early\n"]);
  const repeated = new Set(asked.filter((name, index) => asked.indexOf(name) < index));
  expect([...repeated].sort()).toEqual(["hopeless", "late", "question", "theirs"]);
});
