// What translation, tools, a spend cap and a close token count add to the CPU of a plain Chat call.
import { printTable, ratio } from "../measure.ts";
import { startOnDeno, throughAnchor, type Variant } from "../proxy/anchor.ts";
import { medianCosts } from "../proxy/load.ts";
import { startUpstream } from "../proxy/relays.ts";
import { WORK } from "../proxy/work.ts";

const VARIANTS: Record<string, Variant> = {
  "Messages": { protocol: "messages" },
  "Responses": { protocol: "responses" },
  "Messages to Chat": { protocol: "messages", endpoint: "chat" },
  "Responses to Chat": { protocol: "responses", endpoint: "chat" },
  "Chat to Messages": { endpoint: "messages" },
  "Responses to Messages": { protocol: "responses", endpoint: "messages" },
  "Chat to Responses": { endpoint: "responses" },
  "Messages to Responses": { protocol: "messages", endpoint: "responses" },
  "with a tool": { hasTools: true },
  "Messages to Responses, with a tool": { protocol: "messages", endpoint: "responses", hasTools: true },
  "spend cap": { task: "capped" },
  "near the window": { task: "tight" },
};

export default async function (): Promise<void> {
  using upstream = await startUpstream();
  await using anchor = await startOnDeno(upstream);
  const rows = [["CALL"], ...Object.keys(VARIANTS).map((name) => [name])];
  for (const work of Object.values(WORK)) {
    const entries = [{}, ...Object.values(VARIANTS)].map((variant) => throughAnchor(anchor, work, variant));
    const [plain = NaN, ...others] = await medianCosts(entries, { ...work, calls: Math.min(work.calls, 4000) });
    [work.name, ...others.map((cost) => ratio(cost / plain))].forEach((cell, index) => rows[index]!.push(cell));
  }
  printTable("Anchor's CPU per call against its own plain Chat call", rows);
}
