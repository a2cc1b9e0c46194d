"""How soon a cheating guest is caught, and what checking costs the hosts in CPU time."""

import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support import parts
from plyworks.scheduler.guest_checks import GuestChecks
from plyworks.store.guest_results import replace_results
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from tests.support import guest_checks as support

_KAMISADO = {"game": "kamisado", "rules": "official"}


def _tournament(place: dict[str, str], nodes: int, pairs: int) -> dict[str, object]:
    players = [{"name": "one", "nodes": nodes}, {"name": "other", "nodes": nodes // 2}]
    return {"kind": "tournament", **place, "players": players, "pairs": pairs}


def _analysis(game: str, nodes: int, count: int) -> dict[str, object]:
    """Of positions a few random moves into a game."""
    rules, random = open_game(Variant(game)), Random(1)
    positions: list[str] = []
    while len(positions) < count:
        position = rules.random_setup(random, 2)
        for _ in range(random.randint(2, 8)):
            if position.outcome is None:
                position = position.after(random.choice(position.legal_moves()))
        positions += [] if position.outcome else [position.text]
    return {"kind": "analyse", "game": game, "positions": positions, "nodes": nodes}


def measure(options: Options) -> Iterator[Figure]:
    with cluster(workers=1) as client:
        stand_ins = support.StandIns(replace(parts.redis_address(client), database=1).connect())
        yield from _catching(stand_ins, options.size(2_000, 5))
        GuestChecks.random = Random(1)
        size = options.size(20, 2)
        for name, fields in {
            "Kamisado, 2,000 nodes a move": _tournament(_KAMISADO, 2_000, 10 * size),
            "Kamisado, 100,000 nodes a move": _tournament(_KAMISADO, 100_000, 2 * size),
            "SpecDescent, 10,000 nodes a move": _tournament({"game": "specdescent"}, 10_000, size),
            "Kamisado, searches of 100,000 nodes": _analysis("kamisado", 100_000, 10 * size),
            "SpecDescent, searches of 50,000 nodes": _analysis("specdescent", 50_000, 5 * size),
        }.items():
            yield from _costs(stand_ins, name, fields)
        yield _replacing(stand_ins, options.size(10_000, 200))


def _catching(stand_ins: support.StandIns, runs: int) -> Iterator[Figure]:
    games, searches = _tournament(_KAMISADO, 500, 100), _analysis("specdescent", 500, 100)
    for seed, (name, fields, cheat) in enumerate(
        [
            ("a flipped result", games, support.flipped_result),
            ("another legal game", games, support.another_game),
            ("a changed score in a game", games, support.changed_score),
            ("a changed score of a search", searches, support.changed_answer),
        ]
    ):
        found = support.tasks_until_caught(stand_ins, fields, cheat, runs, seed=seed)
        caught = [it for it in found if it]
        case = f"{name} in one task of ten"
        yield Figure(f"{case}: caught within 200", 100 * len(caught) / runs, "%", at_least=95)
        yield Figure(f"{case}: median", statistics.median(it or 201 for it in found), "tasks")
    found = support.tasks_until_caught(stand_ins, games, support.honest, runs // 5)
    yield Figure(f"honest guests caught in {len(found):,} runs", sum(map(bool, found)), at_most=0)


def _costs(stand_ins: support.StandIns, name: str, fields: dict[str, object]) -> Iterator[Figure]:
    """Without the sample, which is a sixth of what repeats, and which guests can take."""
    guests = dict.fromkeys(("ada", "bob", "cai"), support.honest)
    for _ in range(2):  # The first loads the code.
        stand_ins.cpu.clear()
        stand_ins.finish(stand_ins.submit(fields), guests, crashes=0)
    cpu = stand_ins.cpu
    checking = 100 * (cpu["examining"] + cpu["confirming"]) / max(cpu["guests"], 1e-9)
    yield Figure(f"{name}: checks, of the guests' CPU time", checking, "%")


def _replacing(stand_ins: support.StandIns, pairs: int) -> Figure:
    stand_ins.item_seconds = 0.002
    job_id = stand_ins.submit(_tournament(_KAMISADO, 20, pairs))
    run = stand_ins.load(job_id)
    stand_ins.perform(run, run.open_task(1))
    stand_ins.perform(run, run.open_guest_task("eve", 2))
    run.store(stand_ins.fence)
    stand_ins.finish(job_id, crashes=0)
    replace_results(stand_ins.redis, "eve")
    started = time.process_time()
    stand_ins.load(job_id).absorb_results()
    each = 1e6 * (time.process_time() - started) / (2 * pairs)
    return Figure("the orchestrator's time to start a job again, for each game", each, "µs")
