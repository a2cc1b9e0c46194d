// The jobs, the newest first, kept current.

import { get } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { link, replaceQuery, setTitle } from "../shell/router.js";
import { mayWrite } from "../shell/user.js";
import { notice } from "../shell/widgets.js";
import { controlButtons, ownerLink, progressBar } from "./controls.js";
import { jobFilters } from "./filters.js";
import { FORMS, ago, capital, counted, kindName, stateBadge, titleText } from "./format.js";
import { otherKinds } from "./forms/model.js";
import { poll, problemSlot, slot } from "./live.js";

const PAGE = 25;

export default function (root, { query, signal }) {
  let cursor = query.get("cursor");
  let polling = new AbortController();
  const filters = jobFilters(query, () => {
    if (signal.aborted) return;
    cursor = null;
    replaceQuery(filters.read());
    startPolling();
  });
  const rows = new Map();
  const list = h("ul.card.job-list", { hidden: true });
  const problem = problemSlot();
  const summary = slot("p.muted", summaryText);
  const obstacle = slot("div.live-part", (note) => note && notice(capital(note), "warn"));
  const footer = slot("div.row", (isEmpty, wanted, cursor, next) => [
    isEmpty && h("p.card.empty.grow", emptyText(filters.isSet())),
    cursor && h("a.button", { href: link("/jobs", wanted) }, "Newest"),
    next && h("a.button", { href: link("/jobs", { ...wanted, cursor: next }) }, "Older"),
  ]);

  /** It ends the last filter's requests, so that no late answer replaces a newer one. */
  function startPolling() {
    if (signal.aborted) return;
    polling.abort();
    polling = new AbortController();
    const [wanted, own] = [filters.read(), polling.signal];
    poll(() => refresh(wanted, own), own, problem);
  }

  async function refresh(wanted, signal) {
    const [page, cluster] = await Promise.all([
      get("/api/jobs", { query: { limit: PAGE, cursor, ...wanted }, signal }),
      get("/api/cluster", { signal }),
    ]);
    if (signal.aborted) return;
    filters.show(page.jobs);
    for (const job of page.jobs) {
      if (!rows.has(job.id)) rows.set(job.id, jobRow(job, startPolling));
      rows.get(job.id).show(job, page.controls[job.id]);
    }
    const shown = page.jobs.map((job) => rows.get(job.id));
    const isSame = shown.every((row, i) => list.children[i] === row);
    if (!isSame || shown.length !== list.children.length) fill(list, shown);
    list.hidden = !shown.length;
    const lent = (key) => cluster.guests.reduce((sum, it) => sum + it[key], 0);
    const busy = cluster.workers.filter((it) => it.job).length + lent("busy");
    summary.show(page.total, cluster.workers.length + lent("workers"), busy);
    obstacle.show(page.jobs.find((job) => job.note)?.note);
    footer.show(!shown.length, wanted, cursor, page.next);
  }

  const starter = (kind) =>
    h("a.button", { href: `#/jobs/new/${kind}`, "aria-label": `New ${kindName(kind)}` }, `+ ${kindName(kind)}`);
  const starters = h("div.row", Object.keys(FORMS).map(starter));
  setTitle("Jobs");
  const head = h("div.page-head", h("div", h("h1", "Jobs"), summary), mayWrite() && starters);
  fill(root, head, filters.element, problem, obstacle, list, footer);
  signal.addEventListener("abort", () => polling.abort());
  startPolling();
  // If this fails, so does the list's own request, which says why.
  if (mayWrite()) otherKinds().then((kinds) => starters.append(...kinds.map(starter)), () => {});
}

function emptyText(isFiltered) {
  if (isFiltered) return ["No job matches. ", h("a", { href: "#/jobs" }, "Show all jobs")];
  return ["No jobs here.", mayWrite() && " Start one with the buttons above."];
}

function summaryText(jobs, workers, busy) {
  const text = `${busy} of ${counted(workers, "worker")} busy`;
  return [`${counted(jobs, "job")} · `, h("a", { href: "#/cluster" }, text)];
}

function jobRow({ id, kind, title, owner }, onChanged) {
  const about = h("span");
  const state = slot("div", stateBadge);
  const progress = progressBar();
  const buttons = slot("div.row", (state, controls) => controlButtons(id, state, controls, onChanged));
  const details = h("span.small.muted", about, ownerLink(owner));
  const name = h("div.job-name", h("a", { href: `#/jobs/${id}` }, titleText(title)), details);
  const row = h("li", name, state, progress, buttons);
  row.show = (job, controls) => {
    about.textContent = `${kindName(kind)} · ${id} · ${ago(job.created)}`;
    row.dataset.state = job.state;
    state.show(job.state);
    progress.show(job, { brief: true });
    buttons.show(job.state, controls);
  };
  return row;
}
