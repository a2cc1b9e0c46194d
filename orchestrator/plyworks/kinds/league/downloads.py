"""A league's games, from all its jobs, and the files that it can be exported as."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from plyworks.jobs.specification import require_known_keys
from plyworks.kinds.league.pool import Part, Pool
from plyworks.kinds.league.report import league_standings
from plyworks.kinds.tournament.downloads import GAME_DOWNLOADS, results_csv, standings_csv
from plyworks.kinds.tournament.selection import select_stored, whole_number
from plyworks.kinds.tournament.stored import document
from plyworks.records import streams
from plyworks.store.jobs import JobStore
from plyworks_engine.errors import InputError

Options = Mapping[str, str]

MEDIA_TYPES = {
    "games.jsonl": GAME_DOWNLOADS["games.jsonl"].media_type,
    "games.pgn": GAME_DOWNLOADS["games.pgn"].media_type,
    "standings.csv": "text/csv; charset=utf-8",
    "results.csv": "text/csv; charset=utf-8",
}

_FILTERS = ("player", "opponent", "result", "reason", "seat")


def download(store: JobStore, pool: Pool, name: str, options: Options) -> Iterator[bytes]:
    if name not in MEDIA_TYPES:
        raise InputError(f"a league has no {name[:60]}: it has {', '.join(MEDIA_TYPES)}")
    producers: dict[str, Callable[[], Iterator[bytes]]] = {
        "games.jsonl": lambda: streams.json_lines(_games(store, pool, options)),
        "games.pgn": lambda: _pgn(store, pool, options),
        "standings.csv": lambda: standings_csv(league_standings(pool), options, ["anchor_95"]),
        "results.csv": lambda: results_csv(pool.outputs, options),
    }
    return producers[name]()


def _games(store: JobStore, pool: Pool, options: Options) -> Iterator[dict[str, Any]]:
    """In the order of their jobs. Each also names its `job`, to which its `index` belongs."""
    require_known_keys(options, (*_FILTERS, "skip", "limit"))
    filters = {key: it for key, it in options.items() if key in _FILTERS}
    numbers = {key: whole_number(key, it) for key, it in options.items() if key not in _FILTERS}
    found = (
        (part, numbered)
        for part in _parts(pool, filters)
        for numbered in select_stored(store, part.job, filters)
    )
    for part, numbered in islice(islice(found, numbers.get("skip", 0), None), numbers.get("limit")):
        yield {**document(part.outputs.settings, *numbered), "job": part.job.id}


def _pgn(store: JobStore, pool: Pool, options: Options) -> Iterator[bytes]:
    if paging := min(options.keys() & {"skip", "limit"}, default=None):
        raise InputError(f"{paging} is only for games.jsonl: PGN takes all the matching games")
    require_known_keys(options, _FILTERS)
    for part in _parts(pool, options):
        yield from GAME_DOWNLOADS["games.pgn"].produce(store, part.job, options)


def _parts(pool: Pool, filters: Options) -> list[Part]:
    """The jobs in which the named entrants have played."""
    wanted = {pool.league.number_of(filters[it]) for it in ("player", "opponent") if it in filters}
    return [part for part in pool.parts.values() if any(map(wanted.issubset, part.tables))]
