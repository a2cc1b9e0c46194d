"""A tune's result, or what is known of it so far."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from plyworks.jobs.kind import totals
from plyworks.kinds.tournament import warnings
from plyworks.kinds.tournament.provenance import Provenance
from plyworks.kinds.tournament.standings import pair_counts
from plyworks.kinds.tournament.stored import Outputs, read_outputs
from plyworks.kinds.tuning.openbench import write_line
from plyworks.kinds.tuning.planner import TuningState
from plyworks.results import ParameterPath, TuneMatch, TuneResult
from plyworks.stats.pairs import estimate, score_margin
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.spsa import MINUS, PLUS, START, TUNED, Parameter
from plyworks_workers.tournaments.stored import sixths

_AT_AN_END = 0.02  # Of the range.
_PAIRS_TO_JUDGE_BY = 20
_NAMED_AT_AN_END = 10


def report(store: JobStore, job: JobRecord) -> TuneResult:
    outputs = read_outputs(store, job)
    found = store.read_outputs(job.id, ["course", "path"])
    stored, path = (it and records.unpack(it) for it in found)
    course, games_a_pair = TuningState.restore(stored, job.settings), job.settings["schedule"][1]
    spsa = course.spsa(job.settings)
    parameters = spsa.parameters
    values = {it.name: it.written(x) for it, x in zip(parameters, course.estimate(), strict=True)}
    games, *paths = zip([0, *(it.start for it in parameters)], *(path or ()), strict=True)
    provenance = Provenance(store, job)
    return {
        **outputs.overview(),
        "player": job.settings["described"][0],
        "pairs": course.games // games_a_pair,
        "budget": spsa.pairs,
        "parameters": values,
        "options": _toml_line(values),
        "openbench": [write_line(it._replace(start=values[it.name])) for it in parameters],
        "path_pairs": [round(it / games_a_pair, 2) for it in games],
        "paths": [_path(*each) for each in zip(parameters, paths, strict=True)],
        "closing_match": _closing_match(outputs),
        **provenance.document(),
        "warnings": [
            *warnings.forfeits(outputs),
            *warnings.disputed_claims(outputs),
            *provenance.warnings(),
            *warnings.reused_openings(outputs),
            *_no_difference(outputs),
            *(_at_an_end(parameters, values) if course.summed else ()),
        ],
        **totals(job),
    }


def _toml_line(values: dict[str, float]) -> str:
    def key(name: str) -> str:
        return (
            name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)
        )

    return f"options = {{ {', '.join(f'{key(name)} = {it}' for name, it in values.items())} }}"


def _path(parameter: Parameter, values: tuple[float, ...]) -> ParameterPath:
    exact = parameter._replace(is_whole=False)
    return {
        "name": parameter.name,
        "start": parameter.written(parameter.start),
        "min": parameter.written(parameter.min),
        "max": parameter.written(parameter.max),
        "values": [exact.written(it) for it in values],
    }


def _closing_match(outputs: Outputs) -> TuneMatch | None:
    """From the side of the tuned values. Only two seats have an Elo."""
    scores: Counter[float] = Counter()
    for pairs in outputs.pairs:
        if pairs.is_complete and TUNED in pairs.games[0][0]:
            taken = sum(sixths(scorers, seats.index(TUNED) + 1) for seats, scorers in pairs.games)
            scores[taken / (6 * len(pairs.games))] += pairs.times
    if not (count := scores.total()):
        return None
    mean = sum(score * times for score, times in scores.items()) / count
    counts = pair_counts(outputs).get((TUNED, START))
    lead = estimate([it * outputs.distinct_share() for it in counts]) if counts else None
    elo, elo_95, los, note = lead or (None, None, None, None)
    return {
        "pairs": count,
        "score": mean,
        "score_95": score_margin(scores),
        "par": 1 / outputs.settings["schedule"][0],
        "elo": elo,
        "elo_95": elo_95,
        "los": los,
        "note": note,
    }


def _no_difference(outputs: Outputs) -> Iterator[str]:
    played = [it for it in outputs.pairs if it.is_complete and PLUS in it.games[0][0]]
    leads = (
        sum(
            sixths(scorers, seats.index(PLUS) + 1) - sixths(scorers, seats.index(MINUS) + 1)
            for seats, scorers in it.games
        )
        for it in played
    )
    if sum(it.times for it in played) >= _PAIRS_TO_JUDGE_BY and not any(leads):
        yield (
            "Every pair was split, so nothing was learnt: either the options do not change the "
            "play, or the openings decide the games."
        )


def _at_an_end(parameters: list[Parameter], values: dict[str, float]) -> Iterator[str]:
    found = [
        (it.name, end)
        for it in parameters
        for end in ("min", "max")
        if not it.is_held
        and abs(values[it.name] - getattr(it, end)) <= _AT_AN_END * (it.max - it.min)
    ]
    for name, end in found[:_NAMED_AT_AN_END]:
        yield f"{name} is at its {end}: the best value may lie beyond."
    if rest := found[_NAMED_AT_AN_END:]:
        yield f"The same holds for {len(rest):,} more."
