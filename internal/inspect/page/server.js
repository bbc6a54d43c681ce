// The server as a whole: its instructions, its cost, and all that lint found.

import { latest } from "./api.js";
import { count, empty, fill, h, href, number, waiting } from "./dom.js";
import { dealer } from "./findings.js";

export function serverView() {
  const load = latest("findings");
  const page = h("div", waiting("Checking…"));

  async function show(listing) {
    const findings = await load().catch((error) => error);
    if (findings instanceof Error) return fill(page, empty("The findings could not be loaded", findings.message));
    const { server, tools } = listing;
    const rules = Map.groupBy(findings, (f) => f.rule);
    fill(page,
      h("h1", server.name || "Unnamed server"),
      h("dl.figures",
        figure("Version", server.version || "none"),
        figure("MCP revision", server.protocol || "unknown"),
        figure("Tokens in tools", listing.weighed ? number(tools.reduce((n, tool) => n + tool.tokens, 0)) : "…"),
        figure("Tokens in instructions", listing.weighed ? number(listing.instructionTokens) : "…")),
      h("div.heading", h("h2", "Instructions")),
      h("div.card", server.instructions ? h("p.pad.description", server.instructions) : h("p.pad.faint", "None.")),
      dealer(findings)("instructions"),
      h("div.heading", h("h2", "Findings")),
      rules.size > 0 ? [...rules.values()].map(rule) : h("div.card", h("p.pad", h("span.mark.good", "Clean"), " Lint found nothing in the listing.")),
      h("p.faint", h("code", "tenon check"), " also probes the protocol and runs the tests."));
  }

  return { element: h("div.sheet", page), show };
}

const figure = (name, value) => h("div.card", h("dt", name), h("dd", value));

/** Returns one rule's findings, which are drawn when it is opened. */
function rule(findings) {
  const [{ rule, severity, fix }] = findings;
  const places = h("ul.places");
  const place = (f) => h("li", f.tool && [h("a", { href: href("tools", f.tool) }, f.tool), " "], f.path && [h("code", f.path), " "], f.message);
  return h("details.card", { open: severity !== "advice" && findings.length <= 10, ontoggle: () => fill(places, findings.map(place)) },
    h("summary", h(`span.mark.${severity}`, severity), " ", h("strong", rule), " ", h("span.faint", count(findings.length, "place"))),
    places, h("p.pad.faint", fix));
}
