// A runner's words as a model should read them.
import stripAnsi from "strip-ansi";

const MESSAGE_CHARACTERS = 1500;

/** `    at run (/app/node_modules/mocha/lib/runner.js:1:2)`, Node's own frames and the hooks'. */
const JS_FRAME = /^[ \t]+at (?:.*(?:node_modules\/|\/anchor-tests-|\bnode:|<anonymous>\)).*|.*\(index \d+\))(?:\n|$)/gm;
/** `  File "/usr/lib/python3.11/unittest/case.py", line 57, in run`, with the source that is quoted under it. */
const PYTHON_FRAME =
  /^ {2}File "(?:[^"\n]*(?:-packages|anchor-tests-\w+|\/lib\/python[\d.]+)\/|<frozen ).*\n(?: {4}.*\n)*/gm;
/** `testing.tRunner(0xc0001)`, with `\t/usr/lib/go/src/testing/testing.go:1934 +0xea` under it. */
const GO_FRAME = /^\S.*\n\t.*(?:\/src\/(?:testing|runtime|reflect)|\/pkg\/mod)\/.*(?:\n|$)/gm;
/** `   2: core::panicking::assert_failed`, with `at /rustc/59807616/library/core/src/panicking.rs:394:5` under it. */
const RUST_FRAME = /^ +\d+: .*\n +at .*(?:\/rustc|\/rustlib|\/registry\/src)\/.*(?:\n|$)/gm;
/** `      ~~~~^^^^^`, with which Python underlines most lines of a traceback. It costs a model many tokens. */
const UNDERLINE = /^ {4,}[~^]{3,}\n/gm;

/** Without colours, other control characters or carriage returns. */
export function plainText(output: string): string {
  return stripAnsi(output).replace(/\r\n?/g, "\n").replace(/(?![\n\t])\p{Cc}/gu, "");
}

/** Plain text without dependencies' stack frames, and with paths that start at `cwd`. */
export function plainMessage(message: string, cwd: string): string {
  const own = [JS_FRAME, PYTHON_FRAME, GO_FRAME, RUST_FRAME, UNDERLINE].reduce(
    (text, frame) => text.replace(frame, ""),
    plainText(message),
  );
  return own.replaceAll(`file://${cwd}/`, "").replaceAll(`${cwd}/`, "").replace(/\n\s*\n/g, "\n").trim();
}

/** Cuts from the middle, since some runners give the cause first and others last. */
export function shortened(message: string, limit = MESSAGE_CHARACTERS): string {
  if (message.length <= limit) return message;
  const half = Math.floor((limit - 3) / 2);
  return `${message.slice(0, half)}\n…\n${message.slice(-half)}`.toWellFormed();
}
