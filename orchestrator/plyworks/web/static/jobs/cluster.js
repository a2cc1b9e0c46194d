// The cluster's parts, and what each worker is doing.

import { get, url } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { setTitle } from "../shell/router.js";
import { isAdmin, may, session } from "../shell/user.js";
import { notice, table } from "../shell/widgets.js";
import { capital, card, figures, number } from "./format.js";
import { guestsCard } from "./guests.js";
import { poll, problemSlot, slot } from "./live.js";
import { settingsCard } from "./settings.js";

export default function (root, { signal }) {
  const problem = problemSlot();
  const summary = slot("div.live-part", overview);
  const members = slot("div.stack", memberCards);
  const guests = guestsCard();

  async function refresh() {
    const cluster = await get("/api/cluster", { signal });
    summary.show(cluster);
    members.show(cluster.workers, cluster.waiting_workers, cluster.orchestrators);
    guests.show(cluster.guests);
  }

  const references = h(
    "div.row",
    isAdmin() && h("a.button.small", { href: "#/users" }, session.has_users ? "Manage users" : "Add a user"),
    h("a.button.small", { href: url("/openapi.json") }, "OpenAPI"),
    may("inspect") && h("a.button.small", { href: url("/metrics") }, "Metrics"),
  );
  setTitle("Cluster");
  fill(root, h("div.page-head", h("h1", "Cluster"), references), problem, summary, members, guests.element, isAdmin() && settingsCard());
  poll(refresh, signal, problem);
}

function overview({ backend, redis, workers, guests }) {
  const facts = figures(
    ["Workers", workers.length],
    ["Busy", workers.filter((it) => it.job).length],
    ["Hosts", new Set(workers.map((it) => it.host)).size],
    ["Guests", guests.length > 0 && number(guests.length)],
    ["Back end", backend && capital(backend)],
    [redis.server, redis.version],
    ["Its memory", redis.used_bytes && `${number(redis.used_bytes / 2 ** 20)} MiB`],
  );
  const warning = redis.warning && notice(capital(redis.warning), "warn");
  return h("div.card.stack", facts, redis.problem && notice(redis.problem, "bad"), warning);
}

function memberCards(workers, waiting, orchestrators) {
  const badge = (text, tone) => h("span.badge", { class: tone }, text);
  const row = (it, state, remark) => [it.host, it.pid || null, state, remark || it.note];
  const workerRows = [
    ...workers.map((it) =>
      it.job
        ? row(it, badge("busy", "accent"), h("a.mono", { href: `#/jobs/${it.job}` }, it.job))
        : row(it, badge("idle")),
    ),
    ...waiting.map((it) => row(it, badge("waiting", "warn"))),
  ];
  const orchestratorRows = orchestrators.map((it) =>
    row(it, it.leads ? badge("leads", "good") : badge("stands by")),
  );
  const listed = (rows, last) =>
    rows.length
      ? h("div.members", table(["Host", "Process", "State", last], rows))
      : notice("None is running, so jobs wait.", "warn");
  const distinct = (of) => [...new Set(workers.flatMap(of))];
  const bots = distinct((it) => it.bots ?? []);
  const broken = distinct((it) => Object.entries(it.broken_games).map((fault) => `${it.host} cannot run ${fault.join(": ")}`));
  return [
    card(
      "Workers",
      listed(workerRows, "Job"),
      bots.length > 0 && h("p.small.muted.name", `Their bots: ${bots.join(", ")}.`),
      broken.map((it) => notice(it, "warn")),
    ),
    card("Orchestrators", listed(orchestratorRows, "")),
  ];
}
