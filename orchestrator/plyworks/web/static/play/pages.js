// What this folder adds to the shell.

import { may, session } from "../shell/user.js";

const isShown = () => may("play") || !session.admitted;

export const links = [
  { label: "Play", href: "#/play", order: 10, isShown },
  { label: "Lobby", href: "#/lobby", order: 20 },
  { label: "Analysis", href: "#/analysis", order: 30 },
];

export const pages = [
  { path: "/play", load: () => import("./kamisado.js"), right: "play" },
  { path: "/play/:id", load: () => import("./duel.js"), right: "play" },
  { path: "/lobby", load: () => import("./lobby.js") },
  { path: "/lobby/:id", load: () => import("./table.js"), open: true },
  { path: "/lobby/:id/review", load: () => import("./table-review.js"), open: true },
  { path: "/analysis", load: () => import("./analysis.js") },
];

export const styles = ["board/board.css", "play/play.css"];

export const tiles = [
  {
    title: "Kamisado ladder",
    text: "Beat rival after rival, each deeper than the last, on a shrinking clock.",
    href: "#/play",
    art: "colours",
    isShown,
  },
  {
    title: "SpecDescent lobby",
    text: "Pick an army and play friends or the engine, with two or three at the board.",
    href: "#/lobby",
    art: "chequers",
  },
  {
    title: "Analysis board",
    text: "See what every move is worth, review a game, or explore a book.",
    href: "#/analysis",
    art: "colours",
  },
];
