import { messageOf } from "../base/errors.ts";
import { Refusal } from "../wire/refusal.ts";
import { MIGRATIONS } from "./schema.ts";
import type { Sql, Statement } from "./sql.ts";

/** D1's passing faults. Every write is safe to repeat, so one may be retried even if it went through. */
const WORTH_RETRYING =
  /Network connection lost|caused object to be reset|reset because its code was updated|transient issue/i;

const MAX_UNWRITTEN = 5000;

/** A database that migrates itself on first use, and whose failures are clear refusals. */
export class Ledger {
  readonly #sql: Sql;
  // A flag and not a promise: on Workers, one request cannot await what another started.
  #migrated = false;
  #lastWriteFailed = false;
  #unwritten: Statement[][] = [];

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  get location(): string {
    return this.#sql.location;
  }

  /** The rows of each statement. The caller names their types, which SQL cannot check. */
  read<Rows extends unknown[][]>(...statements: Statement[]): Promise<Rows> {
    return this.#run("read", statements) as Promise<Rows>;
  }

  /** The same, in one transaction. The statements must be safe to repeat. */
  write<Rows extends unknown[][]>(...statements: Statement[]): Promise<Rows> {
    return this.#run("write", statements) as Promise<Rows>;
  }

  /** Makes the writes so far outlast a power cut. It waits for the disk, so a model call does without it. */
  async sync(): Promise<void> {
    await this.#sql.sync?.().catch((error) => {
      throw unavailable("write", error);
    });
  }

  /** Records what has already happened, and so cannot be refused. If the write fails, `catchUp` makes it later. */
  writeOrKeep(statements: Statement[]): Promise<unknown> {
    return this.#run("write", statements).catch((error) => {
      if (this.#unwritten.length < MAX_UNWRITTEN) this.#unwritten.push(statements);
      throw error;
    });
  }

  /** Reads go on working on a full disk, but cannot be trusted until writes work again. */
  get isBehind(): boolean {
    return this.#lastWriteFailed || this.#unwritten.length > 0;
  }

  /** Throws unless the ledger takes writes again and has all that was kept for it. */
  async catchUp(now: number): Promise<void> {
    do {
      const batch = this.#unwritten.slice(0, 200);
      await this.write(["UPDATE migrations SET probed_at = ?1", now], ...batch.flat());
      this.#unwritten = this.#unwritten.filter((statements) => !batch.includes(statements));
    } while (this.#unwritten.length > 0);
  }

  async #run(mode: "read" | "write", statements: Statement[], retries = 2): Promise<unknown[][]> {
    try {
      if (!this.#migrated) await this.#migrate();
      const rows = await this.#sql[mode](statements);
      if (mode === "write") this.#lastWriteFailed = false;
      return rows;
    } catch (error) {
      if (retries > 0 && WORTH_RETRYING.test(messageOf(error))) return this.#run(mode, statements, retries - 1);
      if (mode === "write") this.#lastWriteFailed = true;
      throw unavailable(mode, error);
    }
  }

  async #migrate(): Promise<void> {
    let version = await this.#version();
    if (version > MIGRATIONS.length) {
      throw new Error(`it has format ${version}, which a newer Anchor wrote. Upgrade Anchor.`);
    }
    for (; version < MIGRATIONS.length; version++) {
      try {
        await this.#sql.write([
          ["INSERT INTO migrations (version) VALUES (?1)", version + 1],
          ...MIGRATIONS[version]!.map((sql): Statement => [sql]),
        ]);
      } catch (error) {
        // Another instance may have got there first, which rolls this one back whole.
        if (await this.#version() <= version) throw error;
      }
    }
    this.#migrated = true;
  }

  async #version(): Promise<number> {
    const create: Statement = [
      "CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY, probed_at INTEGER)",
    ];
    const select: Statement = ["SELECT ifnull(max(version), 0) AS version FROM migrations"];
    // Only a new ledger needs the write, which would wait for any other writer.
    const rows = await this.#sql.read([select]).catch(() => this.#sql.write([create, select]));
    return (rows.at(-1) as [{ version: number }])[0].version;
  }
}

function unavailable(mode: "read" | "write", error: unknown): Refusal {
  return new Refusal({
    status: 503,
    code: "ledger_unavailable",
    message: `Anchor cannot ${mode} its ledger, and enforces nothing without it: ${messageOf(error)}`,
  });
}
