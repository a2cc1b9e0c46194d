// Small parts that the playing pages share.

import { pause, post } from "../shell/api.js";
import { submitting } from "../shell/complaints.js";
import { h } from "../shell/dom.js";

/** For those who would rather type a move than click it. */
export function moveForm(play, example) {
  const input = h("input", {
    "aria-label": "Type a move",
    placeholder: `Type a move, such as ${example}`,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    maxlength: 200,
    "data-takes-refusals": true,
  });
  const onsubmit = submitting(async () => {
    if (input.value.trim()) await play(input.value);
    input.value = "";
  });
  return h("form.stack", { onsubmit }, h("div.move-form", input, h("button", "Play")));
}

/** A button that asks once more, without a dialog that would hide the clock. */
export function carefulButton(label, action) {
  const button = h("button.danger", { onclick, onblur: reset }, label);
  function reset() {
    button.textContent = label;
  }
  function onclick() {
    if (button.textContent !== label) action();
    button.textContent = button.textContent === label ? `Really ${label.toLowerCase()}?` : label;
  }
  return button;
}

export const statistic = (label, value) =>
  h("div.statistic", { dataset: { name: label } }, h("b", value), h("span", label));

/** Asks the server's engine, and waits its turn while that is busy or starting. */
export async function consult(path, body, signal, onNote, headers) {
  for (;;) {
    try {
      const answer = await post(path, body, { signal, headers });
      if (!answer.note) return answer;
      onNote?.(answer.note);
    } catch (error) {
      if (error.status !== 429) throw error;
    }
    await pause(500, signal);
  }
}

/** Hands on ever better values of a position's moves, until they are settled or the time is up. */
export async function appraise(where, seconds, signal, onValues, onNote) {
  let [values, deadline] = [];
  do {
    values = await consult("/api/positions/values", where, signal, onNote);
    deadline ??= performance.now() + 1000 * seconds;
    onValues(values);
  } while (!values.settled && performance.now() < deadline);
  return values;
}

/** Work that the next piece of work replaces. Each call aborts the last, and gives a new signal. */
export function latestOnly(pageSignal) {
  let controller;
  pageSignal.addEventListener("abort", () => controller?.abort());
  return () => {
    controller?.abort();
    controller = new AbortController();
    if (pageSignal.aborted) controller.abort();
    return controller.signal;
  };
}
