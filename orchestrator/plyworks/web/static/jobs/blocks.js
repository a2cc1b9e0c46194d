// Draws the blocks that the server presents a result in. plyworks/present/blocks.py defines them.

import { analysisLink, gameViewer, positionBoard } from "../board/viewer.js";
import { fill, h } from "../shell/dom.js";
import { link } from "../shell/router.js";
import { copyButton, notice, table } from "../shell/widgets.js";
import { intervalChart, lineChart, shareChart } from "./charts.js";
import { figures, number } from "./format.js";
import { slot } from "./live.js";
import { seatNames } from "./results/game.js";
import { chooser, pager } from "./results/lists.js";

/**
 * @typedef {Record<string, any>} Block
 * @typedef {string | {text: string, tone?: string, hint?: string, link?: Record<string, any>}} Text
 * @typedef {{at: number, first: number, size: number, total: number}} Paging
 * @typedef {HTMLElement & {show: (...data: any[]) => void}} Part
 */

/**
 * What a click can do on the job's page.
 * @typedef {object} Actions
 * @property {string} id The job's.
 * @property {(index: number) => void} showEntry
 * @property {(player: string, opponent: string) => void} showGames
 */

const NOTICE_TONES = ["good", "bad", "warn"];
const MOST_COLUMNS_IN_HALF = 6;

const isNotice = (/** @type {Block} */ it) => it.type === "note" && NOTICE_TONES.includes(it.tone);
const leads = (/** @type {Block} */ it) => isNotice(it) || it.blocks?.some(isNotice);

/**
 * A whole result. Notices come first, and a board stands beside the other blocks.
 * @param {Actions} actions
 */
export function resultView(actions) {
  const [leading, boards, rest] = ["div.stack.leading.live-part", "div.stack.sticky.live-part", "div.cards"].map((it) =>
    blockList(it, actions, true),
  );
  const body = h("div.even", boards, rest);

  /**
   * @param {Block[]} blocks
   * @param {Paging | null} paging
   */
  function show(blocks, paging) {
    leading.show(blocks.filter(leads), paging);
    boards.show(blocks.filter((it) => it.type === "board"), paging);
    rest.show(blocks.filter((it) => it.type !== "board" && !leads(it)), paging);
    body.classList.toggle("split", boards.children.length > 0);
  }
  return Object.assign(h("div.stack", leading, body), { show });
}

/**
 * Redraws only the blocks that have changed, so that a board or a scrolled table stays as it is.
 * @param {string} selector
 * @param {Actions} actions
 * @param {boolean} [isOutermost] Whether each block needs a card of its own.
 * @returns {Part}
 */
function blockList(selector, actions, isOutermost = false) {
  const element = h(selector);
  /** @type {{shape: string, part: Part}[]} */
  let drawn = [];
  element.show = (/** @type {Block[]} */ blocks, /** @type {Paging | null} */ paging) => {
    const before = drawn;
    drawn = blocks.map((block, index) => {
      const shape = `${block.type} ${Boolean(block.title)}`;
      return before[index]?.shape === shape ? before[index] : { shape, part: newPart(block, actions, isOutermost) };
    });
    if (drawn.length !== before.length || drawn.some((it, index) => it !== before[index])) {
      fill(element, drawn.map((it) => it.part));
    }
    drawn.forEach(({ part }, index) => {
      const block = blocks[index];
      part.classList.toggle("wide", isWide(block));
      part.show(block, ["section", "table"].includes(block.type) ? paging : null);
    });
  };
  return element;
}

/**
 * @param {Block} block
 * @returns {boolean}
 */
function isWide({ type, columns, blocks }) {
  if (type === "table") return columns.length > MOST_COLUMNS_IN_HALF;
  if (type !== "section") return type === "note";
  const charts = blocks.filter((/** @type {Block} */ it) => it.type === "line_chart");
  return charts.length > 1 || blocks.some((/** @type {Block} */ it) => it.type !== "note" && isWide(it));
}

/**
 * @param {Block} block
 * @param {Actions} actions
 * @param {boolean} isOutermost
 * @returns {Part}
 */
function newPart({ type, title }, actions, isOutermost) {
  if (type !== "section") {
    const selector = `div.block.${type.replace("_", "-")}-block${isOutermost && type !== "note" ? ".card" : ""}`;
    return slot(selector, (/** @type {Block} */ it, /** @type {Paging} */ paging) => DRAWERS[type](it, actions, paging));
  }
  const [heading, body] = [h("h2"), blockList("div.section-body", actions)];
  const element = title ? h("section.stack", { class: isOutermost && "card" }, heading, body) : h("div.wide", body);
  element.show = (/** @type {Block} */ block, /** @type {Paging | null} */ paging) => {
    if (heading.textContent !== block.title) heading.textContent = block.title;
    body.show(block.blocks, paging);
  };
  return element;
}

/** @type {Record<string, (block: any, actions: Actions, paging: Paging) => unknown>} */
const DRAWERS = {
  note: drawNote,
  facts: ({ facts }, actions) => figures(...facts.map((/** @type {Block} */ it) => [it.label, texts(it.text, actions)])),
  table: drawTable,
  line_chart: lineChart,
  bar_chart: ({ title, style, bars }) => [
    h("p.small.muted", title),
    style === "shares" ? shareChart(bars) : intervalChart(bars),
  ],
  board: ({ where, values, best_move: bestMove, players }) =>
    where.moves?.length > 0
      ? gameViewer(where, /** @type {any} */ ({ players: players && seatNames({ players }), ply: where.moves.length }))
      : positionBoard(where, { values, bestMove }),
};

/**
 * @param {Block} note
 * @param {Actions} actions
 */
function drawNote(note, actions) {
  const text = [texts(note.text, actions), note.omitted && ", which result.json has."];
  const buttons = Object.entries(note.copy ?? {}).map(([label, it]) => copyButton(it, label));
  const selector = { code: "pre.scroll", muted: "p.small.muted" }[/** @type {string} */ (note.tone)] ?? "p";
  return [isNotice(note) ? notice(text, note.tone) : h(selector, text), buttons.length > 0 && h("div.row", buttons)];
}

/**
 * If the rows link to an analysis's entries, the reader chooses between them and turns the pages.
 * @param {Block} block
 * @param {Actions} actions
 * @param {Paging} paging
 */
function drawTable({ columns, rows }, actions, paging) {
  const headers = columns.map((/** @type {Block} */ it) => (it.align === "right" ? ">" : "") + it.title);
  const drawn = table(headers, rows.map((/** @type {Text[]} */ row) => texts(row, actions)));
  drawn.querySelector("thead").hidden = !headers.some(Boolean);
  drawn.tabIndex = 0; // So that the keyboard can scroll it.
  if (rows[0]?.[0].link?.entry == null) return h("div.long", drawn);
  const { at, first, size, total } = paging;
  const range = [first + 1, first + rows.length, total].map((it) => number(it));
  const turn = (/** @type {number} */ step) => actions.showEntry(first + step * size);
  function choose(/** @type {number} */ row) {
    actions.showEntry(first + row);
    document.querySelector(".board-block")?.scrollIntoView({ block: "nearest" }); // For a narrow screen.
  }
  return [
    chooser(drawn, at - first, choose),
    total > size && pager(`${range[0]}–${range[1]} of ${range[2]}`, first > 0, first + size < total, turn),
  ];
}

/**
 * @param {Text[]} all
 * @param {Actions} actions
 */
const texts = (all, actions) => all.map((it) => (typeof it === "string" ? it : drawSpan(it, actions)));

/**
 * @param {Exclude<Text, string>} span
 * @param {Actions} actions
 */
function drawSpan({ text, tone = "", hint: title, link: to = {} }, actions) {
  const plain = { strong: "strong", code: "code", muted: "span.muted" }[tone] ?? "span";
  const shown = h(NOTICE_TONES.includes(tone) ? `span.badge.${tone}` : plain, text);
  if (to.players) {
    return h("button.as-link", { title, onclick: () => actions.showGames(to.players[0], to.players[1]) }, shown);
  }
  const href = to.board ? boardLink(to, actions.id) : (to.job || to.game != null) && gameLink(to, actions.id);
  return href ? h("a", { href, title }, shown) : Object.assign(shown, title && { title });
}

/**
 * @param {Record<string, any>} to
 * @param {string} job
 */
export const boardLink = ({ board, book }, job) =>
  analysisLink(board, /** @type {any} */ ({ book: book && job, ply: board.moves && 0 }));

/**
 * @param {Record<string, any>} to
 * @param {string} ownJob
 */
const gameLink = ({ job, game }, ownJob) => link(`/jobs/${job ?? ownJob}`, { game });
