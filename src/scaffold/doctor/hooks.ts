// Whether the hooks of "anchor init --hooks" will run. An agent skips one that cannot, and "done" then stands.
import type { ProxyPlace } from "../../host/local-proxy.ts";
import { isOnPath } from "../../system/files.ts";
import { testCommandOf } from "../../system/test-command.ts";
import { hookChanges } from "../hooks.ts";
import { fileDisablingClaudeHooks, isCodexHookUntrusted } from "./agent-settings.ts";
import { fail, type Finding, ok, warn } from "./finding.ts";

export function checkHooks({ root }: ProxyPlace): Finding[] {
  const installed = hookChanges(root, { isWanted: false }).changes.map(({ path }) => path);
  if (installed.length === 0) {
    return [ok('None. "anchor exec" brings its own, and "anchor init --hooks" checks every session here.')];
  }

  const { changes, skipped } = hookChanges(root, { isWanted: true });
  const findings = [
    ...changes.map(({ path }) => warn(`${path} lacks Anchor's current hooks.`, 'Run "anchor init --hooks".')),
    ...skipped.map(({ path, reason }) => warn(`${path} has no hooks: ${reason}.`, 'Or use "anchor exec".')),
  ];
  if (!isOnPath("anchor")) {
    findings.push(fail('The hooks run "anchor", which is not on your PATH.', 'Install it with "npm install -g".'));
  }
  const command = testCommandOf(root);
  if (!command) {
    findings.push(fail("The hooks have no test command.", 'Put "Test command: `COMMAND`" in ANCHOR-CONVENTIONS.md.'));
  }
  const disabling = fileDisablingClaudeHooks(root);
  if (disabling) findings.push(fail(`${disabling} turns Claude Code's hooks off.`, "Remove disableAllHooks."));
  if (installed.includes(".codex/hooks.json") && isCodexHookUntrusted(root)) {
    findings.push(warn("Codex skips the hooks until you trust them.", 'Start "codex" here, and it asks.'));
  }
  return findings.length > 0 ? findings : [ok(`Each turn that changes files is checked with: ${command}`)];
}
