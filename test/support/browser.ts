// Real Chromium, for the test file that imports this. Screenshots go to .cache/screenshots.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { CHECKOUT } from "./project.ts";
import { ADMIN_KEY } from "./proxy.ts";

const DESKTOP = { width: 1280, height: 900 };
export const PHONE = { width: 360, height: 740 };

let browser;
beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
});
afterAll(() => browser.close());

/** A new browser window on the proxy, signed in. The test fails if a page breaks its policy or asks another host. */
export async function visit(proxy, { key = ADMIN_KEY, path = "/" } = {}) {
  const page = await browser.newPage({ viewport: DESKTOP, deviceScaleFactor: 1.5, timezoneId: "Pacific/Auckland" });
  const faults = [];
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => /^(data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(proxy.url + path);
  if (key) {
    await page.getByLabel("Key").fill(key);
    await press(page, "Enter");
  }
  return page;
}

export function press(page, key) {
  return Promise.all([page.waitForEvent("load"), page.keyboard.press(key)]);
}

export function click(page, role, name) {
  return Promise.all([page.waitForEvent("load"), page.getByRole(role, { name }).first().click()]);
}

/** In light, in dark and on a phone. At no width may the page scroll sideways. */
export async function photograph(page, name) {
  const views = {
    phone: [PHONE, "light"],
    tablet: [{ width: 800, height: 900 }, "light"],
    dark: [DESKTOP, "dark"],
    light: [DESKTOP, "light"],
  };
  for (const [view, [viewport, colorScheme]] of Object.entries(views)) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(CHECKOUT, `.cache/screenshots/${name}-${view}.png`), fullPage: true });
    expect(await page.evaluate("document.documentElement.scrollWidth"), `${name} on ${view}`).toBe(viewport.width);
    expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe(
      colorScheme === "dark" ? "rgb(15, 18, 23)" : "rgb(245, 246, 248)",
    );
  }
}

/** The text of a part of the page, with each run of white space as one space. */
export async function textOf(page, selector = "main") {
  return (await page.innerText(selector)).replace(/\s+/g, " ");
}

/** For `expect`: the text as the page keeps itself up to date. */
export function comesToShow(page, selector = "main") {
  return expect.poll(() => textOf(page, selector), { timeout: 40_000, interval: 500 });
}
