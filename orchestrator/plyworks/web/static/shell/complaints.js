// What is wrong with a form is said beside the field at fault.

import { h } from "./dom.js";
import { sentenceBeside } from "./messages.js";
import { oneAtATime } from "./repeats.js";

/** @import { Place, Problem } from "./messages.js" */

/** A refusal by the page itself. */
export class FieldError extends Error {
  /**
   * @param {string} cause
   * @param {HTMLElement} control
   */
  constructor(cause, control) {
    super(cause);
    this.control = control;
  }
}

let withdraw = () => {};

/**
 * It stands until the next complaint, or until the form is changed.
 * @param {HTMLElement} control
 * @param {string} text
 */
function complain(control, text) {
  withdraw();
  const complaint = h("div.notice.bad.complaint#complaint", { role: "alert" }, text);
  const field = control.closest(".field, fieldset");
  if (field) field.append(complaint);
  else control.parentElement?.after(complaint);
  for (let fold = control.closest("details"); fold; ) {
    fold.open = true;
    fold = fold.parentElement?.closest("details") ?? null;
  }
  const marks = { "aria-invalid": "true", "aria-errormessage": complaint.id };
  const isInput = control.matches("input, select, textarea");
  if (isInput) for (const [name, it] of Object.entries(marks)) control.setAttribute(name, it);
  withdraw = () => {
    complaint.remove();
    for (const name of Object.keys(marks)) control.removeAttribute(name);
  };
  control.closest("form")?.addEventListener("input", withdraw, { once: true });
  control.focus();
  complaint.scrollIntoView({ block: "nearest" });
}

/** The browser's own bubble cannot show in a folded section, and then nothing would happen. */
export function explainInvalidFields() {
  /** @param {Event} event */
  function onInvalid(event) {
    const control = /** @type {HTMLInputElement} */ (event.target);
    event.preventDefault();
    const first = control.form?.querySelector(":invalid:not(fieldset)") ?? control;
    if (control === first) complain(control, control.validationMessage);
  }
  addEventListener("invalid", onInvalid, true);
}

/**
 * The innermost field on a path such as ["players", 1, "depth"]. A list's rows are `data-item`.
 * @param {HTMLElement} form
 * @param {Place["key"]} key
 */
function fieldAt(form, key) {
  /** @type {HTMLElement | undefined} */
  let found;
  let scope = form;
  /** @param {string} selector */
  const within = (selector) =>
    [...scope.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);
  /** @param {Element} it */
  const isOwn = (it) => (it.closest("[data-item]") ?? form) === scope && !it.closest("[hidden]");
  for (const part of key) {
    if (typeof part === "number") scope = within("[data-item]")[part] ?? scope;
    else found = within(`[name="${CSS.escape(part)}"]`).find(isOwn) ?? found;
  }
  return found;
}

/**
 * @param {HTMLFormElement} form
 * @param {Error & {problem?: Problem}} error
 */
export function showRefusal(form, error) {
  const { message, problem } = error;
  if (error instanceof FieldError) return complain(error.control, message);
  // A message without a place may begin with one, as "Roster: …" and "Move 3: …" do.
  const key = problem?.place?.key ?? [message.replace(/^Move \d/, "moves ").split(/\W/)[0].toLowerCase()];
  const control = fieldAt(form, key);
  const text = control && problem ? sentenceBeside(problem) : message;
  const fallback = form.querySelector("[data-takes-refusals], button:not([type='button'])");
  complain(control ?? /** @type {HTMLElement} */ (fallback), text);
}

/**
 * A form's `onsubmit`.
 * @param {() => unknown} action
 */
export const submitting = (action) => async (/** @type {SubmitEvent} */ event) => {
  const form = /** @type {HTMLFormElement} */ (event.currentTarget);
  event.preventDefault();
  withdraw();
  try {
    await oneAtATime(event, action);
  } catch (error) {
    if (!(error instanceof Error) || error.name === "AbortError") return;
    showRefusal(form, error);
    if (error instanceof TypeError || error instanceof ReferenceError) throw error;
  }
};
