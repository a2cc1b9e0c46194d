// Self-play: how the games ended, and the games themselves.

import { h } from "../../shell/dom.js";
import { slot } from "../live.js";
import { gameBrowser, outcomeCard, warnings } from "./games.js";

export default function (context) {
  const summary = slot("div.stack", (result) => [warnings(result), outcomeCard(result)]);
  const games = gameBrowser(context);

  function show(result) {
    summary.show(result);
    games.show(result);
  }
  return Object.assign(h("div.stack", summary, games), { show });
}
