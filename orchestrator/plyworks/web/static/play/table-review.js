// The review of a table's game, for a player whose only right is a seat there.

import { Board } from "../board/board.js";
import { boardAt, statusText } from "../board/forfeits.js";
import { moveItems, showMoves, stepButtons, stepByKey } from "../board/move-list.js";
import { analysisLink } from "../board/viewer.js";
import { get } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { replaceQuery, setTitle } from "../shell/router.js";
import { loadSession, may } from "../shell/user.js";
import { plyOf } from "./analysis-address.js";
import { Review } from "./review.js";
import { seatsAt, tabSeat } from "./seats.js";
import { keepInView } from "./small-screens.js";

/**
 * @param {HTMLElement} root
 * @param {{params: {id: string}, query: URLSearchParams, signal: AbortSignal}} visit
 */
export default async function (root, { params: { id }, query, signal }) {
  setTitle("Review");
  const secret = tabSeat(id) ?? seatsAt(id)[0]?.secret;
  if (!secret) throw new Error("Only those who played can review this game. Open your seat’s link first.");
  const [path, headers] = [`/api/tables/${id}`, { "X-Plyworks-Seat": secret }];
  const [table, line] = await Promise.all([
    get(path, { headers, signal }),
    get(`${path}/positions`, { headers, signal }),
    loadSession(),
  ]);
  if (signal.aborted) return;
  /** @type {{name: string, colour: string, is_you: boolean}[]} */
  const seated = table.players;
  const players = seated.map(({ name, colour }) => ({ name, colour }));
  const side = seated.findIndex((it) => it.is_you) + 1;
  if (may("play")) {
    const { game, moves, forfeits } = line;
    const where = { game, roster: table.roster_text, armies: table.game.armies, moves, forfeits };
    return location.replace(analysisLink(where, /** @type {any} */ ({ review: true, side, players })));
  }

  const [board, list] = [new Board(), h("div.move-list")];
  const status = h("p.status", { role: "status" });
  let [ply, isPlaced] = [0, false];
  const drawMoves = () => showMoves(list, moveItems(line, (/** @type {number} */ at) => review.markOf(at)), ply, place);
  /** @type {(wanted: number, forfeit?: import("../board/forfeits.js").Forfeit) => void} */
  const show = (wanted, forfeit) => {
    ply = Math.max(0, Math.min(wanted, line.moves.length));
    const shown = boardAt(line, ply, forfeit);
    board.show(shown.view, { last: line.moves[ply - 1], bottom: side, players });
    fill(status, statusText(shown, players));
    drawMoves();
  };
  /** @type {typeof show} */
  const place = (wanted, forfeit) => {
    isPlaced = true;
    show(wanted, forfeit);
    replaceQuery({ ply });
  };
  const step = (/** @type {number} */ plies) => place(ply + plies);
  const review = new Review({
    signal,
    side,
    players,
    onChange: drawMoves,
    goTo: (/** @type {unknown} */ _, /** @type {number} */ at, /** @type {any} */ forfeit) => place(at, forfeit),
  });

  addEventListener("keydown", (event) => stepByKey(event, step), { signal });
  const back = h("a.button.small", { href: `#/lobby/${id}` }, "Back to the table");
  const record = h("section.card.stack", h("div.spread", h("h3", "Moves"), back), list);
  const panel = h("div.stack.panel", h("h1.visually-hidden", "Review"), status, review.element, record);
  fill(root, h("div.playing", h("div.board-column", board.element, stepButtons(step)), panel));
  show(plyOf(query) ?? Infinity);
  keepInView(root, signal);
  review.show(line, { path: `${path}/review`, headers }, { mayMove: () => !isPlaced && plyOf(query) == null });
}
