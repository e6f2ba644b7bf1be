// Stands in for markdown-it's tables of HTML entities and its link finder, which take 7 ms to load. Anchor reads only
// block structure, which needs neither.
export function decodeHTMLStrict() {
  throw new Error("The bundle has no table of HTML entities. See scripts/build.ts.");
}

export class LinkifyIt {}
