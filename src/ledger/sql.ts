export type SqlValue = string | number | null;

/** Parameters are numbered (`?1`), which is the form that D1 and SQLite share. */
export type Statement = readonly [sql: string, ...parameters: SqlValue[]];

/** All that the ledger asks of a database. Each call is one round trip, and gives the rows of each statement. */
export interface Sql {
  /** Where the database is, for a person to read. */
  readonly location: string;
  read(statements: Statement[]): Promise<unknown[][]>;
  /** One transaction, committed before the promise resolves. */
  write(statements: Statement[]): Promise<unknown[][]>;
  /** Puts what has been committed on the disk. Absent where a commit already does. */
  sync?(): Promise<void>;
}

/** D1's limits, which SQLite does not have. The local driver applies them too, so that no query works only locally. */
export const D1_LIMITS = { parameters: 100, statementBytes: 100_000, patternBytes: 50 };
