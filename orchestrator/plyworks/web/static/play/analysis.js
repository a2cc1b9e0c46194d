// The analysis board: a line of moves to walk and change, with values, a review and books.

import { Board } from "../board/board.js";
import { showMoves, stepButtons, stepByKey } from "../board/move-list.js";
import { analysisLink } from "../board/viewer.js";
import { get, post } from "../shell/api.js";
import { showRefusal } from "../shell/complaints.js";
import { fill, h } from "../shell/dom.js";
import { gameNamed, games } from "../shell/games.js";
import { setTitle } from "../shell/router.js";
import { may } from "../shell/user.js";
import { attempt, copyButton } from "../shell/widgets.js";
import { setupForm } from "./analysis-setup.js";
import { moveForm } from "./parts.js";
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
    // With a variation on the board, `main` holds the game that it left.
    const main = query.get("main");
    const original = await readLine({ ...where, moves: main ?? where.moves }, signal);
    const forfeits = forfeitsIn({ moves: where.moves?.split(" ") ?? [] }, original);
    const line = main ? await readLine({ ...where, forfeits }, signal) : original;
    fill(root, explorer({ ...where, rules: line.rules }, original, line, query, signal));
    if (matchMedia("(max-height: 500px)").matches) keepInView(root, signal);
  } catch (error) {
    if (!(error.status >= 400 && error.status < 500)) throw error;
    const form = setupForm(where);
    fill(root, heading, h("section.card", form));
    showRefusal(form, error);
  }
}

async function readLine(where, signal) {
  return { ...(await post("/api/positions", where, { signal })), forfeits: where.forfeits };
}

function playersOf(query) {
  const colours = query.get("colours")?.split(" ");
  return query.get("names")?.split("\n").map((name, index) => ({ name, colour: colours?.[index] }));
}

function whereOf(query) {
  const names = ["game", "rules", "roster", "armies", "position", "moves"];
  const where = Object.fromEntries(names.map((name) => [name, query.get(name) || undefined]));
  where.game ??= games[0].name;
  if (!where.position) where.armies ??= gameNamed(where.game)?.example_armies ?? undefined;
  const pairs = [...(query.get("forfeits") ?? "").matchAll(/(\d+)-(\d)/g)];
  return { ...where, forfeits: pairs.map(([, ply, seat]) => ({ ply: +ply, seat: +seat })) };
}

async function bookRoot(id, signal) {
  const root = await get(`/api/books/${encodeURIComponent(id)}/downloads/probe.json`, { signal });
  const { game, rules, roster_text: roster, position } = root;
  return { game, rules, roster, position, forfeits: [] };
}

function explorer(start, original, opened, query, signal) {
  const players = playersOf(query);
  let line = opened; // The game, or a variation of it.
  let [ply, values, bottom] = [0, undefined, +query.get("side") || 1];
  const whereOfLine = ({ moves, forfeits }) => ({ ...start, moves, forfeits });

  const submit = async (move) => {
    const from = ply;
    if (move !== line.moves[from]) {
      const moves = [...line.moves.slice(0, from), move];
      line = await readLine(whereOfLine({ moves, forfeits: forfeitsIn({ moves }, original) }), signal);
    }
    goTo(from + 1);
  };
  const play = attempt(submit);
  const form = setupForm(start);
  const board = new Board(play);
  const [status, list, text] = [h("p.status", { role: "status" }), h("div.move-list"), h("code")];
  const onValues = (found) => ((values = found), drawBoard());
  const panel = new ValuePanel({
    book: query.get("book"),
    signal,
    play,
    onValues,
    onSource: keepLink,
  });
  const review = new Review({
    signal,
    side: +query.get("side"),
    players,
    onChange: drawMoves,
    goTo: showIn,
  });
  const back = h(
    "button.small",
    { onclick: () => showIn(original, Math.min(sharedPlies(line, original), ply)) },
    "Back to the game",
  );
  function startReview() {
    if (sharedPlies(line, original) === original.moves.length) original = line;
    reviewLine(line, true);
  }
  /** Its verdict moves the board only if the reader has not done so meanwhile. */
  function reviewLine(reviewed, mayMove) {
    const [then, at] = [line, ply];
    review.start(reviewed, whereOfLine(reviewed), () => mayMove && line === then && ply === at);
    keepLink();
  }
  const reviewButton = h("button.small", { onclick: startReview, hidden: !may("play") }, "Review");
  const flip = h(
    "button.small",
    { onclick: () => ((bottom = bottom === 2 ? 1 : 2), drawBoard()) },
    "Flip",
  );
  const step = (plies) => goTo(ply + plies);

  function showIn(chosen, at) {
    line = chosen;
    goTo(at);
  }

  function drawBoard() {
    const shown = { last: line.moves[ply - 1], values, arrow: values?.[0]?.move, bottom, players };
    board.show(line.positions[ply], { ...shown, canMove: true });
  }

  function drawMoves() {
    const judged = review.line ? sharedPlies(line, review.line) : 0;
    const items = (line.san ?? line.moves).map((move, index) => ({
      move,
      seat: line.positions[index].seat,
      ...(index < judged && review.markOf(index)),
    }));
    showMoves(list, items, ply, goTo);
    back.hidden = sharedPlies(line, original) === original.moves.length;
    reviewButton.disabled = !line.moves.length || review.line === line;
  }

  function keepLink() {
    const options = {
      ply: ply < line.moves.length ? ply : null,
      book: panel.book,
      side: query.get("side"),
      players,
      main: line !== original && original.moves.join(" "),
      review: review.line === original,
    };
    const where = whereOfLine({ ...line, forfeits: original.forfeits });
    if (!signal.aborted) history.replaceState(null, "", analysisLink(where, options));
  }

  function goTo(wanted) {
    ply = Math.max(0, Math.min(wanted, line.moves.length));
    const view = line.positions[ply];
    const { game, rules, roster } = start;
    panel.show({ game, rules, roster, position: view.position }, view, originOf(line, ply));
    drawMoves();
    fill(status, view.status).dataset.turn = view.legal_moves[0] === "pass" ? "pass" : "rival";
    fill(text, view.position);
    form.follow(line.moves);
    keepLink();
  }

  addEventListener("keydown", (event) => stepByKey(event, step), { signal });
  goTo(query.has("ply") ? +query.get("ply") || 0 : Infinity);
  const isPlaced = query.has("ply") || query.has("main");
  if (may("play") && query.has("review") && original.moves.length) reviewLine(original, !isPlaced);
  const record = h(
    "section.card.stack",
    h("div.spread", h("h3", "Moves"), h("div.row", back, reviewButton, flip)),
    list,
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
    h("div.stack.panel", title, others, status, review.element, panel.element, record, setup),
  );
}

function originOf({ positions, moves, forfeits }, ply) {
  const isPlain = ply > 0 && !forfeits.length;
  return isPlain ? { position: positions[ply - 1].position, moves: moves[ply - 1] } : null;
}

/** A variation keeps the game's forfeits as far as it follows the game. */
const forfeitsIn = (line, game) => game.forfeits.filter((it) => it.ply <= sharedPlies(line, game));

function sharedPlies(one, other) {
  const parting = one.moves.findIndex((move, index) => move !== other.moves[index]);
  return parting < 0 ? one.moves.length : parting;
}
