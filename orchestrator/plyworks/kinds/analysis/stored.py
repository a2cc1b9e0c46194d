"""Reads a part of an analysis from Redis, at the cost of that part."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from plyworks.kinds.analysis.layout import BY_CHUNK, CHUNK, Entry, Found
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_workers.protocol import records


class StoredAnalysis:
    def __init__(self, store: JobStore, job: JobRecord) -> None:
        self._store = store
        self._job = job

    def entries(self, numbers: range) -> Iterator[list[Entry]]:
        """A chunk at a time."""
        starts = range(numbers.start - numbers.start % CHUNK, numbers.stop, CHUNK)
        for start in starts if numbers else ():
            chunk = self._store.read_part(self._job.id, "input", f"entries:{start // CHUNK}")
            yield list(map(Entry.load, chunk[max(numbers.start - start, 0) : numbers.stop - start]))

    def found(self, searches: Collection[int]) -> dict[int, Found]:
        """What is known of these searches."""
        found: dict[int, Found] = {}
        for chunk in sorted({number // CHUNK for number in searches}):
            if names := self._output_names(chunk):
                for record in filter(None, self._store.read_outputs(self._job.id, names)):
                    wanted = (it for it in records.unpack(record) if it[0] in searches)
                    found.update((it[0], Found.load(it)) for it in wanted)
        if len(found) < len(searches):
            self._store.read(self._job.id)  # Raises if the job has been deleted meanwhile.
        if self._job.state != "running":
            return {n: it._replace(pace=None) if it.pace else it for n, it in found.items()}
        return found

    def _output_names(self, chunk: int) -> list[str]:
        if self._older_names is None:
            return list(map(str, range(chunk * CHUNK, (chunk + 1) * CHUNK)))
        return self._older_names[chunk]

    @cached_property
    def _older_names(self) -> dict[int, list[str]] | None:
        """By chunk, for a job of release 0.1.0, whose outputs may hold any searches."""
        if self._store.read_part(self._job.id, "output", BY_CHUNK):
            return None
        names = defaultdict(list)
        for name, stored in self._store.outputs(self._job.id):
            if name == BY_CHUNK:  # The job has started this moment.
                return None
            for chunk in {it[0] // CHUNK for it in stored}:
                names[chunk].append(name)
        return names
