"""The weights of Kamisado's heuristics, fitted to 1,000 seeded games that the engine labelled.

SCORE is a logistic regression on who wins, as the proof search finds it. The DEFENCE weights
minimise the expected nodes until a move holds at depth 17, when moves are drawn in proportion to
the exponential of their rank. `plyworks train` adds a network to SCORE.
"""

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


class QuickFeatures(NamedTuple):
    """The few that are worth their time near the end of an exact search."""

    choices: int
    own_threats: int
    rival_threats: int
    rows: int  # Minus the rows that the last move went.


# In sixteenths of a point. At 100 points the odds of a forced win are about e to 1.
SCORE = Features(-139, 127, 13, 842, 264, 197, -16, 33, 132, -124, -70, 28, 94, -99)

# How much work it will be to show that the mover has no quick win.
DEFENCE = Features(0, 190, -186, 331, 27, 151, 49, -27, 29, -19, -174, -121, 0, -12)
DEFENCE_ROWS = 48
QUICK_DEFENCE = QuickFeatures(223, 71, -55, 54)
