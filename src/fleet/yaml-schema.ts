// Reads YAML against a zod schema, with errors that a person can act on: file, line, field, and the nearest valid value.
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { AnchorError, messageOf } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";

const MAX_ERRORS_SHOWN = 10;

interface Options<Schema extends z.ZodType> {
  file: string;
  schema: Schema;
  maxLength: number;
  /** What to say of an unknown field, where the nearest known one would mislead. */
  hints: Record<string, string>;
}

export function parseYaml<Schema extends z.ZodType>(
  text: string,
  { file, schema, maxLength, hints }: Options<Schema>,
): z.output<Schema> {
  if (text.length > maxLength) throw new AnchorError(`${file} is larger than the limit of ${maxLength / 2 ** 20} MB.`);
  const lineCounter = new LineCounter();
  // Pretty errors quote the source, and a URL there may hold a password.
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { lineCounter, prettyErrors: false, merge: true });
  const place = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;

  const [syntaxError] = document.errors;
  if (syntaxError) throw new AnchorError(`${place(syntaxError.pos[0])}: ${syntaxError.message}`);

  const result = schema.safeParse(plainValue(document, file), { error: (issue) => wording(issue, hints) });
  if (result.success) return result.data;
  throw new AnchorError(
    result.error.issues.slice(0, MAX_ERRORS_SHOWN).map((issue) => {
      const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]!] : issue.path;
      return `${place(offsetOf(document, path))}: ${toDotPath(path) || "the file"} ${issue.message}`;
    }).join("\n"),
  );
}

function plainValue(document: Document, file: string): unknown {
  try {
    // A field with nothing after its colon is a field left out.
    return document.toJS({ reviver: (_, value) => value ?? undefined }) ?? {};
  } catch (error) {
    throw new AnchorError(`${file}: ${messageOf(error)}`);
  }
}

function wording(issue: z.core.$ZodRawIssue, hints: Record<string, string>): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys": {
      const field = issue.keys[0]!;
      return `is not a known field. ${
        hints[field] ?? didYouMean(field, Object.keys((issue.inst as z.ZodObject).shape))
      }`;
    }
    case "invalid_value": {
      const valid = issue.values.map(String);
      return `cannot be "${issue.input}". ${didYouMean(String(issue.input), valid)} It takes: ${valid.join(", ")}.`;
    }
    case "invalid_type": {
      const names: Record<string, string> = {
        object: "a map of fields",
        array: "a list",
        string: "text",
        int: "a whole number",
        boolean: "true or false",
      };
      return issue.input === undefined ? "is missing." : `must be ${names[issue.expected] ?? `a ${issue.expected}`}.`;
    }
    case "too_small":
      return issue.origin === "string"
        ? "is empty."
        : `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}.`;
  }
}

/** Where the field is written or, if it is missing, where its parent starts. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}
