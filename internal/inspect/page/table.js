// Rows as a table, drawn a batch at a time as the reader scrolls.

import { count, h } from "./dom.js";

const cellsInBatch = 600;
const cellLength = 400;

export function tableView({ columns, rows, beside = [] }) {
  const body = h("tbody");
  const end = h("p.faint.pad.end", count(rows.length, "row"));
  const numeric = columns.map((_, i) => isNumber(rows[0]?.[i] ?? ""));
  const batch = Math.ceil(cellsInBatch / columns.length);
  let drawn = 0;

  const watcher = new IntersectionObserver((seen) => seen.some((s) => s.isIntersecting) && more(), { scrollMargin: "400px" });
  function more() {
    body.append(...rows.slice(drawn, (drawn += batch)).map((row) => h("tr", row.map(cell))));
    watcher.disconnect();
    if (drawn < rows.length) watcher.observe(end);
  }
  more();

  return [
    beside.length > 0 && h("dl.beside", beside.map(({ Key, Value }) => h("div", h("dt", Key), h("dd", clip(shown(Value)))))),
    h("table", h("thead", h("tr", columns.map((name, i) => h(numeric[i] ? "th.number" : "th", { scope: "col" }, name)))), body),
    end,
  ];
}

const isNumber = (json) => /^[-\d]/.test(json);

// Only a string is parsed, so a number keeps its digits.
const shown = (json) => (json.startsWith('"') ? JSON.parse(json) : json);

const clip = (text) => (text.length > cellLength ? `${text.slice(0, cellLength)}…` : text);

function cell(json) {
  const text = clip(shown(json));
  const kind = isNumber(json) ? ".number" : json === "null" ? ".null" : text.length > 50 ? ".long" : "";
  return h(`td${kind}`, text);
}
