// The server's questions, one at a time, each in a dialog.

import { ask } from "./api.js";
import { formControl, parse } from "./controls.js";
import { button, h } from "./dom.js";

let shown;

export function showQuestions([question]) {
  if (shown?.id === question?.id) return;
  shown?.dialog.close();
  shown?.dialog.remove();
  shown = question && { id: question.id, dialog: dialogOf(question) };
  if (shown) document.body.appendChild(shown.dialog).showModal();
}

function dialogOf({ id, message, url, fields }) {
  const form = formControl(fields);
  form.set(Object.fromEntries(fields.filter((f) => f.default).map((f) => [f.name, parse(f.default)])));
  for (const input of form.element.querySelectorAll("[data-field]")) input.required = fields.some((f) => f.required && f.name === input.dataset.field);
  const note = h("p.note", { role: "alert" });
  const answer = (action) => (event) => {
    event.preventDefault();
    ask("answer", { id, action, content: JSON.stringify(form.get()) }).catch((error) => (note.textContent = error.message));
  };
  const decline = button("button", "Decline", answer("decline"));
  decline.autofocus = fields.length === 0; // so that a second Enter agrees to nothing
  return h("dialog", { ariaLabel: "The server asks", oncancel: answer("cancel") },
    h("form", { onsubmit: answer("accept") },
      h("h2", "The server asks"),
      h("p.description", message),
      url && h("p.address", /^https?:\/\//i.test(url) ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, url) : url),
      form.element,
      h("footer", note, button("button.quiet", "Dismiss", answer("cancel")), decline, h("button.primary", { type: "submit" }, "Accept"))));
}
