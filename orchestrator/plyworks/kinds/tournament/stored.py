"""Reads back from Redis what a job of games has stored: its counts, and the games themselves."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from plyworks.kinds.tournament.bracket import Bracket, draw
from plyworks.kinds.tournament.swiss import Round
from plyworks.kinds.tournament.tally import UNPLAYED, Totals, no_totals
from plyworks.records.documents import FORMAT, GameDocument, split_rounds
from plyworks.results import AboutTheGame, GamesOverview
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.game import Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_workers.players.record import Fault
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import Schedule, seated
from plyworks_workers.tournaments.stored import LONGEST_RUN, StoredGame, sixths, unpack_run

_LIMITS = {"clock": "{}", "time": "{:g}s a move", "depth": "depth {}", "nodes": "{} nodes"}
_USUAL_LIMITS = dict.fromkeys(("ugi", "uci", "python"), "1s a move") | {"pi2c": "3s a move"}


class Pairs(NamedTuple):
    """The pairs of games between the same contestants that had the same results."""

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

    def overview(self) -> GamesOverview:
        """The part of the result that tournaments and self-play share."""
        settings, totals, seats = self.settings, self.totals, self.settings["schedule"][0]
        endings: Counter[int] = Counter()
        for pairs in self.pairs:
            for _, scorers in pairs.games:
                endings[scorers] += pairs.times
        seat_wins = [endings[1 << seat] for seat in range(seats)]
        about: AboutTheGame = settings["about"]
        overview: GamesOverview = {
            **about,
            "seats": seats,
            "seed": settings["seed"],
            "games": totals["games"],
            "seat_wins": seat_wins,
            "draws": totals["games"] - sum(seat_wins),
            "reasons": dict(sorted(totals["reasons"].items(), key=lambda it: (-it[1], it[0]))),
            "mean_plies": round(totals["plies"] / totals["games"], 2) if totals["games"] else None,
        }
        if settings["has_own_roster"]:
            overview["roster_text"] = settings["variant"][2]
        if settings["match"]:
            overview["match"] = settings["match"]
        return overview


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


def require_games(job: JobRecord) -> None:
    if "schedule" not in job.settings:
        raise InputError(f"job {job.id} is of kind {job.kind}, and has no games")


def read_one(store: JobStore, job: JobRecord, index: int) -> StoredGame:
    require_games(job)
    found = next(read_stored(store, job.id, index), None)
    if found is None or found[0] != index:
        raise InputError(
            f"job {job.id} has no game {index}: it has played {job.done:,}, counted from 0"
        )
    return found[1]


def read_stored(store: JobStore, job_id: str, start: int = 0) -> Iterator[tuple[int, StoredGame]]:
    """While the job runs, games that are still being played leave gaps in the indexes."""
    totals: Totals | None = store.read_part(job_id, "output", "totals")
    end = totals["end"] if totals else 0
    # A run is named by its first index, so the one that holds `start` is not far before it.
    for window in range(max(start - LONGEST_RUN + 1, 0), end, LONGEST_RUN):
        firsts = range(window, min(window + LONGEST_RUN, end))
        found = store.read_outputs(job_id, [f"games:{it}" for it in firsts])
        if not any(found):
            store.read(job_id)  # Raises if the job has been deleted meanwhile.
        for first, record in zip(firsts, found, strict=True):
            if record:
                games = enumerate(unpack_run(records.unpack(record)), start=first)
                yield from (numbered for numbered in games if numbered[0] >= start)


def document(settings: Mapping[str, Any], index: int, game: StoredGame) -> GameDocument:
    fixture = Schedule(*settings["schedule"]).fixture(index)
    seats = range(1, len(game.contestants) + 1)
    made: GameDocument = {
        "format": FORMAT,
        "index": index,
        **settings["about"],
        "players": [settings["names"][it] for it in game.contestants],
        "start": game.start,
        "moves": game.moves.split(),
        "opening_plies": game.opening_plies,
        "winner": game.scorers.bit_length() if game.scorers.bit_count() == 1 else None,
        "reason": game.reason,
        "points": [as_points(sixths(game.scorers, seat)) for seat in seats],
        "pair": fixture.pair,
        "opening": fixture.opening,
        "time_control": [_time_control(settings["described"][it]) for it in game.contestants],
        **{name: it for name, it in game.extras.items() if name not in ("log", "host_speed")},
    }
    for name in game.extras.keys() & {"forfeits", "faults"}:
        made[name] = [Fault(*fault)._asdict() for fault in made[name]]
    if settings["match"]:
        made["match"] = settings["match"]
        made["rounds"] = split_rounds(open_game(Variant(*settings["variant"])), made)
    return made


def _time_control(player: Mapping[str, Any]) -> str | None:
    """Before any scaling. None for the random mover, and for a named bot with no limit."""
    limits = [form.format(player[key]) for key, form in _LIMITS.items() if key in player]
    return ", ".join(limits) or _USUAL_LIMITS.get(player.get("type", ""))


def as_points(count_of_sixths: int) -> float:
    return count_of_sixths / 6 if count_of_sixths % 6 else count_of_sixths // 6
