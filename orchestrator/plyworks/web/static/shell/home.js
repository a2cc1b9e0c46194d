// The first page: a tile for each thing to do.

import * as jobs from "../jobs/pages.js";
import * as play from "../play/pages.js";
import { art } from "./art.js";
import { fill, h } from "./dom.js";
import { games } from "./games.js";

export default function (root) {
  const tiles = [...play.tiles, ...jobs.tiles].filter((it) => it.isShown?.() ?? true).map((tile, index) =>
    h(
      "a.card.tile",
      { href: tile.href },
      art(tile.art, index),
      h("div", h("h2", tile.title), h("p.muted", tile.text)),
    ),
  );
  const titles = new Intl.ListFormat("en-GB").format(games.map((it) => it.title));
  const hero = h(
    "div.hero",
    h("h1", "Play it. Study it. Prove it."),
    h("p.muted", `${titles}, with a whole cluster thinking on your side.`),
  );
  fill(root, hero, h("div.grid.tiles", tiles));
}
