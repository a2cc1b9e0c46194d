// The ladder's clock must not end a run whose page nobody is looking at.

import { post } from "../shell/api.js";
import { toast } from "../shell/widgets.js";

/**
 * @param {{path: string, game?: {mode: string, is_over: boolean}}} live
 * @param {AbortSignal} signal Aborts when another page takes this one's place.
 */
export function pauseOnLeaving(live, signal) {
  async function pause() {
    const { game, path } = live;
    // Even a run that looks paused or won may have a Resume or a Next rival on its way.
    if (game && (game.mode !== "ladder" || game.is_over)) return;
    try {
      const answer = await post(`${path}/pause`, undefined, { keepalive: true });
      if (answer.is_paused && signal.aborted) toast("Your ladder run is paused. Continue it under Play.");
    } catch {
      if (game) toast("Your ladder run could not be paused, so its clock runs on.", "bad");
    }
  }
  signal.addEventListener("abort", pause);
  // A phone may drop a hidden page without another event.
  document.addEventListener("visibilitychange", () => document.hidden && pause(), { signal });
  addEventListener("pagehide", pause, { signal });
}
