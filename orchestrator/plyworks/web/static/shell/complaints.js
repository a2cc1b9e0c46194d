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
  const field = control.closest(".check, .field, [data-item], fieldset");
  if (field?.matches(".check")) field.after(complaint);
  else if (field) field.append(complaint);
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
 * The field for a key, outside any row that is within the scope. Where there are several ways to
 * give the key, such as lines or a file, it is the one that has been used. A menu that only
 * chooses the way is passed over.
 * @param {HTMLElement} scope
 * @param {string} name
 */
function fieldNamed(scope, name) {
  const named = scope.querySelectorAll(`[name="${CSS.escape(name)}"], [name="${CSS.escape(name)}_data"]`);
  const own = [.../** @type {NodeListOf<HTMLInputElement>} */ (named)].filter(
    (it) => it.closest("[data-item]") === scope.closest("[data-item]") && !it.closest("[hidden]"),
  );
  const ways = own.filter((it) => !it.matches("select"));
  return ways.findLast((it) => it.value) ?? ways[0] ?? own[0];
}

/**
 * The innermost field on a path such as ["players", 1, "depth"]. A list or a table is a named
 * fieldset, and a list's rows are `data-item`.
 * @param {HTMLElement} form
 * @param {Place["key"]} key
 */
function fieldAt(form, key) {
  /** @type {HTMLElement | undefined} */
  let found;
  for (const part of key) {
    const scope = found ?? form;
    const inner = typeof part === "number" ? scope.querySelectorAll("[data-item]")[part] : fieldNamed(scope, part);
    if (inner instanceof HTMLElement) found = inner;
  }
  return found;
}

/**
 * Calls keys such as win_score as the form labels them. Quoted words are the user's, and stay.
 * @param {HTMLFormElement} form
 * @param {string} text
 */
const withLabels = (form, text) =>
  text.replace(/(?<!\w)'[^']*'|"[^"]*"|\b[A-Za-z]+(?:_[a-z]+)+\b/g, (word) => {
    const control = form.querySelector(`.field > [name="${CSS.escape(word.toLowerCase())}"]`);
    return control ? `“${control.previousSibling?.textContent}”` : word;
  });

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
  const text = withLabels(form, control && problem ? sentenceBeside(problem) : message);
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
