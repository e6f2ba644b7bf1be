// Every way in which a run can end short of passing.
import { AnchorError, Exit, type ExitCode } from "../base/errors.ts";
import { ProxyError } from "../host/client.ts";
import { CannotCheck } from "../task/cannot-check.ts";

export type Status = "passed" | "failed" | "needs-person" | "out-of-capacity";

const EXIT_OF_CAUSE = {
  "failed-plan": Exit.failed,
  "failed-scope": Exit.scope,
  "failed-role": Exit.role,
  "failed-budget": Exit.budget,
  "failed-check": Exit.failed,
  "failed-review": Exit.failed,
  "blocked": Exit.needsPerson,
  "tests-changed": Exit.needsPerson,
  "cannot-check": Exit.badInput,
  "spend-cap": Exit.budget,
  "capacity": Exit.failed,
  "unapproved": Exit.needsPerson,
  "for-person": Exit.needsPerson,
  "hold": Exit.needsPerson,
  "escalate": Exit.needsPerson,
  "human-report": Exit.needsPerson,
  "interrupted": Exit.failed,
  "error": Exit.failed,
} as const;
export type Cause = keyof typeof EXIT_OF_CAUSE;

interface Details {
  exitCode?: ExitCode;
  /** Seconds since the epoch. */
  resetAt?: number;
  humanReport?: string;
  /** What is wrong with finished work, where an executor could mend it. */
  findings?: string;
}

export class Halt extends AnchorError {
  constructor(readonly why: Cause, message: string, readonly details: Details = {}) {
    super(message, details.exitCode ?? EXIT_OF_CAUSE[why]);
  }

  get status(): Status {
    if (this.why === "capacity") return "out-of-capacity";
    return this.exitCode === Exit.needsPerson ? "needs-person" : "failed";
  }

  /** Whether the fault is in how the work was divided, which no retry can mend. */
  get isThePlanners(): boolean {
    return ["failed-scope", "failed-role", "failed-budget"].includes(this.why);
  }
}

/** How long to stay away when a refusal names no time. */
const DEFAULT_WAIT_SECONDS = 60;

/** The halt that an error amounts to. A bug is thrown on. */
export function haltOf(error: unknown, signal: AbortSignal | undefined): Halt {
  if (signal?.aborted) return new Halt("interrupted", "Interrupted. The same command resumes the run.");
  if (error instanceof Halt) return error;
  if (!(error instanceof AnchorError)) throw error;
  const { message, exitCode } = error;
  if (error instanceof CannotCheck) return new Halt("cannot-check", message);
  if (!(error instanceof ProxyError)) {
    return new Halt(exitCode === Exit.role ? "failed-role" : "error", message, { exitCode });
  }
  switch (error.verdict) {
    case "failed-budget": {
      const tier = /would fit .* \(tier (\S+)\)/.exec(message)?.[1];
      return new Halt(error.verdict, tier ? `${message} To start the steps there, add --tier ${tier}.` : message);
    }
    case "spend-cap":
      return new Halt(error.verdict, message);
    case "should-stop":
    case "human-report":
      return new Halt("escalate", message);
    case "capacity": {
      const wait = Number(error.headers.get("retry-after")) || DEFAULT_WAIT_SECONDS;
      return new Halt("capacity", `${message}\nThe same command resumes the run.`, {
        resetAt: Math.ceil(Date.now() / 1000 + wait),
      });
    }
    default:
      return new Halt("error", message, { exitCode });
  }
}
