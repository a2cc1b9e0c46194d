// A clock's face. The server keeps the time, and this only counts down between its messages.

import { h } from "../shell/dom.js";

const LOW_SECONDS = 10;

export class Clock {
  #state = { seconds: 0, extra: 0, isRunning: false, since: 0 };

  constructor(signal, lowSeconds = LOW_SECONDS) {
    this.lowSeconds = lowSeconds;
    this.extra = h("span.extra", { title: "Extra time for the first drop" });
    this.digits = h("span");
    this.element = h("div.clock", { role: "timer" }, this.extra, this.digits);
    const timer = setInterval(() => this.#state.isRunning && this.#draw(), 100);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** `extra` seconds run down before the clock itself does. */
  set(seconds, isRunning, extra = 0) {
    this.#state = { seconds, extra, isRunning, since: performance.now() };
    this.#draw();
  }

  get isRunning() {
    return this.#state.isRunning;
  }

  stop() {
    const { seconds, extra } = this.#left();
    this.set(seconds, false, extra);
  }

  #left() {
    const { seconds, extra, isRunning, since } = this.#state;
    const passed = isRunning ? (performance.now() - since) / 1000 : 0;
    return {
      seconds: Math.max(seconds - Math.max(passed - extra, 0), 0),
      extra: Math.max(extra - passed, 0),
    };
  }

  #draw() {
    const { seconds, extra } = this.#left();
    const whole = Math.round(seconds);
    const minutes = `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
    this.digits.textContent = seconds < LOW_SECONDS ? seconds.toFixed(1) : minutes;
    this.extra.textContent = extra ? `+${Math.ceil(extra)}` : "";
    this.element.classList.toggle("running", this.#state.isRunning);
    this.element.classList.toggle("low", seconds < this.lowSeconds);
  }
}
