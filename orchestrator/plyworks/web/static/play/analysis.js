// The analysis board: lines of moves to walk and change, with values, reviews and books.

import { Board } from "../board/board.js";
import { boardAt, statusText } from "../board/forfeits.js";
import { moveItems, showMoves, stepButtons, stepByKey } from "../board/move-list.js";
import { analysisLink } from "../board/viewer.js";
import { get, post } from "../shell/api.js";
import { showRefusal } from "../shell/complaints.js";
import { fill, h } from "../shell/dom.js";
import { gameNamed, games } from "../shell/games.js";
import { setTitle } from "../shell/router.js";
import { may } from "../shell/user.js";
import { attempt, copyButton } from "../shell/widgets.js";
import { asksForReview, playersOf, plyOf, sideOf, whereOf } from "./analysis-address.js";
import { setupForm } from "./analysis-setup.js";
import { commonPlies, Lines } from "./lines.js";
import { carefulButton, moveForm } from "./parts.js";
import { Review } from "./review.js";
import { rulesForm } from "./rules-form.js";
import { keepInView } from "./small-screens.js";
import { ValuePanel } from "./value-panel.js";

export default async function (root, { query, signal }) {
  setTitle("Analysis board");
  const heading = h("h1", "Analysis board");
  let where = whereOf(query);
  try {
    if (query.get("book") && !query.get("game")) where = await bookRoot(query.get("book"), signal);
    const game = await post("/api/positions", where, { signal });
    game.isReviewed = asksForReview(query) && game.moves.length + game.forfeits.length > 0;
    const lines = new Lines({ ...where, rules: game.rules }, game, signal);
    fill(root, explorer(lines, await lines.restore(query), query, signal));
    if (game.isReviewed || matchMedia("(max-height: 500px)").matches) keepInView(root, signal);
  } catch (error) {
    if (!(error.status >= 400 && error.status < 500)) throw error;
    const form = setupForm(where);
    fill(root, heading, h("section.card", form));
    showRefusal(form, error);
  }
}

async function bookRoot(id, signal) {
  const root = await get(`/api/books/${encodeURIComponent(id)}/downloads/probe.json`, { signal });
  const { game, rules, roster_text: roster, position } = root;
  return { game, rules, roster, position, forfeits: [] };
}

function explorer(lines, opened, query, signal) {
  const { start } = lines;
  const { seats } = opened.positions[0];
  const [players, side] = [playersOf(query, seats), sideOf(query, seats)];
  let line = opened; // The game, or a variation of it.
  let [ply, shown, values, bottom] = [0, undefined, undefined, side ?? 1];

  const submit = async (move) => showIn(...(await lines.play(line, ply, shown.past, move)));
  const play = attempt(submit);
  const form = setupForm(start);
  const board = new Board(play);
  const [status, list, text] = [h("p.status", { role: "status" }), h("div.move-list"), h("code")];
  const [offBoard, variations] = [h("div.row.off-board"), h("div.variations", { role: "group", "aria-label": "Variations" })];
  const onValues = (found) => ((values = found), drawBoard());
  const panel = new ValuePanel({
    book: query.get("book"),
    signal,
    players,
    play,
    onValues,
    onSource: keepLink,
  });
  const review = new Review({ signal, side, players, onChange: drawMoves, goTo: showIn });
  const backToGame = () => showIn(lines.game, Math.min(commonPlies(line, lines.game), ply));
  const back = h("button.small", { onclick: backToGame }, "Back to the game");
  const remove = carefulButton("Remove", () => (lines.remove(line), backToGame()));
  remove.classList.add("small");
  function startReview() {
    line.isReviewed = true;
    showReview(line, true);
    review.element.scrollIntoView({ block: "nearest" });
    keepLink();
  }
  /** Its verdict moves the board only if the reader has not done so meanwhile. */
  function showReview(reviewed, isAsked) {
    const [then, at] = [line, ply];
    const source = { path: "/api/positions/review", body: lines.recordOf(reviewed) };
    const known = review.line ? review.entries.slice(0, commonPlies(reviewed, review.line)) : [];
    review.show(reviewed, source, { known, mayMove: () => isAsked && line === then && ply === at });
  }
  /** A line that has no review shows that of the line which it follows furthest. */
  function nearestReviewed() {
    const reviewed = may("play") ? lines.all.filter((it) => it.isReviewed) : [];
    const nearness = (it) => (it === line ? Infinity : commonPlies(line, it));
    return reviewed.sort((a, b) => nearness(b) - nearness(a))[0];
  }
  const reviewButton = h("button.small", { onclick: startReview, hidden: !may("play") }, "Review");
  const flip = h(
    "button.small",
    { onclick: () => ((bottom = bottom === 2 ? 1 : 2), drawBoard()) },
    "Flip",
  );
  const step = (plies) => goTo(ply + plies);

  function showIn(chosen, at, forfeit) {
    line = chosen;
    goTo(at, forfeit);
    const reviewed = nearestReviewed();
    if (!reviewed) review.hide();
    else if (reviewed !== review.line) showReview(reviewed, false);
  }

  function drawBoard() {
    const marks = { last: line.moves[ply - 1], values, arrow: values?.[0]?.move, bottom, players };
    board.show(shown.view, { ...marks, canMove: true });
  }

  function drawMoves() {
    const judged = review.line ? commonPlies(line, review.line) : 0;
    showMoves(list, moveItems(line, (index) => index < judged && review.markOf(index)), ply, goTo);
    back.hidden = remove.hidden = line === lines.game;
    reviewButton.disabled = !line.moves.length || (review.line === line && !review.hasFailed);
  }

  function drawVariations() {
    const buttons = lines.all.slice(1).map((variation, before) => {
      const from = Math.max(...lines.all.slice(0, before + 1).map((it) => commonPlies(variation, it)));
      const at = Math.min(from, variation.moves.length - 1);
      const moves = (variation.san ?? variation.moves).slice(at);
      const attributes = { "aria-current": variation === line ? "true" : null, onclick: () => showIn(variation, at + 1) };
      return h("button.move", attributes, `${at + 1}. ${moves.join(" ")}`);
    });
    const hadFocus = buttons.length > 0 && variations.querySelector(".move:focus");
    const head = h("div.spread", h("span.small.muted", "Variations"), h("div.row", back, remove));
    fill(variations, head, buttons).hidden = !buttons.length;
    if (hadFocus) variations.querySelector("[aria-current]")?.focus();
  }

  function keepLink() {
    const options = {
      ply: ply < line.moves.length ? ply : null,
      book: panel.book,
      side,
      players,
      lines: lines.query(line),
      review: lines.game.isReviewed,
    };
    if (!signal.aborted) history.replaceState(null, "", analysisLink(lines.recordOf(lines.game), options));
  }

  function goTo(wanted, forfeit) {
    ply = Math.max(0, Math.min(wanted, line.moves.length));
    shown = boardAt(line, ply, forfeit);
    const { view } = shown;
    const { game, rules, roster } = start;
    panel.show({ game, rules, roster, position: view.position }, view, originOf(line, ply));
    drawMoves();
    drawVariations();
    fill(status, statusText(shown, players)).dataset.turn = view.legal_moves[0] === "pass" ? "pass" : "rival";
    fill(offBoard, offBoardButtons(shown, play)).hidden = !offBoard.firstChild;
    fill(text, view.position);
    form.follow(line.moves);
    keepLink();
  }

  addEventListener("keydown", (event) => stepByKey(event, step), { signal });
  goTo(plyOf(query) ?? Infinity);
  if (nearestReviewed()) showReview(nearestReviewed(), plyOf(query) == null && lines.all.length === 1);
  const record = h(
    "section.card.stack",
    h("div.spread", h("h3", "Moves"), h("div.row", reviewButton, flip)),
    list,
    variations,
    moveForm(submit, gameNamed(opened.game).example_moves.split(" ")[0] || opened.positions[0].legal_moves[0]),
  );
  const setup = h(
    "details.card",
    h("summary", "Set up another position"),
    h(
      "div.stack",
      h(
        "div.spread",
        text,
        copyButton(() => text.textContent),
      ),
      form,
    ),
  );
  const tabs = games.map(({ name: game, title: name }) =>
    h(
      "a.button.small",
      { href: analysisLink({ game }), "aria-current": game === line.game ? "true" : null },
      name,
    ),
  );
  const variant = line.rules ? `${line.rules} rules` : line.roster && `${line.roster.name} roster`;
  const title = h(
    "div.spread",
    h("h1.visually-hidden", "Analysis board"),
    h("div.game-tabs", tabs),
    variant && h("span.badge", variant),
  );
  const chosen = gameNamed(line.game);
  const others = chosen.takes_other_rules && rulesForm(chosen, line.rules);
  return h(
    "div.playing",
    h("div.board-column", board.element, stepButtons(step)),
    h("div.stack.panel", title, others, status, offBoard, review.element, panel.element, record, setup),
  );
}

function originOf({ positions, moves, forfeits }, ply) {
  const isPlain = ply > 0 && !forfeits.length;
  return isPlain ? { position: positions[ply - 1].position, moves: moves[ply - 1] } : null;
}

/** The moves that no square can offer. A match that was given up has no next round. */
function offBoardButtons({ view: { outcome, legal_moves: legal }, forfeit }, play) {
  const moves = legal[0] === "pass" ? legal : Object.keys((!forfeit && outcome?.next_round) || {});
  const label = (move) => (move === "pass" ? "Pass" : `Refill from the ${move}`);
  return moves.map((move) => h("button.primary.small", { onclick: () => play(move) }, label(move)));
}
