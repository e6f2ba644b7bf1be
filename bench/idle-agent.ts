import { chmodSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../test/support/project.ts";

interface IdleAgent extends AsyncDisposable {
  /** That of `anchor exec`. */
  pid: number;
  /** With this, `anchor hook` reaches the session. */
  env: Record<string, string>;
}

/** Starts `anchor exec` on a stand-in for Claude Code that only waits, so that a suite can play its hooks. */
export async function startIdleAgent(project: Project, options: string[] = []): Promise<IdleAgent> {
  project.write({
    "../claude": '#!/bin/sh\nprintf %s "$ANCHOR_HOOKS" > ../socket\nwhile [ ! -e ../quit ]; do sleep 0.2; done\n',
  });
  chmodSync(project.path("../claude"), 0o755);
  const { child, done } = project.start(["exec", ...options, "--", project.path("../claude")]);
  while (!project.has("../socket")) await sleep(100);
  return {
    pid: child.pid!,
    env: { ANCHOR_HOOKS: project.read("../socket") },
    async [Symbol.asyncDispose](): Promise<void> {
      project.write({ "../quit": "" });
      await done;
    },
  };
}
