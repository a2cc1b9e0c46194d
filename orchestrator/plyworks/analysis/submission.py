"""Checks an analysis job, and lays it out as a flat list of searches.

Every position to report on becomes an entry, which names the searches that it is made from. So the
planner knows nothing of --all-moves or --review.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, Self

from pydantic import Field, model_validator

from plyworks.analysis.layout import CHUNK, Entry, Played
from plyworks.inputs.text_files import meaningful_lines
from plyworks.inputs.where import Line, listed_lines, outcome_document
from plyworks.jobs.specification import GameSpecification
from plyworks.records.reading import holds_records, recorded_lines, recorded_rules
from plyworks.store.jobs import Submission
from plyworks_engine.errors import InputError
from plyworks_engine.game import Game, Position
from plyworks_engine.questions import MAX_DEPTH, Mode
from plyworks_workers.analysis.searches import Search
from plyworks_workers.queue import records

DEFAULT_NODES = 1_000_000
DEFAULT_TASK_NODES = 4_000_000
MAX_SEARCHES = 1_000_000


class AnalysisSpecification(GameSpecification):
    positions: list[str] | None = None  # The lines of a file.
    depth: int | None = Field(None, ge=1, le=MAX_DEPTH)
    nodes: int | None = Field(None, ge=1, le=10**15)
    time: float | None = Field(None, gt=0, le=366 * 86_400)
    solve: bool = False
    prove: bool = False
    all_moves: bool = False
    review: bool = False
    fresh: bool = False
    task_nodes: int = Field(DEFAULT_TASK_NODES, ge=100, le=10**12)

    @model_validator(mode="after")
    def _has_one_limit_and_one_source(self) -> Self:
        given = [name for name in ("depth", "nodes", "solve", "prove") if getattr(self, name)]
        if self.time is not None and self.mode == "score":
            given.append("time")
        if len(given) > 1:
            raise ValueError(
                f"{' and '.join(given)} cannot go together: choose one of depth, nodes, time, "
                "prove and solve (time can also limit prove or solve)"
            )
        if self.positions is not None and self.moves:
            raise ValueError("give either moves or a list of positions, not both")
        return self

    @property
    def mode(self) -> Mode:
        return "solve" if self.solve else "prove" if self.prove else "score"

    @property
    def node_limit(self) -> int | None:
        unlimited = self.mode == "score" and self.depth is None and self.time is None
        return self.nodes or (DEFAULT_NODES if unlimited else None)


SPECIFICATION = AnalysisSpecification


def prepare(fields: Mapping[str, Any]) -> Submission:
    spec = AnalysisSpecification.check(fields)
    is_kamisado = spec.game.strip().lower() == "kamisado"
    if is_kamisado and spec.rules is None and spec.positions and holds_records(spec.positions):
        spec = spec.model_copy(update={"rules": recorded_rules(spec.positions)})
    game = spec.where().open_game()
    layout = _Layout(spec)
    for line_number, line in _lines(spec, game):
        if spec.review:
            layout.add_game(line, line_number)
        else:
            layout.add(line.positions[-1], line_number)
    if not layout.entries:
        raise InputError(
            "there is nothing to review: give the moves of a game"
            if spec.review
            else "there is no position to analyse: no line holds a position or moves"
        )
    settings = {
        "variant": game.variant,
        "about": {"game": game.name, **game.describe(), **_own_roster(spec)},
        "full_width": game.full_width,
        "mode": spec.mode,
        "fresh": spec.fresh,
        "review": spec.review,
        "task_nodes": spec.task_nodes,
        "entries": len(layout.entries),
        "searches": len(layout.searches),
    }
    inputs = _chunks("entries", layout.entries) | _chunks("searches", layout.searches)
    title = _title(spec, game, len(layout.entries))
    return Submission("analyse", title, len(layout.searches), settings, inputs)


def _own_roster(spec: AnalysisSpecification) -> dict[str, str]:
    return {} if spec.roster is None else {"roster_text": spec.roster}


def _lines(spec: AnalysisSpecification, game: Game) -> Iterator[tuple[int | None, Line]]:
    if spec.positions is None:
        yield None, spec.where().line()
        return
    if holds_records(spec.positions):
        yield from recorded_lines(game, spec.positions)
        return
    texts = list(meaningful_lines(spec.positions))
    _require_within_limit(len(texts))
    # A line with only moves starts where the job's other options say.
    default_start = spec.where().reached() if spec.position or spec.armies else None
    yield from listed_lines(game, texts, default_start)


class _Layout:
    def __init__(self, spec: AnalysisSpecification) -> None:
        self._spec = spec
        self.entries: list[Entry] = []
        self.searches: list[Search] = []

    def add_game(self, line: Line, line_number: int | None) -> None:
        steps = zip(line.moves, pairwise(line.positions), strict=True)
        for number, (move, (before, after)) in enumerate(steps, start=1):
            self.add(before, line_number)
            entry = self.entries[-1]
            search = dict(entry.moves or ()).get(move)
            if search is None:
                search = self._search(after, before.seat, plies_in=1)
            self.entries[-1] = entry._replace(played=Played(number, move, search))

    def add(self, position: Position, line_number: int | None) -> None:
        seat, own, moves = position.seat, None, None
        if self._spec.all_moves:
            legal = position.legal_moves()
            moves = [(m, self._search(position.after(m), seat, 1, len(legal))) for m in legal]
        if not moves:
            own = self._search(position, seat)
        outcome = outcome_document(position)
        self.entries.append(Entry(position.text, seat, line_number, outcome, own, moves, None))

    def _search(self, position: Position, seat: int, plies_in: int = 0, shares: int = 1) -> int:
        """Adds a search, with its share of its entry's limits, and returns its number."""
        spec, number = self._spec, len(self.searches)
        _require_within_limit(number + 1)
        depth = None if spec.depth is None else spec.depth - plies_in
        nodes = None if spec.node_limit is None else max(spec.node_limit // shares, 1)
        seconds = None if spec.time is None else spec.time / shares
        self.searches.append(Search(number, position.text, seat, depth, nodes, seconds))
        return number


def _require_within_limit(searches: int) -> None:
    if searches > MAX_SEARCHES:
        raise InputError(
            f"a job takes at most {MAX_SEARCHES:,} searches, counting each move that is valued: "
            "divide the positions between several jobs"
        )


def _chunks(name: str, items: Sequence[object]) -> dict[str, bytes]:
    starts = range(0, len(items), CHUNK)
    return {f"{name}:{i // CHUNK}": records.pack(items[i : i + CHUNK]) for i in starts}


def _title(spec: AnalysisSpecification, game: Game, entries: int) -> str:
    words = [game.name if game.variant.rules is None else f"{game.name} ({game.variant.rules})"]
    words += [spec.mode] if spec.mode != "score" else []
    words += [f"depth {spec.depth}"] if spec.depth else []
    words += [f"{spec.node_limit:,} nodes"] if spec.node_limit else []
    words += [f"{spec.time:g} s"] if spec.time else []
    words += ["all moves"] if spec.all_moves else []
    words += ["review"] if spec.review else []
    words += [f"{entries:,} positions"] if entries > 1 else []
    return ", ".join(words)
