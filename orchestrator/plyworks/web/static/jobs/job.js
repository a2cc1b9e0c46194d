// One job: its progress, its controls, and its result as it grows.

import { del, events, get, url } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { link, navigate, setTitle } from "../shell/router.js";
import { attempt, copyButton, notice } from "../shell/widgets.js";
import { controlButtons, progressBar } from "./controls.js";
import { extendCard } from "./extend.js";
import {
  FORMS, KINDS, capital, card, counted, duration, hasEnded, stateBadge, titleText,
} from "./format.js";
import { poll, problemSlot, slot } from "./live.js";

export default async function (root, { params, query, signal }) {
  const path = `/api/jobs/${params.id}`;
  const first = await get(path, { query: { result: "none" }, signal });
  const [view, downloads, specification] = await Promise.all([
    first.kind in KINDS ? import(`./results/${first.kind}.js`) : { default: rawResult },
    get(`${path}/downloads`, { signal }),
    first.kind in FORMS && get(`${path}/specification`, { signal }),
  ]);
  if (signal.aborted) return;
  const shown = Object.fromEntries(query); // What the page shows now, for a link to it.
  const head = jobHead(first, Boolean(specification), shown);
  const refresh = attempt(refreshResult);
  const result = view.default({ id: first.id, query, signal, refresh, downloads, shown });
  const notes = slot("div.live-part.stack", (texts) => texts?.map((it) => notice(capital(it), "warn")));
  const problem = problemSlot();
  const cost = h("p.small.muted");
  let isFinal = false;
  let [asked, answered] = [0, 0];

  async function refreshResult() {
    const turn = ++asked;
    const wanted = { result: "partial", ...result.wanted?.() };
    const job = await get(path, { query: wanted, signal }).catch((error) => {
      if (error.status === 404) head.show({ ...first, state: "deleted", note: null });
      throw error;
    });
    if (turn < answered || (isFinal && !hasEnded(job))) return !isFinal; // It was overtaken.
    answered = turn;
    isFinal = hasEnded(job);
    result.show(job.result, job);
    notes.show(job.result.input_notes);
    fill(cost, costText(job.result), originLink(job.result.extends));
    if (isFinal) head.show(job);
    return !isFinal;
  }

  function onProgress(job) {
    if (isFinal) return;
    // The state turns to "done" together with the final result, and never before it.
    if (hasEnded(job)) poll(refreshResult, signal, problem);
    else head.show(job);
  }

  setTitle(titleText(first.title));
  fill(root, head, problem, notes, result, extendCard(first), downloadCard(first.id, path, downloads), cost);
  poll(refreshResult, signal, problem);
  if (!hasEnded(first)) {
    head.show(first);
    events(`${path}/events`, onProgress, { signal });
  }
}

function jobHead({ id, kind, title, created }, isEditable, shown) {
  const remove = attempt(async () => {
    if (!confirm("Delete this job and its result for good?")) return;
    await del(`/api/jobs/${id}`);
    navigate("#/jobs");
  });
  const state = slot("span", stateBadge);
  const buttons = slot("div.row", (state) => state !== "deleted" && [
    controlButtons(id, state, (job) => hasEnded(job) || head.show(job)),
    isEditable && h("a.button.small", { href: link(`/jobs/new/${kind}`, { again: id }) }, "Edit and run again"),
    copyButton(() => new URL(link(`/jobs/${id}`, shown), location.href).href, "Copy link"),
    h("button.small.danger", { onclick: remove }, "Delete"),
  ]);
  const progress = progressBar();
  const remark = slot("div.live-part", (error, note) =>
    error ? notice(capital(error), "bad") : note && notice(capital(note), "warn"),
  );
  const when = new Date(created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const place = ` / ${KINDS[kind] ?? kind} ${id} · `;
  const trail = [h("a", { href: "#/jobs" }, "Jobs"), place, h("span.unbroken", when)];
  const heading = h("div.job-title", h("h1", titleText(title)), state);
  const head = h(
    "header.stack",
    h("div.page-head", h("div", h("p.small.muted", trail), heading), buttons),
    progress,
    remark,
  );
  head.show = (job) => {
    state.show(job.state);
    buttons.show(job.state);
    progress.show(job);
    progress.hidden = ["done", "deleted"].includes(job.state);
    remark.show(job.error, job.note);
  };
  return head;
}

function downloadCard(id, path, downloads) {
  const button = (name, href) => h("a.button.small", { href, download: `${id}-${name}` }, `↓ ${name}`);
  const files = downloads
    .filter(({ name }) => name !== "probe.json")
    .map(({ name }) => button(name, url(`${path}/downloads/${name}`)));
  const whole = button("result.json", url(path, { result: "partial" }));
  return card("Downloads", h("div.row", files, whole));
}

const originLink = (id) => id && [" · goes on from ", h("a", { href: `#/jobs/${id}` }, `job ${id}`)];

function costText({ nodes, tasks, cpu_seconds: cpu, wall_seconds: wall, fingerprint }) {
  const work = `${counted(nodes, "node")} in ${counted(tasks, "task")}`;
  return `${work} · ${duration(cpu)} of CPU · ${duration(wall)} in all${fingerprint ? ` · fingerprint ${fingerprint}` : ""}`;
}

const rawResult = () => slot("pre.card.scroll", (result) => JSON.stringify(result, null, 2));
