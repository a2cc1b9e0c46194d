"""Checks an analysis job, and lays it out as a flat list of searches.

Every position to report on becomes an entry, which names the searches that it is made from. So the
planner knows nothing of --all-moves or --review.
"""

from collections.abc import Iterator
from itertools import chain

from plyworks.analysis.extension import known_findings
from plyworks.analysis.layout import Chunks, Entry, Played
from plyworks.analysis.specification import AnalysisExtension, AnalysisSpecification
from plyworks.analysis.stored import StoredAnalysis
from plyworks.inputs.lists import ListReader, count_entries
from plyworks.inputs.where import Line, outcome_document
from plyworks.records.reading import holds_records, recorded_lines, recorded_rules
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks_engine.errors import InputError, placed
from plyworks_engine.game import Game, Position
from plyworks_engine.games import version_of
from plyworks_workers.host.cores import usable_megabytes
from plyworks_workers.queue.members import Members
from plyworks_workers.teams.orders import require_room

MAX_SEARCHES = 1_000_000


def prepare(spec: AnalysisSpecification) -> Submission:
    lacks_rules = spec.rules is None and spec.where().game_class().rule_sets
    if lacks_rules and spec.positions and holds_records(spec.positions):
        with placed("positions"):
            spec = spec.model_copy(update={"rules": recorded_rules(spec.positions)})
    game = spec.where().open_game()
    layout = _Layout(spec)
    notes: list[str] = []
    for line_number, line in _lines(spec, game, notes):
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
    return _submission(spec, game, layout).noting(notes)


def extend(store: JobStore, job: JobRecord, extension: AnalysisExtension) -> Submission:
    """The same entries under another limit, with what the job found of them."""
    spec = AnalysisSpecification.restore(job.settings)
    if spec.mode != "score" and extension.time is None:
        raise InputError(f"job {job.id} is to {spec.mode}, so only more time can extend it")
    then, now = job.settings.get("game_version", ""), version_of(job.settings["variant"][0])
    if then != now:
        raise InputError(
            f"job {job.id} searched version {then} of its game, and this is {now or 'missing'}: "
            "the rules may differ, so start a new analysis"
        )
    stored = StoredAnalysis(store, job)
    all_moves = next(stored.entries(range(1)))[0].moves is not None
    spec = spec.model_copy(update={**dict(extension), "all_moves": all_moves, "fresh": False})
    game, layout = spec.where().open_game(), _Layout(spec)
    for entry in chain.from_iterable(stored.entries(range(job.settings["entries"]))):
        position = game.parse_position(entry.position)
        layout.add(position, entry.line)
        if entry.played:
            layout.add_played(position, entry.played.number, entry.played.move)
    known = known_findings(stored, job, spec, layout.searches)
    submission = _submission(spec, game, layout)
    submission.settings.update(extends=job.id, resumed=store.kept_tables(job.id))
    submission.inputs.update(known.inputs())
    return submission


def admit(store: JobStore, submission: Submission) -> None:
    """Refuses a table that a worker has no room for."""
    wanted = AnalysisSpecification.restore(submission.settings).table_mb
    if wanted is None:
        return
    members = Members(store.redis).alive()
    memories = [it.megabytes for it in members if it.role != "orchestrator" and it.megabytes]
    # A local cluster, which is reached through a socket file, may have no worker up yet.
    if memories or "path" in store.redis.connection_pool.connection_kwargs:
        require_room(wanted, min(memories, default=usable_megabytes()))


def _submission(spec: AnalysisSpecification, game: Game, layout: "_Layout") -> Submission:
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
        "options": spec.options(),
    }
    if version := version_of(game.name):
        settings["game_version"] = version
    inputs = layout.entries.inputs() | layout.searches.inputs()
    title = _title(spec, game, len(layout.entries))
    return Submission("analyse", title, len(layout.searches), settings, inputs)


def _own_roster(spec: AnalysisSpecification) -> dict[str, str]:
    return {} if spec.roster is None else {"roster_text": spec.roster}


def _lines(
    spec: AnalysisSpecification, game: Game, notes: list[str]
) -> Iterator[tuple[int | None, Line]]:
    if spec.positions is None:
        yield None, spec.where().line()
        return
    if holds_records(spec.positions):
        with placed("positions"):
            yield from recorded_lines(game, spec.positions)
        return
    _require_within_limit(count_entries(spec.positions))
    # A line with only moves starts where the job's other options say.
    default_start = spec.where().reached() if spec.position or spec.armies else None
    with placed("positions"):
        yield from ListReader(game, notes, default_start, spec.review).read(spec.positions)


class _Layout:
    def __init__(self, spec: AnalysisSpecification) -> None:
        self._spec = spec
        self.entries = Chunks[Entry]("entries")
        self.searches = Chunks[tuple[object, ...]]("searches")  # Each the start of a `Search`.

    def add_game(self, line: Line, line_number: int | None) -> None:
        for number, move in enumerate(line.moves, start=1):
            self.add(line.positions[number - 1], line_number)
            self.add_played(line.positions[number - 1], number, move)

    def add_played(self, before: Position, number: int, move: str) -> None:
        """Gives the last entry the move that its game went on with."""
        entry = self.entries.latest[-1]
        search = dict(entry.moves or ()).get(move)
        if search is None:
            search = self._search(before.after(move), before.seat, plies_in=1)
        self.entries.latest[-1] = entry._replace(played=Played(number, move, search))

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
        self.searches.append((number, position.text, seat, depth, nodes, seconds))
        return number


def _require_within_limit(searches: int) -> None:
    if searches > MAX_SEARCHES:
        raise InputError(
            f"a job takes at most {MAX_SEARCHES:,} searches, counting each move that is valued: "
            "divide the positions between several jobs"
        )


def _title(spec: AnalysisSpecification, game: Game, entries: int) -> str:
    words = [game.name if game.variant.rules is None else f"{game.name} ({game.variant.rules})"]
    words += [spec.mode] if spec.mode != "score" else []
    words += [f"depth {spec.depth}"] if spec.depth else []
    words += [f"{spec.node_limit:,} nodes"] if spec.node_limit else []
    words += [f"{spec.time:g} s"] if spec.time else []
    words += ["all moves"] if spec.all_moves else []
    words += [f"{spec.lines} lines"] if (spec.lines or 0) > 1 else []
    words += ["review"] if spec.review else []
    words += [f"{entries:,} positions"] if entries > 1 else []
    return ", ".join(words)
