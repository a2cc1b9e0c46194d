"""The checks of a kernel against its referee, and of the searches. It loads Numba."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, cast

import numba
import numpy as np

from plyworks_engine.api.game import Position
from plyworks_engine.compiler.loading import load_kernel
from plyworks_engine.conformance.sample import Sample, require
from plyworks_engine.engine import Engine
from plyworks_engine.native.pointers import words_at
from plyworks_engine.search import hooks, plain
from plyworks_engine.values.findings import SEARCHES, Finding, Limits
from plyworks_engine.values.scores import final_score

_compiled = cast(Callable[[Callable[..., Any]], Callable[..., Any]], numba.njit)
_ROOM = np.zeros(64 * hooks.MAX_MOVES, np.int64)  # Far more than a kernel may use.


@_compiled
def _facts(state: Any, seat: int) -> tuple[int, int, int]:
    return hooks.result(state, seat), hooks.mover(state), hooks.key(state)


@_compiled
def _list_moves(state: Any, address: int) -> int:
    return hooks.list_moves(state, words_at(address))


@_compiled
def _play(state: Any, move: int) -> Any:
    return hooks.play(state, move)


@cache
def _engine() -> Engine:
    return Engine(table_mb=4)


def _states(sample: Sample, most: int | None = None) -> Iterator[tuple[Position, Any]]:
    for position in sample.unfinished(most):
        if position.game.has_kernel_for("score"):
            yield position, load_kernel(position.game.name).kernel.encode(position)


def _moves(position: Position, state: Any) -> dict[str, int]:
    kernel = load_kernel(position.game.name).kernel
    numbers = _ROOM[: _list_moves(state, _ROOM.ctypes.data)].tolist()
    require(len(numbers) <= hooks.MAX_MOVES, f"a kernel has at most {hooks.MAX_MOVES} moves")
    require(all(0 < it <= hooks.MOVE_MASK for it in numbers), "a move is from 1 to 2**20 - 1")
    texts = [kernel.write_move(position, it) for it in numbers]
    require(sorted(texts) == sorted(position.legal_moves()), f"the kernel lists {' '.join(texts)}")
    return dict(zip(texts, numbers, strict=True))


def _require_alike(position: Position, state: Any, when: str) -> None:
    for seat in range(1, position.seats + 1):
        result, mover, _ = _facts(state, seat)
        due = final_score(position, seat)
        is_same = result == (hooks.ONGOING if due is None else due)
        require(is_same, f"{when} the kernel's result for seat {seat} is {result}, not {due}")
        require(position.outcome or mover == position.seat, f"{when} its mover is {mover}")
    if position.outcome and not position.outcome.winner:
        require(load_kernel(position.game.name).kernel.has_draws, "`has_draws` must be True")


def the_kernel_has_the_same_moves_and_results(sample: Sample) -> None:
    for position, state in _states(sample):
        _require_alike(position, state, "here")
        moves = _moves(position, state)
        for move in sample.random.sample(sorted(moves), min(len(moves), 2)):
            _require_alike(position.after(move), _play(state, moves[move]), f"after {move}")
    for *_, before, last in (game for game in sample.games if len(game) > 1):
        if last.game.has_kernel_for("score"):
            sample.position, state = before, load_kernel(last.game.name).kernel.encode(before)
            for move, number in _moves(before, state).items():
                _require_alike(before.after(move), _play(state, number), f"after {move}")


def the_kernel_counts_the_same_lines(sample: Sample) -> None:
    for position, _ in _states(sample, 120):
        width = len(position.legal_moves())
        depth = 1 if width > 30 else 2 if width > 12 or position.seats > 2 else 3
        counted, due = _engine().perft(position, depth), plain.perft(position, depth, bool)
        require(counted == due, f"perft {depth} is {counted} and not {due}")


def only_mirror_images_share_a_key(sample: Sample) -> None:
    owners: dict[tuple[type, int], Position] = {}
    for position, state in _states(sample):
        key, game = _facts(state, 1)[2], position.game
        again = load_kernel(game.name).kernel.encode(game.parse_position(position.text))
        require(_facts(again, 1)[2] == key, "equal positions must have the same key")
        other = owners.setdefault((type(state), key), position)
        is_same = other is position or other.canonical().position == position.canonical().position
        require(is_same, f"it has the key of {other.text!r} under {other.game.identity}")


def shortcuts_in_the_kernel_change_no_proved_value(sample: Sample) -> None:
    late = [it for game in sample.games for it in game[-9:-1] if it.game.has_kernel_for("score")]
    for position in sample.through(sample.random.sample(late, min(len(late), 40))):
        due = plain.analyse(position, "solve", Limits(nodes=1_500), position.seat)
        for mode in SEARCHES:
            found = _engine().analyse(position, mode, Limits(nodes=20_000), keep_tables=False)
            claim = f"the {mode} search finds a {found.proved} in {found.plies} plies"
            truth = f"the referee a {due.proved} in {due.plies}"
            for ours, theirs in ((found.proved, due.proved), (found.plies, due.plies)):
                require(None in (ours, theirs) or ours == theirs, f"{claim}, and {truth}")
            is_too_soon = found.plies and not due.proved and found.plies <= due.depth
            require(not is_too_soon, f"{claim}, and the referee none within {due.depth}")


def every_search_gives_a_legal_line_and_repeats(sample: Sample) -> None:
    for position in sample.unfinished(20):
        for mode in SEARCHES:
            nodes = 2_000 if position.game.has_kernel_for(mode) else 300
            first, second = (
                _engine().analyse(position, mode, Limits(nodes=nodes), keep_tables=False)
                for _ in range(2)
            )
            require(first == second, f"two {mode} searches differ")
            require(first.nodes < 2 * nodes, f"the {mode} search took {first.nodes} nodes")
            _check_line(position, first)


def _check_line(position: Position, finding: Finding) -> None:
    seat, line = position.seat, " ".join(finding.pv)
    require(finding.pv, "a search found no move")
    for move in finding.pv:
        require(move in position.legal_moves(), f"the line {line} is illegal")
        position = position.after(move)
    if finding.plies is not None:
        final = final_score(position, seat)
        is_right = final and (final > 0) == (finding.proved == "win")
        require(is_right and len(finding.pv) == finding.plies, f"{line} is no {finding.proved}")


KERNEL_CHECKS = (
    the_kernel_has_the_same_moves_and_results,
    the_kernel_counts_the_same_lines,
    only_mirror_images_share_a_key,
    shortcuts_in_the_kernel_change_no_proved_value,
)
CHECKS = (every_search_gives_a_legal_line_and_repeats,)
