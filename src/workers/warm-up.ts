// V8 compiles a function or a pattern when it first runs, which would make an isolate's first call cost as much as
// fifteen later ones. Start-up has a CPU limit of its own, a second, so the pure parts of a call are run once there.

// Imported here as well as on demand, so that the bundle parses its vocabulary once.
import "../base/tokenizer.ts";
import { closeTokens, roughTokens } from "../base/tokens.ts";
import { adaptCall } from "../fleet/adapt.ts";
import { parseRegistry } from "../fleet/registry.ts";
import { routeRole } from "../fleet/routing.ts";
import { hashKey } from "../proxy/access.ts";
import { claimOfMessage } from "../rules/claim.ts";
import { findLoops } from "../rules/loops/find.ts";
import { blankShapes } from "../rules/secrets/secrets.ts";
import { chat } from "../wire/chat.ts";
import { History } from "../wire/history.ts";
import { RequestBody } from "../wire/request-body.ts";

const REGISTRY = `endpoints:
  - name: sample
    base_url: "https://example.com/v1"
    protocols: [chat]
    price: {input: 1, output: 2}
    quirks:
      max_context: 8192
`;
const REPLY = "## Result\nDone, and the tests pass.\n\n## How to verify\n- `npm test`\n\n## Deferred / concerns\nNone.";
const STEP = [
  { role: "assistant", tool_calls: [{ id: "1", function: { name: "bash", arguments: '{"command":"npm test"}' } }] },
  { role: "tool", tool_call_id: "1", content: "1 failed in 2 ms" },
];
const REQUEST = { model: "executor", messages: [{ role: "user", content: "Fix it." }, ...STEP, ...STEP, ...STEP] };

export async function warmUp(): Promise<void> {
  const registry = parseRegistry(REGISTRY, "the sample");
  const [target] = routeRole(registry, "executor", { failures: [], min_tier: null }).preferred.flat();
  // A pattern is compiled once to bytecode, and on its second run to machine code.
  for (let run = 0; run < 2; run++) {
    hashKey("key");
    const request = new RequestBody(new TextEncoder().encode(JSON.stringify(REQUEST)));
    new History(request.fields.messages).turns.map(findLoops);
    const { body } = adaptCall(request.fields, { from: chat, target: target!, role: "executor", omitted: [] });
    request.encode(body);
    const { texts } = chat.prompt(body);
    roughTokens(texts);
    await closeTokens([...texts, REPLY]);
    claimOfMessage(REPLY);
    await blankShapes(REPLY);
  }
}
