// The page's start: it follows tenon inspect's feed, and shows the view that the address names.

import { ask, follow, signIn } from "./api.js";
import { byID, empty, fill, h, waiting } from "./dom.js";
import { findView } from "./find.js";
import { listView } from "./list.js";
import { log } from "./log.js";
import { showQuestions } from "./question.js";
import { serverView } from "./server.js";
import { showListing, showStatus } from "./status.js";
import "./theme.js";

// A view has an element, and show(listing, name), which is called again when either changes.
const views = new Map([
  ["tools", listView("tools", "tool")],
  ["resources", listView("resources", "resource")],
  ["prompts", listView("prompts", "prompt")],
  ["find", findView()],
  ["server", serverView()],
]);

const main = byID("main");
let listing;
let phase = "connecting";

function route() {
  let [, id, name] = location.hash.match(/^#(\w+)(?:\/(.*))?$/) ?? [];
  if (!views.has(id)) id = "tools";
  for (const link of byID("views").children) link.ariaCurrent = link.hash === `#${id}` ? "page" : null;
  if (!listing) return fill(main, placeholder());
  const view = views.get(id);
  if (main.firstChild !== view.element) fill(main, view.element);
  view.show(listing, name);
}

function placeholder() {
  switch (phase) {
    case "connecting":
      return waiting("Starting the server…");
    case "locked":
      return empty("This page needs its link", "Open the whole link that ", h("code", "tenon inspect"), " printed. It holds the token.");
    default:
      return empty("Nothing to show yet", "Tools, resources and prompts appear here once the server runs.");
  }
}

function apply(update) {
  const moved = phase !== update.status.phase;
  phase = update.status.phase;
  listing = update.listing ?? listing;
  showStatus(update.status, listing);
  showQuestions(update.questions ?? []);
  log.add(update.log ?? []);
  if (update.listing) showListing(listing);
  if (update.listing || (moved && !listing)) route();
}

async function watch() {
  for (;;) {
    let first = true;
    try {
      for await (const update of follow("watch")) {
        if (first) log.clear();
        first = false;
        apply(update);
      }
    } catch (error) {
      apply({ status: { phase: error.status === 401 ? "locked" : "closed" } });
    }
    await new Promise((resume) => setTimeout(resume, 1000));
  }
}

byID("restart").onclick = () => ask("restart");

addEventListener("hashchange", () => signIn().then(route));
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.closest("input, textarea, select, dialog")) {
    event.preventDefault();
    const search = main.querySelector("input[type=search]");
    search?.focus();
    search?.select();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    (document.querySelector("dialog[open] form") ?? main.querySelector("form"))?.requestSubmit();
  }
});

if (JSON.rawJSON) {
  await signIn();
  route();
  watch();
} else {
  fill(main, empty("This browser is too old", "It lacks JSON.rawJSON, without which large numbers would be rounded."));
}
