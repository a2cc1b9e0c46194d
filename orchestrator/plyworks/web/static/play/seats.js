// What this browser remembers of the lobby: its player's name, and the seats that it holds.

import { post } from "../shell/api.js";
import { h } from "../shell/dom.js";
import { navigate } from "../shell/router.js";

const KEPT_SEATS = 30;

const keptSeats = () => JSON.parse(localStorage.getItem("seats") ?? "[]");

/** A tab's own seat comes first, so that two tabs can hold two seats at one table. */
export const keptSeat = (id) =>
  sessionStorage.getItem(`seat ${id}`) || keptSeats().find((seat) => seat.id === id)?.secret;

export function keepSeat(id, secret) {
  sessionStorage.setItem(`seat ${id}`, secret ?? "");
  const others = keptSeats().filter((seat) => seat.id !== id);
  const seats = secret ? [{ id, secret }, ...others] : others;
  localStorage.setItem("seats", JSON.stringify(seats.slice(0, KEPT_SEATS)));
}

export function takeSeat({ id, secret }) {
  keepSeat(id, secret);
  navigate(`#/lobby/${id}`);
}

export async function joinTable(id, name, headers) {
  takeSeat(await post(`/api/tables/${id}/players`, { name }, { headers }));
}

export const nameInput = () =>
  h("input", {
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
