"""Proved results, remembered across jobs. Mirror images share one entry."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Sequence

from plyworks_engine.api.game import Canonical, Game, Position
from plyworks_engine.games.fingerprints import rules_fingerprint
from plyworks_engine.values.findings import Finding, Mode
from plyworks_engine.values.scores import Verdict
from plyworks_workers.protocol import records
from plyworks_workers.protocol.store import TaskStore

DEFAULT_BOUND = 200_000

# Raise this when a fault in the rules or a search is fixed, so that no old result is trusted.
_GENERATION = 1

_MARKED = records.pack([])
_FOR_THE_RIVAL: dict[Verdict | None, Verdict] = {"win": "loss", "loss": "win", "draw": "draw"}

_log = logging.getLogger(__name__)


class Subject:
    """A position and the seat whose value is wanted."""

    def __init__(self, position: Position, seat: int) -> None:
        self.canonical: Canonical = position.canonical()
        self.rules = _rules(position.game)
        self._seat = seat

    def key(self, mode: Mode, seat: int | None = None) -> bytes:
        name = f"{mode} {self.rules} {seat or self._seat} {self.canonical.position.text}"
        return hashlib.blake2b(name.encode(), digest_size=16).digest()

    def keys_that_answer(self, mode: Mode) -> list[bytes]:
        return [self.key("solve"), self.key("prove")] if mode == "prove" else [self.key("solve")]

    def finding(self, record: bytes) -> Finding:
        score, line, depth, proved, plies, *_ = records.unpack(record)
        pv = tuple(map(self.canonical.from_canonical, line))
        return Finding(score, pv, depth, proved, plies, nodes=0, finished=True)


def has_proofs(store: TaskStore, game: Game) -> bool:
    """Whether anything has been proved under these rules, which spares most lookups."""
    return store.read_proofs([_marker(_rules(game))]) != [None]


def proved_before(
    store: TaskStore, positions: Sequence[Position], seat: int | None = None
) -> list[Finding | None]:
    """The most that is remembered of each position, for this seat or else for the one to move.

    With two seats, what was proved for the rival counts too.
    """
    subjects = [Subject(it, seat or it.seat) for it in positions]
    wanted: list[tuple[int, bytes, bool]] = []
    for index, (position, subject) in enumerate(zip(positions, subjects, strict=True)):
        for mode in ("solve", "prove"):
            wanted.append((index, subject.key(mode), False))
            if position.seats == 2:
                wanted.append((index, subject.key(mode, 3 - (seat or position.seat)), True))
    found: list[Finding | None] = [None] * len(positions)
    stored = store.read_proofs([key for _, key, _ in wanted])
    for (index, _, is_the_rivals), record in zip(wanted, stored, strict=True):
        if record and not found[index] and (it := subjects[index].finding(record)).proved:
            turned = it._replace(score=-it.score, proved=_FOR_THE_RIVAL[it.proved])
            found[index] = turned if is_the_rivals else it
    return found


def proved_positions(stored: Iterable[bytes], game: Game) -> Iterator[str]:
    """The canonical positions of those records that are of this game and that name them."""
    rules = _rules(game)
    for fields in map(records.unpack, stored):
        if fields[5:6] == [rules]:
            yield fields[6]


def _rules(game: Game) -> str:
    return f"{_GENERATION} {rules_fingerprint(game)}"


def _marker(rules: str) -> bytes:
    """Stored with every result of these rules. It sorts after them, so it is dropped last."""
    return b"\xff" * 16 + rules.encode()


class ProofMemory:
    """A batch's view of the memory: `load`, then `recall` and `remember`, then `save`.

    The memory only saves time, so a failure of the store is logged and ignored.
    """

    def __init__(self, store: TaskStore) -> None:
        self._store = store
        self._known: dict[bytes, bytes] = {}
        self._used: dict[bytes, bytes] = {}

    def load(self, subjects: Sequence[Subject], mode: Mode) -> None:
        wanted = [key for subject in subjects for key in subject.keys_that_answer(mode)]
        try:
            stored = self._store.read_proofs(wanted)
        except self._store.error as error:
            _log.warning("cannot read remembered results: %s", error)
            stored = []
        self._known = {key: record for key, record in zip(wanted, stored, strict=False) if record}

    def recall(self, subject: Subject, mode: Mode) -> Finding | None:
        for key in subject.keys_that_answer(mode):
            if record := self._known.get(key):
                self._used[key] = record
                self._used[_marker(subject.rules)] = _MARKED
                return subject.finding(record)
        return None

    def remember(self, subject: Subject, mode: Mode, finding: Finding) -> None:
        line = [subject.canonical.to_canonical(move) for move in finding.pv]
        value = finding.score, line, finding.depth, finding.proved, finding.plies
        record = records.pack((*value, subject.rules, subject.canonical.position.text))
        key = subject.key(mode)
        self._known[key] = self._used[key] = record
        self._used[_marker(subject.rules)] = _MARKED

    def save(self) -> None:
        used = self._used
        self._known, self._used = {}, {}
        try:
            if used:
                self._store.save_proofs(used)
        except self._store.error as error:
            _log.warning("cannot store proved results: %s", error)
