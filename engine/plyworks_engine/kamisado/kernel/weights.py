"""The weights behind the guesses that Kamisado's searches make."""

from typing import NamedTuple


class Features(NamedTuple):
    """Facts about a position from its mover's side, or a weight for each.

    A move is safe if the rival cannot win straight after it. `features.py` scales each fact so
    that 8 is a notable change.
    """

    constant: int
    choices: int  # The logarithm of the forced tower's safe moves.
    only_choice: int
    can_stick: int  # One of them hands over a tower that has moves, but no safe one.
    can_block: int  # One forces a pass.
    can_cramp: int  # One leaves a single safe reply.
    own_threats: int  # Towers with an open line to the far row.
    rival_threats: int
    own_mobility: int  # Safe moves, over all eight towers.
    rival_mobility: int
    own_stuck: int  # Towers with no safe move.
    rival_stuck: int
    own_advance: int  # Rows, over all eight towers.
    rival_advance: int


class Weights(NamedTuple):
    score: Features  # In sixteenths of a point.
    attack: Features  # What the position takes off the rank of a move that leads to it.
    win_work: Features  # The logarithms of the first proof numbers, with 1,024 to a doubling.
    loss_work: Features


WEIGHTS = Weights(
    score=Features(400, 94, 0, 780, 378, 180, 76, -78, 126, -146, -100, 0, 70, -96),
    attack=Features(0, 200, 0, 400, 200, 100, 100, -60, 100, -100, -60, 0, 30, -90),
    win_work=Features(500, -10, 0, -300, -200, -100, -20, 30, -20, 60, 20, 0, 0, 0),
    loss_work=Features(400, 128, 0, 200, 100, 40, 30, -20, 70, -20, -60, 0, 0, -10),
)
