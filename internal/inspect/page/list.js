// A list of tools, resources or prompts that can be searched, beside the bench of the chosen one.

import { bench } from "./bench.js";
import { bar, count, empty, fill, h, href, number } from "./dom.js";
import { severityDot } from "./findings.js";

export function listView(view, noun) {
  const search = h("input", { type: "search", placeholder: `Filter ${view}`, ariaLabel: `Filter ${view}`, spellcheck: false, oninput: filter });
  const links = h("nav.items", { ariaLabel: view });
  const summary = h("p.summary", { role: "status" });
  const stage = h("div.stage");
  const back = h("a.back", { href: `#${view}` }, `‹ All ${view}`);
  const element = h("div.browser", h("aside", { onkeydown: move }, h("div.search", search), links, summary), h("div.chosen", back, stage));

  const benches = new Map(); // by name; each keeps its form and its last result
  let listed;
  let rows = [];
  let current;

  function draw(listing) {
    const focused = links.contains(document.activeElement) && document.activeElement.hash;
    const most = listing[view].reduce((n, item) => Math.max(n, item.tokens ?? 0), 0);
    rows = listing[view].map((item) => ({
      item,
      words: `${item.name} ${item.title ?? ""} ${item.description} ${item.marks?.join(" ") ?? ""}`.toLowerCase(),
      link: row(view, item, most),
    }));
    fill(links, rows.map((r) => r.link));
    rows.find((r) => r.link.hash === focused)?.link.focus();
  }

  function filter() {
    const wanted = search.value.toLowerCase().split(/\s+/);
    for (const r of rows) r.link.hidden = !wanted.every((word) => r.words.includes(word));
    const shown = rows.filter((r) => !r.link.hidden);
    const tokens = shown.reduce((n, r) => n + (r.item.tokens ?? 0), 0);
    const of = shown.length < rows.length ? `${number(shown.length)} of ` : "";
    fill(summary, of + count(rows.length, noun), tokens > 0 && h("span", count(tokens, "token")));
    links.dataset.none = rows.length > 0 && shown.length === 0 ? `No ${noun} matches.` : "";
    // The list is one stop for Tab; the arrows move within it.
    const stop = shown.includes(current) ? current : shown[0];
    for (const r of rows) if ((r.link.tabIndex === 0) !== (r === stop)) r.link.tabIndex = r === stop ? 0 : -1;
  }

  function move(event) {
    const shown = rows.map((r) => r.link).filter((link) => !link.hidden);
    const at = shown.indexOf(event.target);
    const to = (at < 0 ? { ArrowDown: 0, Enter: 0 } : { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: shown.length - 1 })[event.key];
    if (to === undefined || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    (to < 0 ? search : shown[to])?.focus();
    const beside = stage.offsetWidth > 0; // in a narrow window, choosing hides the list
    if (shown[to] && (beside || event.key === "Enter")) location.replace(shown[to].hash);
  }

  function show(listing, name) {
    if (listing !== listed) draw((listed = listing));
    current?.link.removeAttribute("aria-current");
    const wanted = name === undefined ? current?.link.getAttribute("href") : `#${view}/${name}`;
    current = rows.find((r) => r.link.getAttribute("href") === wanted) ?? (name === undefined ? rows[0] : undefined);
    element.classList.toggle("open", name !== undefined);
    element.classList.toggle("none", rows.length === 0);
    filter();
    if (rows.length === 0) return fill(stage, empty(`This server has no ${view}`));
    if (!current) return fill(stage, empty(`There is no such ${noun}`, "It may have been renamed. Choose one from the list."));

    const { item, link } = current;
    link.ariaCurrent = "true";
    if (!benches.has(item.name)) benches.set(item.name, bench());
    const chosen = benches.get(item.name);
    if (stage.firstChild !== chosen.element) {
      fill(stage, chosen.element);
      link.scrollIntoView({ block: "nearest" });
    }
    chosen.show(item);
  }

  return { element, show };
}

function row(view, item, most) {
  const name = h(view === "resources" ? "span.uri" : "span", h("bdi", item.name));
  const link = h("a.item", { href: href(view, item.name), tabIndex: -1, title: item.name }, h("span.name", name, severityDot(item.worst)));
  if (item.kind !== "call") {
    link.append(h("span.about", item.description || item.title || ""));
    return link;
  }
  const effect = item.marks[0];
  link.append(
    h("span.effect", { title: item.marks.join(", ") }, effect === "read-only" ? effect : h(effect === "destructive" ? "b.error" : "b.warning", effect)),
    h("span.cost", { title: "Tokens in its definition" }, item.tokens && [bar(item.tokens, most), h("span", number(item.tokens))]));
  return link;
}
