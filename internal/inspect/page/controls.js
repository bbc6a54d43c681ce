// A control for each kind of field. Each has an element, get() and set(value), where undefined
// means left out. Numbers are JSON.rawJSON values, so they keep their digits.

import { button, fill, h, newID } from "./dom.js";

export const parse = (text) => JSON.parse(text, (_, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value));

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);

const numberSyntax = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

const hint = (field) => (field.default ? `default: ${field.default}` : "");

/** Returns a control for text that stands for a value. read throws, with advice, on text that is none. */
export function typed(input, read, write) {
  function get() {
    input.setCustomValidity("");
    try {
      return input.value === "" ? undefined : read(input.value);
    } catch (error) {
      input.setCustomValidity(error.message);
      return input.value;
    }
  }
  function set(value) {
    input.value = value === undefined ? "" : write(value);
    get();
  }
  Object.assign(input, { oninput: get, spellcheck: false, autocomplete: "off", autocapitalize: "off" });
  return { element: input, input, get, set };
}

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

function string(field, { suggest }) {
  if (!suggest) return typed(h("textarea.text", { rows: 1, placeholder: hint(field) }), String, asText);
  const control = typed(h("input"), String, asText);
  const options = h("datalist", { id: newID() });
  const refresh = async () => fill(options, (await suggest(field.name).catch(() => [])).map((value) => h("option", { value })));
  control.input.setAttribute("list", options.id);
  for (const event of ["focus", "input"]) control.input.addEventListener(event, refresh);
  return { ...control, element: h("div", control.input, options) };
}

function number(field) {
  const read = (text) => {
    if (!numberSyntax.test(text.trim())) throw new Error("Enter a number, such as 1250 or 0.5. To send something else, switch to JSON.");
    return JSON.rawJSON(text.trim());
  };
  return typed(h("input", { placeholder: hint(field) }), read, asText);
}

function json(field) {
  const read = (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new Error(`Enter JSON; text needs "quotes". ${error.message}`);
    }
  };
  return typed(h("textarea", { rows: 1, placeholder: hint(field) || "JSON" }), read, JSON.stringify);
}

function choice(field) {
  const options = field.choices.map((c) => h("option", { value: JSON.stringify(parse(c.json)) }, c.label));
  const select = h("select", h("option", { value: "" }, hint(field) || (field.required ? "choose one" : "not set")), options);
  return typed(select, parse, JSON.stringify);
}

function array(field, context) {
  let items = [];
  const rows = h("div.rows");
  const add = button("button.small", "Add an item", () => append().querySelector("input, textarea, select, button").focus());
  function append(value) {
    const control = controlOf({ ...field.item, required: true }, context);
    control.set(value);
    if (control.input) control.input.ariaLabel = `An item of ${field.name}`;
    const remove = button("button.quiet", "×", () => {
      items = items.filter((other) => other !== control);
      row.remove();
      add.focus();
    });
    remove.ariaLabel = "Remove this item";
    const row = h("div.row", control.element, remove);
    items.push(control);
    rows.append(row);
    return row;
  }
  return {
    element: h("div.list", rows, add, field.default && h("span.faint", hint(field))),
    get() {
      const values = items.map((control) => control.get()).filter((value) => value !== undefined);
      return values.length > 0 || field.required ? values : undefined;
    },
    set(value) {
      items = [];
      fill(rows);
      if (Array.isArray(value)) value.forEach(append);
    },
  };
}

function object(field, context) {
  const members = field.fields.map((member) => [member, controlOf(member, { suggest: context.suggest })]);
  function get() {
    const entries = members.map(([member, control]) => [member.name, control.get()]).filter(([, value]) => value !== undefined);
    // An optional object is left out until something is typed in it.
    return field.required || entries.some(([, value]) => !isBlank(value)) ? Object.fromEntries(entries) : undefined;
  }
  return {
    element: h("div.fields", members.map(([member, control]) => labelled(member, control, context.remark?.(member)))),
    get,
    set(value) {
      for (const [{ name }, control] of members) control.set(isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined);
    },
  };
}

const isBlank = (value) => (Array.isArray(value) ? value.length === 0 : isObject(value) && Object.values(value).every(isBlank));

function labelled(field, control, remarks) {
  const name = h("label", { id: newID() }, field.name);
  const about = field.description && h("p.about", { id: newID() }, field.description);
  const element = h("div.field",
    h("div.label", name, field.required && h("span.required", "required"), h("span.type", field.type)), about, remarks, control.element);
  if (control.input) {
    name.htmlFor = control.input.id = newID();
    control.input.dataset.field = field.name;
    if (about) control.input.setAttribute("aria-describedby", about.id);
  } else {
    element.role = "group";
    element.setAttribute("aria-labelledby", name.id);
  }
  return element;
}

const kinds = { string, number, json, choice, array, object };

const controlOf = (field, context) => kinds[field.control](field, context);

/**
 * Returns the control of a whole form. In the context, remark(field) gives what to show beside a
 * field, and suggest(name) a promise of its completions; both are optional.
 */
export const formControl = (fields, context = {}) => object({ fields, required: true }, context);
