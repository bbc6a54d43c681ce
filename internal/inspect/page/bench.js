// The bench of one tool, resource or prompt: what it says of itself, its form, and what came back.

import { ask, latest } from "./api.js";
import { button, count, empty, fill, h, switcher } from "./dom.js";
import { dealer } from "./findings.js";
import { argumentEditor } from "./form.js";
import { definitions } from "./hosts.js";
import { runner } from "./runner.js";

const verbs = { call: "Run", read: "Read", template: "Read", prompt: "Get" };

const cautions = {
  writes: "This tool makes real changes.",
  destructive: "This tool may delete or overwrite real data.",
  "may write": "This tool does not say that it is read-only.",
};

export function bench() {
  const head = h("header");
  const editor = argumentEditor();
  const remarks = h("div.remarks");
  const run = h("button.primary.run", { type: "submit", title: "Ctrl+Enter" });
  const caution = h("span.caution");
  const form = h("form", { onsubmit: submit, onkeydown: enter }, head, editor.element, remarks, h("footer", run, caution));

  const results = runner();
  const definition = h("div.definition");
  const tabs = switcher(["Definition", "Result"], (tab) => {
    definition.hidden = tab !== "Definition";
    results.element.hidden = !definition.hidden;
  });
  tabs.classList.add("tabs");
  const output = h("section.output", tabs, definition, results.element);
  const element = h("div.bench", form, output);

  const suggest = latest("complete");
  let item;
  let drawn; // the form is left alone while it is right, since the user may be typing in it

  async function show(next) {
    if (next === item) return;
    item = next;
    if (item.kind !== "call") {
      const complete = (field, args) => suggest({ kind: item.kind, name: item.name, field, args });
      tabs.hidden = true;
      tabs.choose("Result");
      return draw({ fields: item.fields ?? [] }, complete);
    }
    try {
      const tool = await ask("tool", item.name);
      if (next !== item) return;
      draw(tool);
      fill(definition, definitions(tool));
    } catch (error) {
      item = { ...item }; // so that it is asked for again
      fill(definition, empty("Its definition could not be loaded", error.message, " ", button("button.small", "Try again", () => show(next))));
    }
  }

  function draw({ fields, findings }, complete) {
    const take = dealer(findings);
    const effect = item.kind === "call" ? item.marks[0] : "read-only";
    const tone = { destructive: ".error", "read-only": "" }[effect] ?? ".warning";
    fill(head,
      h("h1", item.name),
      item.title && item.title !== item.name && h("p.faint", item.title),
      take("name"),
      h("p.marks", item.marks?.map((mark, i) => h(`span.mark${i === 0 ? tone : ""}`, mark)), item.tokens && h("span.faint", count(item.tokens, "token"))),
      take("annotations"),
      item.description ? h("p.description", item.description) : h("p.description.faint", "No description."),
      take("description"));
    const beside = new Map(fields.map((field) => [field, take(`inputSchema.properties.${field.name}`)]));
    const key = JSON.stringify([fields, findings]);
    if (key !== drawn) editor.show(fields, { complete, remark: (field) => beside.get(field) });
    drawn = key;
    editor.element.hidden = item.kind === "read";
    fill(remarks, take());
    run.textContent = verbs[item.kind];
    form.className = tone.slice(1);
    caution.textContent = cautions[effect] ?? "";
  }

  // Enter alone runs only what changes nothing.
  function enter(event) {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    const line = event.target.matches("input, select");
    const runs = !caution.textContent && (line || (!event.shiftKey && event.target.matches("textarea.text")));
    if (line || runs) event.preventDefault();
    if (runs) form.requestSubmit();
  }

  function submit(event) {
    event.preventDefault();
    if (!run.textContent || run.ariaDisabled) return;
    tabs.choose("Result");
    run.ariaDisabled = "true"; // not disabled, which would drop the focus
    results.run({ kind: item.kind, name: item.name, args: editor.text() }).finally(() => (run.ariaDisabled = null));
    if (output.offsetTop > form.offsetTop) output.scrollIntoView({ block: "start" });
  }

  return { element, show };
}
