// What an endpoint may be sent. A registry can come with a clone, so naming a server there approves nothing.
import { isLoopbackHost } from "../base/loopback.ts";
import type { KeyHeader } from "./key-header.ts";

/** Stands where a variable's name would, for the credential that `auth: passthrough` forwards. */
const CALLERS_KEY = "caller-key";

export interface ServerAddress {
  base_url: string;
  api_key_env?: string;
  key_header?: KeyHeader;
  /** The variable that holds each further header. */
  headers_env?: Record<string, string>;
  auth?: "passthrough";
}

/** A user's leave to send prompts and one secret to one origin. */
export interface Approval {
  /** A variable's name, or `CALLERS_KEY`. */
  secret: string;
  origin: string;
}

/** Whether the user has approved this origin for this secret, or with none named, for any. */
export type IsApproved = (origin: string, secret?: string) => boolean;

export function keyVariableOf({ api_key_env }: ServerAddress): string {
  return api_key_env ?? "ANCHOR_API_KEY";
}

/** Every approval that the server can need, whichever variables are set. */
export function approvalsOf(address: ServerAddress): Approval[] {
  const { origin } = new URL(address.base_url);
  const secrets = [keyVariableOf(address), ...Object.values(address.headers_env ?? {})];
  if (address.auth === "passthrough") secrets.push(CALLERS_KEY);
  return secrets.map((secret) => ({ secret, origin }));
}

/** Why nothing may be sent to the server, if that is so. One on this machine that gets no secret needs no approval. */
export function whyUnapproved(
  address: ServerAddress,
  { env, isApproved }: { env(name: string): string | undefined; isApproved: IsApproved },
): string | undefined {
  const { origin, host } = new URL(address.base_url);
  const unapproved = approvalsOf(address).map(({ secret }) => secret)
    .filter((secret) => (secret === CALLERS_KEY || env(secret)?.trim()) && !isApproved(origin, secret));
  if (unapproved.length === 0 && (isLoopbackHost(host) || isApproved(origin))) return undefined;
  return `you have not approved sending ${
    unapproved.map(describeSecret).join(" and ") || "prompts"
  } to ${origin}. If you trust that server, run "anchor fleet trust"`;
}

export function describeSecret(secret: string): string {
  return secret === CALLERS_KEY ? "the caller's own key" : secret;
}
