"""Stores a job's games and counts them in the same step, so that the two always agree."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NotRequired, TypedDict

from plyworks.store.ledger import Ledger
from plyworks_workers.tournaments.schedule import Schedule
from plyworks_workers.tournaments.stored import StoredGame, pack_run, sixths

_MOST_VERSIONS = 20
_MOST_NOTICES = 100
_LONGEST_CAUSE = 300

UNPLAYED = "-"

_SAMPLED_GAMES = 1000

# For each table, such as "0 3", how many of its pairs went each way. A way has a digit for each
# seating, its game's `scorers`, or else UNPLAYED.
Ways = dict[str, dict[str, int]]


class HostCounts(TypedDict):
    games: int
    speed: float  # Summed over its games.
    time_losses: int
    # For "CONTESTANT SEAT": its games, and the sums of its points in sixths and of their squares.
    points: dict[str, list[int]]


class HostOverview(TypedDict):
    hosts: list[str]  # Each has its `HostCounts` as the output "host:NAME".
    versions: dict[str, dict[str, int]]  # Games, by contestant and version.
    notices: list[str]


def no_overview() -> HostOverview:
    return HostOverview(hosts=[], versions={}, notices=[])


def count_game(counts: HostCounts, game: StoredGame) -> None:
    counts["games"] += 1
    counts["speed"] += game.extras["host_speed"]
    if forfeits := game.extras.get("forfeits"):
        counts["time_losses"] += any(it[2] == "time" for it in forfeits)
    for seat, contestant in enumerate(game.contestants, start=1):
        sums = counts["points"].setdefault(f"{contestant} {seat}", [0, 0, 0])
        sums[0] += 1
        if points := sixths(game.scorers, seat):
            sums[1] += points
            sums[2] += points * points


def no_counts() -> HostCounts:
    return HostCounts(games=0, speed=0.0, time_losses=0, points={})


class HostTally:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._overview: HostOverview = ledger.read_output("census") or no_overview()
        self._hosts: dict[str, HostCounts] = {}

    def add(self, games: Sequence[StoredGame]) -> None:
        # Not every game records the speed of its host: self-play never does.
        measured = (game for game in games if "host_speed" in game.extras)
        for host, its_games in groupby(measured, lambda game: game.extras["host"]):
            counts = self._counts_of(host)
            for game in its_games:
                count_game(counts, game)
                for seat, version in enumerate(game.extras.get("versions", ())):
                    if version:
                        self._count_version(str(game.contestants[seat]), version)

    @property
    def notices(self) -> list[str]:
        return self._overview["notices"]

    def take_notices(self, notices: Sequence[str]) -> None:
        if notices:
            known = {*self._overview["notices"], *notices}
            self._overview["notices"] = sorted(known)[:_MOST_NOTICES]
            self._ledger.save_output("census", self._overview)

    def _counts_of(self, host: str) -> HostCounts:
        if host not in self._hosts:
            self._hosts[host] = self._ledger.read_output(f"host:{host}") or no_counts()
            self._overview["hosts"] = sorted({*self._overview["hosts"], host})
            self._ledger.save_output("census", self._overview)
        self._ledger.save_output(f"host:{host}", self._hosts[host])
        return self._hosts[host]

    def _count_version(self, contestant: str, version: str) -> None:
        counts = self._overview["versions"].setdefault(contestant, {})
        if version not in counts and len(counts) >= _MOST_VERSIONS:
            version = "others"
        counts[version] = counts.get(version, 0) + 1
        self._ledger.save_output("census", self._overview)


class Disputes(TypedDict):
    """The games in which the seats' claims of a forced result contradicted each other."""

    games: int
    first: list[int]  # The earliest one's index and ply.
    contestants: dict[str, int]  # How many of them each played in.


class Totals(TypedDict):
    games: int
    end: int  # No game has this index or a higher one.
    plies: int
    opening_plies: int
    sixths: list[int]  # Each contestant's points.
    reasons: dict[str, int]
    forfeits: dict[str, dict[str, int]]  # By contestant, and then by reason.
    left_out: NotRequired[int]  # Games that were played by hosts which do not count.
    disputes: NotRequired[Disputes]
    # By contestant: the earliest game in which it crashed, and its last line of standard error.
    crashes: NotRequired[dict[str, list[Any]]]


def no_totals(contestants: int) -> Totals:
    return Totals(
        games=0, end=0, plies=0, opening_plies=0, sixths=[0] * contestants, reasons={}, forfeits={}
    )


class Tally:
    """Its size depends on the contestants, and not on the number of games."""

    def __init__(self, ledger: Ledger, plan: dict[str, Any]) -> None:
        self._ledger = ledger
        self.host_tally = HostTally(ledger)
        self._schedule = Schedule(*ledger.settings["schedule"])
        self._unfinished: dict[str, str] = plan.get("unfinished pairs", {})
        self._ways: dict[int, Ways] = {}  # By the lowest contestant of the table.
        # The games with the lowest hashes, and how often each was played. Since a repeat has its
        # original's hash, the share of repeats here estimates the share among all.
        self._sample: dict[bytes, int] = ledger.read_output("sample") or {}
        self.totals: Totals = ledger.read_output("totals") or no_totals(
            len(ledger.settings["names"])
        )

    def add(self, first: int, games: Sequence[StoredGame], packed: bytes | None = None) -> None:
        self._ledger.save_output(f"games:{first}", packed or pack_run(games))
        self._count(games)
        self._note_ways(first, games)
        for index, game in enumerate(games, start=first):
            if "disputed_ply" in game.extras:
                self._note_dispute(index, game)
            if "forfeits" in game.extras:
                self._note_forfeits(index, game)
        self._sample_games(games)
        self.host_tally.add(games)
        self.totals["end"] = max(self.totals["end"], first + len(games))
        self._ledger.save_output("totals", self.totals)
        self._ledger.save_plan("unfinished pairs", self._unfinished)

    def leave_out(self, games: int) -> None:
        self.totals["left_out"] = self.totals.get("left_out", 0) + games
        self._ledger.save_output("totals", self.totals)

    def _count(self, games: Sequence[StoredGame]) -> None:
        totals = self.totals
        totals["games"] += len(games)
        totals["plies"] += sum([it.moves.count(" ") + 1 for it in games if it.moves])
        totals["opening_plies"] += sum([it.opening_plies for it in games])
        endings = Counter([(it.reason, it.scorers, tuple(it.contestants)) for it in games])
        for (reason, scorers, contestants), times in endings.items():
            _raise_count(totals["reasons"], reason, times)
            for seat, contestant in enumerate(contestants, start=1):
                totals["sixths"][contestant] += times * sixths(scorers, seat)

    def _note_dispute(self, index: int, game: StoredGame) -> None:
        place = [index, game.extras["disputed_ply"]]
        found = self.totals.setdefault("disputes", Disputes(games=0, first=place, contestants={}))
        found["games"] += 1
        found["first"] = min(found["first"], place)
        for contestant in game.contestants:
            _raise_count(found["contestants"], str(contestant))

    def _note_forfeits(self, index: int, game: StoredGame) -> None:
        for _, seat, reason, _, stderr in game.extras["forfeits"]:
            who = str(game.contestants[seat - 1])
            _raise_count(self.totals["forfeits"].setdefault(who, {}), reason)
            if reason == "crash" and stderr.strip():
                crashes = self.totals.setdefault("crashes", {})
                crash = [index, stderr.strip().splitlines()[-1][:_LONGEST_CAUSE]]
                crashes[who] = min(crashes.get(who, crash), crash)

    def _note_ways(self, first: int, games: Sequence[StoredGame]) -> None:
        """Whole pairs are counted together. Only those at the ends can be in parts."""
        size = self._schedule.games_a_pair
        start = min(-first % size, len(games))
        end = len(games) - (len(games) - start) % size
        for place in (*range(start), *range(end, len(games))):
            self._note_part(first + place, games[place])
        tables = [tuple(it.contestants) for it in games[start:end:size]]
        scorers = (
            [it.scorers for it in games[start + seating : end : size]] for seating in range(size)
        )
        for (table, *way), times in Counter(zip(tables, *scorers, strict=True)).items():
            _raise_count(self._ways_of(table), "".join(map(str, way)), times)

    def _ways_of(self, contestants: Sequence[int]) -> dict[str, int]:
        """Their table's counts, which will be saved."""
        table = sorted(contestants)
        if table[0] not in self._ways:
            self._ways[table[0]] = self._ledger.read_output(f"ways:{table[0]}") or {}
        self._ledger.save_output(f"ways:{table[0]}", self._ways[table[0]])
        return self._ways[table[0]].setdefault(" ".join(map(str, table)), {})

    def _note_part(self, index: int, game: StoredGame) -> None:
        pair, seating = divmod(index, self._schedule.games_a_pair)
        counts = self._ways_of(game.contestants)
        if before := self._unfinished.pop(str(pair), None):
            counts[before] -= 1
            if not counts[before]:
                del counts[before]
        before = before or UNPLAYED * self._schedule.games_a_pair
        way = f"{before[:seating]}{game.scorers}{before[seating + 1 :]}"
        _raise_count(counts, way)
        if UNPLAYED in way:
            self._unfinished[str(pair)] = way

    def _sample_games(self, games: Sequence[StoredGame]) -> None:
        sample = self._sample
        highest = max(sample) if len(sample) == _SAMPLED_GAMES else b"\xff" * 8
        for game in games:
            text = f"{game.contestants}{game.start}{game.moves}"
            if (digest := hashlib.blake2b(text.encode(), digest_size=8).digest()) <= highest:
                _raise_count(sample, digest)
                self._ledger.save_output("sample", sample)
        if len(sample) > _SAMPLED_GAMES:
            for digest in sorted(sample)[_SAMPLED_GAMES:]:
                del sample[digest]


def _raise_count(counts: dict[Any, int], key: object, times: int = 1) -> None:
    counts[key] = counts.get(key, 0) + times
