// Every way of making an attempt is held to the same rules.
import { expect, test, vi } from "vitest";
import { done, file, plan, scene } from "../run/support.ts";
import { startModel } from "../support/model.ts";
import { startProxy } from "../support/proxy.ts";
import { FIXED, repository, specFor, suite, SUMS, TESTS, ZERO } from "./support.ts";

const EXIT_EARLY = "process.exit(0);\nexport const add = () => 0;\n";
const copy = (from, to) => `cp ../${from} ${to}`;
const PLAN = plan([["Fix add", "src/", "node --test"]]);

/** Each writes `text` to `path` as its executor would, and gives the exit code. */
const WAYS = {
  "verify": async (s, path, text) => {
    const started = await s.project.anchor(["task", "start", "task.md"]);
    s.project.write({ [path]: text });
    return started.code || (await s.project.anchor(["verify", "--spec", "task.md"])).code;
  },
  "exec": async (s, path) =>
    (await s.project.anchor(["exec", "--spec", "task.md", "--", "sh", "-c", copy("work", path)])).code,
  "run --agent": async (s, path) => (await s.run("task.md", "--agent", copy("work", path), "--hold-on-fail")).code,
  "run": async (s) => (await s.run("task.md", "--hold-on-fail")).code,
  "work --finish": async (s, path, text) => {
    await s.project.anchor(["work", "fix"]);
    s.project.git("switch", "-c", "feature/fix");
    s.project.write({ [path]: text });
    s.project.commit();
    return (await s.project.anchor(["work", "fix", "--finish"])).code;
  },
};

async function attempt(way, path, text, spec = specFor({ scope: ["src/"], check: "echo >> ../runs; node --test" })) {
  const reply = done(file(path, text));
  const files = {
    [TESTS]: suite(SUMS, ZERO),
    "task.md": spec,
    ".plans/features/fix.md": PLAN.replace("`node", "`echo >> ../runs; node"),
  };
  using s = await scene({ weak: [reply, reply] }, { files });
  s.project.write({ "../work": text, "../runs": "" });
  const code = await WAYS[way](s, path, text);
  const { stdout } = await s.project.anchor(["ledger", "export", "-"]);
  return {
    code,
    runs: s.project.read("../runs").length,
    outcomes: stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line)),
  };
}

test.each(Object.keys(WAYS))("%s passes a fix, and records it once", async (way) => {
  expect(await attempt(way, "src/add.mjs", FIXED)).toMatchObject({ code: 0, runs: 2, outcomes: [{ proof: "fixed" }] });
});

test.each(Object.keys(WAYS))("%s does not pass code that ends the tests early", async (way) => {
  const { code, outcomes } = await attempt(way, "src/add.mjs", EXIT_EARLY);
  expect([code > 0, outcomes[0].reply_fault]).toEqual([true, "weakened-check"]);
});

test.each(Object.keys(WAYS))("%s runs no test on an out-of-scope diff", async (way) => {
  expect(await attempt(way, "stray.txt", "x\n")).toMatchObject({
    code: 3,
    runs: way === "work --finish" ? 0 : 1,
    outcomes: [{ scope_verdict: "fail", actual_verify_exit: null }],
  });
});

test.each(["verify", "exec", "run --agent", "run"])("%s starts with the pre-flight", async (way) => {
  const unfinished = specFor().replace("Do it.", "TODO(the goal)");
  expect(await attempt(way, "src/add.mjs", FIXED, unfinished)).toEqual({ code: 1, runs: 0, outcomes: [] });
});

test("a plan's last check is held to the tests that it had before the first step", async () => {
  const steps = plan([["Fix add", "src/", "grep -q exit src/add.mjs"]], "`node --test` passes");
  using s = await scene({ weak: [done(file("src/add.mjs", EXIT_EARLY))] }, {
    files: { [TESTS]: suite(SUMS), "plan.md": steps },
  });
  expect(await s.run("plan.md")).toMatchObject({ code: 1, result: { message: expect.stringContaining("sums: gone") } });
});

test("the critic is shown what may fool a check", async () => {
  const source = 'export const add = (a, b) => process.env.NODE_ENV === "test" ? 5 : a + b;\n';
  using s = await scene({ weak: [done(file("src/add.mjs", source))], top: ["## Verdict\nACCEPT"] });
  await s.run("task.md");
  expect(s.prompt(1)).toMatch(/tooling notes of step 1:[^]*src\/add.mjs:1: /);
});

test("an agent under run is given mythos-core, and the run says when its model wrote no footer", async () => {
  using s = await scene({ weak: ["All done."] });
  const call = `curl -s $OPENAI_BASE_URL/chat/completions -d '{"model":"executor","messages":[]}' > /dev/null`;
  s.project.write({ "../work": FIXED });
  const { code, result } = await s.run(
    "task.md",
    "--agent",
    `cat > ../prompt; ${copy("work", "src/add.mjs")}; ${call}`,
  );
  expect([code, result.steps[0].remarks.at(-1)]).toEqual([0, expect.stringContaining("no footer")]);
  expect(s.project.read("../prompt")).toMatch(/SUGGEST-ESCALATE[^]*# Task: Fix add/);
});

test.each([["exec", "--spec", "task.md", "--", "sh", "-c"], ["run", "task.md", "--agent"]])(
  "after %s is killed, a spec that its agent weakened is not trusted",
  async (...command) => {
    using s = await scene({ weak: [] });
    const weaken =
      "sed -i 's/node check.mjs/true/' task.md; touch ../weakened; while test -e ../weakened; do sleep 0.1; done";
    const { child } = s.project.start([...command, weaken]);
    await vi.waitUntil(() => s.project.has("../weakened"), 60_000);
    child.kill("SIGKILL");
    await new Promise((resolve) => child.on("exit", resolve));
    const { code, stdout, stderr } = await s.project.anchor([...command, "true"]);
    expect([code, stdout + stderr]).toEqual([
      4,
      expect.stringContaining("task.md has changed since an attempt that was killed"),
    ]);
  },
);

test.each(["my-task", "task"])("an agent on /t/%s is stopped by what verify --spec records", async (name) => {
  using model = await startModel(() => "Done.");
  await using proxy = await startProxy("deno", {
    project: repository({ check: "false" }),
    endpoints: [{ name: "weak", model: "weak", base_url: model.url }],
  });
  proxy.project.commit();
  for (const _ of [1, 2]) {
    expect((await proxy.chat(name)).status).toBe(200);
    await proxy.project.verify();
  }
  expect((await proxy.chat(name)).headers["x-anchor-verdict"]).toBe("human-report");

  await proxy.api("POST", `/tasks/${name}/reset`);
  await Promise.all([proxy.chat("one"), proxy.chat("another")]);
  expect(await proxy.project.verify()).toMatchObject({ code: 2, stderr: expect.stringContaining("--task") });
  expect(await proxy.project.verify("--task", "one")).toMatchObject({ task_id: "one", outcome: { model: "weak" } });
});
