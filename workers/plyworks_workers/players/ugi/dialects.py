"""UGI and UCI are one protocol with a few different words."""

from typing import NamedTuple


class Dialect(NamedTuple):
    name: str  # It is also the first command.
    seats: tuple[str, ...]  # What stands before `time` and `inc` in a `go` line.
    no_moves: tuple[str, ...] = ()  # What follows `bestmove` when the engine sees no move.

    @property
    def ok(self) -> str:
        return f"{self.name}ok"

    @property
    def new_game(self) -> str:
        return f"{self.name}newgame"

    @property
    def other(self) -> "Dialect":
        return UCI if self is UGI else UGI


UGI = Dialect("ugi", ("p1", "p2", "p3"))
UCI = Dialect("uci", ("w", "b"), ("(none)", "none", "0000", "null", "a1a1"))
DIALECTS = {it.name: it for it in (UGI, UCI)}
