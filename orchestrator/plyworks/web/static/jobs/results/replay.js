// A game that was played again, beside the stored one if they differ.

import { h } from "../../shell/dom.js";
import { link } from "../../shell/router.js";
import { notice } from "../../shell/widgets.js";
import { counted } from "../format.js";
import { slot } from "../live.js";
import { gameCard } from "./game.js";

export default () =>
  slot("div.stack", ({ job, index, identical, shared_plies: shared, stored, replayed }) => [
    identical === true && notice("The game repeated move for move.", "good"),
    identical === false && notice(`The games part after ${counted(shared, "ply", "plies")}.`, "warn"),
    h("a", { href: link(`/jobs/${job}`, { game: String(index) }) }, "Back to the game's own job"),
    replayed && h(
      "div.split.even",
      gameCard(replayed, "Played again"),
      !identical && gameCard(stored, "As stored"),
    ),
  ]);
