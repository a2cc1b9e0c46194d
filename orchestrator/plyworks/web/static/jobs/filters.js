// The filters of the list of jobs. Their names are those of the server's query.

import { fill, h } from "../shell/dom.js";
import { session } from "../shell/user.js";
import { select } from "../shell/widgets.js";
import { FORMS, capital, kindName } from "./format.js";

const STATES = ["open", "queued", "running", "paused", "ended", "done", "failed", "cancelled"];
const TYPING_MILLISECONDS = 200;

/**
 * A menu that gains choices as they become known.
 * @param {string} label
 * @param {string} any The label of the choice that filters nothing.
 * @param {string | null} chosen
 * @param {(value: string) => string} name
 */
function menu(label, any, chosen, name) {
  /** @type {HTMLSelectElement} */
  const element = select({ "aria-label": label }, [["", any]], "");
  /** @param {(string | null)[]} values */
  function offer(values) {
    for (const value of new Set(values)) {
      if (value && ![...element.options].some((it) => it.value === value)) {
        element.append(h("option", { value, selected: value === chosen }, name(value)));
      }
    }
  }
  return { element, offer };
}

/**
 * @param {URLSearchParams} query
 * @param {() => void} onChange
 */
export function jobFilters(query, onChange) {
  const menus = {
    owner: menu("Owner", "Any owner", query.get("owner"), (it) => (it === session.user ? `${it} (you)` : it)),
    kind: menu("Kind", "Any kind", query.get("kind"), kindName),
    state: menu("State", "Any state", query.get("state"), capital),
  };
  menus.owner.offer([session.user, query.get("owner")]);
  menus.kind.offer([...Object.keys(FORMS), query.get("kind")]);
  menus.state.offer([...STATES, query.get("state")]);

  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let typing;
  function oninput() {
    clearTimeout(typing);
    typing = setTimeout(onChange, TYPING_MILLISECONDS);
  }
  const about = { "aria-label": "Find jobs", placeholder: `Find by title${session.has_users ? ", owner" : ""} or ID`, maxlength: 200 };
  const text = h("input", { type: "search", ...about, value: query.get("text") ?? "", oninput });
  const choices = Object.values(menus).map((it) => it.element);
  for (const it of choices) it.addEventListener("change", onChange);
  const element = fill(h("div.job-filters", { role: "search", hidden: true }), text, choices);

  const read = () => ({
    owner: menus.owner.element.value,
    kind: menus.kind.element.value,
    state: menus.state.element.value,
    text: text.value.trim(),
  });
  const isSet = () => Object.values(read()).some(Boolean);

  /** @param {{kind: string, owner: string | null}[]} jobs */
  function show(jobs) {
    menus.owner.offer(jobs.map((it) => it.owner));
    menus.kind.offer(jobs.map((it) => it.kind));
    menus.owner.element.hidden = menus.owner.element.length < 2;
    if (jobs.length > 0 || isSet()) element.hidden = false;
  }
  show([]);
  return { element, read, isSet, show };
}
