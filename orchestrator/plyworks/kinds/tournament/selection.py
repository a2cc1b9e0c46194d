"""Selects the games, or the games' logs, that a download asks for."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from plyworks.jobs.specification import require_known_keys
from plyworks.kinds.tournament.specification import choose
from plyworks.kinds.tournament.stored import document, read_one, read_stored
from plyworks.records import streams
from plyworks.records.documents import GameDocument
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.errors import InputError
from plyworks_workers.players.record import (
    ADJUDICATIONS,
    FORFEIT_REASONS,
    MATCH_WON,
    REPETITION,
    TOO_LONG,
    LogLine,
)
from plyworks_workers.tournaments.stored import StoredGame, sixths

_NUMBERS = ("index", "start", "skip", "limit", "seat")
_OPTIONS = (*_NUMBERS, "player", "opponent", "result", "reason")
_RESULTS = {"win": (6,), "draw": (2, 3), "loss": (0,)}  # In sixths of a point.
_ENDINGS = (
    *("goal", "deadlock", "last seat left", "stalemate", "no-capture limit", MATCH_WON),
    *("checkmate", "insufficient material", "fifty moves", REPETITION, TOO_LONG),
)


def select_games(
    store: JobStore, job: JobRecord, options: Mapping[str, str]
) -> Iterator[GameDocument]:
    settings = job.settings
    return (document(settings, *numbered) for numbered in select_stored(store, job, options))


def select_stored(
    store: JobStore, job: JobRecord, options: Mapping[str, str]
) -> Iterator[tuple[int, StoredGame]]:
    """Refuses bad options at once, and not when the first game is asked for."""
    require_known_keys(options, _OPTIONS)
    settings = job.settings
    numbers = {name: whole_number(name, options[name]) for name in _NUMBERS if name in options}
    wanted = _Filter(options, settings["names"], numbers.get("seat"), settings["schedule"][0])
    games = read_stored(store, job.id, numbers.get("start", 0))
    if "index" in numbers:
        games = iter([(numbers["index"], read_one(store, job, numbers["index"]))])
    matching = (numbered for numbered in games if wanted.matches(numbered[1]))
    return islice(islice(matching, numbers.get("skip", 0), None), numbers.get("limit"))


class _Filter:
    def __init__(
        self, options: Mapping[str, str], names: list[str], seat: int | None, seats: int
    ) -> None:
        self._player, self._opponent = (
            _contestant(options.get(name), names) for name in ("player", "opponent")
        )
        if self._player is None and ("result" in options or seat is not None):
            raise InputError("a result or a seat is somebody's: name the player too")
        if seat is not None and not 1 <= seat <= seats:
            raise InputError(f"there is no seat {seat}: the seats are 1 to {seats}")
        self._seats = range(1, seats + 1) if seat is None else [seat]
        self._shares: tuple[int, ...] = (0, 2, 3, 6)
        self._reason: str | None = None
        known = (*_ENDINGS, *ADJUDICATIONS, *FORFEIT_REASONS, "forfeit")
        reasons = {it.replace(" ", "-"): it for it in known}
        try:
            if "result" in options:
                self._shares = _RESULTS[choose(options["result"], _RESULTS)]
            if "reason" in options:
                self._reason = reasons[choose(options["reason"], reasons)]
        except ValueError as error:
            raise InputError(str(error)) from None

    def matches(self, game: StoredGame) -> bool:
        if self._opponent is not None and self._opponent not in game.contestants:
            return False
        if self._reason not in (None, game.reason):
            causes = [forfeit[2] for forfeit in game.extras.get("forfeits", ())]
            if not (self._reason in causes or (causes and self._reason == "forfeit")):
                return False
        return self._player is None or any(
            game.contestants[seat - 1] == self._player
            and sixths(game.scorers, seat) in self._shares
            for seat in self._seats
        )


def _contestant(name: str | None, names: list[str]) -> int | None:
    if name is not None and name not in names:
        listed = ", ".join(names[:20]) + (", …" if len(names) > 20 else "")
        raise InputError(f"no player is called {name!r:.80}: the players are {listed}")
    return None if name is None else names.index(name)


def whole_number(name: str, text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,12}", text):
        raise InputError(f"{name} must be a whole number from 0 up, not {text!r:.40}")
    return int(text)


def has_logs(job: JobRecord) -> bool:
    return bool(job.settings["options"].get("log"))


def logs_jsonl(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    """A line for each game. The options are those of the games."""
    if not has_logs(job):
        raise InputError(f"job {job.id} has kept no logs: a tournament does with `log = true`")
    names = job.settings["names"]
    return streams.json_lines(
        {
            "format": 1,
            "index": index,
            "players": [names[it] for it in game.contestants],
            "reason": game.reason,
            "lines": [LogLine(*line)._asdict() for line in game.extras.get("log", ())],
        }
        for index, game in select_stored(store, job, options)
    )
