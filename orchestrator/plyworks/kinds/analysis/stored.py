"""How Redis holds an analysis's input and output, and how a part of them is read.

The input has `entries:N` and `searches:N`, each a list of CHUNK items, and in a job that extends
another also `known:N`. Each output is a list of `Found`, named by the number of its first search.
Its searches are all of one chunk. A search with an unfinished proof also has the output `proof:N`,
which holds its proof trees, and which a job that extends it gets as an input. An output that a
guest has made also has `guest:NAME:N`, which lists its searches.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any, Generic, NamedTuple, TypeVar

from plyworks.inputs.matches import is_match_text
from plyworks.results import Proof
from plyworks.store.jobs import JobRecord, JobStore
from plyworks.store.ledger import Ledger
from plyworks_engine.values.findings import Finding
from plyworks_workers.protocol import records
from plyworks_workers.tasks.searches import Search

CHUNK = 500
LARGEST_BATCH = 2_000
BY_GUEST = "guest:"

_Item = TypeVar("_Item")


class Chunks(Generic[_Item]):
    """A list that is packed as it grows, in a tenth of the memory."""

    def __init__(self, name: str) -> None:
        self.latest: list[_Item] = []  # Not yet packed. It always has the last item.
        self._name = name
        self._packed: list[bytes] = []

    def __len__(self) -> int:
        return len(self._packed) * CHUNK + len(self.latest)

    def append(self, item: _Item) -> None:
        if len(self.latest) == CHUNK:
            self._packed.append(_pack(self.latest))
            self.latest = []
        self.latest.append(item)

    def inputs(self) -> dict[str, bytes]:
        chunks = [*self._packed, _pack(self.latest)]
        return {f"{self._name}:{number}": chunk for number, chunk in enumerate(chunks)}

    def unpacked(self) -> Iterator[list[Any]]:
        return map(records.unpack, self.inputs().values())


def _pack(items: list[Any]) -> bytes:
    """An empty history is left out, since idempotency keys are matched by these very bytes."""
    bare = (it[:-1] if isinstance(it, Entry | Search) and not it.history else it for it in items)
    return records.pack(list(bare))


class Played(NamedTuple):
    number: int  # Of the move in its game, from 1.
    move: str
    search: int
    is_forced: bool = False  # Whether it was the only legal move.


class Entry(NamedTuple):
    """One position of the result. A move's search is of the position after it, for `seat`."""

    position: str
    seat: int
    line: int | None  # In the user's file.
    outcome: dict[str, object] | None
    search: int | None  # None when its value comes from its moves.
    moves: list[tuple[str, int]] | None
    played: Played | None
    has_proofs: bool = False  # Whether a proof search goes with each of its scored ones.
    history: Sequence[Any] | None = None  # A `History`, for a job that extends this one.

    @classmethod
    def load(cls, stored: Sequence[Any]) -> "Entry":
        entry = cls(*stored)
        return entry._replace(played=Played(*entry.played)) if entry.played else entry

    @property
    def is_in_match(self) -> bool:
        """Then the number after each of its searches is that of the search for points."""
        return is_match_text(self.position)

    def proofs(self) -> dict[int, int]:
        """The number of the proof that goes with each scored search."""
        if not self.has_proofs:
            return {}
        step = 1 + self.is_in_match
        return {it: it + step for it in self._valuing_searches()}

    def searches(self) -> list[int]:
        listed = self._valuing_searches()
        for_points = [it + 1 for it in listed] if self.is_in_match else []
        return [*listed, *for_points, *self.proofs().values()]

    def _valuing_searches(self) -> list[int]:
        own = [] if self.search is None else [self.search]
        played = [self.played.search] if self.played else []
        return [*own, *(search for _, search in self.moves or ()), *played]


class Pace(NamedTuple):
    workers: int
    nodes_per_second: int


class Found(NamedTuple):
    search: int
    finding: Finding
    final: bool  # False while its search goes on.
    pace: Pace | None = None  # Until then.
    proof: Proof | None = None

    @classmethod
    def load(cls, stored: Sequence[Any]) -> "Found":
        search, finding, final, pace, proof = cls(*stored)
        return cls(search, Finding.load(finding), final, pace and Pace(*pace), proof)

    def at_rest(self) -> "Found":
        """Without what holds only while workers search."""
        if not self.proof:
            return self._replace(pace=None)
        proof, moves = self.proof.copy(), [it.copy() for it in self.proof["moves"]]
        for move in moves:
            move["state"] = "open" if move["state"] == "searching" else move["state"]
        proof["moves"] = moves
        return self._replace(pace=None, proof=proof)


def save_found(ledger: Ledger, found: list[Found], guest: str | None = None) -> None:
    for _, of_a_chunk in groupby(found, lambda it: it.search // CHUNK):
        output = list(of_a_chunk)
        ledger.save_output(str(output[0].search), output)
        if guest:
            numbers = [it.search for it in output]
            ledger.save_output(f"{BY_GUEST}{guest}:{numbers[0]}", numbers)


class ListedSearches:
    """A job's searches, for its planner. It holds one chunk at a time."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._resumed = set(ledger.settings.get("resumed", ()))
        self._chunk: tuple[int, list[Any], list[Any] | None] = (-1, [], None)

    def fields(self, number: int) -> dict[str, Any]:
        """Those of a `Search`, with what the extended job found."""
        ledger, (index, offset) = self._ledger, divmod(number, CHUNK)
        if index != self._chunk[0]:
            known = ledger.read_input(f"known:{index}") if "extends" in ledger.settings else None
            self._chunk = index, ledger.read_input(f"searches:{index}"), known
        _, searches, known = self._chunk
        fields = dict(zip(Search._fields, searches[offset], strict=False))
        if known and known[offset]:
            fields |= {"known": known[offset], "resumes": number in self._resumed}
        return fields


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
            names = list(map(str, range(chunk * CHUNK, (chunk + 1) * CHUNK)))
            for record in filter(None, self._store.read_outputs(self._job.id, names)):
                wanted = (it for it in records.unpack(record) if it[0] in searches)
                for it in map(Found.load, wanted):
                    # A long search's last report stays behind, beside the batch that it ended in.
                    if it.final or it.search not in found:
                        found[it.search] = it
        if len(found) < len(searches):
            self._store.read(self._job.id)  # Raises if the job has been deleted meanwhile.
        if self._job.state != "running":
            return {n: it.at_rest() if it.pace else it for n, it in found.items()}
        return found

    def by_guests(self) -> set[int]:
        """The searches that guests have answered."""
        lists = self._store.parts_like(self._job.id, "output", f"{BY_GUEST}*").values()
        return {number for record in lists for number in records.unpack(record)}

    def proof_trees(self) -> dict[str, bytes]:
        """With those that it has inherited, since it may not have got to every search."""
        inherited = self._store.parts_like(self._job.id, "input", "proof:*")
        return inherited | self._store.parts_like(self._job.id, "output", "proof:*")
