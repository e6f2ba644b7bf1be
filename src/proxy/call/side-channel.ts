// Questions about a call that its endpoint answers without running the model.
import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import type { Endpoint } from "../../fleet/registry.ts";
import type { Protocol } from "../../wire/protocol.ts";
import { readAll } from "../transport.ts";
import type { CallRequest } from "./admit.ts";
import type { Call } from "./call.ts";
import { addressRequest } from "./headers.ts";

export interface SideChannel {
  /**
   * `path` is relative to the base URL, and with no `post` the request is a GET. An answer that is late, an error
   * or no JSON object is an empty object. It is `undefined` if the server cannot be reached.
   */
  ask(path: string, options: { post?: JsonObject; timeoutMs: number }): Promise<JsonObject | undefined>;
}

export function sideChannel(call: Call, request: CallRequest, endpoint: Endpoint, protocol: Protocol): SideChannel {
  return {
    async ask(path, { post, timeoutMs }) {
      const address = addressRequest(call, request, endpoint, protocol);
      const url = new URL(address.origin + address.path);
      url.pathname = `${url.pathname.slice(0, -protocol.path.length)}/${path}`;
      const exchange = call.services.transport({
        origin: address.origin,
        path: url.pathname + url.search,
        headers: address.headers,
        body: post && [new TextEncoder().encode(JSON.stringify(post))],
      });
      let isLate = false;
      const timer = setTimeout(() => {
        isLate = true;
        exchange.cancel();
      }, timeoutMs);
      try {
        const { status } = await exchange.head;
        const answer = parseJson(new TextDecoder().decode(await readAll(exchange.read, call.services.maxBodyBytes)));
        return status === 200 && isObject(answer) ? answer : {};
      } catch {
        // The call itself is about to meet the same fault, and reports it.
        return isLate ? {} : undefined;
      } finally {
        clearTimeout(timer);
        exchange.cancel();
      }
    },
  };
}
