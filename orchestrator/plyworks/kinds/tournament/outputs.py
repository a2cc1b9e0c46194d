"""One consistent reading of what a job of games has counted so far."""

from collections import Counter
from typing import Any, NamedTuple

from plyworks.kinds.tournament.knockout.bracket import Bracket, draw
from plyworks.kinds.tournament.swiss import Round
from plyworks.kinds.tournament.tally import UNPLAYED, Totals, no_totals
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import seated


class Pairs(NamedTuple):
    """The pairs of one table that went the same way."""

    games: list[tuple[list[int], int]]  # The contestants by seat, and the game's `scorers`.
    is_complete: bool
    times: int


class Outputs(NamedTuple):
    settings: dict[str, Any]
    totals: Totals
    pairs: list[Pairs]
    sample: dict[bytes, int]
    sprt: dict[str, Any] | None
    rounds: list[Round]
    bracket: Bracket | None

    def distinct_share(self) -> float:
        """The share of games that are no repeat of another. Only those narrow an error bar."""
        return len(self.sample) / sum(self.sample.values()) if self.sample else 1

    def overview(self) -> dict[str, Any]:
        """The part of the result that tournaments and self-play share."""
        settings, totals, seats = self.settings, self.totals, self.settings["schedule"][0]
        endings: Counter[int] = Counter()
        for pairs in self.pairs:
            for _, scorers in pairs.games:
                endings[scorers] += pairs.times
        seat_wins = [endings[1 << seat] for seat in range(seats)]
        return {
            **settings["about"],
            **({"roster_text": settings["variant"][2]} if settings["has_own_roster"] else {}),
            **({"match": settings["match"]} if settings["match"] else {}),
            "seats": seats,
            "seed": settings["seed"],
            "games": totals["games"],
            "seat_wins": seat_wins,
            "draws": totals["games"] - sum(seat_wins),
            "reasons": dict(sorted(totals["reasons"].items(), key=lambda it: (-it[1], it[0]))),
            "mean_plies": round(totals["plies"] / totals["games"], 2) if totals["games"] else None,
        }


def read_outputs(store: JobStore, job: JobRecord) -> Outputs:
    settings = job.settings
    contestants = len(settings["names"])
    names = [
        "totals",
        "sample",
        "sprt",
        "rounds",
        "bracket",
        *(f"ways:{it}" for it in range(contestants)),
    ]
    found = store.read_outputs(job.id, names)
    totals, sample, sprt, rounds, bracket, *shards = (it and records.unpack(it) for it in found)
    pairs = [
        _pairs([int(it) for it in table.split()], way, times)
        for shard in shards
        for table, ways in sorted((shard or {}).items())
        for way, times in sorted(ways.items())
    ]
    totals = totals or no_totals(contestants)
    if settings["format"] == "knockout":
        bracket = bracket or draw(settings["knockout"]["seeds"], settings["pairs"])
    return Outputs(settings, totals, pairs, sample or {}, sprt, rounds or [], bracket)


def _pairs(table: list[int], way: str, times: int) -> Pairs:
    games = [(seated(table, seating), int(it)) for seating, it in enumerate(way) if it != UNPLAYED]
    return Pairs(games, UNPLAYED not in way, times)
