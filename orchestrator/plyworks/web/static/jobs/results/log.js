// What passed between Plyworks and the bots in one game, fetched when it is asked for.

import { get } from "../../shell/api.js";
import { fill, h } from "../../shell/dom.js";
import { attempt } from "../../shell/widgets.js";

/** @typedef {{time: number, seat: number | null, stream: string, text: string}} LogLine */

/**
 * @param {string} job
 * @param {number} index
 */
export function logFold(job, index) {
  const text = h("pre.log.scroll", { tabindex: 0 });
  const ontoggle = attempt(async () => {
    if (text.firstChild) return;
    /** @type {{players: string[], lines: LogLine[]}} */
    const { players, lines } = await get(`/api/jobs/${job}/downloads/logs.jsonl`, { query: { index } });
    const rows = lines.map(({ time, seat, stream, text }) =>
      [time.toFixed(3), seat ? players[seat - 1] : "", `${stream}:`, text].join(" "),
    );
    fill(text, rows.join("\n") || "No bot played in this game.");
  });
  return h("details", { ontoggle }, h("summary", "The bots’ log"), text);
}
