// The strip beside the board for one seat: who it is, its hand and Supers, and its clock.

import { h } from "../shell/dom.js";
import { artOf, paintOf, seatMark } from "./art.js";

export function plate(seat, view, { players, isFlipped, choice, canMove, onChange }) {
  const { figure, pieceWords, mark } = artOf(view.game);
  const player = players?.[seat - 1] ?? {};
  const side = view.sides?.[seat - 1];
  const isToMove = view.seat === seat && !view.outcome;
  const isActive = isToMove && canMove;

  function inHand(piece, index) {
    const source = `${piece.label}@`;
    const attributes = {
      "aria-label": `${pieceWords(piece)} in seat ${seat}’s hand`,
      "aria-pressed": isActive && choice.source === source,
      title: pieceWords(piece),
      disabled: !isActive,
      dataset: { key: `hand-${seat}-${index}`, hand: piece.label },
      onclick: () => onChange(() => choice.select(source)),
    };
    return h("button.in-hand", attributes, figure(piece, isFlipped));
  }

  const superSwitch = {
    "aria-pressed": choice.wantsSuper,
    dataset: { key: "super" },
    onclick: () => onChange(() => (choice.wantsSuper = !choice.wantsSuper)),
  };
  const details = [player.name && side && `Seat ${seat}`, player.detail, side && supers(side)];
  return h(
    "div.plate",
    {
      class: [isToMove && "to-move", side?.out && "out"],
      dataset: { seat, paint: side ? paintOf(seat, players) : null },
    },
    side ? seatMark(seat) : mark?.(),
    h(
      "div.who",
      h("bdi", player.name ?? `Seat ${seat}`),
      h("span.small.muted", details.filter(Boolean).join(" · ")),
    ),
    isActive && choice.hasSuper && h("button.small.super-switch", superSwitch, "★ Super"),
    side?.hand.length > 0 && h("div.hand", side.hand.map(inHand)),
    player.extra,
  );
}

/** A star for each Super that the seat has left, and the moves until it may play one. */
function supers({ out, supers_left: left, super_wait: wait }) {
  if (out) return "out";
  if (left == null) return null;
  return "★".repeat(left) + (wait ? ` in ${wait}` : "");
}
