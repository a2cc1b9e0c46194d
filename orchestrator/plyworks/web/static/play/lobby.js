// SpecDescent's lobby: the games that are waiting or in play, and a form for a new one.

import { artOf } from "../board/art.js";
import { readText } from "../jobs/forms/files.js";
import { get, pause, post } from "../shell/api.js";
import { FieldError, submitting } from "../shell/complaints.js";
import { fill, h } from "../shell/dom.js";
import { remembered } from "../shell/memory.js";
import { setTitle } from "../shell/router.js";
import { may } from "../shell/user.js";
import { attempt, field, notice, select } from "../shell/widgets.js";
import { specDescentRules } from "./rules.js";
import { clockWords, joinTable, nameInput, returnButtons, takeSeat } from "./seats.js";

const { figure } = artOf("specdescent");

const REFRESH_MILLISECONDS = 1500;
const MOST_BYTES_A_CHARACTER = 4;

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
      h("div.stack", may("play") && newGameForm(lobby, name), h("section.card.stack", h("h2", "Games"), list)),
      specDescentRules(true),
    ),
  );
  for (let shown; !signal.aborted;) {
    const latest = JSON.stringify(lobby);
    if (latest !== shown)
      fill(list, lobby.error ? notice(lobby.error, "warn") : rows([...lobby.tables, ...lobby.finished], name));
    shown = latest;
    await pause(REFRESH_MILLISECONDS, signal);
    lobby = await get("/api/tables", { signal }).catch((error) => ({ error: error.message }));
  }
}

function newGameForm({ clocks, roster_limit: rosterLimit }, name) {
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

  const rosterFile = h("input", { type: "file", name: "roster" });
  const onsubmit = submitting(async () => {
    const roster = await readRoster(rosterFile, rosterLimit);
    const wish = { name: name.value, players: +players.value, clock: clock.value, roster };
    takeSeat({ ...(await post("/api/tables", wish)), name: name.value });
  });
  remembered("table players", players);
  offerClocks();
  remembered("table clock", clock);
  return h(
    "form.card.stack",
    { onsubmit },
    h("h2", "New game"),
    h(
      "div.fields",
      h("div.wide", field("Your name", name, "Also for joining a game.")),
      field("Players", players),
      field("Clock", clock),
      h(
        "details.wide",
        h("summary", "Your own pieces"),
        field("Roster", rosterFile, `A TOML file of up to ${counted(rosterLimit)} characters.`),
      ),
    ),
    h(
      "div.row",
      h("button.primary", "Create the game"),
      h("span.small.muted", "Then invite people, or seat the engine."),
    ),
  );
}

const counted = (number) => number.toLocaleString("en");

/** The server counts the characters. A file is refused here only if it is too large to send. */
async function readRoster(input, limit) {
  const [file] = input.files;
  if (!file) return null;
  if (file.size > MOST_BYTES_A_CHARACTER * (limit + 1))
    throw new FieldError(`${file.name} is longer than the limit of ${counted(limit)} characters.`, input);
  return readText(file).catch((error) => Promise.reject(new FieldError(error.message, input)));
}

function rows(tables, name) {
  if (!tables.length) return h("p.empty", "Nobody is playing yet.", may("play") && " Create a game.");
  const waitingFirst = tables.toSorted((a, b) => (b.phase === "waiting") - (a.phase === "waiting"));
  return h(
    "ul.tables",
    waitingFirst.map((table) => row(table, name)),
  );
}

function row({ id, phase, seats, clock, names, result, custom_roster: roster }, name) {
  const isWaiting = phase === "waiting";
  const onclick = attempt(() => name.reportValidity() && joinTable(id, name.value));
  const ways = returnButtons(id);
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
      h("span.small.muted", result ?? `${seats} players · ${clockWords(clock)}`),
      roster && h("span.small", "Custom roster: ", h("bdi", roster)),
    ),
    h(
      "span.badge",
      { class: isWaiting && "good" },
      isWaiting ? `${seats - names.length} free` : result ? "finished" : "in play",
    ),
    ways.length > 0
      ? h("div.row", ways)
      : isWaiting && may("play")
        ? h("button.primary", { onclick }, "Join")
        : open(result ? "Open" : "Watch"),
  );
}
