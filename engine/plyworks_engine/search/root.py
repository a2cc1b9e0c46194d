"""A position made ready for the compiled searches, with one method for each of their steps."""

import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from plyworks_engine.compilation import load_kernel
from plyworks_engine.errors import IllegalMoveError
from plyworks_engine.game import Position
from plyworks_engine.scores import WIN
from plyworks_engine.search import entry, layout
from plyworks_engine.search.hooks import MOVE_BITS, MOVE_MASK, SETTLED
from plyworks_engine.search.workspace import Workspace


class Pass(NamedTuple):
    """One pass over some of the root's moves."""

    value: int  # Of the best finished move. Meaningless if none was finished.
    line: list[int]  # Begins with that move.
    finished: int  # How many moves, from the first.


class Numbers(NamedTuple):
    """A move's proof numbers, for the mover's team."""

    win: int
    loss: int
    move: int


class Root:
    def __init__(self, workspace: Workspace, position: Position, seat: int) -> None:
        self.workspace = workspace
        self.position = position
        self.seat = seat
        self.sign = 1 if position.seat == seat else -1
        self.kernel, code = load_kernel(position.game.name)
        self._state = self.kernel.encode(position)
        self._run = code[type(self._state)]
        self._words = workspace.words
        # With two seats and no draws, one proof answers every question about the winner.
        self.is_decisive = position.seats == 2 and not self.kernel.has_draws

    def aim_for_score(self) -> None:
        self._aim(self.seat, WIN, "score")

    def aim_for(self, target: int) -> None:
        """Makes the attacker whoever wants this result for the seat: WIN or -WIN."""
        if self.position.seats == 2 and target < 0:
            self._aim(3 - self.seat, WIN, "solve")  # The same question, so it shares its entries.
        else:
            self._aim(self.seat, target, "solve")

    def mover_attacks(self, target: int) -> bool:
        return self.sign * target > 0

    def tries(self, depth: int) -> list[int]:
        """The moves that a whole search needs, best first."""
        count = self._step(entry.LIST_TRIES, max(depth, 1))
        ranked = sorted(self.workspace.read(layout.STACK, count), reverse=True)
        return [move & MOVE_MASK for move in ranked]

    def choose(self, texts: Sequence[str] | None, depth: int) -> list[int]:
        """The moves with these texts, or for None every legal move, best first."""
        legal = self.workspace.read(layout.STACK, self._step(entry.LIST_MOVES))
        if texts is None:
            return list(dict.fromkeys(self.tries(depth) + legal))
        by_text = dict(zip(self.write(legal), legal, strict=True))
        for text in texts:
            if text not in by_text:
                raise IllegalMoveError(f"illegal move {text!r} in position {self.position.text!r}")
        return [by_text[text] for text in dict.fromkeys(texts)]

    def write(self, moves: Iterable[int]) -> tuple[str, ...]:
        return tuple([self.kernel.write_move(self.position, move) for move in moves])

    def perft(self, depth: int) -> int:
        return self._step(entry.PERFT, depth)

    def hopeful(self, depth: int, alpha: int, beta: int) -> list[int]:
        """Those `tries` that a node below the root searches unless all of them lose, best first."""
        count = self._step(entry.LIST_HOPEFUL, max(depth, 1), *self.own_window(alpha, beta))
        return [move & MOVE_MASK for move in self.workspace.read(layout.STACK, count)]

    def own_window(self, alpha: int, beta: int) -> tuple[int, int]:
        """The seat's window as the mover's, or the other way round."""
        return (alpha, beta) if self.sign > 0 else (-beta, -alpha)

    def score(
        self, moves: list[int], tried: int, depth: int, alpha: int, beta: int, inner: bool = False
    ) -> Pass:
        """The window and the value are the seat's. At depth 0 the moves play no part."""
        words, entries = self._words, moves
        if inner:
            listed = self.workspace.read(layout.STACK, self._step(entry.LIST_TRIES, max(depth, 1)))
            ranked = {each & MOVE_MASK: each for each in listed}
            entries = [ranked.get(move, move) for move in moves]
        words[layout.ROOT_COSTS : layout.ROOT_COSTS + len(moves)] = array.array("q", entries)
        self._set_moves(moves)
        words[layout.ROOT_TRIED], words[layout.ROOT_FINISHED] = tried, len(moves)
        words[layout.ROOT_IS_INNER], words[layout.PATH_LENGTH] = inner, 0
        value = self.sign * self._step(entry.SCORE, depth, *self.own_window(alpha, beta))
        return Pass(value, self._line(), words[layout.ROOT_FINISHED])

    def decide(self, moves: list[int], depth: int) -> Pass:
        """The attacker's distance, as `distance.py` bounds it."""
        self._set_moves(moves)
        distance = self._step(entry.DECIDE, depth)
        finished = self._words[layout.ROOT_FINISHED]
        return Pass(distance, [moves[self._words[layout.ROOT_BEST]]] if finished else [], finished)

    def costs(self, count: int) -> list[int]:
        """The nodes that the last `decide` spent on each of its first moves."""
        return self.workspace.read(layout.ROOT_COSTS, count)

    def trace_distance(self, move: int, plies: int) -> list[int]:
        """The best line of a position whose exact distance is known. Shorter if it halts."""
        self._step(entry.TRACE_DISTANCE, plies, move)
        return self._line()

    def prove(self, moves: list[int]) -> list[Numbers]:
        """Every move's numbers once the proof ends or halts, most promising first."""
        self._set_moves(moves)
        self._step(entry.PROVE)
        count = len(moves)
        frame = self.workspace.read(layout.STACK + count, 2 * count)
        numbers = map(Numbers, frame[:count], frame[count:], moves)
        return sorted(numbers, key=lambda each: (each.win, SETTLED - each.loss))

    def trace_proof(self, move: int) -> list[int]:
        self._step(entry.TRACE_PROOF, 0, move)
        return self._line()

    def _aim(self, seat: int, target: int, search: str) -> None:
        words, name = self._words, type(self._state).__name__
        words[layout.SEAT], words[layout.TARGET] = seat, target
        words[layout.SALT] = _salt(name, search, seat, target)
        contest = () if self.is_decisive else (seat, target)
        words[layout.PROOF_SALT] = _salt(name, "prove", *contest)

    def _set_moves(self, moves: list[int]) -> None:
        """Falling ranks keep them in this order."""
        ranked = array.array("q", [move - (place << MOVE_BITS) for place, move in enumerate(moves)])
        self._words[layout.STACK : layout.STACK + len(moves)] = ranked
        self._words[layout.ROOT_COUNT] = len(moves)

    def _line(self) -> list[int]:
        return self.workspace.read(layout.LINES, self._words[layout.LINE_LENGTHS])

    def _step(self, step: int, depth: int = 0, first: int = 0, second: int = 0) -> int:
        return self._run(self._state, self.workspace.address, step, depth, first, second)


@lru_cache(maxsize=256)
def _salt(*question: object) -> int:
    return int.from_bytes(blake2b(repr(question).encode(), digest_size=8).digest(), signed=True)
