// Which tools a host's search finds for a user's request.

import { latest } from "./api.js";
import { bar, count, empty, fill, h, href } from "./dom.js";

export function findView() {
  const find = latest("find");
  const request = h("input", { type: "search", ariaLabel: "A user's request", placeholder: "Type what a user would ask for", oninput: search });
  const results = h("div", { ariaLive: "polite" });
  const element = h("div.sheet", h("div",
    h("h1", "Which tools does a request find?"),
    h("p.faint", "Some hosts hide the tools until the model searches for them. This estimates that search by words; it knows no synonyms."),
    request, results));

  async function search() {
    const typed = request.value.trim();
    const ranking = await find(typed).catch((error) => ({ error }));
    if (ranking.error) return fill(results, empty("The search failed", ranking.error.message));
    if (!typed) return fill(results);
    const { matches, total, depth } = ranking;
    if (total === 0) return fill(results, empty("No tool shares a word with that request", "Put the words that users say in a tool’s name or description."));
    const rows = matches.map((match, i) => row(match, i + 1, matches[0].score));
    fill(results, h("div.card", rows.slice(0, depth)),
      total > depth && [h("p.faint", `A tool search stops here; ${count(total, "tool")} match in all.`), h("div.card.beyond", rows.slice(depth))]);
  }

  function show() {
    if (document.activeElement === document.body || document.activeElement.closest("#views")) request.focus();
    search();
  }

  return { element, show };
}

const row = (match, rank, best) =>
  h("a.match", { href: href("tools", match.name) },
    h("span.rank", String(rank)),
    h("span", h("span.name", match.name), h("span.about", match.description),
      match.missing && h("span.marks", h("span.faint", "Lacks"), match.missing.map((word) => h("span.mark", word)))),
    bar(match.score, best));
