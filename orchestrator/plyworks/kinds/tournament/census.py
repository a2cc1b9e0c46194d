"""Counts a tournament's games by the host that played them, and by each bot's version."""

from collections.abc import Sequence
from itertools import groupby
from typing import TypedDict

from plyworks.store.ledger import Ledger
from plyworks_workers.tournaments.stored import StoredGame, sixths

_MOST_VERSIONS = 20
_MOST_NOTICES = 100


class HostCounts(TypedDict):
    games: int
    speed: float  # Summed over its games.
    time_losses: int
    # For "CONTESTANT SEAT": its games, and the sums of its points in sixths and of their squares.
    points: dict[str, list[int]]


class Overview(TypedDict):
    hosts: list[str]  # Each has its `HostCounts` as the output "host:NAME".
    versions: dict[str, dict[str, int]]  # Games, by contestant and version.
    notices: list[str]


def no_overview() -> Overview:
    return Overview(hosts=[], versions={}, notices=[])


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


class Census:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._overview: Overview = ledger.read_output("census") or no_overview()
        self._hosts: dict[str, HostCounts] = {}

    def add(self, games: Sequence[StoredGame]) -> None:
        # Self-play has no speeds, nor has release 0.1.0.
        measured = (game for game in games if "host_speed" in game.extras)
        for host, its_games in groupby(measured, lambda game: game.extras["host"]):
            counts = self._counts_of(host)
            for game in its_games:
                count_game(counts, game)
                for seat, version in enumerate(game.extras.get("versions", ())):
                    if version:
                        self._count_version(str(game.contestants[seat]), version)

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
