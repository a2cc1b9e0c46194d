// Boards for other pages. A `where` is {game, rules, roster, armies, position, moves, forfeits},
// and `match` if that is the length of a match which the position begins.

import { post } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { link } from "../shell/router.js";
import { may } from "../shell/user.js";
import { notice } from "../shell/widgets.js";
import { Board } from "./board.js";
import { boardAt, statusText } from "./forfeits.js";
import { moveItems, showMoves, stepButtons, stepByKey } from "./move-list.js";

export function analysisLink(where, { review, book, ply, side, players, lines } = {}) {
  const { game, rules, roster, armies, position, match } = where;
  const moves = Array.isArray(where.moves) ? where.moves.join(" ") : where.moves;
  const forfeits = where.forfeits
    ?.map((it) => `${it.ply}-${it.seat}${it.reason ? `-${it.reason.replaceAll(" ", "_")}` : ""}`)
    .join(" ");
  const names = players?.map((it) => it.name).join("\n");
  const colours = players?.every((it) => it.colour) && players.map((it) => it.colour).join(" ");
  const query = { game, rules, armies, position, match, moves, forfeits, ply, side, book, roster };
  return link("/analysis", { ...query, ...lines, names, colours, review: review && 1 });
}

/** The part of a `where` that the server takes. */
export function recordOf({ game, rules, roster, armies, position, match, moves, forfeits }) {
  const left = forfeits?.map(({ ply, seat, reason }) => ({ ply, seat, reason }));
  return { game, rules, roster, armies, position, match, moves, forfeits: left };
}

export function positionBoard(where, { values, bestMove } = {}) {
  return loading(h("div.position-board"), where, ({ positions, moves }) => {
    const board = new Board();
    board.show(positions.at(-1), { values, arrow: bestMove, last: moves.at(-1) });
    return [
      board.element,
      h("p.small.muted", positions.at(-1).status),
      h("a", { href: analysisLink(where) }, "Open on the analysis board"),
    ];
  });
}

export function gameViewer(where, { players, result, ply = 0 } = {}) {
  const root = h("div.game-viewer", { tabindex: 0, role: "group", "aria-label": "Game viewer" });
  return loading(root, where, (line) => {
    const { moves } = line;
    const [board, list, status] = [new Board(), h("div.move-list"), h("p.small.muted")];
    const items = moveItems(line);
    const named = players?.map((name) => ({ name }));

    function goTo(wanted) {
      ply = Math.max(0, Math.min(wanted, moves.length));
      const shown = boardAt(line, ply);
      board.show(shown.view, { last: moves[ply - 1], players: named });
      showMoves(list, items, ply, goTo);
      fill(status, statusText(shown, named));
    }

    const step = (plies) => goTo(ply + plies);
    root.addEventListener("keydown", (event) => stepByKey(event, step));
    goTo(ply);
    const href = analysisLink(where, { review: true, players: named });
    const review = h("a.button", { href }, may("play") ? "Review" : "Open on the analysis board");
    const panel = [stepButtons(step), list, status, result && h("p", h("b", result))];
    return [board.element, h("div.stack", panel, moves.length > 0 && h("div.row", review))];
  });
}

function loading(root, where, draw) {
  post("/api/positions", recordOf(where)).then(
    (line) => fill(root, draw(line)),
    (error) => fill(root, notice(error.message, "bad")),
  );
  return root;
}
