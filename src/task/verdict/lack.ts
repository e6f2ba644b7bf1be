// A package that is not installed, or a service that is not running, fails tests whatever the work is. Everything here is
// pure.
import type { CheckResult } from "../run-command.ts";
import { failuresIn } from "./compare.ts";

/** Each captures a package. A path, an alias such as "@/a" and a submodule may be what the task is to write. */
const MISSING_PACKAGES = [
  // ModuleNotFoundError: No module named 'pytz'
  /No module named '(\w+)'/g,
  // Cannot find module 'supertest' from 'test/a.js'      Cannot find package '@scope/a' imported from …
  /(?:Cannot find (?:module|package)|Failed to resolve import) ['"]((?:@[\w.-]+\/)?\w[\w.-]*)['"]/g,
];
/** By their usual ports. Any other port may be that of the server under test. */
const SERVICES = { 3306: "MySQL", 5432: "PostgreSQL", 5672: "RabbitMQ", 6379: "Redis", 27017: "MongoDB" };
const REFUSED = /ECONNREFUSED|connection refused/i;

/** The lack that explains each failure, and what to do about it, if the baseline had it too. */
export function oldLack(
  before: CheckResult,
  after: CheckResult,
  isToWrite: (name: string) => boolean,
): string | undefined {
  const lacksIn = (message: string): string[] => [
    ...MISSING_PACKAGES.flatMap((pattern) => Array.from(message.matchAll(pattern), ([, name]) => name!))
      .filter((name) => !isToWrite(name)).map((name) =>
        `"${name}" cannot be imported. Install it, or correct the command.`
      ),
    ...Object.entries(SERVICES).filter(([port]) => REFUSED.test(message) && new RegExp(`\\b${port}\\b`).test(message))
      .map(([, service]) => `${service} refuses the connection. Start it.`),
  ];
  const old = new Set(messagesOf(before).flatMap(lacksIn));
  const lacks = messagesOf(after).map((message) => lacksIn(message).find((lack) => old.has(lack)));
  return lacks.every(Boolean) ? lacks[0] : undefined;
}

function messagesOf({ report, tail }: CheckResult): string[] {
  const messages = failuresIn(report).flatMap(({ message }) => message ?? []);
  return messages.length > 0 ? messages : [tail];
}
