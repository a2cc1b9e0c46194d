// SpecDescent's lobby: the games that are waiting or in play, and a form for a new one.

import { artOf } from "../board/art.js";
import { get, pause, post } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { setTitle } from "../shell/router.js";
import { attempt, field, notice, select } from "../shell/widgets.js";
import { clockWords, joinTable, keptSeat, nameInput, takeSeat } from "./seats.js";

const { figure } = artOf("specdescent");

const REFRESH_MILLISECONDS = 1500;

const RULES = [
  "The board starts empty. Each turn, drop a piece from your hand on any empty square, or move one.",
  "Your pieces leave a trail, and may not move onto it again except to capture.",
  "A Super is a special move that a piece carries. It may land on your trail.",
  "Capture every rival piece to win. With no legal move, or 64 moves without a capture, it is a draw.",
];

const PARADE = [
  ["Silver", "red"],
  ["Knight", "orange"],
  ["Bishop", "turquoise"],
  ["Rook", "blue"],
  ["Mage", "green"],
  ["Queen", "violet"],
];

export default async function (root, { signal }) {
  setTitle("SpecDescent lobby");
  let lobby = await get("/api/tables", { signal });
  const [name, list] = [nameInput(), h("div.stack")];
  const parade = PARADE.map(([piece, paint]) =>
    h("span", { dataset: { paint } }, figure({ seat: 1, name: piece })),
  );
  fill(
    root,
    h("div.page-head", h("h1", "SpecDescent"), h("div.parade", parade)),
    h(
      "div.split",
      h("div.stack", newGameForm(lobby, name), h("section.card.stack", h("h2", "Games"), list)),
      h(
        "section.card.stack",
        h("h2", "How to play"),
        h(
          "ul.rules",
          RULES.map((it) => h("li", it)),
        ),
      ),
    ),
  );
  for (let shown; !signal.aborted;) {
    const latest = JSON.stringify(lobby);
    if (latest !== shown)
      fill(list, lobby.error ? notice(lobby.error, "warn") : rows(lobby.tables, name));
    shown = latest;
    await pause(REFRESH_MILLISECONDS, signal);
    lobby = await get("/api/tables", { signal }).catch((error) => ({ error: error.message }));
  }
}

function newGameForm({ clocks }, name) {
  const clock = select({}, []);
  const players = select({ onchange: offerClocks }, [
    [2, "Two, with 3 pieces each"],
    [3, "Three, with 2 pieces each"],
  ]);

  function offerClocks() {
    const choices = clocks[players.value].map((it) => [it, clockWords(it)]);
    const chosen = clocks[players.value].includes(clock.value) ? clock.value : "3:2";
    fill(clock, [...select({}, choices).options]).value = chosen;
  }

  const onsubmit = attempt(async (event) => {
    event.preventDefault();
    takeSeat(
      await post("/api/tables", { name: name.value, players: +players.value, clock: clock.value }),
    );
  });
  offerClocks();
  return h(
    "form.card.stack",
    { onsubmit },
    h("h2", "New game"),
    h(
      "div.fields",
      h("div.wide", field("Your name", name, "Also for joining a game.")),
      field("Players", players),
      field("Clock", clock),
    ),
    h(
      "div.row",
      h("button.primary", "Create the game"),
      h("span.small.muted", "Then invite people, or seat the engine."),
    ),
  );
}

function rows(tables, name) {
  if (!tables.length) return h("p.empty", "Nobody is playing yet. Create a game.");
  const waitingFirst = tables.toSorted((a, b) => (b.phase === "waiting") - (a.phase === "waiting"));
  return h(
    "ul.tables",
    waitingFirst.map((table) => row(table, name)),
  );
}

function row({ id, phase, seats, clock, names }, name) {
  const isWaiting = phase === "waiting";
  const onclick = attempt(() => name.reportValidity() && joinTable(id, name.value));
  const open = (label) => h("a.button", { href: `#/lobby/${id}` }, label);
  return h(
    "li",
    { dataset: { table: id } },
    h(
      "div.who",
      h(
        "span",
        names.map((it, index) => [index > 0 && ", ", h("bdi", it)]),
      ),
      h("span.small.muted", `${seats} players · ${clockWords(clock)}`),
    ),
    h(
      "span.badge",
      { class: isWaiting && "good" },
      isWaiting ? `${seats - names.length} free` : "in play",
    ),
    keptSeat(id)
      ? open("Return")
      : isWaiting
        ? h("button.primary", { onclick }, "Join")
        : open("Watch"),
  );
}
