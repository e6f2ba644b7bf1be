// Picks a role for a request from its wording alone: no model is asked, so the choice is free and repeatable.
import type { Role } from "./registry.ts";

interface Classification {
  role: Role;
  reason: string;
}

/** What is asked for stands at the top. Below it come pasted code and logs, whose words mean nothing. */
const READ_CHARACTERS = 2000;

/** Claude Code and Codex put context in tagged blocks ahead of what the person typed. */
const LEADING_BLOCK = /^\s*<([a-z][\w-]{2,40})>/;
const MAX_LEADING_BLOCKS = 20;
const MAX_BLOCK_CHARACTERS = 200_000;

const CLAUSE_BREAK = /[;:,]|[.!?](?:\s|$)|\b(?:and|then)\b/;
/** What comes before the request itself: "Could you please", "1) Now". */
const POLITENESS =
  /^(?:[\s#>*_\d)-]|(?:please|kindly|now|first|also|just|(?:can|could|would|will) you|i(?: need| want| would like|'d like)(?: you to| to)?|we need(?: to)?|help me(?: to)?|let'?s)\b)+/;

/** How a clause opens, by role. The first match wins, so "convert this into a spec" is tried before "convert". */
const OPENINGS: [Classification["role"], RegExp][] = [
  [
    "tuner",
    // "tighten this prompt", "turn my notes into a spec"
    /^(?:tune|rewrite|reword|rephrase|improve|tighten|refine|sharpen|clarify) (?:\S+ ){0,3}?(?:prompt|spec|request|task description)\b(?=$| (?:for|so|to|into|below|above)\b)|^(?:turn|convert) (?:\S+ ){1,6}?into an? (?:task )?spec\b|^(?:write|draft) an? task spec(?!\S)/,
  ],
  [
    "executor",
    // "fix the parser"
    /^(?:add|apply|build|bump|change|convert|correct|debug|delete|execute|extract|fix|follow|format|implement|migrate|move|patch|port|refactor|remove|rename|replace|run|update|upgrade)(?!\S)/,
  ],
  [
    "critic",
    // "review this diff", "is my lock safe", "what is wrong with"
    /^(?:(?:(?:do|perform|give me) an? )?(?:code[ -]|security )?(?:review|audit)|critique|assess|evaluate|proofread|look over|(?:double|sanity)[ -]check|check (?:whether|if|that|this|my)|(?:find|spot|look for) (?:\S+ ){0,2}?(?:bugs|flaws|problems|vulnerabilities)|is (?:this|my|the) (?:\S+ ){0,3}?(?:correct|safe|right|secure)|what(?:'s| is) wrong with)(?!\S)/,
  ],
  [
    "planner",
    // "draft a plan for the move", "break this down", "how should we"
    /^(?:(?:write|draft|make|create|propose|outline|give me|come up with) )?(?:an? |the )?(?:\S+ ){0,2}?(?:plan|roadmap|architecture|strategy|design doc(?:ument)?)(?=$| (?:for|to|of)\b)|^(?:plan|design|architect|decompose|break (?:\S+ ){0,4}?down|(?:break|split) (?:\S+ ){1,6}?into (?:\S+ )?(?:tasks|steps|phases|milestones)|how should (?:we|i)|what(?:'s| is) the best (?:way|approach))(?!\S)/,
  ],
];

export function classify(text: string): Classification {
  const request = withoutLeadingBlocks(text).slice(0, READ_CHARACTERS).toLowerCase();
  const lines = request.replace(/```[^]*?(?:```|$)/g, "").trim().split("\n").map(clausesOf);
  if (lines[0]?.[0] === "task" && lines.some(([clause]) => clause === "files in scope")) {
    return { role: "executor", reason: "it is a task spec" };
  }

  // Only the first line that asks for something counts.
  const asks = lines.map((clauses) => clauses.flatMap((clause) => readClause(clause) ?? [])).find(([ask]) => ask) ?? [];
  // A critic writes nothing, so "review this and fix it" is work for an executor.
  const change = asks[0]?.role === "critic" ? asks.find(({ role }) => role === "executor") : undefined;
  return change ?? asks[0] ?? { role: "executor", reason: "it asks for no plan, review or rewritten prompt" };
}

function clausesOf(line: string): string[] {
  return line.split(CLAUSE_BREAK).map((clause) => clause.replace(POLITENESS, "").replace(/\s+/g, " ").trim());
}

function readClause(clause: string): Classification | undefined {
  for (const [role, opening] of OPENINGS) {
    const words = opening.exec(clause)?.[0];
    if (words) return { role, reason: `it says "${words.slice(0, 60)}"` };
  }
}

function withoutLeadingBlocks(text: string): string {
  let rest = text;
  for (let count = 0; count < MAX_LEADING_BLOCKS; count++) {
    const name = LEADING_BLOCK.exec(rest.slice(0, READ_CHARACTERS))?.[1];
    const end = name ? rest.slice(0, MAX_BLOCK_CHARACTERS).indexOf(`</${name}>`) : -1;
    if (end < 0) break;
    rest = rest.slice(end + `</${name}>`.length);
  }
  return rest;
}

/** The role of an `auto` call. The caller asked for no role in particular, so one that nobody has is no reason to refuse. */
export function autoRole(text: string, hasEndpoint: (role: Role) => boolean): Classification {
  const { role, reason } = classify(text);
  if (role === "executor" || hasEndpoint(role)) return { role, reason };
  return { role: "executor", reason: `${reason}, but no endpoint has the ${role} role` };
}

/** "the model fleet", "endpoints.yaml", "which tier", "routes cheap models", but not a web app's routes and endpoints */
const ROUTING = new RegExp(
  String.raw`\b(?:endpoints\.ya?ml|(?:anchor|model|llm) (?:fleet|routing|tiers?)|preferred models|which (?:tier|llm)|` +
    String
      .raw`(?:rout(?:e|es|ed|ing)|fleet|escalat\w+)\b[^.\n]{0,60}\b(?:tiers?|llms?|(?:cheap|local|small|strong)\w* models?)|` +
    String.raw`(?:the|our) fleet(?:'s)? (?:endpoints?|models?|summary))\b`,
  "i",
);

/** Whether a task is about which model gets which work. Only such a task's executor is told of the fleet. */
export function isAboutRouting(text: string): boolean {
  return ROUTING.test(text);
}
