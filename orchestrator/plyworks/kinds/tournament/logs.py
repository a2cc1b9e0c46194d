"""The logs of a tournament's games, as a download."""

from collections.abc import Iterator, Mapping

from plyworks.kinds.tournament.selection import select_stored
from plyworks.records import json_lines
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.errors import InputError
from plyworks_workers.players.record import LogLine


def has_logs(job: JobRecord) -> bool:
    return bool(job.settings.get("options", {}).get("log"))


def logs_jsonl(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    """A line for each game. The options are those of the games."""
    if not has_logs(job):
        raise InputError(f"job {job.id} has kept no logs: a tournament does with `log = true`")
    names = job.settings["names"]
    return json_lines.write(
        {
            "format": 1,
            "index": index,
            "players": [names[it] for it in game.contestants],
            "reason": game.reason,
            "lines": [LogLine(*line)._asdict() for line in game.extras.get("log", ())],
        }
        for index, game in select_stored(store, job, options)
    )
