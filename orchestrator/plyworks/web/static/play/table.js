// One SpecDescent table, from the wait for players to the end of the game.

import { fill, h } from "../shell/dom.js";
import { replaceQuery, setTitle } from "../shell/router.js";
import { Clock } from "./clock.js";
import { LiveGame } from "./live.js";
import { keepSeat, keptSeat } from "./seats.js";
import { armiesScene, supersScene } from "./table-armies.js";
import { gameScene } from "./table-game.js";
import { closedScene, waitingScene } from "./table-waiting.js";

// A scene is made once, and then only updated, so that a rival's action disturbs no choice.
const SCENES = {
  waiting: waitingScene,
  closed: closedScene,
  armies: armiesScene,
  supers: supersScene,
  playing: gameScene,
  over: gameScene,
};

export default async function (root, { params, query, signal }) {
  setTitle("SpecDescent");
  const invitation = query.get("invite");
  const secret = query.get("seat") ?? (invitation ? null : keptSeat(params.id));
  const shown = { "X-Plyworks-Seat": secret, "X-Plyworks-Invitation": invitation };
  const headers = Object.fromEntries(Object.entries(shown).filter(([, value]) => value));
  const clocks = [1, 2, 3].map(() => new Clock(signal));
  const countdown = new Clock(signal);
  const stage = h("div.stack");
  let [make, scene] = [];

  const live = new LiveGame(`/api/tables/${params.id}`, {
    headers,
    signal,
    clocks: [...clocks, countdown],
    draw(table) {
      const you = table.players.find((it) => it.is_you);
      if (make !== SCENES[table.phase]) {
        make = SCENES[table.phase];
        scene = make(table, you, { live, clocks, countdown, headers, secret });
        fill(stage, scene.element);
        scrollTo(0, 0);
      }
      scene.update?.(table, you);
    },
    setClocks({ game, phase_seconds_left: left }) {
      countdown.set(left ?? 0, left != null);
      game?.clocks.forEach((seconds, index) => {
        const isRunning = !game.result && game.board.seat === index + 1;
        clocks[index].set(seconds, isRunning, isRunning ? game.extra_seconds : 0);
      });
    },
  });

  try {
    await live.start();
  } catch (error) {
    if (error.status === 403 && secret === keptSeat(params.id)) keepSeat(params.id, null);
    if (error.status === 401) error.message = "This table needs a seat’s link or an invitation.";
    throw error;
  }
  if (secret) {
    keepSeat(params.id, secret);
    replaceQuery({}); // Somebody who passes on the page's address must not give the seat away.
  }
  fill(root, live.trouble, stage);
}
