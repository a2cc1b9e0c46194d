"""Checks an analysis, reads its positions, and takes over what an extended job has found."""

from collections.abc import Iterator
from itertools import chain, count
from typing import Any

from plyworks.inputs.lists import count_entries
from plyworks.inputs.matches import MatchReader, follow, read_position, with_match_rules
from plyworks.inputs.where import Line
from plyworks.jobs.submission import with_weights
from plyworks.kinds.analysis.forfeits import forfeits_in, read_forfeits, with_forfeits
from plyworks.kinds.analysis.search_list import SearchList, require_within_limit
from plyworks.kinds.analysis.specification import AnalysisExtension, AnalysisSpecification
from plyworks.kinds.analysis.stored import Chunks, StoredAnalysis
from plyworks.players.analysts import ANSWERED, Analyst, admit_analyst
from plyworks.records.reading import holds_records, recorded_games, recorded_rules
from plyworks.results import ReviewedForfeit
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks_engine.api.game import Game
from plyworks_engine.errors import InputError, placed
from plyworks_engine.games import is_built_in
from plyworks_engine.system.cores import usable_megabytes
from plyworks_engine.values.findings import Finding
from plyworks_workers.protocol.files import read_weights, weights_inputs
from plyworks_workers.protocol.history import History
from plyworks_workers.protocol.teams import require_room
from plyworks_workers.queue.members import Members
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks.searches import Search


def prepare(spec: AnalysisSpecification) -> Submission:
    spec = spec.model_copy(update={"rules": _rules(spec)})
    game = spec.where().open_game()
    analyst = None if spec.engine is None else Analyst.read(spec.engine, game)
    layout = SearchList(spec, analyst is not None)
    notes: list[str] = []
    forfeits: list[ReviewedForfeit] = []
    seat_counts = set()
    for line_number, stretches in _games(spec, game, notes, forfeits):
        seat_counts.add(stretches[0].positions[0].seats)
        if spec.review:
            layout.add_game(stretches, line_number)
        else:
            for line in stretches:
                layout.add_end_of(line, line_number, with_fills=spec.positions is None)
    if not layout.entries:
        raise InputError(
            "there is nothing to review: give the moves of a game"
            if spec.review
            else "there is no position to analyse: no line holds a position or moves"
        ).at("moves" if spec.positions is None else "positions")
    submission = with_forfeits(_submission(spec, game, layout, analyst), forfeits).noting(notes)
    if analyst:
        return analyst.enter(submission)
    return with_weights(submission, spec.weights, game, seat_counts)


def extend(store: JobStore, job: JobRecord, extension: AnalysisExtension) -> Submission:
    """The same entries under another limit, with what the job found of them."""
    spec = AnalysisSpecification.restore(job.settings)
    if spec.mode != "score" and extension.time is None:
        raise InputError(f"job {job.id} is to {spec.mode}, so only more time can extend it")
    stored = StoredAnalysis(store, job)
    spec = spec.model_copy(update={**dict(extension), "fresh": False})
    analyst = _same_analyst(store, job) if "analyst" in job.settings else None
    game, layout = spec.where().open_game(), SearchList(spec, analyst is not None)
    for entry in chain.from_iterable(stored.entries(range(job.settings["entries"]))):
        position = read_position(game, entry.position)
        history = History(*entry.history) if entry.history else None
        layout.add(position, entry.line, history, with_fills=bool(entry.outcome and entry.moves))
        if entry.played:
            layout.add_played(position, entry.played.number, entry.played.move)
    known = known_findings(stored, job, spec, layout.searches)
    submission = with_forfeits(_submission(spec, game, layout, analyst), read_forfeits(store, job))
    if analyst:
        answered = store.read_part(job.id, "output", ANSWERED)
        analyst.enter(
            submission, answered["fingerprint"] if answered else job.settings["analyst"]["bound_to"]
        )
    resumed = store.kept_tables(job.id) if lends_everything(job) else []
    submission.settings.update(extends=job.id, resumed=resumed)
    submission.inputs.update(known.inputs())
    submission.inputs.update(stored.proof_trees() if lends_everything(job) else {})
    if digest := job.settings.get("weights"):
        submission.settings["weights"] = digest
        submission.inputs.update(
            weights_inputs(read_weights(RedisTaskStore(store.redis), job.id, digest))
        )
    return submission


def _same_analyst(store: JobStore, job: JobRecord) -> Analyst:
    analyst = Analyst.of_job(store, job)
    if (program := analyst.program()) and job.settings["analyst"]["program"] not in (None, program):
        raise InputError(
            f"job {job.id} cannot be extended, since the engine {analyst.player['name']!r} has "
            "changed. Restore it, or submit a new job"
        )
    return analyst


def admit(store: JobStore, submission: Submission) -> None:
    """Refuses a table that a worker has no room for, and shipped code that one would not run."""
    admit_analyst(store, submission)
    wanted = AnalysisSpecification.restore(submission.settings).table_mb
    if wanted is None:
        return
    members = Members(store.redis).alive()
    memories = [it.megabytes for it in members if it.role != "orchestrator" and it.megabytes]
    # A local cluster, which is reached through a socket file, may have no worker up yet.
    if memories or "path" in store.redis.connection_pool.connection_kwargs:
        require_room(wanted, min(memories, default=usable_megabytes()))


def _submission(
    spec: AnalysisSpecification, game: Game, layout: SearchList, analyst: Analyst | None
) -> Submission:
    settings = {
        "variant": game.variant,
        "about": {"game": game.name, **game.describe(), **_own_roster(spec)},
        "full_width": game.full_width and not analyst,
        "mode": spec.mode,
        "fresh": spec.fresh,
        "review": spec.review,
        "task_nodes": spec.task_nodes,
        "entries": len(layout.entries),
        "searches": len(layout.searches),
        "options": spec.options(),
    }
    if layout.needs_annotation:
        settings["annotated"] = True
    inputs = layout.entries.inputs() | layout.searches.inputs()
    title = _title(spec, game, len(layout.entries))
    title += f", by {analyst.player['name']}" if analyst else ""
    return Submission("analyse", title, len(layout.searches), settings, inputs)


def _own_roster(spec: AnalysisSpecification) -> dict[str, str]:
    return {} if spec.roster is None else {"roster_text": spec.roster}


def _games(
    spec: AnalysisSpecification, game: Game, notes: list[str], forfeits: list[ReviewedForfeit]
) -> Iterator[tuple[int | None, list[Line]]]:
    """Each with its line in the user's file, as stretches of unbroken play."""
    if spec.positions is None:
        yield None, [follow(spec.where(), spec.match)]
        return
    if holds_records(spec.positions):
        with placed("positions"):
            for record, stretches in recorded_games(game, spec.positions, as_matches=spec.review):
                forfeits += forfeits_in(record, stretches) if spec.review else ()
                yield record.line, stretches
        return
    require_within_limit(count_entries(spec.positions))
    # A line with only moves starts where the job's other options say.
    names_a_start = spec.position or spec.armies or spec.match
    start = follow(spec.where(), spec.match).positions[-1] if names_a_start else None
    reader = MatchReader(game, notes, start, spec.review)
    reader.length = spec.match
    with placed("positions"):
        yield from ((number, [line]) for number, line in reader.read(spec.positions))


def _rules(spec: AnalysisSpecification) -> str | None:
    """Those that are named, or else those that records or a match bring with them."""
    lacks_rules = spec.rules is None and spec.where().game_class().rule_sets
    if lacks_rules and spec.positions and holds_records(spec.positions):
        with placed("positions"):
            return recorded_rules(spec.positions)
    return with_match_rules(spec.where(), spec.match, spec.positions or ()).rules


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


def lends_everything(job: JobRecord) -> bool:
    """Without a fingerprint, other rules or weights may have made a job's values and tables.

    The proofs of a built-in game hold all the same, because its rules do not change.
    """
    is_proof = job.settings["mode"] != "score"
    return bool(job.settings["fingerprint"]) or (
        is_proof and is_built_in(job.settings["variant"][0])
    )


def known_findings(
    stored: StoredAnalysis, job: JobRecord, spec: AnalysisSpecification, searches: Chunks[Any]
) -> Chunks[Finding | None]:
    """For each search, what the job found. It is `finished` if the new limit adds nothing."""
    known, full_width = Chunks[Finding | None]("known"), job.settings["full_width"]
    lends_all, lends_proofs = lends_everything(job), is_built_in(job.settings["variant"][0])
    had_proofs = next(stored.entries(range(1)))[0].has_proofs
    former_numbers = count()  # The extended job may be a review without proof searches.
    by_guests = stored.by_guests() if job.guest_work else set()
    adds_something = False
    surpluses = set()  # Of depth. The search of a move is one ply shallower than its position's.
    for chunk in searches.unpacked():
        listed = [Search(*it) for it in chunk]
        former = {
            it.number: next(former_numbers) for it in listed if had_proofs or not it.for_proof
        }
        found = stored.found(set(former.values()))
        findings = {new: found[old].finding for new, old in former.items() if old in found}
        for search in listed:
            finding = findings.get(search.number)
            # What a guest has proved, a host has confirmed. Its estimates are only its word.
            is_trusted = lends_all and former.get(search.number) not in by_guests
            if finding and not (
                is_trusted or ((lends_all or lends_proofs) and _is_proved(finding))
            ):
                # Only its nodes are passed on, so that the new search gets at least as far.
                finding = Finding(0, (), 0, None, None, finding.nodes, finished=False)
            elif finding and search.mode(spec.mode) == "score":
                is_deep_enough = search.depth is not None and finding.depth >= search.depth
                is_decided = all(_is_decided(it, full_width) for it in finding.lines or [finding])
                finding = finding._replace(finished=is_deep_enough or is_decided)
            if finding and search.depth is not None and not finding.proved:
                surpluses.add(finding.depth - search.depth)
            adds_something |= not (finding and finding.finished)
            known.append(finding)
    if not adds_something:
        raise _nothing_to_add(job, spec, surpluses)
    return known


def _is_proved(finding: Finding) -> bool:
    return all(it.proved for it in finding.lines or [finding])


def _is_decided(finding: Finding, full_width: bool) -> bool:
    """A selective search never gives a distance, however deep it goes."""
    return finding.plies is not None or (finding.proved is not None and not full_width)


def _nothing_to_add(job: JobRecord, spec: AnalysisSpecification, surpluses: set[int]) -> InputError:
    if not surpluses or spec.depth is None:
        return InputError(f"job {job.id} has proved all its values, so there is nothing to extend")
    reached = spec.depth + min(surpluses)
    return InputError(
        f"job {job.id} has reached depth {reached} already: give a depth of {reached + 1} or more"
    ).at("depth")
