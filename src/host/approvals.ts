// The origins that this user has approved: a line of "SECRET ORIGIN" each, in a file outside every project.
import { dirname } from "node:path";
import { AnchorError } from "../base/errors.ts";
import { type Approval, approvalsOf, type ServerAddress } from "../fleet/approval.ts";
import { readIfPresent } from "../system/files.ts";
import { userConfigPath } from "../system/user-config.ts";

/** How soon a running proxy notices that a line was deleted. A new one counts at once. */
const FRESH_MS = 100;

const forThisProcess: Approval[] = [];
let saved: { approvals: Approval[]; at: number } | undefined;

export function approvalsPath(): string | undefined {
  return userConfigPath("trusted");
}

export function isApproved(origin: string, secret?: string): boolean {
  const covers = (approval: Approval): boolean => approval.origin === origin && (!secret || approval.secret === secret);
  if (forThisProcess.some(covers)) return true;
  if (saved && performance.now() - saved.at < FRESH_MS && saved.approvals.some(covers)) return true;
  saved = { approvals: readApprovals(), at: performance.now() };
  return saved.approvals.some(covers);
}

/** For servers that the user has named on the command line. */
export function approveForThisProcess(addresses: ServerAddress[]): void {
  forThisProcess.push(...addresses.flatMap(approvalsOf));
}

/** What the file lacks for these servers, each once. */
export function unsavedApprovals(addresses: ServerAddress[]): Approval[] {
  const known = new Set(readApprovals().map(lineOf));
  const needed = new Map(addresses.flatMap(approvalsOf).map((approval) => [lineOf(approval), approval]));
  return [...needed].filter(([line]) => !known.has(line)).map(([, approval]) => approval);
}

/** Approves these servers for good, and returns what was new. */
export function saveApprovals(addresses: ServerAddress[]): Approval[] {
  const added = unsavedApprovals(addresses);
  if (added.length === 0) return added;
  const path = approvalsPath();
  if (!path) throw new AnchorError("There is nowhere to keep the approval. Set HOME or ANCHOR_CONFIG_DIR.");
  Deno.mkdirSync(dirname(path), { recursive: true });
  // One append, so that commands that run at once lose nothing of each other's.
  const gap = /[^\n]$/.test(readIfPresent(path) ?? "") ? "\n" : "";
  Deno.writeTextFileSync(path, `${gap}${added.map(lineOf).join("\n")}\n`, { append: true, mode: 0o600 });
  return added;
}

function readApprovals(): Approval[] {
  const path = approvalsPath();
  const text = (path && readIfPresent(path)) ?? "";
  return [...text.matchAll(/^\s*([\w-]+)[ \t]+(\S+)/gm)].flatMap(([, secret = "", url = ""]) => {
    const origin = URL.parse(url)?.origin;
    return origin ? [{ secret, origin }] : [];
  });
}

function lineOf({ secret, origin }: Approval): string {
  return `${secret} ${origin}`;
}
