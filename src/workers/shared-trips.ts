// Lets the requests of one isolate share their trips to D1. A trip costs the Worker and D1 far more than its statements
// do, and D1 takes one at a time. With few requests, each goes at once and by itself.
import type { Statement } from "../ledger/sql.ts";

/** Trips under way, past which a request waits to go with others. */
const MAX_TRIPS = 2;
/** The runtime may end a request in the middle of its trip, and tells nobody. So no trip is waited for longer than this. */
const PATIENCE_MS = 5000;
/** More than this is an import or a migration, which goes by itself. */
const MAX_STATEMENTS = 12;
const MAX_RIDERS = 50;

type Rows = unknown[][];
type Send = (statements: Statement[]) => Promise<Rows>;

/** One request drives it, because the runtime lets no request use another's connection. */
interface Trip {
  startedAt: number;
  riders: Waiter[];
}

/** What ends a request's wait: its rows, a trip to drive, or with neither, that it has to go by itself. */
type Word = { rows?: Rows; trip?: Trip };

interface Waiter {
  statements: Statement[];
  tell(word: Word): void;
}

/** Statements may be sent twice, as the ledger's always may. */
export function sharedTrips(send: Send): Send {
  const waiting: Waiter[] = [];
  let trips: Trip[] = [];

  function start(riders: Waiter[]): Trip {
    const trip = { startedAt: performance.now(), riders };
    trips.push(trip);
    return trip;
  }

  async function drive(trip: Trip, statements: Statement[]): Promise<Rows> {
    const { riders } = trip;
    try {
      const rows = await send([...riders.flatMap((rider) => rider.statements), ...statements]);
      for (const rider of riders) rider.tell({ rows: rows.splice(0, rider.statements.length) });
      return rows;
    } catch (error) {
      if (riders.length === 0) throw error;
      // One request's mistake must not fail its neighbours.
      for (const rider of riders) rider.tell({});
      return await send(statements);
    } finally {
      trips = trips.filter((other) => other !== trip);
      waiting.shift()?.tell({ trip: start(waiting.splice(0, MAX_RIDERS)) });
    }
  }

  async function wait(statements: Statement[]): Promise<Word> {
    const { promise, resolve } = Promise.withResolvers<Word>();
    const waiter = { statements, tell: resolve };
    waiting.push(waiter);
    // The timer also shows the runtime that this request is not hanging.
    const timer = setTimeout(() => {
      if (waiting.includes(waiter)) waiting.splice(waiting.indexOf(waiter), 1);
      resolve({});
    }, PATIENCE_MS);
    const word = await promise;
    clearTimeout(timer);
    return word;
  }

  return async (statements) => {
    if (statements.length > MAX_STATEMENTS) return await send(statements);
    const now = performance.now();
    trips = trips.filter(({ startedAt }) => now - startedAt < PATIENCE_MS);
    const { rows, trip }: Word = trips.length < MAX_TRIPS ? { trip: start([]) } : await wait(statements);
    return rows ?? await (trip ? drive(trip, statements) : send(statements));
  };
}
