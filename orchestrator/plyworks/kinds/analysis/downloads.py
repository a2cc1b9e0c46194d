"""An analysis's positions as a file, which comes in pieces however many there are."""

from collections.abc import Iterator, Mapping
from itertools import chain

from plyworks.jobs.kind import Download
from plyworks.kinds.analysis.report import positions
from plyworks.records import json_lines
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.errors import InputError


def _json_lines(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    if options:
        raise InputError(f"unknown option {next(iter(options))!r:.60}: this download has none")
    return json_lines.write(chain.from_iterable(positions(store, job)))


DOWNLOADS = {"positions.jsonl": Download("application/x-ndjson", _json_lines)}
