// The model behind the benchmark, as a process of its own. It answers from ready-made bytes, to leave the cores to the proxies.
// The name of the model that is asked for picks the reply.
import { createServer } from "node:http";
import { REPLIES, sse, withFooter } from "../../test/support/replies.ts";

const PACE_MS = 20;
const usage = { input: 1000, output: 300 };
const footer = withFooter("Done. The parser now handles empty input, and the tests pass.");
const textOf = (events: number): string => `${"word ".repeat(events - 27)}\n\n${footer}`;
const request = { model: "bench", stream_options: { include_usage: true } };

const replies = Object.fromEntries(
  Object.entries(REPLIES).map(([protocol, { whole, events }]) => [protocol, {
    whole: JSON.stringify(whole({ text: footer, usage }, request)),
    burst: events({ text: textOf(300), usage }, request).map(sse),
    paced: events({ text: textOf(100), usage }, request).map(sse),
    long: events({ text: textOf(500), usage }, request).map(sse),
  }]),
);

createServer((incoming, response) => {
  let start: string | undefined;
  incoming.on("data", (chunk) => start ??= chunk.toString("latin1", 0, 200)).on("end", () => {
    const kind = /"model":"(burst|paced|long)/.exec(start!)?.[1] as "burst" | "paced" | "long" | undefined;
    const reply = replies[/responses|messages/.exec(incoming.url!)?.[0] ?? "chat"]!;
    if (!kind) return response.setHeader("content-type", "application/json").end(reply.whole);

    response.writeHead(200, { "content-type": "text/event-stream" });
    const events = reply[kind];
    if (kind === "burst") {
      for (const event of events) response.write(event);
      return response.end();
    }
    // By the clock, so that one late event does not make the whole stream late.
    const first = performance.now();
    const send = (index: number): void => {
      if (index === events.length - 1) return void response.end(events[index]);
      response.write(events[index]);
      setTimeout(send, Math.max(0, first + (index + 1) * PACE_MS - performance.now()), index + 1);
    };
    send(0);
  });
}).listen(Number(Deno.args[0]), "127.0.0.1", 4096).keepAliveTimeout = 60_000;
