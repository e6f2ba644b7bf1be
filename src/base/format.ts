// Figures as people read them. Not through Intl, whose first use costs more than a whole command.

export function formatCount(count: number): string {
  return Math.round(count).toString().replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** Cents, or enough digits to show an amount below a cent or two. */
export function formatUsd(usd: number): string {
  return `$${usd > 0 && usd < 0.1 ? usd.toFixed(usd < 0.001 ? 6 : 4) : usd.toFixed(2)}`;
}

/** A time to the minute, in UTC. An imported outcome that had none has the time 0. */
export function formatTime(epochSeconds: number): string {
  if (epochSeconds === 0) return "no date";
  return `${new Date(epochSeconds * 1000).toISOString().slice(0, 16).replace("T", " ")}Z`;
}

/** How long ago a time was, or how far off it is. `now` is in milliseconds. */
export function formatAge(epochSeconds: number, now: number): string {
  if (epochSeconds === 0) return formatTime(0);
  const seconds = now / 1000 - epochSeconds;
  return seconds < -1 ? `in ${span(-seconds)}` : seconds < 60 ? "just now" : `${span(seconds)} ago`;
}

function span(seconds: number): string {
  if (seconds < 60) return `${Math.round(seconds)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 2 * 86_400 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} days`;
}

const MAX_LISTED = 20;

/** An indented line for each of the first few items, and a count of the rest. */
export function listed(items: readonly string[]): string {
  const more = items.length > MAX_LISTED ? [`and ${formatCount(items.length - MAX_LISTED)} more`] : [];
  const lines = items.slice(0, MAX_LISTED).map((item) => item.includes("\n") ? JSON.stringify(item) : item);
  return [...lines, ...more].map((line) => `  ${line}`).join("\n");
}
