"""Reports which hosts and programs played the games, and flags the hosts that stand out.

Games go to whichever host is free, so each host's should be a fair draw from them all. Each kind of
test has a risk of one in a hundred of accusing anybody falsely, shared among hosts and players.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from plyworks.kinds.tournament.tally import HostCounts, HostOverview, no_overview
from plyworks.players.benches import read_benches
from plyworks.results import HostsAndVersions
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_workers.players.settings import is_timed
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import SETUP

RISK = 0.01

_FEWEST_GAMES = 10
_SLOW = 1 / 3  # A busy machine's speed varies by half from one measurement to the next.
_Hosts = Mapping[str, HostCounts]


class Provenance:
    def __init__(self, store: JobStore, job: JobRecord) -> None:
        self._job_id, self._settings = job.id, job.settings
        self._overview: HostOverview = store.read_part(job.id, "output", "census") or no_overview()
        names = self._overview["hosts"]
        found = store.read_outputs(job.id, [f"host:{it}" for it in names]) if names else []
        self._hosts: dict[str, HostCounts] = {
            name: records.unpack(it) for name, it in zip(names, found, strict=True) if it
        }
        self._benches = read_benches(store.redis, job.id, self._settings["names"])
        self.flags = flag_hosts(self._hosts, self._settings["names"], self._settings["schedule"][1])
        if not self._settings["options"].get("scale_clocks") and self._is_timed(store):
            self.flags = flag_slow_hosts(self._hosts) | self.flags

    def _is_timed(self, store: JobStore) -> bool:
        players = store.read_part(self._job_id, "input", SETUP)["players"] if self._hosts else []
        return any(map(is_timed, players))

    def document(self) -> HostsAndVersions:
        names = self._settings["names"]
        document: HostsAndVersions = {
            "hosts": [
                {
                    "name": name,
                    "games": it["games"],
                    "speed": round(it["speed"] / it["games"], 2),
                    "time_losses": it["time_losses"],
                    "flag": self.flags.get(name),
                }
                for name, it in self._hosts.items()
            ],
            "versions": {names[int(n)]: it for n, it in sorted(self._overview["versions"].items())},
        }
        if self._benches:
            document["benches"] = self._benches
        return document

    def warnings(self) -> Iterator[str]:
        yield from self._overview["notices"]
        for name, versions in self.document()["versions"].items():
            if len(versions) > 1:  # Only a job without a fingerprint can have several.
                counts = ", ".join(f"{it} in {games:,}" for it, games in sorted(versions.items()))
                yield (
                    f"{name} changed, so its results mix {len(versions)} versions: {counts} games. "
                    "With `source` or `git`, a bot stays as it was submitted."
                )
        for host, cause in self.flags.items():
            remedy = " Extend the job without it (`--without-hosts flagged`) to replace its games."
            has_fixed_tables = self._settings["format"] not in ("swiss", "knockout", "tune")
            has_fixed_tables &= "league" not in self._settings
            yield f"The host {host} stands out: {cause}.{remedy * has_fixed_tables}"


class Suspicion(NamedTuple):
    chance: float  # Of so large a difference among honest hosts, allowing for every comparison.
    host: str
    cause: str


def flag_hosts(hosts: _Hosts, names: list[str], games_a_pair: int) -> dict[str, str]:
    """Each flagged host's cause. Two hosts that disagree on results are both flagged."""
    flags: dict[str, str] = {}
    tests: list[Callable[[str, _Hosts], Suspicion]] = [
        _time_losses,
        lambda host, among: _results(host, among, names, games_a_pair),
    ]
    for test in tests:
        # One bad host makes all the others differ from the whole, so they are tried without it.
        while len(among := {name: it for name, it in hosts.items() if name not in flags}) > 1:
            suspects = sorted(test(host, among) for host in among)
            if suspects[0].chance * len(among) >= RISK:
                break
            is_stand_off = len(among) == 2 and test is not _time_losses
            flags |= {it.host: it.cause for it in suspects[: 1 + is_stand_off]}
    return flags


def flag_slow_hosts(hosts: _Hosts) -> dict[str, str]:
    """For games against the clock, which such a host plays as if at another time control."""
    speeds = {name: it["speed"] / it["games"] for name, it in hosts.items()}
    usual = statistics.median_high(speeds.values()) if speeds else 0
    return {
        name: f"its speed is {speed:.2g} against a usual {usual:.2g}, without scale_clocks"
        for name, speed in speeds.items()
        if speed < _SLOW * usual
    }


def _time_losses(host: str, among: _Hosts) -> Suspicion:
    """Fisher's exact test, on one side."""
    games, losses = among[host]["games"], among[host]["time_losses"]
    all_games = sum(it["games"] for it in among.values())
    all_losses = sum(it["time_losses"] for it in among.values())
    chance = 1.0
    if losses * all_games > all_losses * games:
        chance, ways = 0.0, _log_choose(all_games, games)
        for count in range(losses, min(games, all_losses) + 1):
            others = _log_choose(all_games - all_losses, games - count)
            chance += (term := math.exp(_log_choose(all_losses, count) + others - ways))
            if term <= chance * 1e-9:
                break
    cause = (
        f"{losses:,} of its {games:,} games had a loss on time, against "
        f"{all_losses - losses:,} of {all_games - games:,} elsewhere"
    )
    return Suspicion(chance, host, cause)


def _results(host: str, among: _Hosts, names: list[str], games_a_pair: int) -> Suspicion:
    """Each player's points, seat by seat, and the first seat's, against a draw from all games."""
    subjects: dict[str, _Comparison] = defaultdict(_Comparison)
    for key, own in among[host]["points"].items():
        sums = [it["points"].get(key, (0, 0, 0)) for it in among.values()]
        whole = [sum(column) for column in zip(*sums, strict=True)]
        contestant, seat = map(int, key.split())
        subjects[names[contestant]].add(own, whole)
        if seat == 1:
            # An opening that favours a seat does so in each game of its pair.
            subjects[""].add(own, whole, spread=games_a_pair)
    chance, name = min((it.chance(), name) for name, it in subjects.items())
    here, elsewhere = subjects[name].scores()
    cause = f"{name or 'the first seat'} scored {here:.0%} there, and {elsewhere:.0%} elsewhere"
    return Suspicion(chance * len(subjects), host, cause)


class _Comparison:
    def __init__(self) -> None:
        self._excess = self._variance = 0.0
        self._games = self._points = self._other_games = self._other_points = 0

    def add(self, own: list[int], whole: list[int], spread: int = 1) -> None:
        (games, points, _), (all_games, all_points, all_squares) = own, whole
        mean = all_points / all_games
        self._excess += points - games * mean
        share = games * (all_games - games) / max(all_games - 1, 1)
        self._variance += spread * share * (all_squares / all_games - mean**2)
        self._games += games
        self._points += points
        self._other_games += all_games - games
        self._other_points += all_points - points

    def chance(self) -> float:
        if self._variance < 1e-9 or min(self._games, self._other_games) < _FEWEST_GAMES:
            return 1.0
        excess = max(abs(self._excess) - 3, 0)  # Half a win, since points come in steps.
        return math.erfc(excess / math.sqrt(2 * self._variance))

    def scores(self) -> tuple[float, float]:
        return self._points / self._games / 6, self._other_points / max(self._other_games, 1) / 6


def _log_choose(total: int, taken: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(taken + 1) - math.lgamma(total - taken + 1)
