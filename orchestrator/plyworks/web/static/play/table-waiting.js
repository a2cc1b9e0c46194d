// A table that is waiting for its players.

import { post } from "../shell/api.js";
import { submitting } from "../shell/complaints.js";
import { fill, h } from "../shell/dom.js";
import { link, navigate } from "../shell/router.js";
import { attempt, copyButton, field, notice, select } from "../shell/widgets.js";
import { rosterGuide } from "./piece-guide.js";
import { specDescentRules } from "./rules.js";
import { clockWords, dropSeat, joinTable, nameInput, returnButtons } from "./seats.js";

export const tableUrl = (id, query) => new URL(link(`/lobby/${id}`, query), location.href).href;

export function closedScene() {
  const back = h("a", { href: "#/lobby" }, "Back to the lobby");
  return { element: h("section.card.stack.single", h("p", "Everyone has left this table."), back) };
}

export function waitingScene(table, you, context) {
  const seats = h("ul.tables");
  const terms =
    `${table.seats} players · ${clockWords(table.clock)} · ` +
    `${table.first_drop_seconds} s extra for the first drop`;
  const card = h(
    "section.card.stack",
    h("div", h("h1", "SpecDescent: waiting for players"), h("p.muted", terms)),
    table.custom_roster &&
      notice(["This game has a custom roster, ", h("bdi", table.custom_roster), ". Its pieces are below."], "warn"),
    seats,
    you ? hostControls(table, context) : joinForm(table, context),
  );

  function update({ players }) {
    const rows = Array.from({ length: table.seats }, (_, index) => {
      const player = players[index];
      if (!player) return h("li.muted", "A free seat");
      const unseat = () => context.live.act(`engines/${index + 1}`, undefined, "DELETE");
      return h(
        "li",
        h("div.who", h("bdi", player.name)),
        player.is_you && h("span.badge.accent", "you"),
        player.is_engine && you && table.invitation && h("button.small", { onclick: unseat }, "Unseat"),
      );
    });
    fill(seats, rows);
  }

  const pieces = rosterGuide(table.roster, Boolean(table.custom_roster));
  return { element: h("div.stack.single.waiting", card, pieces, specDescentRules(true)), update };
}

function hostControls({ id, levels, invitation }, { live, headers, secret }) {
  const strengths = levels.map((it) => [
    it,
    `Level ${it}${it === levels.at(-1) ? ", the strongest" : ""}`,
  ]);
  const level = select({ "aria-label": "The engine’s level" }, strengths, 3);
  const seatEngine = () => live.act("engines", { level: +level.value });
  const leave = attempt(async () => {
    await post(`/api/tables/${id}/resign`, undefined, { headers });
    dropSeat(id, secret);
    navigate("#/lobby");
  });
  const url = tableUrl(id, { invite: invitation });
  const shown = h("input", {
    readonly: true,
    value: url,
    onfocus: (event) => event.target.select(),
  });
  return [
    invitation && h("div.invitation", field("Invitation", shown), copyButton(url, "Copy the link")),
    h(
      "p.small.muted",
      invitation && "Whoever has this link can take a free seat. ",
      "Seats are drawn at random.",
    ),
    h(
      "div.spread",
      invitation &&
        h("div.row", level, h("button.primary", { onclick: seatEngine }, "Seat the engine")),
      h("button.danger", { onclick: leave }, "Leave"),
    ),
  ];
}

function joinForm({ id, invitation }, { headers }) {
  // The server gives a table's invitation to whoever may play.
  if (!invitation && !headers["X-Plyworks-Invitation"]) {
    return [h("p.muted", "A seat needs the table’s invitation, or a member’s token."), h("div.row", returnButtons(id))];
  }
  const name = nameInput();
  const onsubmit = submitting(() => joinTable(id, name.value, headers));
  return h(
    "form.stack",
    { onsubmit },
    field("Your name", name),
    h("div.row", h("button.primary", "Join"), returnButtons(id)),
  );
}
