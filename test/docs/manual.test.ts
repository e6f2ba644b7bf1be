import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { CHECKOUT } from "../support/project.ts";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(CHECKOUT, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

const read = (path) => readFileSync(join(CHECKOUT, path), "utf8");
const tokensOf = (page) => new MarkdownIt().parse(read(page), {});

/** The relative links and images of a page, as paths from the checkout. */
function linksOf(page) {
  return tokensOf(page).flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .filter((link) => !URL.canParse(link))
    .map((link) => link.startsWith("#") ? page + link : join(dirname(page), link));
}

/** GitHub's name for each heading: "Hooks, and `exec`" is `hooks-and-exec`. */
function anchorsOf(page) {
  return tokensOf(page).filter((_, index, tokens) => tokens[index - 1]?.type === "heading_open")
    .map(({ content }) => content.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

function leadsSomewhere(link) {
  const [path, anchor] = link.split("#");
  return existsSync(join(CHECKOUT, path)) && (!anchor || anchorsOf(path).includes(anchor));
}

test('docs/reference.md is what "npm run reference" writes', () => {
  const fresh = execFileSync(Deno.execPath(), ["run", "-A", "scripts/reference.ts"], { cwd: CHECKOUT });
  expect(read("docs/reference.md")).toBe(fresh.toString());
});

test("every relative link leads to a file, and to a heading in it", () => {
  const links = PAGES.flatMap((page) => linksOf(page).map((link) => ({ page, link })));
  expect(links.filter(({ link }) => !leadsSomewhere(link))).toEqual([]);
});

test("the README links to every page", () => {
  const linked = linksOf("README.md").map((link) => link.split("#")[0]);
  expect(PAGES.filter((page) => page.startsWith("docs/") && !linked.includes(page))).toEqual([]);
});
