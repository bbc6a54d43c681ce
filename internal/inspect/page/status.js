// The top of the page: which server this is, and what is wrong with it.

import { ask } from "./api.js";
import { button, byID, fill, h, number } from "./dom.js";
import { severityDot } from "./findings.js";

const phases = { connecting: "Starting", ready: "Connected", saved: "Saved listing", stopped: "Stopped", closed: "Not connected", locked: "No token" };

let shown;

export function showStatus(status, listing) {
  const key = JSON.stringify([status, listing?.faults, Boolean(listing)]);
  if (key === shown) return;
  shown = key;
  document.body.dataset.phase = status.phase;
  byID("phase").textContent = phases[status.phase];
  byID("restart").disabled = ["closed", "locked"].includes(status.phase);

  const running = status.phase === "ready";
  fill(byID("problems"),
    status.phase === "closed" && problem("tenon inspect has stopped", "Start it again, and open the link that it prints."),
    status.phase === "locked" && listing && problem("This token is of an earlier run", "Open the link that tenon inspect printed."),
    status.mistakes && problem("The configuration has mistakes",
      running ? "The last good version is still served. Mend the file and save it." : "Mend the file and save it, and the server starts.", status.mistakes),
    status.failure && problem("The server is not running", status.cause, status.failure, button("button.primary", "Restart", () => ask("restart"))),
    running && listing?.faults && problem("The lists may be incomplete", "", listing.faults.join("\n")),
  );
}

const problem = (title, advice, detail, action) =>
  h("div.problem", h("p", h("strong", title), " ", advice), action, detail && h("pre", { tabIndex: 0 }, detail));

export function showListing(listing) {
  const name = listing.server.name || "Unnamed server";
  document.title = `${name} · tenon inspect`;
  Object.assign(byID("server-name"), { textContent: name, title: name });
  const [tools, resources, prompts, server] = byID("views").querySelectorAll("small");
  fill(tools, number(listing.tools.length));
  fill(resources, number(listing.resources.length));
  fill(prompts, number(listing.prompts.length));
  fill(server, severityDot(listing.worst));
}
