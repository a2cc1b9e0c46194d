// The games that this browser can go back to, each with what tells it from the others.

import { counted } from "../board/notation.js";
import { post } from "../shell/api.js";
import { h } from "../shell/dom.js";
import { attempt } from "../shell/widgets.js";
import { forgetDuel } from "./kept-duels.js";
import { scoreWords } from "./match-score.js";
import { carefulButton } from "./parts.js";

/** @typedef {import("./kept-duels.js").Kept & {duel: any}} Entry */

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {Entry[]} entries */
export function duelList(entries) {
  if (!entries.length) return null;
  const list = h("ul.tables.kept-duels");
  const card = h("section.card", h("h2", "Your games"), list);

  /** @param {Entry} entry */
  function row({ id, begun, duel }) {
    const [name, ...facts] = duel ? describe(duel) : ["game", "The server did not say how it stands"];
    const details = [...facts, begun && `begun ${WHEN.format(begun)}`].filter(Boolean).join(" · ");
    const action = duel?.is_over ? "Open" : "Continue";
    const label = `${action} your ${name}: ${details}`;
    const resign = attempt(async () => {
      await post(`/api/duels/${id}/resign`);
      forgetDuel(id);
      item.remove();
      card.hidden = !list.firstChild;
    });
    const item = h(
      "li",
      h("div.about", h("b", `Your ${name}`), h("span.small.muted", details)),
      h(
        "div.row",
        h("a.button", { href: `#/play/${id}`, "aria-label": label }, action),
        duel && !duel.winner && carefulButton("Resign", resign),
      ),
    );
    return item;
  }

  list.append(...entries.map(row));
  return card;
}

/**
 * The game's name, and then how it stands.
 * @param {Entry["duel"]} duel
 */
function describe(duel) {
  const { mode, rival, match, rules, moves, score, is_over: isOver, status } = duel;
  const progress = isOver ? `It ended while you were away. ${status.slice(0, -1)}` : counted(moves.length, "move");
  if (mode === "ladder") {
    const isBetween = duel.winner && !isOver;
    const { name } = isBetween ? duel.next_rival : rival;
    return [`ladder run, at ${name}`, isBetween ? "Between two games" : progress, `score ${score}`];
  }
  if (!match) return [`game with ${rival.name}`, progress, `${rules} rules`];
  return [`${match.length} match with ${rival.name}`, progress, `round ${match.round}`, scoreWords(duel)];
}
