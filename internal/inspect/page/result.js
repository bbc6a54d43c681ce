// What came back from a request.

import { bar, copyButton, count, duration, fill, h, number, switcher } from "./dom.js";
import { finding } from "./findings.js";
import { hostResults } from "./hosts.js";
import { tableView } from "./table.js";
import { textView } from "./text.js";

/** Opens on the tab of that name if the result has it, and tells chose of each that the user picks. */
export function resultView(result, tab, chose) {
  const panes = Object.entries({
    Table: result.table && (() => tableView(result.table)),
    Content: (result.blocks || !result.structured) && (() => result.blocks?.map(blockView) ?? h("p.faint.pad", "The result is empty.")),
    Structured: result.structured && (() => textView(result.structured)),
    JSON: result.laidOut && (() => textView(result.laidOut)),
    Raw: result.raw && (() => textView(result.raw)),
  }).filter(([, draw]) => draw);
  const names = panes.map(([name]) => name);
  const body = h("div.body", { tabIndex: 0, role: "region", ariaLabel: "The result" });
  const tabs = switcher(names, (name) => fill(body, panes[names.indexOf(name)][1]()), names.includes(tab) ? tab : names[0]);
  tabs.onclick = (event) => chose(event.target.textContent);

  const size = h("span.size", result.length > 0 && count(result.length, "character"));
  const reviewed = h("div.review");
  const element = h("div.result",
    h("div.facts", { role: "status" },
      h(`span.verdict.mark.${result.failed ? "error" : "good"}`, result.verdict), h("span", duration(result.millis)), size,
      result.cut && h("span.mark.warning", "truncated")),
    h(result.failed ? "div.card.failed" : "div.card",
      h("div.toolbar", tabs, h("div.copies", result.command && copyButton("Copy command", result.command), copyButton("Copy test", result.test))),
      body),
    reviewed);

  function review({ findings, budget, hosts }) {
    const limit = budget || hosts[0].limit;
    if (limit) {
      size.classList.toggle("over", result.length > limit);
      const whose = budget ? `budget ${number(limit)}` : `${hosts[0].name}’s limit ${number(limit)}`;
      fill(size, count(result.length, "character"), bar(result.length, limit), h("span.faint", whose));
    }
    fill(reviewed, findings?.map((f) => finding(f)), hostResults(hosts));
  }

  return { element, review };
}

function blockView({ label, text, data, size, mimeType = "" }) {
  const type = mimeType.match(/^(image|audio)\/[\w.+-]+/i);
  const address = `data:${type?.[0] ?? "application/octet-stream"};base64,${data}`;
  const media = { image: () => h("img", { src: address, alt: "An image from the server" }), audio: () => h("audio", { src: address, controls: true }) };
  return h("div.block",
    (label || data) && h("p.caption", label, data && [` · ${count(size, "byte")} · `, h("a", { href: address, download: "content" }, "Save")]),
    data ? type && media[type[1].toLowerCase()]() : textView(text ?? ""));
}
