// What a hook costs an agent when there is nothing to check, under "anchor exec" and after "anchor init --hooks".
import { sumProject } from "../../test/support/sum-project.ts";
import { startIdleAgent } from "../idle-agent.ts";
import { medianMs, ms, printTable, ratio } from "../measure.ts";

const TOOL = { tool_name: "Bash", tool_use_id: "1", tool_input: { command: "ls" } };
const STOP = { hook_event_name: "Stop", last_assistant_message: "It exports one function." };
/** In the order of a turn, so that the last stop has to ask git what the tool changed. */
const EVENTS = {
  "a prompt": { hook_event_name: "UserPromptSubmit", prompt: "What does sum.js export?" },
  "a stop, with no tool run": STOP,
  "before a tool": { hook_event_name: "PreToolUse", ...TOOL },
  "after a tool": { hook_event_name: "PostToolUse", ...TOOL },
  "a stop, with no change": STOP,
};

export default async function (): Promise<void> {
  using project = sumProject();
  await using session = await startIdleAgent(project);
  const { env } = session;
  const inputOf = (event: object): string => JSON.stringify({ ...event, session_id: "s", cwd: project.root });
  const underExec = (event: object) => project.anchor(["hook"], { input: inputOf(event), env });
  const inProject = (event: object) => project.anchor(["hook", "--project"], { input: inputOf(event) });
  // These wait for the baselines.
  for (const hook of [underExec, inProject]) {
    for (const event of [EVENTS["before a tool"], EVENTS["after a tool"], STOP]) await hook(event);
  }

  const floor = await medianMs(() => project.anchor(["--version"]), 15);
  const rows = [["EVENT", "EXEC", ": --VERSION", "INIT --HOOKS", ": --VERSION"]];
  for (const [name, event] of Object.entries(EVENTS)) {
    const times = [await medianMs(() => underExec(event), 15), await medianMs(() => inProject(event), 15)];
    rows.push([name, ...times.flatMap((time) => [ms(time), ratio(time / floor)])]);
  }
  printTable(`A hook's time, beside ${ms(floor)} for anchor --version`, rows);
}
