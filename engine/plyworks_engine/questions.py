"""What the engine can be asked, and how it answers. Free of Numba, so that planners can use it."""

from typing import Literal, NamedTuple

from plyworks_engine.scores import Verdict

Mode = Literal["score", "solve", "prove"]

MAX_DEPTH = 120  # Plies, for a scored search.


class Limits(NamedTuple):
    depth: int | None = None  # Only for "score". At 0 the position is valued as it stands.
    nodes: int | None = None
    seconds: float | None = None


class Finding(NamedTuple):
    """What a search of a whole position found, from the side of the seat it was made for."""

    score: int
    pv: tuple[str, ...]  # Always legal. When `plies` is known, exactly that long.
    # "score": the last depth finished. "solve": `plies` if known, else a number of plies within
    # which no win or loss can be forced. "prove": the length of `pv`.
    depth: int
    proved: Verdict | None
    plies: int | None  # Only when exact. None for a draw, unless the game is already over.
    nodes: int
    finished: bool  # False if the nodes or the time ran out first, or the search was stopped.


class Question(NamedTuple):
    """One node of a search that is split across workers: fail-soft alpha-beta for `seat`.

    The node maximises when `seat` is to move and minimises otherwise, and distances count from it.

    - "score" searches `depth` plies, with any window.
    - "solve" has `alpha == beta - 1` beyond ±PROVED, which implies the depth. Its value is a true
      bound on the game's value: WIN - 9 below `beta` says "no win within 8 plies", 0 "never".
    - "prove" has the window (0, 1) for "does the seat win?" or (-1, 0) for "does it escape a
      loss?". Its value is a true bound too, and one of PROVED, 0 and -PROVED.
    """

    mode: Mode
    seat: int
    depth: int
    alpha: int
    beta: int
    inner: bool = False  # Whether it lies below the root, where a scored search is more selective.


class Frame(NamedTuple):
    """A node that a scored search was in the middle of when its budget ran out."""

    move: str  # The one that leads to it.
    question: Question  # Its depth may be a reduced one.
    value: int | None
    pv: tuple[str, ...]
    finished: int
    remaining: tuple[str, ...]
    reserve: tuple[str, ...]
    nodes: int


class Probe(NamedTuple):
    """How far a question got with some of a node's moves before its budget ran out."""

    value: int | None  # The best over the moves that were finished, or None if none was.
    pv: tuple[str, ...]  # Legal, and begins with the move that has that value.
    # The unfinished moves, most promising first. Empty after a cut-off. Except for "prove", which
    # works on all its moves at once, the first is the one in which the budget ran out.
    remaining: tuple[str, ...]
    nodes: int
    # The rest is only for "score".
    finished: int = 0  # How many moves.
    reserve: tuple[str, ...] = ()  # Moves that were left out, and are needed if all others lose.
    path: tuple[Frame, ...] = ()  # The unfinished nodes below the first remaining move.
