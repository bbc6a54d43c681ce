// Building the page. Text only ever becomes a text node.

/** Returns an element. The spec is a tag and its classes, as in "p.note"; children that are falsy are left out. */
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  return fill(element, children);
}

/** Replaces an element's children. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

export const byID = (id) => document.getElementById(id);

let ids = 0;
export const newID = () => `id${++ids}`;

const grouped = new Intl.NumberFormat("en");
export const number = (n) => grouped.format(n);
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const duration = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`);

/** Returns the address of a view, or of one of its items. */
export const href = (view, name) => `#${view}/${encodeURIComponent(name)}`;

export const button = (spec, label, onclick) => h(spec, { type: "button", onclick }, label);

export const empty = (title, ...advice) => h("div.empty", h("h2", title), advice.length > 0 && h("p", advice));

export const waiting = (title) => h("div.empty", h("span.spinner"), h("h2", title));

export function bar(part, whole) {
  const filled = h("i");
  filled.style.width = `${Math.min(100, (100 * part) / (whole || 1))}%`;
  return h("span.bar", { ariaHidden: "true" }, filled);
}

export function copyButton(label, text) {
  const element = button("button.small", label, async () => {
    element.style.minWidth = `${element.offsetWidth}px`;
    element.textContent = await navigator.clipboard.writeText(text).then(() => "Copied", () => "Not allowed");
    setTimeout(() => (element.textContent = label), 1200);
  });
  return element;
}

/** Returns a row of buttons of which one is down. It calls choose with the first choice, and with each later one. */
export function switcher(labels, choose, first = labels[0]) {
  const buttons = labels.map((label) => button("button", label, () => select(label)));
  function select(label) {
    buttons.forEach((b, i) => (b.ariaPressed = String(labels[i] === label)));
    choose(label);
  }
  select(first);
  return Object.assign(h("div.switcher", { role: "group" }, buttons), { choose: select });
}
