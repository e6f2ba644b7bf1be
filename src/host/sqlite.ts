import { join } from "node:path";
import { DatabaseSync, type StatementSync } from "node:sqlite";
import { messageOf } from "../base/errors.ts";
import { D1_LIMITS, type Sql, type Statement } from "../ledger/sql.ts";
import { statOf } from "../system/files.ts";

export const LEDGER_FILE = "ledger.sqlite";
/** The write-ahead log, its index, and the database itself. */
export const LEDGER_SUFFIXES = ["-wal", "-shm", ""];

/** How long a job waits for another program's lock, and how often it tries meanwhile. */
const LOCK_PATIENCE_MS = 15_000;
const LOCK_RETRY_MS = 4;

interface Job {
  statements: Statement[];
  writes: boolean;
  /** When it first met a lock. */
  lockedAt?: number;
  resolve(rows: unknown[][]): void;
  reject(error: unknown): void;
}

/** The ledger's database on this machine. Several processes may share it. It is opened on first use. */
export class Sqlite implements Sql {
  #database: DatabaseSync | undefined;
  /** The database's real path, and which files it and its log were when they were opened. */
  #opened: { path: string; identity: string } | undefined;
  readonly #prepared = new Map<string, StatementSync>();
  #queue: Job[] = [];
  /** Jobs that wait for another program's lock. SQLite's own wait would stop the whole process. */
  #lockedOut: Job[] = [];
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly folder: string) {}

  get location(): string {
    return join(this.folder, LEDGER_FILE);
  }

  read(statements: Statement[]): Promise<unknown[][]> {
    return this.#enqueue(statements, false);
  }

  write(statements: Statement[]): Promise<unknown[][]> {
    return this.#enqueue(statements, true);
  }

  /** A commit is in the log, or has been copied into the database, which SQLite then syncs by itself. */
  async sync(): Promise<void> {
    if (!this.#opened) return;
    using log = await Deno.open(`${this.#requireFiles()}-wal`);
    await log.sync();
  }

  /**
   * Queues statements for the next commit. All the work of one turn of the event loop shares a transaction, whose
   * locks and commit are most of the cost.
   */
  #enqueue(statements: Statement[], writes: boolean): Promise<unknown[][]> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ statements, writes, resolve, reject });
      if (this.#queue.length === 1) setImmediate(() => this.#commitWaiting());
    });
  }

  close(): void {
    this.#database?.close();
    this.#database = this.#opened = undefined;
    this.#prepared.clear();
  }

  #commitWaiting(): void {
    const jobs = [...this.#lockedOut.splice(0), ...this.#queue.splice(0)];
    if (jobs.length > 0) this.#commit(jobs);
  }

  #commit(jobs: Job[]): void {
    try {
      const begin = jobs.some(({ writes }) => writes) ? "BEGIN IMMEDIATE" : "BEGIN";
      const results = this.#transaction(
        begin,
        () => jobs.map(({ statements }) => statements.map((statement) => this.#run(statement))),
      );
      jobs.forEach(({ resolve }, index) => resolve(results[index]!));
    } catch (error) {
      if (messageOf(error).includes("database is locked")) this.#awaitLock(jobs, error);
      // One job's mistake must not fail its neighbours.
      else if (jobs.length > 1) jobs.forEach((job) => this.#commit([job]));
      else jobs[0]!.reject(error);
    }
  }

  #awaitLock(jobs: Job[], error: unknown): void {
    // A writer keeps out only other writers.
    const reads = jobs.filter(({ writes }) => !writes);
    if (reads.length > 0 && reads.length < jobs.length) {
      this.#commit(reads);
      jobs = jobs.filter(({ writes }) => writes);
    }
    const now = performance.now();
    for (const job of jobs) {
      if (now - (job.lockedAt ??= now) > LOCK_PATIENCE_MS) job.reject(error);
      else this.#lockedOut.push(job);
    }
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.#commitWaiting(), LOCK_RETRY_MS);
  }

  #transaction<Result>(begin: string, work: () => Result): Result {
    this.#run([begin]);
    try {
      const result = work();
      this.#requireFiles();
      this.#run(["COMMIT"]);
      return result;
    } catch (error) {
      // SQLite rolls back by itself on some faults, a full disk among them.
      if (this.#database?.isTransaction) this.#run(["ROLLBACK"]);
      throw error;
    }
  }

  /** SQLite would go on reading and writing a deleted file. Gives the database's real path. */
  #requireFiles(): string {
    const opened = this.#opened!;
    if (identityOf(opened.path) === opened.identity) return opened.path;
    // A ledger that has moved out of the work tree has left a link behind.
    const path = statOf(opened.path) && Deno.realPathSync(opened.path);
    if (path && identityOf(path) === opened.identity) return opened.path = path;
    throw new Error(
      `${this.location} was deleted or replaced while in use. Restart Anchor to use what is there now, or to start anew.`,
    );
  }

  #open(): DatabaseSync {
    const database = open(this.folder);
    const path = Deno.realPathSync(this.location);
    this.#opened = { path, identity: identityOf(path) };
    return database;
  }

  #run([sql, ...parameters]: Statement): unknown[] {
    let statement = this.#prepared.get(sql);
    if (!statement) {
      if (parameters.length > D1_LIMITS.parameters || sql.length > D1_LIMITS.statementBytes) {
        throw new Error("This statement is past D1's limits.");
      }
      statement = (this.#database ??= this.#open()).prepare(sql);
      this.#prepared.set(sql, statement);
    }
    return statement.all(...parameters);
  }
}

function identityOf(path: string): string {
  return `${statOf(path)?.ino} ${statOf(`${path}-wal`)?.ino}`;
}

function open(folder: string): DatabaseSync {
  Deno.mkdirSync(folder, { recursive: true });
  // A folder that --data names may be in a work tree, where git would otherwise offer to commit the ledger.
  if (Deno.readDirSync(folder).next().done) {
    Deno.writeTextFileSync(join(folder, ".gitignore"), `/.gitignore\n/${LEDGER_FILE}*\n`);
  }
  const file = join(folder, LEDGER_FILE);
  const database = new DatabaseSync(file);
  try {
    keepPrivate(Deno.realPathSync(file));
    // A commit survives the death of the process, and after `sync` a power cut too. The read opens the log.
    database.exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA schema_version",
    );
  } catch (error) {
    database.close();
    throw error;
  }
  return database;
}

/** A new log takes the database's permissions. */
function keepPrivate(path: string): void {
  for (const suffix of LEDGER_SUFFIXES) {
    const file = statOf(path + suffix);
    if (file?.uid === Deno.uid() && file.mode! & 0o077) Deno.chmodSync(path + suffix, 0o600);
  }
}
