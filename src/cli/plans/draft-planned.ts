// `anchor draft --goal` and `--from`.
import { Exit, type ExitCode } from "../../base/errors.ts";
import { connect } from "../../host/client.ts";
import { describeDraft, draftByPlanner, type PlannedDraftRequest } from "../../run/planning/draft.ts";
import { projectRoot } from "../../system/root.ts";
import { interruption } from "../interruption.ts";
import { progress } from "../output.ts";
import { showEvent } from "../tasks/run-text.ts";
import { reportPlace } from "./output.ts";

export async function havePlannerDraft(
  root: string,
  request: PlannedDraftRequest,
  options: { json: boolean; registry?: string; data?: string },
): Promise<ExitCode> {
  const client = await connect({ ...options, root });
  const draft = await draftByPlanner(
    { client, root: projectRoot(), onEvent: showEvent, signal: interruption() },
    request,
  );
  const { place, errors, ticked, leftOut, lost } = draft;
  progress(describeDraft(draft));
  reportPlace(root, place, options, { created: true, errors, ticked, left_out: leftOut, lost });
  return errors.length > 0 ? Exit.failed : Exit.done;
}
