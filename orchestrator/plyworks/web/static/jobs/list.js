// The jobs, the newest first, kept current.

import { get } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { link, setTitle } from "../shell/router.js";
import { notice } from "../shell/widgets.js";
import { controlButtons, progressBar } from "./controls.js";
import { FORMS, ago, capital, counted, kindName, stateBadge, titleText } from "./format.js";
import { otherKinds } from "./forms/model.js";
import { poll, problemSlot, slot } from "./live.js";

const PAGE = 25;

export default function (root, { query, signal }) {
  const cursor = query.get("cursor");
  const rows = new Map();
  const list = h("ul.card.job-list", { hidden: true });
  const problem = problemSlot();
  const summary = slot("p.muted", summaryText);
  const obstacle = slot("div.live-part", (note) => note && notice(capital(note), "warn"));
  const footer = slot("div.row", (isEmpty, next) => [
    isEmpty && h("p.card.empty.grow", "No jobs here. Start one with the buttons above."),
    cursor && h("a.button", { href: "#/jobs" }, "Newest"),
    next && h("a.button", { href: link("/jobs", { cursor: next }) }, "Older"),
  ]);

  async function refresh() {
    const [page, cluster] = await Promise.all([
      get("/api/jobs", { query: { limit: PAGE, cursor }, signal }),
      get("/api/cluster", { signal }),
    ]);
    for (const job of page.jobs) {
      if (!rows.has(job.id)) rows.set(job.id, jobRow(job));
      rows.get(job.id).show(job);
    }
    const shown = page.jobs.map((job) => rows.get(job.id));
    const isSame = shown.every((row, i) => list.children[i] === row);
    if (!isSame || shown.length !== list.children.length) fill(list, shown);
    list.hidden = !shown.length;
    summary.show(page.total, cluster.workers.length, cluster.workers.filter((it) => it.job).length);
    obstacle.show(page.jobs.find((job) => job.note)?.note);
    footer.show(!shown.length, page.next);
  }

  const starter = (kind) =>
    h("a.button", { href: `#/jobs/new/${kind}`, "aria-label": `New ${kindName(kind)}` }, `+ ${kindName(kind)}`);
  const starters = h("div.row", Object.keys(FORMS).map(starter));
  setTitle("Jobs");
  const head = h("div.page-head", h("div", h("h1", "Jobs"), summary), starters);
  fill(root, head, problem, obstacle, list, footer);
  poll(refresh, signal, problem);
  // If this fails, so does the list's own request, which says why.
  otherKinds().then((kinds) => starters.append(...kinds.map(starter)), () => {});
}

function summaryText(jobs, workers, busy) {
  const text = `${busy} of ${counted(workers, "worker")} busy`;
  return [`${counted(jobs, "job")} · `, h("a", { href: "#/cluster" }, text)];
}

function jobRow({ id, kind, title }) {
  const about = h("span.small.muted");
  const state = slot("div", stateBadge);
  const progress = progressBar();
  const buttons = slot("div.row", (state) => controlButtons(id, state, row.show));
  const name = h("div.job-name", h("a", { href: `#/jobs/${id}` }, titleText(title)), about);
  const row = h("li", name, state, progress, buttons);
  row.show = (job) => {
    about.textContent = `${kindName(kind)} · ${id} · ${ago(job.created)}`;
    row.dataset.state = job.state;
    state.show(job.state);
    progress.show(job, { brief: true });
    buttons.show(job.state);
  };
  return row;
}
