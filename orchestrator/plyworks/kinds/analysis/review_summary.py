"""What a review has found in all its games: the wins thrown away, and the undecided moves.

Every page of a review gives both lists. So that no page reads the whole job, the planner stores
the output `review:N` for each stretch of positions that is finished.
"""

from collections import deque
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from plyworks.kinds.analysis.positions import batch_size, positions
from plyworks.results import AnalysedPosition, ThrownWin, UndecidedMoves
from plyworks.store.jobs import JobRecord, JobStore
from plyworks.store.ledger import Ledger
from plyworks_workers.protocol import records


class Summary(NamedTuple):
    thrown_wins: list[ThrownWin]
    # By the number of the first position of a game, or of a round of a match.
    undecided: list[tuple[int, UndecidedMoves]]


def summarise(entries: Iterable[AnalysedPosition], first: int) -> Summary:
    """`first` is the number of the first of these positions in the job."""
    thrown: list[ThrownWin] = []
    undecided: dict[int, UndecidedMoves] = {}
    for number, entry in enumerate(entries, first):
        played, line = entry["played"], entry["line"]
        if played["threw_win"]:
            thrown.append(
                {
                    "line": line,
                    "best_move": entry["best_move"],
                    "number": played["number"],
                    "seat": played["seat"],
                    "move": played["move"],
                    "position": entry["position"],
                }
            )
        if played["undecided"]:
            moves = undecided.setdefault(
                number - played["number"] + 1, {"line": line, "numbers": []}
            )
            moves["numbers"].append(played["number"])
            if "match" in entry:
                moves["round"] = entry["match"]["round"]
    return Summary(thrown, list(undecided.items()))


def whole_review(
    store: JobStore, job: JobRecord, part: slice | None
) -> tuple[list[ThrownWin], list[UndecidedMoves]]:
    """A stretch that the planner has left out is read here.

    For one `part` of a job that is still open, the lists go only as far as the job has got.
    """
    settings = job.settings
    stretches = _stretches(settings)
    if part and not job.ended:
        reached = job.done * settings["entries"] / settings["searches"]
        stretches = [it for it in stretches if it.start <= reached]
    stored = store.read_outputs(job.id, [f"review:{it.start}" for it in stretches])
    thrown: list[ThrownWin] = []
    undecided: dict[int, UndecidedMoves] = {}
    for stretch, record in zip(stretches, stored, strict=True):
        summary = Summary(*records.unpack(record)) if record else None
        # One that was stored without its positions counts as left out.
        if summary is None or not all("position" in it for it in summary.thrown_wins):
            summary = summarise(_read(store, job, stretch), stretch.start)
        thrown += summary.thrown_wins
        for game, moves in summary.undecided:
            if undecided.setdefault(game, moves) is not moves:  # It began in an earlier stretch.
                undecided[game]["numbers"] += moves["numbers"]
    return thrown, list(undecided.values())


class SummaryWriter:
    """The planner's side. What it leaves out, as after a restart, only costs a reader time."""

    def __init__(self, ledger: Ledger, done: int) -> None:
        settings = ledger.settings
        self._ledger = ledger
        self._searches_each = settings["searches"] / settings["entries"]
        stretches = _stretches(settings) if settings["review"] else []
        self._ahead = deque(it for it in stretches if not self._is_due(it, done))
        self._unfinished: deque[slice] = deque()
        self._stored_searches = done

    def save(self, done: int) -> None:
        """It reads what the last save has stored, and tries each stretch about twice."""
        store = JobStore(self._ledger.redis)
        while self._ahead and self._is_due(self._ahead[0], self._stored_searches):
            job = store.read(self._ledger.job_id)
            again = [self._unfinished.popleft() for _ in range(min(len(self._unfinished), 2))]
            for stretch in (*again, self._ahead.popleft()):
                entries = _read(store, job, stretch)
                if any(it["pending"] for it in entries):
                    self._unfinished.append(stretch)
                else:
                    summary = summarise(entries, stretch.start)
                    self._ledger.save_output(f"review:{stretch.start}", summary)
        self._stored_searches = done

    def _is_due(self, stretch: slice, done: int) -> bool:
        return bool(done >= stretch.stop * self._searches_each)


def _stretches(settings: dict[str, Any]) -> list[slice]:
    size, count = batch_size(settings), settings["entries"]
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def _read(store: JobStore, job: JobRecord, stretch: slice) -> list[AnalysedPosition]:
    return list(chain.from_iterable(positions(store, job, stretch)))
