// What one square shows, and what it says to a screen reader.

import { h } from "../shell/dom.js";
import { COLOURS, figure, seatMark, symbol, tower } from "./art.js";
import { valueChip, valueWords } from "./notation.js";

const RANKS = ["tower", "sumo", "double sumo", "triple sumo"];
const SEAT_COLOURS = ["red", "blue", "green"];

export const place = (name) => ({ file: name.charCodeAt(0) - 97, rank: Number(name[1]) - 1 });

export const paintOf = (seat, players) => players?.[seat - 1]?.colour ?? SEAT_COLOURS[seat - 1];

export const pieceWords = ({ name, level }) => (level ? `${name} with Super ${level}` : name);

export function squareContent(name, view, { target, players, isFlipped }) {
  const piece = view.pieces.find((it) => it.square === name);
  const { ground, parts, words } =
    view.game === "kamisado"
      ? kamisado(name, view, piece)
      : specdescent(name, view, piece, players, isFlipped);
  if (target) {
    const mark = target.value ? valueChip(target.value) : h("span.spot");
    const kinds = [piece && "taking", target.isSuper && "super", target.isInferior && "inferior"];
    parts.push(h("span.target", { class: kinds }, mark));
    words.push(`play ${target.move}`, target.value && valueWords(target.value));
  }
  const label = [name, ...words].filter(Boolean).join(", ");
  return { ground, parts, label, isBare: !piece && !target };
}

function kamisado(name, view, piece) {
  const { file, rank } = place(name);
  const ground = COLOURS[view.ground[8 * rank + file]];
  return {
    ground,
    parts: [symbol(ground), piece && h("span.holder", tower(piece))],
    words: [
      ground,
      piece && `seat ${piece.seat}’s ${piece.colour} ${RANKS[piece.rank]}`,
      view.forced?.square === name && "must move",
    ],
  };
}

function specdescent(name, view, piece, players, isFlipped) {
  const { file, rank } = place(name);
  const painted = (seat) => ({ dataset: { seat, paint: paintOf(seat, players) } });
  const trails = view.sides.filter((it) => it.seat !== piece?.seat && it.trail.includes(name));
  return {
    ground: (file + rank) % 2 ? "light" : "dark",
    parts: [
      trails.map(({ seat }) => h("span.trail", painted(seat), seatMark(seat))),
      piece && h("span.holder", painted(piece.seat), figure(piece, isFlipped)),
    ],
    words: [
      piece && `seat ${piece.seat}’s ${pieceWords(piece)}`,
      ...trails.map(({ seat }) => `seat ${seat}’s trail`),
    ],
  };
}
