"""What a review says of the moves that it could not decide."""

from collections.abc import Sequence
from itertools import groupby


def undecided_text(numbers: Sequence[int]) -> str:
    """Takes the moves' numbers in rising order, and writes runs of them as ranges."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda it: it[1] - it[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    if len(numbers) == 1:
        return f"Move {listed} is undecided: it may have thrown a win away."
    return f"Moves {listed} are undecided: they may have thrown a win away."
