"""A job's games as `positions.npz`, whole or as one shard."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import lru_cache
from itertools import chain, repeat
from typing import Any

from plyworks.inputs.matches import begun
from plyworks.kinds.tournament.selection import select_stored
from plyworks.records import arrays
from plyworks.records.arrays import Ply
from plyworks.records.documents import replay
from plyworks.records.spool import Spool
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.capabilities import Trainable
from plyworks_engine.api.game import Game, Variant
from plyworks_engine.api.observations import encoding_of
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_engine.values.scores import SCALE
from plyworks_workers.players.settings import keeps_lines
from plyworks_workers.tournaments.stored import StoredGame, sixths

_Games = list[tuple[int, StoredGame]]

_PLIES_IN_A_GROUP = 20_000
_NEEDED = ("scores", "lines", "forfeits")


def write(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    """With the option `rows`, it stops before the game that would take it past so many."""
    options, settings = dict(options), job.settings
    most = _most_rows(options.pop("rows", None))
    selected = select_stored(store, job, options)
    game = open_game(Variant(*settings["variant"]))
    encoding = encoding_of(game, settings["schedule"][0])
    # Each array's header gives its length, and a running job gains games, so they are set aside.
    with closing(Spool[_Games]()) as groups:
        rows, count, following = _set_aside(selected, most, groups)
        inputs = Trainable.of(game).inputs()
        about = {
            "variant": game.identity,
            "fingerprint": settings.get("fingerprint") or "",
            "scale": inputs.scale if inputs else SCALE,
            "job": job.id,
            "games": count,
            "next": following,
        }
        plies = _plies(game, settings, chain.from_iterable(groups))
        yield from arrays.write(encoding, plies, rows, about)


def _most_rows(text: str | None) -> float:
    if text is None:
        return float("inf")
    if not (text.isascii() and text.isdigit() and len(text) <= 12 and int(text)):
        raise InputError(f"a shard's rows must be a whole number from 1 up, not {text!r:.40}")
    return int(text)


def _set_aside(
    selected: Iterator[tuple[int, StoredGame]], most: float, groups: Spool[_Games]
) -> tuple[int, int, int]:
    """Returns the rows, the games, and the index of the first game left out, or else -1."""
    group: _Games = []
    rows, count, following, spooled = 0, 0, -1, 0
    for index, stored in selected:
        plies = len(stored.moves.split())
        if rows and rows + plies > most:
            following = index
            break
        rows, count = rows + plies, count + 1
        extras = {name: stored.extras[name] for name in _NEEDED if name in stored.extras}
        group.append((index, stored._replace(extras=extras)))
        if rows - spooled >= _PLIES_IN_A_GROUP:
            groups.append(group)
            group, spooled = [], rows
    groups.append(group)
    return rows, count, following


def _plies(
    game: Game, settings: Mapping[str, Any], games: Iterator[tuple[int, StoredGame]]
) -> Iterator[Ply]:
    parse = lru_cache(maxsize=1)(game.parse_position)
    strays = list(map(keeps_lines, settings["described"]))
    for index, stored in games:
        moves, extras = stored.moves.split(), stored.extras
        start = begun(parse(stored.start), settings["match"])
        forfeits = [it[:2] for it in extras.get("forfeits", ())]
        positions = replay(start, moves, forfeits, stored.reason).positions
        results = [sixths(stored.scorers, seat + 1) / 6 for seat in range(start.seats)]
        # Without `lines`, nothing says whether a player with variety played its best move.
        are_best = ["lines" in extras or not strays[it] for it in stored.contestants]
        notes = (extras.get(name) or repeat(None) for name in ("scores", "lines"))
        for ply, (move, position, score, lines) in enumerate(
            zip(moves, positions, *notes, strict=False)
        ):
            side = position.seat - 1
            if not lines:
                lines = ((move, score),) if score is not None and are_best[side] else ()
            is_opening = ply < stored.opening_plies
            yield Ply(position, move, lines, score, results[side], index, ply, is_opening)
