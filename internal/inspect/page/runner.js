// One request from start to end: waiting, progress, cancelling, and then its result.

import { follow } from "./api.js";
import { button, duration, empty, fill, h, number } from "./dom.js";
import { resultView } from "./result.js";

/** How long a request may take before the last result gives way to a sign of waiting. */
const patience = 150;

export function runner() {
  const element = h("div.results", empty("No result yet", h("kbd", "Ctrl"), " ", h("kbd", "Enter"), " sends the request."));
  let tab; // of the last result, which the next one opens on

  async function run(request) {
    const controller = new AbortController();
    const pending = progressView(() => controller.abort());
    const timer = setTimeout(() => fill(element, pending.element), patience);
    let view;
    element.ariaBusy = "true";
    try {
      for await (const step of follow("run", request, controller.signal)) {
        if (step.progress) pending.report(step.progress);
        if (step.review) view.review(step.review);
        if (step.result) {
          clearTimeout(timer);
          view = resultView(step.result, tab, (chosen) => (tab = chosen));
          fill(element, view.element);
        }
      }
    } catch (error) {
      const cancelled = controller.signal.aborted;
      if (!view) fill(element, cancelled ? empty("Cancelled", "The server was told to stop. What it had already done stays done.") : empty("There is no result", error.message));
    } finally {
      clearTimeout(timer);
      pending.end();
      element.ariaBusy = null;
    }
  }

  return { element, run };
}

function progressView(cancel) {
  const began = performance.now();
  const title = h("h2", "Waiting for the server…");
  const meter = h("progress", { ariaLabel: "Progress" });
  const detail = h("span");
  const clock = h("span");
  const ticking = setInterval(() => (clock.textContent = duration(performance.now() - began)), 100);
  return {
    element: h("div.empty", title, meter, h("p", detail, clock), button("button", "Cancel", cancel)),
    report({ progress, total, message }) {
      if (message) title.textContent = message;
      if (total) meter.value = progress / total;
      detail.textContent = `${number(progress)}${total ? ` of ${number(total)}` : ""} · `;
    },
    end: () => clearInterval(ticking),
  };
}
