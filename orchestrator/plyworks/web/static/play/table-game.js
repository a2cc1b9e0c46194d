// A SpecDescent game in play, and its end.

import { Board } from "../board/board.js";
import { showMoves } from "../board/move-list.js";
import { analysisLink } from "../board/viewer.js";
import { fill, h } from "../shell/dom.js";
import { setTitle } from "../shell/router.js";
import { attempt, copyButton } from "../shell/widgets.js";
import { carefulButton, moveForm } from "./parts.js";
import { FACING, pieceGuide } from "./piece-guide.js";
import { specDescentRules } from "./rules.js";
import { tableUrl } from "./table-waiting.js";

export function gameScene(table, you, { live, clocks, secret }) {
  const play = (move) => live.send("moves", { move, ply: live.game.game.moves.length });
  const board = new Board(attempt(play));
  board.squares.toggleAttribute("data-focus-home", true);
  const guide = pieceGuide(table.roster, you?.seat);
  const status = h("p.status", { role: "status" });
  const [verdict, notes, quiet] = [
    h("div"),
    h("ul.notes", { "aria-live": "polite" }),
    h("span.small.muted"),
  ];
  const moves = h("div.move-list");
  const controls = h(
    "div.stack",
    moveForm(play, "R@d4 or d4d7"),
    h(
      "div.spread",
      carefulButton("Resign", () => live.act("resign")),
      copyButton(tableUrl(table.id, { seat: secret }), "Copy your seat’s link"),
    ),
  );
  const legend = h(
    "p.small.muted",
    "Hatched squares are trails: a piece may not move onto its own seat’s, except to capture. " +
      "A gold number is a Super’s level, and a star marks a move that spends one.",
    table.seats === 3 && " The stars under a name are the Supers that it has left.",
    you && ` Your forward is toward ${FACING[you.seat - 1]}.`,
  );
  const record = h(
    "section.card.stack",
    h("div.spread", h("h3", "Moves"), quiet),
    moves,
    notes,
    controls,
  );
  const panel = h("div.stack.panel", status, verdict, record, guide.element, legend, specDescentRules());

  function update(latest) {
    const { game, players } = latest;
    const view = game.board;
    const isIn = Boolean(you) && !game.result && !view.sides[you.seat - 1].out;
    const canMove = isIn && view.seat === you.seat;
    const plates = players.map(({ name, colour, is_you: isYou }, index) => ({
      name,
      colour,
      detail: isYou && "you",
      extra: clocks[index].element,
    }));
    board.show(view, { last: game.moves.at(-1), players: plates, bottom: you?.seat, canMove });
    guide.update(view, players);
    setTitle(canMove ? "Your move" : "SpecDescent");
    fill(status, statusOf(latest, canMove, you && !isIn)).dataset.turn = canMove ? "you" : "rival";
    status.hidden = Boolean(game.result);
    fill(verdict, game.result && verdictOf(latest, you)).hidden = !game.result;
    fill(quiet, `${view.quiet_plies} of ${view.quiet_limit} plies without a capture`).hidden =
      Boolean(game.result);
    showMoves(
      moves,
      game.moves.map((move, index) => ({ move, seat: game.movers[index] })),
      game.moves.length,
    );
    const reset =
      table.seats === 3 && game.exits.length === 1 && h("li", "The trails have been reset.");
    fill(
      notes,
      game.exits.map((it) => h("li", it.text)),
      reset,
    ).hidden = !game.exits.length;
    controls.hidden = !isIn;
  }

  return { element: h("div.playing", h("div.board-column", board.element), panel), update };
}

function statusOf({ game, players, note }, canMove, isOut) {
  const { seat, sides, pieces } = game.board;
  if (canMove) {
    const options = [
      sides[seat - 1].hand.length > 0 && "drop a piece from your hand",
      pieces.some((it) => it.seat === seat) && "move a piece on the board",
    ];
    return `Your turn: ${options.filter(Boolean).join(", or ")}.`;
  }
  const mover = players[seat - 1];
  if (mover.is_engine && note) return note;
  return [isOut && "You are out. ", h("bdi", mover.name), ` (seat ${seat}) is thinking.`];
}

function verdictOf({ id, game, admitted, may_review: mayReview, players, roster_text: roster }, you) {
  const points = you && game.points[you.seat - 1];
  const [tone, title] =
    points === 1 ? ["good", "You win"] : points === 0 ? ["bad", "You lose"] : [null, "Game over"];
  const forfeits = game.exits.filter((it) => it.reason !== "captured");
  const where = { game: "specdescent", roster, armies: game.armies, moves: game.moves, forfeits };
  const href = you ? `#/lobby/${id}/review` : analysisLink(where, { review: mayReview, players });
  const ordered = you ? [points, ...game.points.toSpliced(you.seat - 1, 1)] : game.points;
  const shares = ordered.map((it) => ({ 0: "0", 0.5: "½", 1: "1" })[it] ?? "⅓").join(" – ");
  return h(
    "section.card.stack.verdict",
    { class: tone, role: "status" },
    h("div.spread", h("h2", title), h("b", { title: you ? "Points, yours first" : "Points, by seat" }, shares)),
    h("p", game.board.outcome.winner && `${game.exits.at(-1).text} `, game.result),
    (you || admitted) &&
      h(
        "div.row",
        h("a.button.primary", { href }, mayReview ? "Review the game" : "Open on the analysis board"),
        admitted && h("a.button", { href: "#/lobby" }, "Back to the lobby"),
      ),
  );
}
