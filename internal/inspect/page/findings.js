// What lint found.

import { h } from "./dom.js";

/** Returns a mark for an error or a warning; advice gets none. */
export const severityDot = (severity) =>
  ["error", "warning"].includes(severity) && h(`span.dot.${severity}`, { role: "img", ariaLabel: `has a lint ${severity}`, title: `Lint: ${severity}` });

/** Returns a finding, without its path if its place on the page says as much. Advice keeps its fix folded. */
export const finding = (f, place = "") =>
  h(`details.finding.${f.severity}`, { open: f.severity !== "advice" },
    h("summary", h("strong", f.rule), " ", f.path && f.path !== place && [h("code", f.path), " "], f.message),
    h("p.faint", f.fix));

/** Returns take(path), which hands out the findings at or under a path, each once. take() gives the rest. */
export function dealer(findings = []) {
  const left = new Set(findings);
  const under = (f, path) => !path || `${f.path}.`.startsWith(`${path}.`);
  return (path) => [...left].filter((f) => under(f, path) && left.delete(f)).map((f) => finding(f, path));
}
