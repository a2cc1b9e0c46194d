// A game on the server, kept up to date on the page.

import { events, get, request } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { attempt, notice } from "../shell/widgets.js";

export class LiveGame {
  #isFollowing = false;
  #sending = { key: null, answer: Promise.resolve() };

  /** `draw(game)` runs when the game has changed, and `setClocks(game)` at every message. */
  constructor(path, { headers, signal, clocks, draw, setClocks }) {
    Object.assign(this, { path, clocks, draw, setClocks, options: { headers, signal } });
    this.trouble = h("div.trouble", { role: "status", hidden: true });
  }

  async start() {
    this.#take(await get(this.path, this.options));
  }

  /** Actions go in order, and one that is already on its way is not sent again. */
  send(action, body, method = "POST") {
    const key = JSON.stringify([action, body]);
    if (key === this.#sending.key) return this.#sending.answer;
    const ask = () => request(method, `${this.path}/${action}`, { ...this.options, body });
    const answer = this.#sending.answer
      .then(ask, ask)
      .then(async (response) => this.#take(await response.json()))
      .finally(() => (sending.key = null));
    const sending = (this.#sending = { key, answer });
    return answer;
  }

  /** Sends an action, and shows a refusal. */
  act = attempt((...given) => this.send(...given));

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
      // A stopped server looks the same from here, but only that would stop the clocks.
      const warning = this.clocks.some((clock) => clock.isRunning)
        ? "The clock runs on, unless the server itself has stopped."
        : "Your game is kept.";
      const hope = error.mayPass ? ` ${warning} Trying again…` : "";
      fill(this.trouble, notice(`${error.message}.${hope}`, "warn")).hidden = false;
      if (!error.mayPass) this.clocks.forEach((clock) => clock.stop());
    };
    await events(`${this.path}/events`, (game) => this.#take(game), { ...this.options, onError });
    this.#isFollowing = false;
    if (!this.game.is_over && this.trouble.hidden && !this.options.signal.aborted) this.#follow();
  }
}
