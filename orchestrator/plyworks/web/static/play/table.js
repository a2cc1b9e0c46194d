// One SpecDescent table, from the wait for players to the end of the game.

import { fill, h } from "../shell/dom.js";
import { navigate, replaceQuery, setTitle } from "../shell/router.js";
import { Clock } from "./clock.js";
import { LiveGame } from "./live.js";
import { dropSeat, keepSeat, returnButtons, seatsAt, tabSeat, takeSeat } from "./seats.js";
import { bringIntoView, keepInView } from "./small-screens.js";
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
  const kept = seatsAt(params.id);
  const secret = query.get("seat") ?? tabSeat(params.id) ?? (invitation ? null : kept[0]?.secret);
  if (kept.length > 1 && !(query.get("seat") || tabSeat(params.id) || invitation)) {
    const choices = h("div.row", returnButtons(params.id));
    return fill(root, h("section.card.stack.single", h("h1", "Which seat is yours?"), choices));
  }
  const shown = { "X-Plyworks-Seat": secret, "X-Plyworks-Invitation": invitation };
  const given = Object.entries(shown).filter(([, value]) => value);
  // A damaged link may hold characters that a header cannot.
  const headers = Object.fromEntries(given.map(([name, value]) => [name, encodeURIComponent(value)]));
  const clocks = [1, 2, 3].map(() => new Clock(signal));
  const countdown = new Clock(signal);
  const stage = h("div.stack");
  const watching = h("div.notice.spread.watching", { hidden: true });
  let [make, scene, phase] = [];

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
      watching.hidden = Boolean(you) || ["waiting", "closed"].includes(table.phase);
      if (table.phase !== phase) bringIntoView(stage);
      phase = table.phase;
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
    if (error.status === 403 && secret) dropSeat(params.id, secret);
    if (error.status === 403 && secret && !query.has("seat")) return navigate(location.hash);
    if (error.status === 401) error.message = "This table needs a seat’s link or an invitation.";
    throw error;
  }
  if (signal.aborted) return;
  // While seats are free, an invitation may be for a second person at this browser.
  if (!secret && kept.length === 1 && live.game.phase !== "waiting") return takeSeat(kept[0]);
  if (secret) {
    keepSeat(params.id, secret, live.game.players.find((it) => it.is_you).name);
    replaceQuery({}); // Somebody who passes on the page's address must not give the seat away.
  }
  fill(watching, "You are watching this game.", h("div.row", returnButtons(params.id)));
  fill(root, live.trouble, watching, stage);
  keepInView(stage, signal);
}
