// One job: its progress, its controls, and its result as it grows.

import { del, events, get } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { downloadLink } from "../shell/downloads.js";
import { link, navigate, replaceQuery, setTitle } from "../shell/router.js";
import { mayWrite } from "../shell/user.js";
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
  const [actions, specification] = await Promise.all([
    get(`${path}/actions`, { signal }),
    !["replay", "league"].includes(first.kind) && mayWrite() && get(`${path}/specification`, { signal }),
  ]);
  if (signal.aborted) return;
  const { id } = first;
  const shown = Object.fromEntries(query); // What the page shows now, for a link to it.
  const head = jobHead(first, Boolean(specification), shown, onControlled);
  const hasGames = actions.downloads.includes("games.jsonl");
  const games = hasGames && gameBrowser({ id, query, signal, downloads: actions.downloads, shown });
  const showEntry = attempt(async (index) => {
    replaceQuery(Object.assign(shown, { at: index }));
    await refreshResult();
  });
  const result = resultView({ id, showEntry, showGames: games.narrow });
  const shortcuts = slot("div.row.live-part", (book, names) => shortcutButtons(id, path, names, book));
  let learnGame;
  const game = new Promise((resolve) => (learnGame = resolve)); // Only the result names it.
  const extension = slot("div.live-part", (keys) => keys.length > 0 && extendCard(first, keys, game));
  const files = slot("div.live-part", (names) => downloadCard(id, path, names));
  const problem = problemSlot();
  const cost = h("p.small.muted");
  let isFinal = false;
  let [asked, answered, offersAsked] = [0, 0, 0];
  let book = null;

  const ask = (part, query) =>
    get(`${path}/${part}`, { query, signal }).catch((error) => {
      if (error.status === 404) head.show({ ...first, state: "deleted", note: null });
      throw error;
    });

  function offer(actions) {
    head.offer(actions);
    shortcuts.show(book, actions.downloads);
    extension.show(actions.extend);
    files.show(actions.downloads);
    if (games) games.allowReplay(actions.replay);
  }

  async function refreshOffers() {
    const turn = ++offersAsked;
    const latest = await ask("actions");
    if (turn === offersAsked) offer(latest);
  }

  async function onControlled(job) {
    if (!hasEnded(job)) head.show(job);
    await refreshOffers();
  }

  async function refreshResult() {
    const turn = ++asked;
    const at = /^\d{1,15}$/.test(shown.at) ? shown.at : 0;
    const { job, blocks, paging, summary, players } = await ask("blocks", { at });
    if (turn < answered || (isFinal && !hasEnded(job))) return !isFinal; // It was overtaken.
    answered = turn;
    isFinal = hasEnded(job);
    result.show(blocks, paging);
    book = bookStart(blocks);
    learnGame(summary.game);
    if (games) games.show(summary.games, players);
    fill(cost, costText(summary), originLink(summary.extends));
    if (isFinal) head.show(job);
    await refreshOffers();
    return !isFinal;
  }

  function onProgress(job) {
    if (isFinal) return;
    // The state turns to "done" together with the final result, and never before it.
    if (hasEnded(job)) poll(refreshResult, signal, problem);
    else head.show(job);
  }

  setTitle(titleText(first.title));
  fill(root, head, problem, shortcuts, result, games, extension, files, cost);
  offer(actions);
  poll(refreshResult, signal, problem);
  if (!hasEnded(first)) {
    head.show(first);
    events(`${path}/events`, onProgress, { signal });
  }
}

function jobHead({ id, kind, title, created, owner, guests }, isEditable, shown, onControlled) {
  let [latest, offered] = [null, null];
  const remove = attempt(async () => {
    if (!confirm("Delete this job and its result for good?")) return;
    await del(`/api/jobs/${id}`);
    navigate("#/jobs");
  });
  const state = slot("span", stateBadge);
  const buttons = slot("div.row", (state, controls, mayDelete) => state !== "deleted" && [
    controlButtons(id, state, controls, onControlled),
    isEditable && h("a.button.small", { href: link(`/jobs/new/${kind}`, { again: id }) }, "Edit and run again"),
    copyButton(() => new URL(link(`/jobs/${id}`, shown), location.href).href, "Copy link"),
    mayDelete && h("button.small.danger", { onclick: remove }, "Delete"),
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
  const showButtons = () => latest && buttons.show(latest.state, offered.controls, offered.delete);
  head.offer = (actions) => {
    offered = actions;
    showButtons();
  };
  head.show = (job) => {
    latest = job;
    state.show(job.state);
    showButtons();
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

const fileOf = (id, path, name) => ({ path: `${path}/downloads/${name}`, name: `${id}-${name}` });

function shortcutButtons(id, path, downloads, book) {
  const labels = { "book.sqlite": "Download it", "best.weights": "Download the weights" };
  const download = (name) => name in labels && downloadLink("a.button", fileOf(id, path, name), labels[name]);
  const canExplore = book && downloads.includes("probe.json");
  return [canExplore && h("a.button.primary", { href: boardLink(book, id) }, "Explore the book"), downloads.map(download)];
}

function downloadCard(id, path, downloads) {
  const button = (name, file) => downloadLink("a.button.small", file, `↓ ${name}`);
  const files = downloads.filter((name) => name !== "probe.json").map((name) => button(name, fileOf(id, path, name)));
  const whole = button("result.json", { path, query: { result: "partial" }, name: `${id}-result.json` });
  return card("Downloads", h("div.row", files, whole));
}

const originLink = (id) => id && [" · goes on from ", h("a", { href: `#/jobs/${id}` }, `job ${id}`)];

function costText({ nodes, tasks, cpu_seconds: cpu, wall_seconds: wall, fingerprint }) {
  const work = `${counted(nodes, "node")} in ${counted(tasks, "task")}`;
  return `${work} · ${duration(cpu)} of CPU · ${duration(wall)} in all${fingerprint ? ` · fingerprint ${fingerprint}` : ""}`;
}
