// One job: its progress, its controls, and its result as it grows.

import { del, events, get, url } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { link, navigate, replaceQuery, setTitle } from "../shell/router.js";
import { mayChange, mayWrite } from "../shell/user.js";
import { attempt, copyButton, notice } from "../shell/widgets.js";
import { boardLink, resultView } from "./blocks.js";
import { controlButtons, ownerLink, progressBar } from "./controls.js";
import { extendCard } from "./extend.js";
import { capital, card, counted, duration, hasEnded, kindName, stateBadge, titleText } from "./format.js";
import { poll, problemSlot, slot } from "./live.js";
import { gameBrowser } from "./results/games.js";

export default async function (root, { params, query, signal }) {
  const path = `/api/jobs/${params.id}`;
  const first = await get(path, { query: { result: "none" }, signal });
  const [downloads, specification] = await Promise.all([
    get(`${path}/downloads`, { signal }),
    !["replay", "league"].includes(first.kind) && mayWrite() && get(`${path}/specification`, { signal }),
  ]);
  if (signal.aborted) return;
  const { id } = first;
  const shown = Object.fromEntries(query); // What the page shows now, for a link to it.
  const head = jobHead(first, Boolean(specification), shown);
  const hasGames = downloads.some((it) => it.name === "games.jsonl");
  const games = hasGames && gameBrowser({ id, query, signal, downloads, shown });
  const showEntry = attempt(async (index) => {
    replaceQuery(Object.assign(shown, { at: index }));
    await refreshResult();
  });
  const result = resultView({ id, showEntry, showGames: games.narrow });
  const shortcuts = slot("div.row.live-part", (book) => shortcutButtons(id, path, downloads, book));
  const problem = problemSlot();
  const cost = h("p.small.muted");
  let isFinal = false;
  let [asked, answered] = [0, 0];

  async function refreshResult() {
    const turn = ++asked;
    const at = /^\d{1,15}$/.test(shown.at) ? shown.at : 0;
    const { job, blocks, paging, summary, players } = await get(`${path}/blocks`, { query: { at }, signal }).catch((error) => {
      if (error.status === 404) head.show({ ...first, state: "deleted", note: null });
      throw error;
    });
    if (turn < answered || (isFinal && !hasEnded(job))) return !isFinal; // It was overtaken.
    answered = turn;
    isFinal = hasEnded(job);
    result.show(blocks, paging);
    shortcuts.show(bookStart(blocks));
    if (games) games.show(summary.games, players);
    fill(cost, costText(summary), originLink(summary.extends));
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
  fill(root, head, problem, shortcuts, result, games, mayChange(first.owner) && extendCard(first), downloadCard(id, path, downloads), cost);
  poll(refreshResult, signal, problem);
  if (!hasEnded(first)) {
    head.show(first);
    events(`${path}/events`, onProgress, { signal });
  }
}

function jobHead({ id, kind, title, created, owner, guests }, isEditable, shown) {
  const isOwn = mayChange(owner);
  const remove = attempt(async () => {
    if (!confirm("Delete this job and its result for good?")) return;
    await del(`/api/jobs/${id}`);
    navigate("#/jobs");
  });
  const state = slot("span", stateBadge);
  const buttons = slot("div.row", (state) => state !== "deleted" && [
    isOwn && controlButtons(id, state, (job) => hasEnded(job) || head.show(job)),
    isEditable && h("a.button.small", { href: link(`/jobs/new/${kind}`, { again: id }) }, "Edit and run again"),
    copyButton(() => new URL(link(`/jobs/${id}`, shown), location.href).href, "Copy link"),
    isOwn && kind !== "league" && h("button.small.danger", { onclick: remove }, "Delete"),
  ]);
  const progress = progressBar();
  const remark = slot("div.live-part", (error, note) =>
    error ? notice(capital(error), "bad") : note && notice(capital(note), "warn"),
  );
  const when = new Date(created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const place = ` / ${kindName(kind)} ${id} · `;
  const privacy = !guests && [" · ", h("span.unbroken", "no guests")];
  const trail = [h("a", { href: "#/jobs" }, "Jobs"), place, h("span.unbroken", when), ownerLink(owner), privacy];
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

/** The first link into the job's book, if the blocks have one. */
function bookStart(part) {
  if (typeof part !== "object" || !part) return null;
  return part.book ? part : Object.values(part).map(bookStart).find(Boolean);
}

function shortcutButtons(id, path, downloads, book) {
  const labels = { "book.sqlite": "Download it", "best.weights": "Download the weights" };
  const download = ({ name }) =>
    name in labels && h("a.button", { href: url(`${path}/downloads/${name}`), download: true }, labels[name]);
  return [book && h("a.button.primary", { href: boardLink(book, id) }, "Explore the book"), downloads.map(download)];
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
