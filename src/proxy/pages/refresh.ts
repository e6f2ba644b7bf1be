// The pages' one script. It fetches the page again and changes only what differs, so that the scroll position, the
// focus and what is unfolded all stay. The server still renders everything.

const EVERY_MS = 4000;

export const REFRESH_SCRIPT = `
function patch(shown, fresh) {
  if (shown.nodeName === "DETAILS" && fresh.nodeName === "DETAILS") fresh.open = shown.open;
  if (!shown.cloneNode().isEqualNode(fresh.cloneNode())) return shown.replaceWith(fresh);
  const [before, after] = [[...shown.childNodes], [...fresh.childNodes]];
  before.forEach((child, index) => after[index] ? patch(child, after[index]) : child.remove());
  if (after.length > before.length) shown.append(...after.slice(before.length));
}
async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(20000) });
  if (response.status === 401) return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  document.title = fresh.title;
  patch(document.querySelector("main"), fresh.querySelector("main"));
}
async function keepFresh() {
  if (!document.hidden) document.getElementById("stale").hidden = await refresh().then(() => true, () => false);
  setTimeout(keepFresh, ${EVERY_MS});
}
setTimeout(keepFresh, ${EVERY_MS});
`;
