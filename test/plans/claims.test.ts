import { execFileSync, spawn, spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { beforeAll, expect, test } from "vitest";
import { claimPlan } from "../../src/plans/claims.ts";
import { plansOf, planText, projectWithPlans } from "../support/plans.ts";
import { CHECKOUT, Project } from "../support/project.ts";

const ROUNDS = 200;
const CLAIM = ".plans/.leases/in-progress__a.md.json";
const BUNDLES = join(CHECKOUT, ".cache/claimers");
const script = (name) => ["run", "-A", "--no-config", join(BUNDLES, `${name}.js`)];

// They are started dozens of times, and from their sources each start would take half a second.
beforeAll(() => {
  const build = ["run", "-A", "scripts/build.ts", BUNDLES, "test/plans/racer.ts", "test/plans/victim.ts"];
  execFileSync(Deno.execPath(), build, { cwd: CHECKOUT });
});

/** Eight processes in four worktrees. `race(request)` resolves to those that won. */
function startRacers(project) {
  const folders = [".", "../one", "../two", "../three"];
  for (const folder of folders.slice(1)) project.git("worktree", "add", "--detach", folder);
  let errors = "";
  const racers = Array.from({ length: 8 }, (_, index) => {
    const id = `racer-${index}`;
    const child = spawn(Deno.execPath(), [...script("racer"), id], {
      cwd: project.path(folders[index % 4]),
      env: project.env,
    });
    child.stderr.on("data", (text) => errors += text);
    return { id, child, lines: createInterface({ input: child.stdout })[Symbol.asyncIterator]() };
  });
  return {
    async race(request, round) {
      for (const { child } of [...racers.slice(round % 8), ...racers.slice(0, round % 8)]) {
        child.stdin.write(`${JSON.stringify(request)}\n`);
      }
      const answers = await Promise.all(
        racers.map(async ({ id, lines }) => ({ id, slug: (await lines.next()).value })),
      );
      expect(errors).toBe("");
      return answers.filter(({ slug }) => slug !== "-");
    },
    [Symbol.dispose]: () => racers.forEach(({ child }) => child.kill()),
  };
}

test.each([
  ["a claim", false],
  ["the recovery of an expired claim", true],
])("of eight processes that race for %s, exactly one wins each round", async (_, recover) => {
  using project = projectWithPlans({});
  using racers = startRacers(project);
  for (let round = 0; round < ROUNDS; round++) {
    rmSync(project.path(".plans/in-progress/a.md"), { force: true });
    if (recover) project.write({ [CLAIM]: JSON.stringify({ agent_id: "dead", claimed_at: 1, expires_at: 2 }) });
    project.write({ [`.plans/${recover ? "in-progress" : "features"}/a.md`]: planText("a") });

    const winners = await racers.race({ recover, name: round % 2 ? "a" : undefined }, round);

    expect(winners).toEqual([{ id: JSON.parse(project.read(CLAIM)).agent_id, slug: "a" }]);
    expect(plansOf(project)).toEqual(["in-progress/a"]);
  }
});

test("eight processes that drain one backlog each get a plan of their own", async () => {
  using project = projectWithPlans(Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`features/p${n}`, {}])));
  using racers = startRacers(project);
  const slugs = new Set();
  for (let round = 0; round < 5; round++) (await racers.race({}, round)).forEach(({ slug }) => slugs.add(slug));
  expect(slugs.size).toBe(40);
});

test("a worker killed at any step leaves the plan in one lane, and the lock free", async () => {
  const lanes = new Set();
  for (let changes = 0, isKilled = true; isKilled; changes++) {
    using project = new Project({ ".plans/bugs/a.md": planText("a"), "a.txt": "" });
    const { signal, stderr } = spawnSync(Deno.execPath(), [...script("victim"), `${changes}`], {
      cwd: project.root,
      env: project.env,
    });
    isKilled = signal === "SIGKILL";

    expect(`${stderr}`).toBe("");
    const [plan, ...others] = plansOf(project);
    expect(others).toEqual([]);
    expect(project.read(`.plans/${plan}.md`)).toContain(planText("a"));
    if (plan === "in-progress/a") expect(JSON.parse(project.read(CLAIM)).agent_id).toBe("victim");
    const taken = await claimPlan(project.root, { agentId: "next" }, { warn() {} });
    expect(taken?.slug).toBe(plan === "bugs/a" ? "a" : undefined);
    lanes.add(plan);
  }
  expect([...lanes]).toEqual(["bugs/a", "in-progress/a", "blocked/a", "review-needed/a", "completed/a"]);
});
