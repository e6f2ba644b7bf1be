// Tells a client that a long call is alive. Many give up on one that is silent for 60 s.
import type { ServerContext } from "@modelcontextprotocol/server";
import type { RunEvent } from "../run/types.ts";

const HEARTBEAT_MS = 5000;

/** Sends each new message at once, and the last again while nothing happens. Declare it with `using`. */
export class Progress implements Disposable {
  readonly #timer = setInterval(() => this.#send(), HEARTBEAT_MS);
  #count = 0;
  #message = "Working";

  constructor(readonly request: ServerContext["mcpReq"]) {}

  readonly say = (message: string): void => {
    if (message === this.#message) return;
    this.#message = message;
    this.#send();
  };

  readonly onCommand = (command: string): void => this.say(`Running ${command}`);

  readonly onEvent = (event: RunEvent): void => {
    if (event.type === "streaming") this.say(`Asking ${event.endpoint} (${event.label})`);
    else if (event.type === "check") this.onCommand(event.command);
    else if (event.type === "attempt") this.say(`Attempt ${event.attempt}: ${event.failure ?? event.result}`);
    else if ("message" in event) this.say(event.message);
  };

  #send(): void {
    const progressToken = this.request._meta?.progressToken;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++this.#count, message: this.#message };
    // A client that has gone needs no news, and its call is aborted anyway.
    this.request.notify({ method: "notifications/progress", params }).catch(() => {});
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }
}
