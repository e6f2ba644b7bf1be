// The pages for someone who is not let in.
import { html } from "hono/html";
import type { Page } from "./frame.ts";
import { tasksUrl } from "./task-list.ts";

/** The form that asks for a key. `next` is the page that was asked for. */
export function signInPage(next: string, problem: string | undefined): Page {
  const body = html`
    <form class="card alone" method="post" action="/dashboard/sign-in?${new URLSearchParams({ next })}">
      <h1>Sign in</h1>
      <p class="muted">Use this proxy's <code>ANCHOR_ADMIN_KEY</code>. A runner key shows all but the keys, and cannot reset a task.</p>
      <label for="key">Key</label>
      <input id="key" name="key" type="password" autocomplete="current-password" required autofocus>
      ${problem && html`<p class="bad" role="alert">${problem}</p>`}
      <button class="primary">Sign in</button>
    </form>
  `;
  return { title: "Sign in", body };
}

/** `searchFor` is what was taken for a task's id, and may be a title. */
export function errorPage(message: string, searchFor?: string): Page {
  const body = html`
    <section class="card alone">
      <h1>Anchor cannot show this page</h1>
      <p>${message}</p>
      ${searchFor && html`<p><a href="${tasksUrl({ q: searchFor })}">Search the titles for it</a></p>`}
      <p><a href="/">Go to the overview</a></p>
    </section>
  `;
  return { title: "Error", body };
}
