// Shell scripts that stand in for some programs at the front of a check's PATH. Each takes its folder off the PATH
// before it starts the real program, so that it can never be found twice, as a version manager's own shim might.
import { dirname, join } from "node:path";
import { shellQuote } from "../../base/shell.ts";
import { isOnPath } from "../../system/files.ts";
import { ownCommand } from "../../system/own-command.ts";

/** What NODE_OPTIONS needs, to load the hooks in this folder. */
export function preloading(hooks: string): string {
  return `--require ${JSON.stringify(join(hooks, "preload.cjs"))}`;
}

/** `NODE_OPTIONS=… jest` and `PYTHONPATH=src pytest` are common, and would drop the hooks. */
function keeping(variable: string, separator: string, hook: string): string {
  const word = shellQuote(hook);
  return `case $${variable} in *${word}*) ;; *) export ${variable}=${word}"\${${variable}:+${separator}$${variable}}" ;; esac`;
}

/** Under --permission, Node may not read the hook, and would refuse to start. */
function keepingInNode(hook: string): string {
  const word = shellQuote(hook);
  return `${keeping("NODE_OPTIONS", " ", hook)}
  case "$NODE_OPTIONS $* " in *"-permission "*) NODE_OPTIONS=\${NODE_OPTIONS%%${word}*}\${NODE_OPTIONS#*${word}} ;; esac`;
}

/** Go and Cargo have no hook, so their test runs go through `anchor relay`. */
function relaying(): string {
  return `case " $* " in *" test "* | *" t "*) exec ${ownCommand("relay")} "$program" -- "$@" ;; esac`;
}

function shimOf(program: string, folder: string, action: string): string {
  return `#!/bin/sh
program=${program}
own=${shellQuote(`:${folder}:`)}
rest=:$PATH:
while case $rest in *"$own"*) ;; *) false ;; esac; do rest=\${rest%%"$own"*}:\${rest#*"$own"}; done
rest=\${rest#:}
PATH=\${rest%:}
if [ -n "$ANCHOR_TEST_HOOKS" ]; then
  ${action}
fi
exec "$program" "$@"
`;
}

/** Writes a shim for each of these programs that is on `path`, and returns the new PATH. */
export function writeShims(hooks: string, path: string): string {
  const groups: [string[], string][] = [
    [["node"], keepingInNode(preloading(hooks))],
    [["python", "python3", "pytest", "coverage", "uv", "poetry"], keeping("PYTHONPATH", ":", hooks)],
    [["go", "cargo"], relaying()],
  ];
  const folders = new Set<string>();
  for (const [programs, action] of groups) {
    for (const program of programs.filter((name) => isOnPath(name, path))) {
      const shim = join(hooks, `shims-${programs[0]}`, program);
      Deno.mkdirSync(dirname(shim), { recursive: true });
      Deno.writeTextFileSync(shim, shimOf(program, dirname(shim), action), { mode: 0o755 });
      folders.add(dirname(shim));
    }
  }
  return [...folders, path].join(":");
}
