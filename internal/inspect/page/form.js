// The arguments of a request, as a form or as JSON. Nothing that was typed is lost between the two.

import { formControl, isObject, parse, typed } from "./controls.js";
import { fill, h, switcher } from "./dom.js";

function parseArguments(text) {
  const value = parse(text);
  if (!isObject(value)) throw new Error("The arguments must be a JSON object.");
  return value;
}

const sorted = (_, value) => (isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value);
const same = (a, b) => JSON.stringify(a, sorted) === JSON.stringify(b, sorted);

export function argumentEditor() {
  const raw = typed(h("textarea.raw", { rows: 5, ariaLabel: "Arguments as JSON" }), parseArguments, (value) => JSON.stringify(value, null, 2));
  const body = h("div");
  const note = h("p.note", { role: "status" });
  let form = formControl([]);
  let mode = "Form";
  const modes = switcher(["Form", "JSON"], change);
  const element = h("div.arguments", h("div.heading", h("h2", "Arguments"), modes), body, note);

  function change(next) {
    if (next === mode) return;
    if (next === "JSON") raw.set(form.get());
    if (next === "Form" && !fits(raw.get() ?? {})) {
      modes.choose("JSON");
      note.textContent = raw.input.validationMessage || "The form cannot hold these arguments, so they stay as JSON.";
      return;
    }
    mode = next;
    draw();
  }

  /** Puts a value in the form, and reports whether all of it went in. The form may add empty lists and objects that are required. */
  function fits(value) {
    form.set(value);
    const held = form.get();
    return isObject(value) && Object.keys(value).every((name) => same(value[name], held[name]));
  }

  function draw() {
    note.textContent = "";
    fill(body, mode === "JSON" ? raw.element : form.element.firstChild ? form.element : h("p.faint", "None."));
  }

  function text() {
    return mode === "JSON" ? raw.input.value || "{}" : JSON.stringify(form.get());
  }

  /** Shows new fields, with what was typed in the old ones. */
  function show(fields, { complete, remark }) {
    const focused = body.contains(document.activeElement) && document.activeElement;
    const typedSoFar = form.get();
    form = formControl(fields, { remark, suggest: complete && ((name) => complete(name, text())) });
    if (mode === "JSON") return;
    if (!fits(typedSoFar)) {
      modes.choose("JSON");
      raw.set(typedSoFar);
      note.textContent = "The new form cannot hold what you typed, so here it is as JSON.";
      return;
    }
    draw();
    const again = focused && [...body.querySelectorAll("[data-field]")].find((input) => input.dataset.field === focused.dataset.field);
    if (again) again.focus();
  }

  return { element, show, text };
}
