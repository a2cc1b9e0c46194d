// Where a tournament was played, and with which version of each bot.

import { h } from "../../shell/dom.js";
import { table } from "../../shell/widgets.js";
import { card, number } from "../format.js";

/** @typedef {{name: string, games: number, speed: number, time_losses: number, flag: string | null}} Host */

/** @param {{hosts?: Host[], versions?: Record<string, Record<string, number>>}} result */
export function provenanceCard({ hosts = [], versions = {} }) {
  const machines = hosts.map((it) => [
    h("span.name", it.name, it.flag && [" ", h("span.badge.bad", { title: it.flag }, "flagged")]),
    number(it.speed, 2),
    number(it.games),
    number(it.time_losses),
  ]);
  const programs = Object.entries(versions).flatMap(([name, counts]) =>
    Object.entries(counts).map(([version, games]) => [
      h("span.name", name),
      h("code", { title: version }, version.slice(0, 19)),
      number(games),
    ]),
  );
  if (machines.length === 0) return null;
  return card(
    programs.length > 0 ? "Hosts and versions" : "Hosts",
    table(["Host", ">Speed", ">Games", ">Lost on time"], machines),
    programs.length > 0 && table(["Bot", "Version", ">Games"], programs),
  );
}
