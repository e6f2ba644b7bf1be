// One fix, given to `anchor run` as a spec, with the scripted model behind it.
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { git } from "../../src/system/git.ts";
import { startModel } from "../../test/support/model.ts";
import type { Case } from "./cases.ts";
import { scriptedModel } from "./model.ts";

export interface Replay {
  /** The run exited 0, so the fix's own tests passed. */
  passed: boolean;
  /** The calls before the one that gave the fix. */
  turns: number;
}

export async function replay(anchor: string, found: Case, window: number): Promise<Replay> {
  const { root, goal, command, files } = found;
  const answer = scriptedModel(found);
  let turns = 0;
  using model = await startModel(({ body: { messages } }) => {
    if (/critic/i.test(messages[0].content.slice(0, 100))) return "## Verdict\nACCEPT";
    const { text, isFix } = answer(messages.at(-1).content);
    if (!isFix) turns++;
    return text;
  });
  const scratch = Deno.makeTempDirSync();
  const [spec, registry] = [join(scratch, "task.md"), join(scratch, "endpoints.yaml")];
  const endpoints = [{ name: "scripted", tier: "mid", base_url: model.url, quirks: { max_context: window } }];
  Deno.writeTextFileSync(registry, JSON.stringify({ endpoints }));
  Deno.writeTextFileSync(
    spec,
    `# Task\n\n## Goal\n${goal}\n\n## Files in scope\n${files.map(({ path }) => `- \`${path}\`\n`).join("")}\n` +
      `## Acceptance criteria\n- The tests pass.\n\n## Definition of done\n\`\`\`sh\n${command}\n\`\`\`\n`,
  );
  const args = ["run", spec, "--registry", registry, "--data", scratch, "--json"];
  const { code, stdout, stderr } = await new Deno.Command(anchor, { args, cwd: root }).output();
  const decoder = new TextDecoder();
  const { cause = decoder.decode(stderr), message = "" } = JSON.parse(decoder.decode(stdout) || "{}");
  const ending = code === 0 ? "passed" : `${cause}: ${message.split("\n")[0].slice(0, 120)}`;
  console.error(`${basename(root)} at ${window}, after ${turns} turns: ${ending}`);
  await git(root, ["checkout", "-q", "--", "."]);
  rmSync(scratch, { recursive: true });
  return { passed: code === 0, turns };
}
