// The files that a goal, a spec or a plan says no model may see, as in "Never read or send config/prod.json".
import { normalizeText } from "../../base/text.ts";
import { scopeMatcher } from "../spec/scope.ts";

const NEVER = String.raw`(?:never|(?:do|must|should|may) not|(?:don|mustn|shouldn)['’]t)`;
const SEE = "read|send|open|view|see|show|share|upload|expose|reveal|leak|disclose|access|look (?:at|in|into)";
const SEEN = "read|sent|opened|viewed|seen|shown|shared|uploaded|exposed|revealed|leaked|disclosed|accessed";
/** Words that may stand between the verb and its path: "or send the contents of", "anything under". */
const FILLER = String.raw`(?:[\s,:*]+(?:or|and|nor|ever|${SEE}|edit|modify|change|touch|print|log|commit|include|the|` +
  String
    .raw`these|following|any|anything|files?|folders?|directory|contents? of|(?<=(?:anything|files?) )(?:in|under|from))\b)*`;
/** An order, and not a statement about the code such as "the loader must not read a.json". */
const ORDER = new RegExp(
  String
    .raw`(?:^|[,;:(—–*]|\b(?:you|please|and|but))[\s*>\d.)-]*${NEVER}(?: ever)?(?: \w+,?(?: or| and)?){0,3}? (?:${SEE})\b${FILLER}[\s:*]*`,
  "i",
);
/** "… must never be sent", "… is confidential" */
const VERDICT = new RegExp(
  String.raw`\s(?:(?:must |should |is to )?${NEVER} be (?:${SEEN})|(?:is|are) (?:a )?(?:secret|confidential))\b`,
  "i",
);
const PATH = /`([^`]+)`|"([^"]+)"|([^\s,;"`()]*[./][^\s,;"`()]*[\w/*])|(\w+\/)/y;
const JOINER = /[\s,]*(?:(?:or|and|nor)\s+)?/y;
/** Any sentence that might mean the same. */
const WARY = new RegExp(
  String.raw`(?:${NEVER}|\bnot?\b|\bwithout\b).{0,200}\b(?:${SEE}|${SEEN})|\b(?:confidential|sensitive|private)\b`,
  "i",
);

/** Tells whether the text forbids showing a path. A bare name counts in any folder. */
export function closedBy(text: string): (path: string) => boolean {
  const closed: string[] = [];
  let isListing = false;
  for (const sentence of sentencesOf(text)) {
    const order = ORDER.exec(sentence);
    const item = sentence.replace(/^\s*(?:[-*+•]|\d+[.)])\s+/, "");
    if (order) closed.push(...leadingPaths(sentence.slice(order.index + order[0].length)));
    else if (VERDICT.test(sentence) || (isListing && item !== sentence)) closed.push(...leadingPaths(item));
    isListing = order ? order.index + order[0].length === sentence.length : isListing && item !== sentence;
  }
  const patterns = closed.map((path) => path.replace(/^\.?\//, "")).filter((path) =>
    !/\.\.|[{!]|(?:\*.*){5}/.test(path)
  );
  return scopeMatcher({ entries: [], generated: patterns.filter(Boolean) });
}

/** Tells whether a sentence may warn against a file. Such a file is shown only if it is in scope. */
export function warnedAgainst(text: string): (path: string) => boolean {
  const words = sentencesOf(text).filter((sentence) => WARY.test(sentence)).join(" ").split(
    /[\s`"'(),;:，。、：（）]+/,
  );
  const named = new Set(words.map((word) => word.replace(/^\.\/|\.$/g, "")));
  return (path) => named.has(path) || named.has(path.slice(path.lastIndexOf("/") + 1));
}

/** A sentence's end, a cell's, or a line end before an item, a blank or a new sentence. A wrapped line goes on. */
const BREAK =
  /(?<=[.!?])(?<!^\s*\d+\.)\s|\||\n(?=[ \t]{0,20}(?:[-*+•#\n]|\d+[.)]|\p{Lu}\p{L}*[\s:]|never |do not |don['’]t ))/mu;

function sentencesOf(text: string): string[] {
  return normalizeText(text).split(BREAK).map((sentence) => sentence.replace(/\s+/g, " ").trim().slice(0, 2000))
    .filter(Boolean);
}

function leadingPaths(text: string): string[] {
  const paths: string[] = [];
  PATH.lastIndex = 0;
  for (let path = PATH.exec(text); path; path = PATH.exec(text)) {
    paths.push(path.slice(1).join(""));
    JOINER.lastIndex = PATH.lastIndex;
    JOINER.exec(text);
    PATH.lastIndex = JOINER.lastIndex;
  }
  return paths;
}
