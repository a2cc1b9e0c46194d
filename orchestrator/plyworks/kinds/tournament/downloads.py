"""The files that a job of games can be exported as."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from plyworks.jobs.kind import Download
from plyworks.kinds.tournament.selection import has_logs, logs_jsonl, select_games
from plyworks.kinds.tournament.stored import Outputs, read_outputs
from plyworks.records import pgn, standard_pgn, streams, training
from plyworks.records.documents import with_positions
from plyworks.records.spreadsheets import write_csv
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.capabilities import has_encoding
from plyworks_engine.api.game import Game, Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import game_class, is_built_in, open_game

Options = Mapping[str, str]

_STANDINGS_COLUMNS = (
    *("rank", "name", "games", "points", "wins", "draws", "losses"),
    *("score", "elo", "elo_95", "forfeits"),
)
_FURTHER_COLUMNS = ("army", "byes", "seed", "sonneborn_berger", "buchholz", "tie_break")


def _games_jsonl(store: JobStore, job: JobRecord, options: Options) -> Iterator[bytes]:
    options = dict(options)
    wish = options.pop("positions", "false").lower()
    if wish not in ("true", "false"):
        raise InputError(f"positions must be true or false, not {wish!r:.40}")
    games = select_games(store, job, options)
    if wish == "true":
        game = _game(job)
        roster = {"roster_text": game.variant.roster} if job.settings["has_own_roster"] else {}
        games = (with_positions(game, document) | roster for document in games)
    return streams.json_lines(games)


def _games_pgn(store: JobStore, job: JobRecord, options: Options) -> Iterator[bytes]:
    games = select_games(store, job, options)
    # The others' records need no installed game. A plug-in may have taken the name.
    if job.settings["about"]["game"] != "chess" or not is_built_in("chess"):
        return pgn.write(games, event=job.title)
    return standard_pgn.write(_game(job), games, job.title, job.started or job.created)


def _positions_jsonl(store: JobStore, job: JobRecord, options: Options) -> Iterator[bytes]:
    return streams.json_lines(training.rows(_game(job), select_games(store, job, options)))


def _positions_parquet(store: JobStore, job: JobRecord, options: Options) -> Iterator[bytes]:
    game = _game(job)
    return training.write_parquet(game, training.rows(game, select_games(store, job, options)))


def _positions_npz(store: JobStore, job: JobRecord, options: Options) -> Iterator[bytes]:
    from plyworks.kinds.tournament import exported_arrays

    return exported_arrays.write(store, job, options)


def _has_arrays(job: JobRecord) -> bool:
    try:
        return has_encoding(game_class(job.settings["variant"][0]))
    except InputError:  # The game is not installed here.
        return False


def _standings_csv(store: JobStore, job: JobRecord, options: Options) -> Iterator[bytes]:
    from plyworks.kinds.tournament.standings import rate, standings

    outputs = read_outputs(store, job)
    return standings_csv(standings(outputs, *rate(outputs)), options)


def standings_csv(
    lines: Sequence[Mapping[str, Any]], options: Options, more: Sequence[str] = ()
) -> Iterator[bytes]:
    _require_no_options(options)
    columns = [*_STANDINGS_COLUMNS, *more, *(it for it in _FURTHER_COLUMNS if it in lines[0])]
    rounded = ([_rounded(line[column]) for column in columns] for line in lines)
    yield write_csv(columns, rounded)


def _results_csv(store: JobStore, job: JobRecord, options: Options) -> Iterator[bytes]:
    return results_csv(read_outputs(store, job), options)


def results_csv(outputs: Outputs, options: Options) -> Iterator[bytes]:
    from plyworks.kinds.tournament.standings import results_by_seat
    from plyworks.stats.results_file import COLUMNS

    _require_no_options(options)
    names = outputs.settings["names"]
    rows = (
        [names[first], names[second], *counts]
        for (first, second), counts in results_by_seat(outputs).items()
    )
    yield write_csv(COLUMNS, rows)


def _report_html(store: JobStore, job: JobRecord, options: Options) -> Iterator[bytes]:
    from plyworks.kinds.tournament.page.document import write_page

    _require_no_options(options)
    yield write_page(store, job)


def _game(job: JobRecord) -> Game:
    return open_game(Variant(*job.settings["variant"]))


def _rounded(value: object) -> object:
    return round(value, 4) if isinstance(value, float) else value


def _require_no_options(options: Options) -> None:
    if options:
        raise InputError(
            f"this file covers the whole tournament, and takes no {min(options)!r:.40}"
        )


GAME_DOWNLOADS = {
    "games.jsonl": Download("application/x-ndjson", _games_jsonl),
    "games.pgn": Download("text/plain; charset=utf-8", _games_pgn),
    "positions.jsonl": Download("application/x-ndjson", _positions_jsonl),
    "positions.parquet": Download("application/vnd.apache.parquet", _positions_parquet),
    "positions.npz": Download("application/zip", _positions_npz, _has_arrays),
}
DOWNLOADS = GAME_DOWNLOADS | {
    "standings.csv": Download("text/csv; charset=utf-8", _standings_csv),
    "results.csv": Download("text/csv; charset=utf-8", _results_csv),
    "report.html": Download("text/html; charset=utf-8", _report_html),
    "logs.jsonl": Download("application/x-ndjson", logs_jsonl, has_logs),
}
