// Side by side, what each host gives its model.

import { count, h, number } from "./dom.js";
import { indentedView, textView } from "./text.js";

const sideBySide = (cards) => [h("div.heading", h("h2", "What each model gets")), h("div.hosts", cards)];

const card = (name, facts, body, losses = []) =>
  h("section.card.host",
    h("header", h("h3", name), h("p.faint", facts)),
    h("ul.lost", losses.map((loss) => h("li", h("b", "Lost: "), loss))),
    h("div.body", { tabIndex: 0, role: "region", ariaLabel: `What ${name} passes on` }, body));

export const hostResults = (hosts) =>
  sideBySide(hosts.map((host) => {
    const facts = [
      count(host.tokens, "token"),
      host.images && count(host.images, "image"),
      host.isError ? "marked as an error" : host.limit && `limit ${number(host.limit)} chars`,
    ];
    return card(host.name, facts.filter(Boolean).join(" · "), host.text ? textView(host.text) : h("p.faint.pad", "No text."), host.lost);
  }));

export const definitions = (tool) => [
  sideBySide(tool.hosts.map((host) => host.dropped
    ? card(host.host, "The model never sees this tool.", null, [host.dropped])
    : card(host.host, host.upFront, [h("p.pad.tool-name", host.name), h("p.pad.description", host.description), indentedView(host.schema ?? "")], host.lost))),
  h("details.card", h("summary", "As the server sent it"), textView(tool.definition)),
];
