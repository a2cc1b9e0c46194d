// The rules of both games, wherever somebody may need them.

import { h } from "../shell/dom.js";

const KAMISADO = [
  "Get any one of your towers to the far row, and you win.",
  "A tower moves straight or diagonally forward, any distance, over empty squares.",
  "You must move your tower of the colour of the square that your rival just landed on.",
  "A blocked tower passes, and the colour under it says which tower moves next.",
  "When the passes make a deadlock, whoever passed first loses. Under the official rules it is " +
    "whoever made the last real move.",
];

const SUMOS = [
  "In a match, the tower that wins a round gains a gold tooth: it becomes a sumo, then a double " +
    "and a triple sumo.",
  "With one, two or three teeth it moves at most 5, 3 or 1 squares, and its win scores 2, 4 or 8 " +
    "points instead of 1.",
  "A sumo can push: it steps straight forward, and shoves back as many rival towers as it has " +
    "teeth, if they have fewer and the square behind them is free. Its player then moves again, " +
    "with the colour under the farthest pushed tower.",
  "A round’s winner chooses the side from which both home rows are refilled. The loser starts.",
];

const SPECDESCENT = [
  "The board starts empty. Each turn, drop a piece from your hand on any empty square, or move one.",
  "Your pieces leave a trail, and may not move onto it again except to capture.",
  "A Super is a special move that a piece carries. It may land on your trail.",
  "Capture every rival piece to win. If the seat to move has no legal move, it is a draw.",
  "It is also a draw after 128 plies without a capture, or 192 while three seats play. A ply is one seat’s turn.",
];

/** @type {(title: string, rules: string[]) => (open?: boolean) => HTMLDetailsElement} */
const card =
  (title, rules) =>
  (open = false) =>
    h("details.card", { open }, h("summary", title), h("ul.rules", rules.map((it) => h("li", it))));

export const kamisadoRules = card("How to play", KAMISADO);
export const sumoRules = card("Matches and sumos", SUMOS);
export const specDescentRules = card("How to play SpecDescent", SPECDESCENT);
