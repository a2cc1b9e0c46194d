// The lines on the analysis board: a game, and the variations that were tried in it.

import { recordOf } from "../board/viewer.js";
import { post } from "../shell/api.js";
import { toast } from "../shell/widgets.js";

/**
 * @import { Forfeit, Line } from "../board/forfeits.js"
 * @typedef {Line & Record<string, any> & {isReviewed?: boolean}} KeptLine
 */

/**
 * @param {Pick<Line, "moves">} one
 * @param {Pick<Line, "moves">} other
 */
export function sharedPlies(one, other) {
  const parting = one.moves.findIndex((move, index) => move !== other.moves[index]);
  return parting < 0 ? one.moves.length : parting;
}

/**
 * The moves that two lines share, and played with the same seats. A line's forfeits are always the
 * first few of the game's, so their number tells them apart.
 * @param {Line} one
 * @param {Line} other
 */
export function commonPlies(one, other) {
  const unshared = one.forfeits[other.forfeits.length] ?? other.forfeits[one.forfeits.length];
  return Math.min(sharedPlies(one, other), unshared?.ply ?? Infinity);
}

export class Lines {
  /**
   * @param {any} start A `where`, whose moves and forfeits do not count.
   * @param {KeptLine} game
   * @param {AbortSignal} signal
   */
  constructor(start, game, signal) {
    this.start = start;
    this.signal = signal;
    /** The game is the first. */
    this.all = [game];
  }

  get game() {
    return this.all[0];
  }

  /** @param {{moves: string | string[], forfeits: Forfeit[]}} line */
  recordOf({ moves, forfeits }) {
    return recordOf({ ...this.start, moves, forfeits });
  }

  /**
   * Adds the variations that an address holds, and gives the line that it has on the board.
   * @param {URLSearchParams} query
   */
  async restore(query) {
    const listed = query.get("variations")?.split("\n") ?? [];
    const reviewed = query.get("reviewed")?.split(" ") ?? [];
    const found = await Promise.all(
      listed.map((text) => {
        const [, kept = "0", moves] = /** @type {string[]} */ (text.match(/^(?:(\d):)?(.*)/));
        return this.#readIfLegal(moves, this.game.forfeits.slice(0, Number(kept)));
      }),
    );
    found.forEach((it, at) => it && (it.isReviewed = reviewed.includes(String(at + 1))));
    let shown = found[Number(query.get("variation")) - 1];
    if (query.get("main")) {
      const moves = query.get("moves") ?? "";
      const shared = sharedPlies({ moves: moves.split(" ") }, this.game);
      const kept = this.game.forfeits.filter((it) => it.ply <= shared && it.ply < this.game.moves.length);
      found.push((shown = await this.#readIfLegal(moves, kept)));
    }
    this.all.push(...found.flatMap((it) => (it?.moves.length ? [it] : [])));
    return shown?.moves.length ? shown : this.game;
  }

  /**
   * What `restore` reads. A variation that keeps some of the game's forfeits begins with their number.
   * @param {KeptLine} shown
   */
  query(shown) {
    const [, ...variations] = this.all;
    const texts = variations.map(({ moves, forfeits }) => (forfeits.length ? `${forfeits.length}:` : "") + moves.join(" "));
    return {
      variations: texts.join("\n"),
      variation: this.all.indexOf(shown) || null,
      reviewed: variations.flatMap((it, at) => (it.isReviewed ? [at + 1] : [])).join(" "),
    };
  }

  /**
   * The line that has this move at that ply, and the ply after it. No line ever loses a move.
   * @param {KeptLine} line
   * @param {number} ply
   * @param {Forfeit[]} forfeits Those that have happened by then.
   * @param {string} move As it was typed.
   * @returns {Promise<[KeptLine, number]>}
   */
  async play(line, ply, forfeits, move) {
    const moves = [...line.moves.slice(0, ply), move];
    const holding = (/** @type {Line} */ wanted) =>
      [line, ...this.all].find((it) => this.all.includes(it) && commonPlies(wanted, it) === wanted.moves.length);
    const known = holding({ moves, forfeits, positions: [] });
    if (known) return [known, moves.length];
    // Only the server can tell which move a typed text means.
    const played = await this.#read(moves, forfeits);
    const found = holding(played);
    if (found) return [found, played.moves.length];
    // A review, and the way a game ended, belong to the line as it was.
    const grows = ply === line.moves.length && !line.isReviewed && forfeits.length === line.forfeits.length;
    if (grows && this.all.includes(line)) this.all[this.all.indexOf(line)] = played;
    else this.all.push(played);
    return [played, played.moves.length];
  }

  /** @param {KeptLine} variation */
  remove(variation) {
    this.all = this.all.filter((it) => it !== variation);
  }

  /**
   * @param {string | string[]} moves
   * @param {Forfeit[]} forfeits
   * @returns {Promise<KeptLine>}
   */
  #read(moves, forfeits) {
    return post("/api/positions", this.recordOf({ moves, forfeits }), { signal: this.signal });
  }

  /**
   * @param {string} moves
   * @param {Forfeit[]} forfeits
   */
  #readIfLegal(moves, forfeits) {
    return this.#read(moves, forfeits).catch((error) => {
      if (error.status !== 422) throw error;
      toast(`A variation is left out. ${error.message}`, "bad");
      return undefined;
    });
  }
}
