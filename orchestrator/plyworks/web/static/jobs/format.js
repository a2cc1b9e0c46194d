// Figures, times and values as people read them.

import { h } from "../shell/dom.js";
import { gameNamed } from "../shell/games.js";

export const FORMS = {
  analyse: "Analysis",
  tournament: "Tournament",
  selfplay: "Self-play",
  book: "Book",
  tune: "Tune",
  train: "Training",
};

export const kindName = (kind) => FORMS[kind] ?? capital(kind);

const STATE_TONES = { running: "accent", paused: "warn", done: "good", failed: "bad" };
const UNITS = [["d", 86400], ["h", 3600], ["min", 60]];

export const hasEnded = (job) => ["done", "failed", "cancelled"].includes(job.state);

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A title may be a user's own, so only the beginnings that we write are spelled anew. */
export const titleText = (title) =>
  title.replace(/^game \d+ of job\b/, capital).replace(/^[\w-]+/, (it) => gameNamed(it)?.title ?? it);

export const number = (value, digits = 1) =>
  value.toLocaleString("en", { maximumFractionDigits: digits, signDisplay: "negative" })
    .replace("-", "−");

export const signed = (value, digits = 0) =>
  value.toLocaleString("en", { maximumFractionDigits: digits, signDisplay: "exceptZero" })
    .replace("-", "−");

export const percent = (share) =>
  share < 1 && share > 0.9995 ? "over 99.9%" : `${number(100 * share)}%`;

export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

export function duration(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= 1.5 * size) ?? ["s", 1];
  return `${number(seconds / size, seconds < 1 ? 2 : seconds / size < 10 ? 1 : 0)} ${unit}`;
}

export function ago(timestamp) {
  const seconds = (Date.now() - Date.parse(timestamp)) / 1000;
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? [];
  return unit ? `${Math.floor(seconds / size)} ${unit} ago` : "just now";
}

export const stateBadge = (state) => h("span.badge.state", { class: STATE_TONES[state] }, state);

/** Pairs of a label and a figure. Those without a figure are left out. */
export function figures(...pairs) {
  const known = pairs.filter(([, figure]) => figure != null && figure !== false);
  return h("dl.figures", known.map(([label, it]) => h("div", h("dt", label), h("dd", it))));
}

export const card = (title, ...children) => h("section.card.stack", h("h2", title), children);
