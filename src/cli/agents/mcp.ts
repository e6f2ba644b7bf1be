import { Exit } from "../../base/errors.ts";
import { connect, type ProxyClient } from "../../host/client.ts";
import { commandApproval } from "../../mcp/approval.ts";
import { serveMcp } from "../../mcp/server.ts";
import { WORK_ROLES } from "../../rules/roles.ts";
import { projectRoot } from "../../system/root.ts";
import { command } from "../command.ts";
import { interruption } from "../interruption.ts";
import { choiceOption, proxyOptions } from "../options.ts";
import { workerOf, workerOptions } from "../plans/options.ts";

export default command({
  options: {
    role: {
      value: "ROLE",
      help: `Offer only the tools of a role: ${WORK_ROLES.join(", ")} (default orchestrator: all)`,
    },
    project: { value: "DIR", help: "The project (default: the one that holds the current folder)" },
    allow: {
      value: "COMMAND",
      multiple: true,
      help: "A check that a delegated spec may name, besides the test command",
    },
    ...workerOptions,
    ...proxyOptions,
  },
  async run({ options }) {
    const role = choiceOption("role", options.role, [...WORK_ROLES, "orchestrator"]);
    const root = projectRoot(options.project);
    let client: Promise<ProxyClient> | undefined;
    await serveMcp({
      root,
      role: role === "orchestrator" ? undefined : role,
      worker: workerOf(options),
      client: () => client ??= connect({ ...options, root }),
      requireApproved: commandApproval(root, options.allow),
      signal: interruption(),
    });
    return Exit.done;
  },
});
