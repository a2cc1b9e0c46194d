"""How a game joins the searches: the module that its class names has a `KERNEL`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from plyworks_engine.search.hooks import State


@dataclass(frozen=True)
class Kernel:
    """The Python side of a kernel. Importing its module also registers its hooks."""

    # The searches are compiled once for each.
    state_classes: tuple[type[State], ...]
    # A referee's position as a state. Whatever the state points to must outlive the position.
    encode: Callable[[Any], State]
    # A move in standard notation, given the position at the root of the search that found it.
    write_move: Callable[[Any, int], str]
    has_draws: bool
    # Solving: 1 to let each question reach the ply after the attacker's last move.
    overshoot: int = 0
    # Solving: the nodes that the proof search gets for each of the exact search's.
    proof_share: float = 1 / 3
    # The state, told the address of the values of its game's `search_parameters`, in their order.
    with_parameters: Callable[[State, int], State] | None = None


class LoadedKernel(NamedTuple):
    kernel: Kernel
    code: Mapping[type, dict[int, Callable[..., int]]]  # By state class, and by `entry`'s step.
