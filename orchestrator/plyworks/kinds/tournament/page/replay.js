// Steps through the games that the page holds. document.py describes them.

/**
 * @typedef {object} Cell
 * @property {string} background
 * @property {string} ground
 * @property {string} piece
 * @property {string} piece_colour
 * @property {string} piece_background
 * @property {boolean} must_move
 */

/**
 * @typedef {object} Replay
 * @property {number} index
 * @property {string[]} players
 * @property {string[]} moves
 * @property {number[]} points
 * @property {string[]} ending
 * @property {string[]} files
 * @property {string[]} ranks
 * @property {boolean} is_slanted
 * @property {[number, number[], number[], number[]?][]} frames
 */

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{cells: Cell[], notes: string[], games: Replay[]}} */
const { cells, notes, games } = JSON.parse(part("games").textContent ?? "");
const [player, opponent, chosen] = ["player", "opponent", "game"].map(
  (id) => /** @type {HTMLSelectElement} */ (part(id)),
);
/** @type {NodeListOf<HTMLButtonElement>} */
const steps = document.querySelectorAll("[data-step]");

let replay = games[0];
let ply = 0;

/**
 * @param {string} tag
 * @param {string} className
 * @param {string} [textContent]
 */
const element = (tag, className, textContent = "") =>
  Object.assign(document.createElement(tag), { className, textContent });

/** @param {number} [index] The game to show, if it is among those that the players narrow down to. */
function listGames(index) {
  const names = [player.value, opponent.value].filter(Boolean);
  const listed = games.filter((it) => names.every((name) => it.players.includes(name)));
  chosen.replaceChildren(
    ...listed.map((it) => {
      const score = it.points.map((points) => Number(points.toFixed(2))).join("–");
      const text = `${it.index}: ${it.players.join(" – ")} (${score})`;
      return new Option(text, String(it.index), false, it.index === index);
    }),
  );
  openGame();
}

function openGame() {
  const found = games.find((it) => String(it.index) === chosen.value);
  part("viewer").hidden = !found;
  part("no-game").hidden = Boolean(found);
  if (!found) return;
  replay = found;
  const buttons = replay.moves.map((move, before) => {
    const button = element("button", "", `${before + 1}. ${move}`);
    button.onclick = () => goTo(before + 1);
    return button;
  });
  part("moves").replaceChildren(...buttons);
  part("ending").replaceChildren(...replay.ending.map((it) => element("p", "", it)));
  goTo(0);
}

/** @param {number} wanted */
function goTo(wanted) {
  ply = Math.max(0, Math.min(wanted, replay.moves.length));
  drawBoard();
  const seats = replay.players.map((name, place) => `${name} in seat ${place + 1}`).join(", ");
  const mover = ply && replay.players[replay.frames[ply - 1][0] - 1];
  part("last-move").textContent = ply ? `${ply}. ${mover}: ${replay.moves[ply - 1]}` : seats;
  part("notes").replaceChildren(...replay.frames[ply][1].map((it) => element("div", "", notes[it])));
  [...part("moves").children].forEach((it, before) => {
    it.setAttribute("aria-current", String(before + 1 === ply));
  });
  for (const button of steps) {
    button.disabled = ply === (Number(button.dataset.step) < 0 ? 0 : replay.moves.length);
  }
}

/** @param {number} plies */
function boardAfter(plies) {
  /** @type {Cell[]} */
  const board = [];
  for (const [, , changes] of replay.frames.slice(0, plies + 1)) {
    for (let at = 0; at < changes.length; at += 2) board[changes[at]] = cells[changes[at + 1]];
  }
  return board;
}

function drawBoard() {
  const lines = replay.frames[ply][3];
  if (lines) {
    part("board").replaceChildren(element("pre", "", lines.map((it) => notes[it]).join("\n")));
    return;
  }
  const [now, before] = [boardAfter(ply), boardAfter(Math.max(ply - 1, 0))];
  const width = replay.files.length;
  const squares = now.flatMap((cell, place) => {
    const square = drawSquare(cell, cell.piece !== before[place].piece);
    const rank = replay.ranks[place / width];
    return place % width ? [square] : [element("span", "label", rank), square];
  });
  const files = ["", ...replay.files].map((it) => element("span", "label", it));
  part("board").style.setProperty("--files", String(width));
  const parts = [...squares, ...files];
  const slant = replay.is_slanted ? replay.ranks.length - 1 : 0;
  part("board").style.setProperty("--slant", String(slant));
  parts.forEach((it, place) => {
    it.style.setProperty("--shift", String(Math.min(Math.floor(place / (width + 1)), slant)));
  });
  part("board").replaceChildren(...parts);
}

/**
 * @param {Cell} cell
 * @param {boolean} hasChanged
 */
function drawSquare(cell, hasChanged) {
  const square = element("div", hasChanged ? "square changed" : "square");
  square.style.backgroundColor = cell.background;
  const mark = cell.piece
    ? element("span", cell.must_move ? "piece forced" : "piece", cell.piece)
    : element("span", "ground", cell.ground);
  if (cell.piece) {
    mark.style.color = cell.piece_colour || "#202020";
    mark.style.backgroundColor = cell.piece_background;
  }
  square.append(mark);
  return square;
}

player.onchange = opponent.onchange = () => listGames();
chosen.onchange = openGame;
for (const button of steps) {
  button.onclick = () => {
    goTo(ply + Number(button.dataset.step));
    if (button.disabled) part("viewer").focus({ preventScroll: true });
  };
}
part("viewer").onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  goTo(ply + step);
};
for (const link of document.querySelectorAll("a")) {
  const { player: one = "", opponent: other = "", game } = link.dataset;
  if (!one && !game) continue;
  link.onclick = () => {
    [player.value, opponent.value] = [one, other];
    listGames(Number(game));
  };
}
listGames();
