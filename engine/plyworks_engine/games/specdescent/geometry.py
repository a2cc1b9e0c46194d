"""Where a pattern's steps lead on the board, for a seat that faces its own way."""

from collections.abc import Container, Iterator

from plyworks_engine.games.specdescent.betza import Pattern, Step

FORWARD = {1: (0, 1), 2: (0, -1), 3: (1, 0)}  # For each seat, in files and ranks.


def board_leap(step: Step, seat: int) -> tuple[int, int]:
    """The files and ranks that one leap of the step covers."""
    files, ranks = FORWARD[seat]
    return step.forward * files + step.right * ranks, step.forward * ranks - step.right * files


def line(origin: int, step: Step, seat: int) -> Iterator[int]:
    """The squares that the step lands on in turn, on an empty board."""
    files, ranks = board_leap(step, seat)
    rank, file = divmod(origin, 8)
    for _ in range(step.reach):
        file, rank = file + files, rank + ranks
        if not (0 <= file < 8 and 0 <= rank < 8):
            return
        yield 8 * rank + file


def reachable(origin: int, pattern: Pattern, seat: int, occupied: Container[int]) -> set[int]:
    """The squares that the pattern reaches, up to and including the first piece on each line."""
    squares = set()
    for step in pattern:
        for square in line(origin, step, seat):
            squares.add(square)
            if square in occupied:
                break
    return squares
