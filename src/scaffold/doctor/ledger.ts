import { join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { connect } from "../../host/client.ts";
import { adoptWorkTreeLedger, ledgerFolder, WORK_TREE_FOLDER } from "../../host/ledger-place.ts";
import type { ProxyPlace } from "../../host/local-proxy.ts";
import { LEDGER_FILE } from "../../host/sqlite.ts";
import type { TaskSummary } from "../../proxy/api.ts";
import { statOf } from "../../system/files.ts";
import { mainCheckout } from "../../system/root.ts";
import { fail, type Finding, ok, warn } from "./finding.ts";

export async function checkLedger(place: ProxyPlace): Promise<Finding[]> {
  if (!place.data) adoptWorkTreeLedger(place.root);
  // The fleet's check reports the cause: a mistake in the registry or in ANCHOR_URL.
  const client = await connect(place).catch(() => undefined);
  if (!client) return [warn("It was not checked.", "Correct the fleet's fault first.")];
  const file = join(ledgerFolder(place), LEDGER_FILE);
  // Asking would create it.
  if (!client.url && !statOf(file)) return [ok(`There is no ledger yet. The first call creates ${file}.`)];

  const where = client.url ?? file;
  try {
    const { tasks } = await client.json<{ tasks: TaskSummary[] }>("GET", "/tasks?state=needs-person");
    const waiting = tasks.map(({ task_id }) =>
      warn(`Task ${task_id} is waiting for a person.`, `Read why: "anchor task show ${task_id}".`)
    );
    return [ok(`${where} can be read.`), ...client.url || place.data ? [] : secondLedger(place.root, file), ...waiting];
  } catch (error) {
    const fix = client.url
      ? "Check ANCHOR_URL, and that ANCHOR_KEY is a runner or admin key."
      : "Check the file's permissions and the disk's free space. If it is damaged, move it aside to start a new ledger.";
    return [fail(`${where} cannot be read. ${messageOf(error)}`, fix)];
  }
}

/** An older Anchor starts one in the work tree when it finds none there. */
function secondLedger(root: string, file: string): Finding[] {
  const folder = join(mainCheckout(root), WORK_TREE_FOLDER);
  const other = statOf(join(folder, LEDGER_FILE));
  if (!other || other.ino === statOf(file)?.ino) return [];
  return [warn(
    `An older Anchor keeps a second ledger in ${folder}.`,
    `Upgrade it, run "anchor ledger export - --data ${folder} | anchor ledger import -", then delete that folder.`,
  )];
}
