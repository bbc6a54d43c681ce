// The live log of frames and of the server's stderr.

import { ask } from "./api.js";
import { button, byID, duration, fill, h, switcher } from "./dom.js";
import { textView } from "./text.js";

const kept = 1000;
const signs = { sent: "→ sent", received: "← received", stderr: "stderr", stray: "stdout", exited: "exited" };
const clock = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3 });

const panel = byID("log");
const toggle = byID("show-log");
const lines = h("div.lines", { tabIndex: 0, role: "region", ariaLabel: "Entries" });
let undrawn = [];
let scheduled = false;

function add(entries) {
  undrawn = undrawn.concat(entries).slice(-kept);
  if (panel.hidden || scheduled || undrawn.length === 0) return;
  scheduled = true;
  requestAnimationFrame(draw);
}

function draw() {
  scheduled = false;
  const following = lines.scrollHeight - lines.scrollTop - lines.clientHeight < 30;
  lines.append(...undrawn.splice(0).map(line));
  for (let extra = lines.childElementCount - kept; extra > 0; extra--) lines.firstChild.remove();
  if (following) lines.scrollTop = lines.scrollHeight;
}

function clear() {
  undrawn = [];
  fill(lines);
}

function line(entry) {
  const element = h(`details.${entry.kind}`, h("summary",
    h("time", clock.format(new Date(entry.time))),
    h("span.kind", signs[entry.kind]),
    entry.method && h(entry.failed ? "b.error" : "b", entry.method),
    entry.millis && h("span.faint", duration(entry.millis)),
    h("span.preview", entry.preview)));
  const open = async () => element.append(h("div", textView(await ask("entry", entry.number).catch((error) => error.message))));
  element.addEventListener("toggle", open, { once: true });
  return element;
}

function setOpen(open) {
  panel.hidden = !open;
  toggle.ariaExpanded = String(open);
  add([]);
}

toggle.onclick = () => setOpen(panel.hidden);
fill(panel,
  h("div.toolbar",
    switcher(["All", "Frames", "Stderr"], (only) => (lines.dataset.only = only)),
    h("div.copies", button("button.small", "Clear", clear), button("button.small", "Close", () => (setOpen(false), toggle.focus())))),
  lines);

export const log = { add, clear };
