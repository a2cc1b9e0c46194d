// Small parts that many pages use.

import { h } from "./dom.js";
import { oneAtATime } from "./repeats.js";

let fieldCount = 0;

/** The tone is "good", "bad", "warn" or "accent". */
export function notice(text, tone) {
  return h("div.notice", { class: tone, role: tone === "bad" ? "alert" : null }, text);
}

export function toast(text, tone = "accent") {
  const element = notice(text, tone);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), tone === "bad" ? 8000 : 3500);
}

/** An event handler that shows whatever goes wrong in it. */
export function attempt(action) {
  return async (...given) => {
    try {
      return await oneAtATime(given[0], () => action(...given));
    } catch (error) {
      if (error.name !== "AbortError") toast(error.message, "bad");
      if (error instanceof TypeError || error instanceof ReferenceError) throw error;
    }
  };
}

export function field(label, control, hint) {
  control.id ||= `field-${++fieldCount}`;
  const help = hint && h("span.small.muted", { id: `${control.id}-hint` }, hint);
  if (help) control.setAttribute("aria-describedby", help.id);
  return h("div.field", h("label", { for: control.id }, label), control, help);
}

/** Each choice is a value, or a pair of value and label. */
export function select(attributes, choices, chosen) {
  const options = choices.map((choice) => {
    const [value, label] = Array.isArray(choice) ? choice : [choice, choice];
    return h("option", { value, selected: String(value) === String(chosen) }, label);
  });
  return h("select", attributes, options);
}

/** A header that starts with ">" heads a column of numbers. */
export function table(headers, rows) {
  const kinds = headers.map((header) => ({ class: header.startsWith(">") && "number" }));
  const head = headers.map((header, i) => h("th", kinds[i], header.replace(/^>/, "")));
  const body = rows.map((cells) => h("tr", cells.map((cell, i) => h("td", kinds[i], cell))));
  return h("div.scroll", h("table", h("thead", h("tr", head)), h("tbody", body)));
}

export function copyButton(text, label = "Copy") {
  async function copy() {
    const value = typeof text === "function" ? text() : text;
    try {
      await navigator.clipboard.writeText(value);
      toast("Copied.");
    } catch {
      prompt("Copy this:", value); // A page on plain HTTP has no clipboard beyond loopback.
    }
  }
  return h("button.small", { type: "button", onclick: copy }, label);
}
