// What this browser remembers of the lobby: its player's name, and the seats that it holds.

import { post } from "../shell/api.js";
import { h } from "../shell/dom.js";
import { navigate } from "../shell/router.js";

const KEPT_SEATS = 30;

const keptSeats = () => JSON.parse(localStorage.getItem("seats") ?? "[]");

/** Each tab has a seat of its own, so that two tabs can hold two seats at one table. */
export const tabSeat = (id) => sessionStorage.getItem(`seat ${id}`) || null;

export const seatsAt = (id) => keptSeats().filter((seat) => seat.id === id);

export function keepSeat(id, secret, name) {
  sessionStorage.setItem(`seat ${id}`, secret);
  const seats = [{ id, secret, name }, ...keptSeats().filter((seat) => seat.secret !== secret)];
  localStorage.setItem("seats", JSON.stringify(seats.slice(0, KEPT_SEATS)));
}

export function dropSeat(id, secret) {
  if (tabSeat(id) === secret) sessionStorage.removeItem(`seat ${id}`);
  localStorage.setItem("seats", JSON.stringify(keptSeats().filter((it) => it.secret !== secret)));
}

/** The way back to this tab's seat, or else to each that the browser holds. */
export function returnButtons(id) {
  if (tabSeat(id)) return [h("a.button", { href: `#/lobby/${id}` }, "Return")];
  return seatsAt(id).map((seat) =>
    h(
      "button",
      { type: "button", onclick: () => takeSeat(seat) },
      h("span", "Return", seat.name && [" as ", h("bdi", seat.name)]),
    ),
  );
}

export function takeSeat({ id, secret, name }) {
  keepSeat(id, secret, name);
  navigate(`#/lobby/${id}`);
}

export async function joinTable(id, name, headers) {
  takeSeat({ ...(await post(`/api/tables/${id}/players`, { name }, { headers })), name });
}

export const nameInput = () =>
  h("input", {
    name: "name",
    required: true,
    maxlength: 30,
    autocomplete: "nickname",
    value: localStorage.getItem("name") ?? "",
    oninput: (event) => localStorage.setItem("name", event.target.value),
  });

export function clockWords(clock) {
  const [minutes, increment] = clock.split(":");
  return `${minutes} min${increment === "0" ? "" : ` + ${increment} s a move`}`;
}
