"""How a game declares the inputs of a network that `plyworks train` can fit."""

from collections.abc import Sequence
from typing import NamedTuple

from plyworks_engine.values.scores import SCALE

Matrix = Sequence[Sequence[float]]


class Block(NamedTuple):
    """Inputs that learn together: one for each kind of thing and each fact about it.

    Input `first + kind * stride + fact` has no weights of its own. It is a blend of the block's,
    one for each pair of a kind's trait and a fact's trait. So a rare kind learns from those that
    are like it, and one that was never seen is understood. Traits count in sixteenths. The
    names "mixer", "outputs" and "spreads" are the network's own.
    """

    name: str  # Weights files know it by this. Blocks of one name share their weights.
    first: int
    kinds: Matrix  # The traits of each.
    facts: Matrix
    stride: int


class Inputs(NamedTuple):
    """The facts that a network may be told of a position, each a number below `size`."""

    size: int
    outputs: int = 1  # A position's first input picks an output layer, if it is below this.
    blocks: tuple[Block, ...] = ()  # They may overlap. Without any, each input learns alone.
    scale: int = SCALE  # Of the game's estimates.
    version: int = 1  # Raise it when the inputs change their meaning: older weights are refused.
