// The pages' one style sheet. Their policy allows no `style` attribute, so charts are drawn with SVG's own.

const base = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6f8, #0f1217); --card: light-dark(#fff, #181c23); --sunken: light-dark(#f3f4f7, #10141a);
  --line: light-dark(#e1e4ea, #2a303b); --text: light-dark(#171b22, #e6e9ef); --muted: light-dark(#5c6574, #9aa4b4);
  --accent: light-dark(#245fc9, #7cabf8);
  --good: light-dark(#14703f, #5ccb8d); --warn: light-dark(#8a5500, #e9b454); --bad: light-dark(#be2a2a, #f6857f);
}
* { box-sizing: border-box; margin: 0; min-width: 0 }
body {
  background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 14px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
}
h1 { font-size: 22px; line-height: 1.3 }
h2 { font-size: 17px }
h3, .card h2 { font-size: 15px }
h1, h2, h3 { font-weight: 600 }
a { color: var(--accent); text-decoration: none }
a:hover { text-decoration: underline }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
small { display: block; font-size: 12px; font-weight: 400 }
small, time, dt, summary, .muted, .note { color: var(--muted) }
time { white-space: nowrap; flex: none }
code, pre { font: 12.5px/1.5 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace }
pre { background: var(--sunken); border-radius: 6px; padding: 10px 12px; white-space: pre-wrap }
pre[tabindex] { max-height: 19em; overflow: auto }
button, input, select {
  font: inherit; color: inherit; background: var(--card); padding: 6px 12px;
  border: 1px solid color-mix(in srgb, var(--muted) 55%, transparent); border-radius: 6px;
}
button { font-weight: 500; white-space: nowrap; flex: none }
button:hover { border-color: var(--accent) }
button, summary { cursor: pointer }
details[open] > summary { margin-bottom: 8px }
table { width: 100%; border-collapse: collapse }
th, td { padding: 8px; text-align: left; font-weight: 400; border-top: 1px solid var(--line) }
th:first-child { padding-left: 0 }
tr > :last-child { padding-right: 0 }
thead th { color: var(--muted); font-size: 12px; padding-top: 0; white-space: nowrap }
table > :first-child > :first-child > * { border-top: 0 }
`;

const layout = `
.top, main { max-width: 1240px; margin: auto; padding: 0 24px }
.top { display: flex; align-items: center; gap: 24px; height: 60px }
.top nav { display: flex; gap: 18px; margin-right: auto }
.top a { color: var(--muted); white-space: nowrap }
.top .brand { display: flex; align-items: center; gap: 8px; color: var(--text); font-size: 17px; font-weight: 650 }
main { padding-bottom: 48px }
main, .narrow, .card, .attention { display: flex; flex-direction: column; gap: 10px }
main, .narrow { gap: 16px }
.narrow { width: 100%; max-width: 720px; margin: 16px auto }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 16px 18px }
.heading, .inline { display: flex; align-items: center; gap: 6px 14px }
.heading { justify-content: space-between }
.heading > form, .heading > a { flex: none; max-width: 100% }
.heading:has(> nav, > ul, > h1, > .state), .totals, .pulse { flex-wrap: wrap }
.split { display: grid; grid-template-columns: 7fr 4fr; gap: 16px; align-items: start }
.advised { grid-template-columns: 4fr 7fr }
.alone { width: 100%; max-width: 400px; margin: 12vh auto; padding: 24px }
.filters { display: flex; flex-wrap: wrap; align-items: end; gap: 10px }
.filters label { display: flex; flex-direction: column; gap: 2px; flex: 1 1 140px; color: var(--muted); font-size: 12px }
.filters .words { flex: 4 1 280px }
.filters input, .filters select, .filters button { height: 36px; font-size: 14px }
.filters input, .filters select { color: var(--text); padding-inline: 8px }
#results { scroll-margin-top: 12px }
#stale { position: fixed; inset: auto 0 0; padding: 10px; text-align: center; background: var(--warn); color: var(--card) }
.hidden { position: absolute; clip-path: inset(50%) }
`;

const pieces = `
.good { color: var(--good) } .warn { color: var(--warn) } .bad { color: var(--bad) } .plain { color: var(--muted) }
.busy { color: var(--accent) }
.note { font-size: 12.5px }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.task, .why { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden }
.primary { background: var(--accent); border-color: var(--accent); color: var(--card) }
.badge {
  display: inline-block; padding: 1px 9px; border-radius: 10px; font-size: 12px; font-weight: 500; white-space: nowrap;
  background: color-mix(in srgb, currentColor 11%, transparent);
}
.state::before {
  content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 9px; border-radius: 50%;
  background: currentColor;
}
.pulse { display: flex; align-items: center; gap: 6px; color: var(--muted) }
.reports { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 16px }
.report, .advice { border-color: color-mix(in srgb, var(--bad) 45%, var(--line)) }
.report h3 a { color: inherit }
.report > :last-child { margin-top: auto }
.periods { display: flex; padding: 3px; border-radius: 8px; background: var(--line) }
.periods a { padding: 3px 11px; border-radius: 6px; color: var(--text); font-size: 13px; white-space: nowrap }
.periods [aria-current=page] { background: var(--card); font-weight: 600 }
.figures { display: grid; grid-template-columns: repeat(4, 1fr); gap: 16px }
.figures .card { gap: 0 }
.figures .muted { font-size: 12.5px }
.figure { font-size: 26px; font-weight: 600 }
.facts { display: flex; flex-wrap: wrap; gap: 8px 32px }
.facts dt { font-size: 12px }
.attempts { padding-left: 32px }
.attempts > li { padding: 12px 0 14px 4px }
.attempts > li + li { border-top: 1px solid var(--line) }
.attempts > li > * + * { margin-top: 6px }
.attempts > li::marker { color: var(--muted); font-weight: 600 }
.attempts > .reset { list-style: none; color: var(--muted) }
.keys td { width: 25%; vertical-align: top }
.keys th { vertical-align: top }
.meter { max-width: 220px; margin: 4px 0 2px }
.track { color: var(--line) }
.advice h3 { font-size: 14px }
.advice ul { display: grid; gap: 6px; padding-left: 18px }
`;

const charts = `
svg { display: block; width: 100%; overflow: visible }
svg text { fill: var(--muted); font-size: 11px; text-anchor: middle }
.grid { stroke: var(--line) }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; padding: 0; list-style: none; color: var(--muted); font-size: 12.5px }
.key { display: inline-block; width: 10px; height: 10px; margin-right: 7px; border-radius: 2px; background: currentColor }
.actual { color: var(--accent) }
.band { color: color-mix(in srgb, var(--accent) 24%, transparent) }
.key.actual, .key.claimed { border-radius: 50% }
.key.claimed { background: none; border: 2px solid var(--bad) }
rect, circle { fill: currentColor }
circle.claimed { fill: var(--card); stroke: var(--bad); stroke-width: 2 }
.gap { stroke: var(--bad); stroke-width: 2 }
.trust tbody th { font-weight: 550; min-width: 170px }
.trust .plot { width: 27%; padding-inline: 20px }
.plot small { margin-top: 3px }
.usage { display: grid; grid-template-columns: 1fr 1fr 1.1fr; gap: 16px 28px; align-items: start }
.usage > details { grid-column: 1 / -1 }
.usage th, .usage td { padding-block: 5px }
.bars { padding: 16px 0 0 46px }
.bars text { text-anchor: end }
.dates { display: flex; justify-content: space-between; margin-top: 4px; color: var(--muted); font-size: 11px }
.c0 { color: light-dark(#3b74d9, #5b93f0) } .c1 { color: light-dark(#1fa392, #3cc2b0) }
.c2 { color: light-dark(#e39a1e, #edb04a) } .c3 { color: light-dark(#8a5cd6, #a984ec) }
.c4 { color: light-dark(#d9608f, #ee86ae) } .cx { color: light-dark(#9aa3b1, #6b7484) }
`;

const smallScreens = `
@media (max-width: 1040px) {
  .split { grid-template-columns: 1fr }
  .figures, .usage { grid-template-columns: 1fr 1fr }
  .usage table { grid-column: 1 / -1 }
  .trust tr { display: grid; grid-template-columns: repeat(12, 1fr); gap: 6px 0; padding: 12px 0 }
  .trust tbody tr { border-top: 1px solid var(--line) }
  .trust tr > * { padding: 0; border: 0; text-align: left }
  .trust td { grid-column: span 3 }
  .trust td:nth-child(4n + 1) { grid-column: span 4 }
  .trust td:nth-child(4n + 6) { grid-column: span 2 }
  .trust th, .trust .plot { grid-column: 1 / -1; width: auto }
  .trust tr > .plot { padding: 0 14px 0 8px }
  .trust thead tr { padding: 0 0 4px }
  .trust thead th:not(.plot) { display: none }
  .trust [data-name]::before { content: attr(data-name); display: block; color: var(--muted); font-size: 11px }
  .trust td small { font-size: 11px }
}
@media (max-width: 640px) {
  .top, main { padding-inline: 12px }
  .top { gap: 16px }
  .top .brand { gap: 0; font-size: 0; flex: none }
  .card { padding: 14px }
  .figures { gap: 10px }
  .figure { font-size: 22px }
  .figures dt, pre { font-size: 12px }
  .attempts { padding-left: 22px }
  .usage { grid-template-columns: 1fr }
  .list thead, .list .extra { display: none }
  .list tr { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px 12px; padding: 10px 0 }
  .list tr + tr { border-top: 1px solid var(--line) }
  .list tr > * { padding: 0; border: 0 }
  .list th { flex: 1 0 100% }
  .list th + td { margin-right: auto }
  #calls th + td { flex-basis: 100% }
  #calls .none { display: none }
  #calls .tokens::after { content: " tokens" }
  .keys td { flex: 1 0 40%; width: auto }
  .keys th + td { flex-basis: 100% }
  .keys [data-name]::before { content: attr(data-name); display: block; color: var(--muted); font-size: 11px }
  .attempts .heading { flex-wrap: wrap }
  input, .filters input, .filters select { font-size: 16px }
  button, .periods a { padding-block: 8px }
}
`;

export const STYLE = base + layout + pieces + charts + smallScreens;
