// A job's progress bar and buttons, in the list and on its own page.

import { post } from "../shell/api.js";
import { h } from "../shell/dom.js";
import { link } from "../shell/router.js";
import { attempt } from "../shell/widgets.js";
import { capital, duration, hasEnded, number } from "./format.js";

const UNITS = { analyse: "searches", tournament: "games", selfplay: "games", tune: "games", book: "positions" };

export function progressBar() {
  const bar = h("progress", { "aria-label": "Progress", max: 1, value: 0 });
  const text = h("span.small.muted");
  const element = h("div.progress", bar, text);
  element.show = (job, { brief = false } = {}) => {
    const { done, total, detail } = job.progress;
    const seconds = (Date.parse(job.estimated_finish) - Date.now()) / 1000;
    const count = `${number(done)} of ${number(total)}`;
    const parts = [
      brief ? count : `${count} ${UNITS[job.kind] ?? ""}`,
      !brief && detail,
      seconds >= 2 && `about ${duration(Math.round(seconds))} left`,
    ];
    bar.value = job.state === "done" ? 1 : done / Math.max(total, 1);
    text.textContent = parts.filter(Boolean).join(" · ");
  };
  return element;
}

export const ownerLink = (owner) => owner && [" · by ", h("a.name", { href: link("/jobs", { owner }) }, owner)];

// A page stops following a job that has ended, so it begins anew.
function resumeEnded(id) {
  const onclick = attempt(async () => {
    await post(`/api/jobs/${id}/resume`);
    location.reload();
  });
  return h("button.small", { onclick }, "Resume");
}

export function controlButtons(id, state, controls, onChanged) {
  const button = (action) => {
    const onclick = attempt(async () => onChanged(await post(`/api/jobs/${id}/${action}`)));
    return h("button.small", { class: action === "cancel" && "danger", onclick }, capital(action));
  };
  if (hasEnded({ state })) return controls.includes("resume") ? [resumeEnded(id)] : [];
  return controls.map(button);
}
