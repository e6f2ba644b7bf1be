import { Exit, type ExitCode } from "../../base/errors.ts";
import { type Claimant, claimPlan, heartbeat, setAside } from "../../plans/claims.ts";
import { branchNameOf, PARKED_LANES, type PlanPlace, READY_LANES } from "../../plans/rules/lanes.ts";
import { plansRoot } from "../../plans/store.ts";
import { viewBoard } from "../../plans/view.ts";
import { describeWithheld, enterClaimed } from "../../plans/worktree.ts";
import { uncommittedSecrets } from "../../system/uncommitted.ts";
import type { CheckSettings } from "../../task/tree/guarded-check.ts";
import { command } from "../command.ts";
import { interruption } from "../interruption.ts";
import { choiceOption } from "../options.ts";
import { progress, report } from "../output.ts";
import { actionOf, assertPaired, readyLaneOf, requireName, workerOf } from "./options.ts";
import { describeBoard, reportPlace, warnOfUnseenTests } from "./output.ts";
import { nothingFits, secondsOption, type WorkCall, workOptions } from "./work-options.ts";

export default command({
  args: ["[SLUG]"],
  options: workOptions,
  async run({ options, args: [name] }) {
    const root = plansRoot();
    const worker: Claimant = { ...workerOf(options), ttlSeconds: secondsOption("ttl", options.ttl) };
    const call = { root, worker, name, options };
    assertPaired(options, { to: ["release"], note: ["park", "release"], agent: ["run", "watch"], interval: ["watch"] });
    assertPaired(options, { "no-changes": ["finish"], "despite-checks": ["merge"] });
    actionOf(options, ["once", "watch"]);
    const action = actionOf(
      { ...options, run: options.run || options.watch, finish: options.finish || options.merge },
      ["list", "heartbeat", "release", "park", "finish", "run"],
    );
    if (action === undefined) return await claim(call);
    if (action === "list") return await list(call);
    if (action === "run") return await (await import("./work-run.ts")).runUnattended(call);

    const slug = requireName(name, "work", options.merge ? "merge" : action);
    if (action === "finish") return await (await import("./work-finish.ts")).handIn({ ...call, name: slug });
    let place: PlanPlace;
    if (action === "heartbeat") place = await heartbeat(root, slug, worker);
    else {
      const to = choiceOption("park", options.park, PARKED_LANES) ?? readyLaneOf(options);
      place = await setAside(root, { name: slug, worker, to, note: options.note });
    }
    reportPlace(root, place, options);
    return Exit.done;
  },
});

async function list({ root, worker, options }: WorkCall): Promise<ExitCode> {
  const board = await viewBoard(root, { worker, lanes: [...READY_LANES, "in-progress"] });
  report(board, options, () => describeBoard(board, "No plan is ready."));
  return Exit.done;
}

async function setUpSettings({ options }: WorkCall): Promise<CheckSettings & { onNote: typeof progress }> {
  const { checkSettingsOf } = await import("../tasks/attempt.ts");
  return { ...checkSettingsOf(options), onNote: progress, signal: interruption() };
}

async function claim(call: WorkCall): Promise<ExitCode> {
  const { root, worker, name, options } = call;
  const place = await claimPlan(root, worker, { name, recover: options.recover, warn: progress });
  if (!place) throw nothingFits(call);
  const branch = branchNameOf(place);
  const worktree = options.worktree
    ? await enterClaimed(root, place, { ...await setUpSettings(call), agentId: worker.agentId })
    : null;
  const withheld = worktree && describeWithheld(await uncommittedSecrets(worktree));
  if (withheld) progress(withheld);
  await warnOfUnseenTests(root, place);
  progress(`${worker.agentId} holds ${place.slug}. Work ${worktree ? `in ${worktree}, ` : ""}on the branch ${branch}.`);
  reportPlace(root, place, options, { branch, worktree });
  return Exit.done;
}
