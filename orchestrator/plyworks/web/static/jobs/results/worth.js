// What pieces and Supers are worth, beside their prices.

import { h } from "../../shell/dom.js";
import { table } from "../../shell/widgets.js";
import { card, number, signed } from "../format.js";

/** @typedef {Record<string, any>} Line */

/**
 * @param {Line} line
 * @param {string} key
 */
function interval(line, key, write = signed, digits = 0) {
  const margin = line[`${key}_95`];
  if (line[key] == null) return "–";
  return [write(line[key], digits), margin > 0 && h("span.muted", ` ± ${number(margin, digits)}`)];
}

/** @param {{reference: string, pieces: Line[], supers: Line[]}} worth */
export function worthCard({ reference, pieces, supers }) {
  const rows = [
    ...pieces.map((it) => [
      h("span.unbroken", `${it.letter} ${it.name}`),
      it.price,
      interval(it, "elo"),
      interval(it, "played_elo"),
      it.super || "none",
      interval(it, "fair_price", number, 1),
    ]),
    ...supers.map((it) => [`Super ${it.level}`, it.price, interval(it, "elo"), "", "", ""]),
  ];
  const legend =
    `A piece’s Elo is over that of ${reference}, and a Super’s over none. The fair price is what ` +
    "the other pieces cost for as much, as played. A dash needs more games, or more varied armies.";
  return card(
    "Worth and price",
    table(["Piece", ">Price", ">Elo", ">As played", ">With Super", ">Fair price"], rows),
    h("p.small.muted", legend),
  );
}
