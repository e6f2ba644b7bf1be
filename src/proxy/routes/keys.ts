import { DAY } from "../../ledger/calls.ts";
import { insertKey, listKeys, type NewKey, revokeKey } from "../../ledger/keys.ts";
import { expireReservations } from "../../ledger/reservations.ts";
import { Refusal } from "../../wire/refusal.ts";
import { hashKey, newKey } from "../access.ts";
import { createdKey, keyList, keyRequest, keySecret, type KeyView, keyView } from "../api.ts";
import { type ApiRoute, route } from "../route.ts";
import type { Services } from "../services.ts";
import { checkedTaskId } from "../task-id.ts";

export const keyRoutes: ApiRoute[] = [
  route({
    method: "POST",
    path: "/keys",
    summary: "Create a key, with spend caps",
    access: "admin",
    body: keyRequest,
    response: createdKey,
    async handle({ services, body }) {
      if ((await viewKeys(services)).some(({ name, revoked }) => name === body.name && !revoked)) {
        throw new Refusal({
          status: 409,
          code: "name_taken",
          message: `There is already a key named "${body.name}". Revoke it, or choose another name.`,
        });
      }
      const { id, key } = await storeKey(services, body);
      return { ...await findKey(services, id), key };
    },
  }),
  route({
    method: "GET",
    path: "/keys",
    summary: "List keys, with what each has spent in its current period",
    access: "admin",
    response: keyList,
    async handle({ services }) {
      await services.ledger.write(...expireReservations(services.now()));
      return { keys: await viewKeys(services) };
    },
  }),
  route({
    method: "DELETE",
    path: "/keys/:key",
    summary: "Revoke a key, by its id or name",
    access: "admin",
    response: keyView,
    async handle({ services, param }) {
      const key = await findKey(services, param("key"));
      await revokeKey(services.ledger, key.id, services.now());
      return { ...key, revoked: true };
    },
  }),
  route({
    method: "POST",
    path: "/tasks/:task/key",
    summary: "Lend an agent a key for this task alone. It lasts a day, and spends against the caller's own caps",
    access: "runner",
    response: keySecret,
    async handle({ services, grant, param }) {
      const lent = { name: "lent", kind: "agent", period: "total", task_id: checkedTaskId(param("task")) } as const;
      const { key } = await storeKey(services, {
        ...lent,
        account_id: grant?.account_id,
        expires_at: services.now() + DAY,
      });
      return { key };
    },
  }),
];

async function storeKey(
  { ledger, now }: Services,
  fields: Pick<NewKey, "name" | "kind" | "period"> & Partial<NewKey>,
): Promise<{ id: string; key: string }> {
  const key = newKey();
  const hash = hashKey(key);
  const id = `key_${hash.slice(0, 12)}`;
  const unset = { task_id: null, cap_tokens: null, cap_usd: null, expires_at: null };
  await insertKey(ledger, { ...unset, ...fields, id, hash, account_id: fields.account_id ?? id, created_at: now() });
  return { id, key };
}

export async function viewKeys({ ledger, now }: Services): Promise<KeyView[]> {
  return (await listKeys(ledger, now())).map(({ revoked_at, created_at, ...key }) => ({
    ...key,
    created_at: created_at / 1000,
    revoked: revoked_at !== null,
  }));
}

async function findKey(services: Services, idOrName: string): Promise<KeyView> {
  // A name can be used again once its key is revoked, so the newest is meant.
  const key = (await viewKeys(services)).findLast(({ id, name }) => id === idOrName || name === idOrName);
  if (key) return key;
  throw new Refusal({
    status: 404,
    code: "key_not_found",
    message: 'No key has that id or name. "anchor keys list" shows them.',
  });
}
