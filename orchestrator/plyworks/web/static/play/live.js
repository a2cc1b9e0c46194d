// A game on the server, kept up to date on the page.

import { events, get, post } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { attempt, notice } from "../shell/widgets.js";

export class LiveGame {
  #isFollowing = false;

  /** `draw(game)` runs when the game has changed, and `setClocks(game)` at every message. */
  constructor(path, { headers, signal, clocks, draw, setClocks }) {
    Object.assign(this, { path, clocks, draw, setClocks, options: { headers, signal } });
    this.trouble = h("div", { hidden: true });
  }

  async start() {
    this.#take(await get(this.path, this.options));
  }

  /** Sends an action. A refusal is shown, and then the result is undefined. */
  act = attempt(async (action, body) => {
    this.#take(await post(`${this.path}/${action}`, body, this.options));
    return true;
  });

  #take(game) {
    const known = this.game;
    if (game.revision < known?.revision) return; // An answer and the stream have crossed.
    this.game = game;
    this.trouble.hidden = true;
    if (game.revision !== known?.revision || game.note !== known.note) this.draw(game);
    this.setClocks(game);
    if (!game.is_over) this.#follow();
  }

  async #follow() {
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    const onError = (error) => {
      const hope = error.mayPass ? " Your game is kept. Trying again…" : "";
      fill(this.trouble, notice(`${error.message}.${hope}`, "warn")).hidden = false;
      this.clocks.forEach((clock) => clock.stop());
    };
    await events(`${this.path}/events`, (game) => this.#take(game), { ...this.options, onError });
    this.#isFollowing = false;
    if (!this.game.is_over && this.trouble.hidden && !this.options.signal.aborted) this.#follow();
  }
}
