import { Exit } from "../../base/errors.ts";
import type { Preflight } from "../../rules/spec/preflight.ts";
import { describeUnchecked } from "../../rules/spec/unchecked.ts";
import { TIERS } from "../../rules/tiers.ts";
import { projectRoot } from "../../system/root.ts";
import { preflightSpec, targetOf } from "../../task/preflight.ts";
import { readSpecFile } from "../../task/task.ts";
import { command } from "../command.ts";
import { choiceOption, jsonOption, proxyOptions } from "../options.ts";
import { report, table } from "../output.ts";
import { connectHere } from "../proxy-client.ts";

export default command({
  args: ["SPEC"],
  options: {
    target: { value: "ENDPOINT", help: "Check the fit to this endpoint's tier and window" },
    tier: { value: "TIER", help: "Check the fit to this tier" },
    ...proxyOptions,
    ...jsonOption,
  },
  async run({ args: [path = ""], options }) {
    const spec = readSpecFile(path);
    const target = options.target ? await targetOf(await connectHere(options), options.target) : {};
    const tier = choiceOption("tier", options.tier, TIERS) ?? target.tier;
    const result = await preflightSpec(spec, { ...target, tier }, projectRoot());
    report(result, options, describe);
    if (result.passed) return Exit.done;
    return result.items.find(({ status }) => status === "FAIL")?.item === "budget" ? Exit.budget : Exit.failed;
  },
});

function describe({ items, unchecked }: Preflight): string {
  const rows = table(items.map(({ question, status, detail }, index) => [`${index + 1}. ${question}`, status, detail]));
  const responses = items.flatMap(({ response }) => response ?? []);
  return [rows, describeUnchecked(unchecked), responses.join("\n") || "The spec is ready."].filter(Boolean).join(
    "\n\n",
  );
}
