// What one square shows, and what it says to a screen reader.

import { h } from "../shell/dom.js";
import { artOf } from "./art.js";
import { valueChip, valueWords } from "./notation.js";

export function squareContent(place, view, { target, ...options }) {
  const { parts, words, isTaken, ...looks } = artOf(view.game).square(place, view, options);
  if (target) {
    const mark = target.value ? valueChip(target.value) : h("span.spot");
    const kinds = [isTaken && "taking", target.isSuper && "super", target.isInferior && "inferior"];
    if (!target.from) kinds.push("placing");
    parts.push(h("span.target", { class: kinds }, mark));
    words.push(`play ${target.move}`, target.value && valueWords(target.value));
  }
  const label = [place.name, ...words].filter(Boolean).join(", ");
  return { ...looks, parts, label, isBare: !isTaken && !target };
}
