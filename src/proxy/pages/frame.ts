// What is around every page. No page needs a script or asks another host for anything, and the policy holds them to it.
import { sha256 } from "@noble/hashes/sha2";
import { html, raw } from "hono/html";
import { marked } from "../../base/text.ts";
import type { Html } from "./parts.ts";
import { REFRESH_SCRIPT } from "./refresh.ts";
import type { Viewer } from "./session.ts";
import { STYLE } from "./style.ts";

const LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#3b74d9" ' +
  'stroke-width="2.2" stroke-linecap="round" stroke-linejoin="round"><circle cx="12" cy="4.5" r="2.5"/>' +
  '<path d="M12 7v15M8 10.5h8M5.5 15.5 3 14c.5 5 4.5 8 9 8s8.5-3 9-8l-2.5 1.5"/></svg>';
const LOGO_URL = `data:image/svg+xml,${encodeURIComponent(LOGO)}`;

export interface Page {
  title: string;
  body: Html;
  status?: number;
  /** It keeps itself up to date. */
  isLive?: boolean;
}

let policy: string | undefined;

/** Puts a page in its frame. With no viewer there is nowhere to go, so the page has no navigation. */
export async function pageResponse({ title, body, status, isLive }: Page, viewer?: Viewer): Promise<Response> {
  policy ??= `default-src 'none'; style-src ${hashSource(STYLE)}; script-src ${hashSource(REFRESH_SCRIPT)}; ` +
    "connect-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";
  const page = await html`
    <!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title} · Anchor</title>
        <link rel="icon" href="${LOGO_URL}">
        ${raw(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <header class="top">
          <a class="brand" href="/"><img src="${LOGO_URL}" alt="" width="22" height="22">Anchor</a>
          ${viewer && navigation(viewer)}
        </header>
        <main>${body}</main>
        ${isLive &&
          html`<p id="stale" role="status" hidden>The proxy does not answer, so this page may be out of date.</p>`}
        ${isLive && raw(`<script>${REFRESH_SCRIPT}</script>`)}
      </body>
    </html>
  `;
  return new Response(marked(page.trim()), {
    status,
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": policy,
      "x-content-type-options": "nosniff",
      // With `no-referrer`, a browser would also blank the Origin of the pages' own forms.
      "referrer-policy": "same-origin",
      "cache-control": "no-store",
    },
  });
}

function hashSource(text: string): string {
  return `'sha256-${btoa(String.fromCharCode(...sha256(text)))}'`;
}

function navigation({ isAdmin, isSignedIn }: Viewer): Html {
  return html`
    <nav aria-label="Pages">
      <a href="/">Overview</a><a href="/dashboard/tasks">Tasks</a>${isAdmin && html`<a href="/dashboard/keys">Keys</a>`}
    </nav>
    ${isSignedIn && html`<form method="post" action="/dashboard/sign-out"><button>Sign out</button></form>`}
  `;
}
