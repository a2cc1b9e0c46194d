"""A position made ready for the compiled searches, with one method for each of their steps."""

import array
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import NamedTuple

from plyworks_engine.api.game import Position
from plyworks_engine.errors import IllegalMoveError
from plyworks_engine.search import entry_points, layout, transposition
from plyworks_engine.search.hooks import (
    ANY_LENGTH,
    MAX_MOVES,
    MOVE_BITS,
    MOVE_MASK,
    NEVER,
    UNSETTLED,
    LoadedKernel,
)
from plyworks_engine.search.layout import RECORD_BYTES
from plyworks_engine.search.parallel import root_results
from plyworks_engine.search.parallel.hub import Hub, address_of
from plyworks_engine.search.proof import DISTANCE_SHIFT, SAME_TEAM
from plyworks_engine.search.workspace import Workspace
from plyworks_engine.values.proof_trees import Branch
from plyworks_engine.values.scores import WIN

_PLACES = [place << MOVE_BITS for place in range(MAX_MOVES)]


@lru_cache(maxsize=256)
def salt_for(state_class: type, search: str, seat: int, target: int = WIN) -> int:
    return root_results.key_for(state_class.__name__, search, seat, target)


class Pass(NamedTuple):
    """One pass over some of the root's moves."""

    value: int  # Of the best finished move. Meaningless if none was finished.
    line: list[int]  # Begins with that move. Empty if none was finished.


class Root:
    def __init__(
        self, workspace: Workspace, loaded: LoadedKernel, position: Position, seat: int = 0
    ) -> None:
        """It is searched for `seat`, by default the one to move."""
        self.workspace = workspace
        self.position = position
        self.seat = seat or position.seat
        self.sign = 1 if position.seat == self.seat else -1
        self.kernel, code = loaded
        self._state = self.kernel.encode(position)
        self.state_class: type = type(self._state)
        self._code = code[self.state_class]
        self._words = workspace.words
        self._only: list[int] | None = None
        self.label = ""  # Tells apart, in a team, two roots whose positions have the same text.
        # With two seats and no draws, one proof answers every question about the winner.
        self.is_decisive = position.seats == 2 and not self.kernel.has_draws

    @property
    def hub(self) -> Hub | None:
        return self.workspace.hub

    def aim_for_score(self) -> None:
        """With the workspace's tuning."""
        setting = self._setting = self.workspace.tuning.setting(self.position)
        self._words[layout.NETWORK] = setting.network
        if self.workspace.tuning.parameters and self.kernel.with_parameters:
            self._state = self.kernel.with_parameters(self._state, setting.parameters)
        self._aim(self.seat, WIN, setting.name)

    def aim_for(self, target: int) -> None:
        """Makes the attacker whoever wants this result for the seat: WIN or -WIN."""
        if self.position.seats == 2 and target < 0:
            self._aim(3 - self.seat, WIN, "solve")  # The same question, so it shares its entries.
        else:
            self._aim(self.seat, target, "solve")

    def mover_attacks(self, target: int) -> bool:
        return self.sign * target > 0

    def keep_to(self, texts: Sequence[str] | None) -> None:
        """From now on the root has only these moves, or for None all of them."""
        self._only = None if texts is None else self.read(texts)

    def tries(self, depth: int) -> list[int]:
        """The moves that a whole search needs, best first."""
        count = self._step(entry_points.LIST_TRIES, max(depth, 1))
        ranked = sorted(self.workspace.read(layout.STACK, count), reverse=True)
        moves = [move & MOVE_MASK for move in ranked]
        if self._only is None:
            return moves
        wanted = set(self._only)
        return list(dict.fromkeys([move for move in moves if move in wanted] + self._only))

    def read(self, texts: Sequence[str]) -> list[int]:
        legal = self.workspace.read(layout.STACK, self._step(entry_points.LIST_MOVES))
        by_text = dict(zip(self.write(legal), legal, strict=True))
        for text in texts:
            if text not in by_text:
                raise IllegalMoveError(f"illegal move {text!r} in position {self.position.text!r}")
        return [by_text[text] for text in dict.fromkeys(texts)]

    def write(self, moves: Iterable[int]) -> tuple[str, ...]:
        return tuple([self.kernel.write_move(self.position, move) for move in moves])

    def perft(self, depth: int) -> int:
        return self._step(entry_points.PERFT, depth)

    def score(self, moves: list[int], depth: int, alpha: int, beta: int) -> Pass:
        """The window and the value are the seat's. At depth 0 the moves play no part."""
        window = (alpha, beta) if self.sign > 0 else (-beta, -alpha)

        def search() -> Pass:
            return Pass(self.sign * self._step(entry_points.SCORE, depth, *window), self._line())

        return self._ask(search, moves, self._words[layout.SALT], depth, window)

    def decide(self, moves: list[int], depth: int, mover_attacks: bool) -> Pass:
        """The attacker's distance, as `exact.py` bounds it.

        If no move gives the mover what it wants, the line is all of them, the costliest first.
        """

        def search() -> Pass:
            distance, best = self._step(entry_points.DECIDE, depth), self._words[layout.ROOT_BEST]
            if self.workspace.halted or (distance <= depth) == mover_attacks:
                return Pass(distance, [moves[best]] if best >= 0 else [])
            costs = self.workspace.read(layout.ROOT_COSTS, len(moves))
            by_move = dict(zip(moves, costs, strict=True))
            return Pass(distance, sorted(moves, key=by_move.__getitem__, reverse=True))

        return self._ask(search, moves, self._words[layout.SALT], depth)

    def trace_distance(self, move: int, plies: int, by_proofs: bool) -> list[int]:
        """The best line of a position whose exact distance is known. Shorter if it halts."""
        step = entry_points.TRACE_PROOF if by_proofs else entry_points.TRACE_DISTANCE
        self._step(step, plies, move)
        return self._line()

    def prove(self, moves: list[int], depth: int) -> Pass:
        """The attacker's distance, or UNSETTLED if it halts, and the most promising move.

        A result without a horizon comes with a line that keeps it.
        """

        def search() -> Pass:
            distance = self._step(entry_points.PROVE, depth)
            sign = 1 if self._mover_attacks else -1
            best = min(self._frame(len(moves)), key=lambda it: (it.win, sign * it.distance))
            if distance == UNSETTLED or depth < ANY_LENGTH:
                return Pass(distance, [best.move])
            self._step(entry_points.TRACE_PROOF, depth, best.move)
            return Pass(distance, self._line())

        return self._ask(search, moves, self._words[layout.SALT], "proof", depth)

    def prove_leaf(self, path: Sequence[int], depth: int) -> bool:
        """Works on the position after these moves. Returns whether it is settled."""
        with self._at(path):
            return self._step(entry_points.PROVE, depth) != UNSETTLED

    def branches(self, moves: list[int], path: Sequence[int], depth: int) -> list[Branch]:
        """What the table knows of the moves at the end of the path."""
        self._set_moves(moves)
        with self._at(path):
            found = self._frame(self._step(entry_points.NUMBER_MOVES, depth))
        return [it._replace(nodes=self._step(entry_points.READ_COST, 0, it.key)) for it in found]

    def learn(self, branch: Branch, is_forced: bool) -> None:
        """Stores a settled move's result. `is_forced` says whether the attacker gets its way."""
        bounds = (0, branch.distance) if is_forced else (branch.distance, NEVER)
        self._step(entry_points.WRITE_RESULT, 0, branch.key, transposition.bounded(*bounds, 0))

    def name_of(self, moves: list[int], *question: object) -> int:
        """The same on every host that asks this question."""
        text = self.position.text + self.label
        return root_results.key_for(self.position.game.identity, text, sorted(moves), question)

    def import_entries(self, records: bytes) -> None:
        """Adds records from another host, or from `export_entries`, to the team's table."""
        if count := len(records) // RECORD_BYTES:
            block = bytearray(records)
            self._step(entry_points.IMPORT_ENTRIES, 0, address_of(block), count)

    def export_entries(self, most: int) -> bytes:
        """At most `most` of the table's most valuable entries, as records."""
        block = bytearray(most * RECORD_BYTES)
        count = self._step(entry_points.EXPORT_ENTRIES, 0, address_of(block), most)
        return bytes(memoryview(block)[: count * RECORD_BYTES])

    def _ask(self, search: Callable[[], Pass], moves: list[int], *question: object) -> Pass:
        """In a team, the first member to finish a pass answers it for all."""
        if self.workspace.hub is None:
            self._set_moves(moves)
            return search()
        key = self.name_of(moves, *question)
        probe = partial(self._step, entry_points.READ_RESULT, 0)
        while (known := root_results.read(probe, key)) is None:
            # If the table has lost part of the result, this member must find it again itself.
            self._words[layout.AWAITED] = 0 if probe(key) else key
            self._set_moves(moves)
            found = search()
            self._words[layout.AWAITED] = 0
            if self._words[layout.HALTED] != layout.ANSWERED:
                if not self.workspace.halted:
                    store = partial(self._step, entry_points.WRITE_RESULT, 0)
                    root_results.write(store, key, [found.value, *found.line])
                return found
            self._words[layout.HALTED] = 0
        return Pass(known[0], known[1:])

    def _aim(self, seat: int, target: int, search: str) -> None:
        words = self._words
        words[layout.SEAT], words[layout.TARGET] = seat, target
        words[layout.SALT] = salt_for(self.state_class, search, seat, target)
        self._mover_attacks = (self.position.seat == seat) == (target > 0)

    @contextmanager
    def _at(self, path: Sequence[int]) -> Iterator[None]:
        self._words[layout.PATH : layout.PATH + len(path)] = array.array("q", path)
        self._words[layout.PATH_LENGTH] = len(path)
        try:
            yield
        finally:
            self._words[layout.PATH_LENGTH] = 0

    def _frame(self, count: int) -> list[Branch]:
        """Reads the proof search's first frame."""
        columns = (self.workspace.read(layout.STACK + it * count, count) for it in range(4))
        return [
            Branch(word & MOVE_MASK, key, bool(word & SAME_TEAM), win, loss, word >> DISTANCE_SHIFT)
            for word, win, loss, key in zip(*columns, strict=True)
        ]

    def _set_moves(self, moves: list[int]) -> None:
        """Falling ranks keep them in this order."""
        ranked = array.array("q", map(operator.sub, moves, _PLACES))
        self._words[layout.STACK : layout.STACK + len(moves)] = ranked
        self._words[layout.ROOT_COUNT] = len(moves)

    def _line(self) -> list[int]:
        return self.workspace.read(layout.LINES, self._words[layout.LINE_LENGTHS])

    def _step(self, step: int, depth: int = 0, first: int = 0, second: int = 0) -> int:
        return self._code[step](self._state, self.workspace.address, step, depth, first, second)
