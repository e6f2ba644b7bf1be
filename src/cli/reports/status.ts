import { join } from "node:path";
import { Exit } from "../../base/errors.ts";
import { connect } from "../../host/client.ts";
import type { BoardView } from "../../plans/view.ts";
import type { LedgerStatus } from "../../proxy/routes/status.ts";
import { recentRuns } from "./recent-runs.ts";
import { statOf } from "../../system/files.ts";
import { mainCheckout, projectRoot } from "../../system/root.ts";
import { command } from "../command.ts";
import { jsonOption, proxyOptions } from "../options.ts";
import { report } from "../output.ts";
import { gatherStatus } from "./status-items.ts";
import { describeStatus } from "./status-text.ts";

export default command({
  options: {
    since: { value: "WHEN", help: "The period for passes, runs and cost: an age, a date or an ISO time (default 24h)" },
    ...jsonOption,
    ...proxyOptions,
  },
  async run({ options }) {
    const root = projectRoot(Deno.cwd());
    const client = await connect({ root, registry: options.registry, data: options.data });
    const query = new URLSearchParams(options.since === undefined ? {} : { since: options.since });
    const [ledger, plans] = await Promise.all([client.json<LedgerStatus>("GET", `/status?${query}`), openPlans(root)]);
    report(gatherStatus({ ledger, plans, runs: recentRuns(root, ledger.since) }), options, describeStatus);
    return Exit.done;
  },
});

/** The plans that have been taken up, and are not complete. */
async function openPlans(root: string): Promise<BoardView | undefined> {
  if (!statOf(join(mainCheckout(root), ".plans"))?.isDirectory) return undefined;
  const [{ plansRoot }, { viewBoard }] = await Promise.all([
    import("../../plans/store.ts"),
    import("../../plans/view.ts"),
  ]);
  return await viewBoard(plansRoot(root), { lanes: ["in-progress", "ambiguous", "blocked", "review-needed"] });
}
