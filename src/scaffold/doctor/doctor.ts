import { messageOf } from "../../base/errors.ts";
import type { ProxyPlace } from "../../host/local-proxy.ts";
import { checkAgents } from "./agents.ts";
import { fail, type Finding } from "./finding.ts";
import { checkFleet } from "./fleet.ts";
import { checkGit } from "./git.ts";
import { checkHooks } from "./hooks.ts";
import { checkLedger } from "./ledger.ts";
import { checkScaffold } from "./scaffold.ts";

const CHECKS: Record<string, (place: ProxyPlace) => Finding[] | Promise<Finding[]>> = {
  fleet: checkFleet,
  ledger: checkLedger,
  git: checkGit,
  scaffold: checkScaffold,
  agents: checkAgents,
  hooks: checkHooks,
};

/** Runs every check at once. One that cannot finish is a finding, and does not stop the others. */
export async function diagnose(place: ProxyPlace): Promise<(Finding & { area: string })[]> {
  const areas = Object.entries(CHECKS).map(async ([area, check]) => {
    const findings = await Promise.try(check, place).catch((error) => [
      fail(messageOf(error), 'Correct that, then run "anchor doctor" again.'),
    ]);
    return findings.map((finding) => ({ area, ...finding }));
  });
  return (await Promise.all(areas)).flat();
}
