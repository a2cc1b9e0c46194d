"""Proved results, remembered across jobs. Mirror images share one entry."""

import hashlib
import logging
from collections.abc import Sequence

from plyworks_engine.api.game import Canonical, Position
from plyworks_engine.games.fingerprints import rules_fingerprint
from plyworks_engine.values.findings import Finding, Mode
from plyworks_workers.protocol import records
from plyworks_workers.protocol.store import TaskStore

DEFAULT_BOUND = 200_000

# Raise this when a fault in the rules or a search is fixed, so that no old result is trusted.
_GENERATION = 1

_log = logging.getLogger(__name__)


class Subject:
    """A position and the seat whose value is wanted."""

    def __init__(self, position: Position, seat: int) -> None:
        self.canonical: Canonical = position.canonical()
        rules = rules_fingerprint(position.game)
        self._name = f"{_GENERATION} {rules} {seat} {self.canonical.position.text}"

    def key(self, mode: Mode) -> bytes:
        return hashlib.blake2b(f"{mode} {self._name}".encode(), digest_size=16).digest()

    def keys_that_answer(self, mode: Mode) -> list[bytes]:
        return [self.key("solve"), self.key("prove")] if mode == "prove" else [self.key("solve")]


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
                score, line, depth, proved, plies = records.unpack(record)
                pv = tuple(map(subject.canonical.from_canonical, line))
                return Finding(score, pv, depth, proved, plies, nodes=0, finished=True)
        return None

    def remember(self, subject: Subject, mode: Mode, finding: Finding) -> None:
        line = [subject.canonical.to_canonical(move) for move in finding.pv]
        record = records.pack((finding.score, line, finding.depth, finding.proved, finding.plies))
        key = subject.key(mode)
        self._known[key] = self._used[key] = record

    def save(self) -> None:
        used = self._used
        self._known, self._used = {}, {}
        try:
            if used:
                self._store.save_proofs(used)
        except self._store.error as error:
            _log.warning("cannot store proved results: %s", error)
