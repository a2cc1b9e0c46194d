// The choice between a match's rounds, with the home rows that each side would give.

import { artOf } from "../board/art.js";
import { h } from "../shell/dom.js";

/** @typedef {{square: string, seat: number, colour: string}} Tower */

const { tower } = artOf("kamisado");

/**
 * @param {Record<string, {pieces: Tower[]}>} refills The board after each.
 * @param {number} you The seat nearest the reader.
 * @param {(side: string) => unknown} play
 */
export function refillButtons(refills, you, play) {
  /** @type {(pieces: Tower[], seat: number) => HTMLElement} */
  const homeRow = (pieces, seat) => {
    const own = pieces.filter((it) => it.seat === seat);
    own.sort((a, b) => a.square.localeCompare(b.square) * (you === 1 ? 1 : -1));
    const colours = own.map((it) => it.colour).join(" ");
    return h("span.home-row", { title: colours }, own.map(tower));
  };
  const buttons = Object.entries(refills).map(([side, { pieces }]) =>
    h(
      "button.refill",
      { "aria-label": `Refill from the ${side}`, onclick: () => play(side) },
      homeRow(pieces, 3 - you),
      homeRow(pieces, you),
      `Refill from the ${side}`,
    ),
  );
  return h("div.refills", buttons);
}
