"""What a kernel may add, so that whole games need no referee. `hooks.py` has the conventions."""

from plyworks_engine.native.jit import hook
from plyworks_engine.native.pointers import Pointer
from plyworks_engine.search.hooks import State


@hook
def reason(state: State) -> int:
    """Why a finished game has ended, as a place in `Kernel.reasons`."""
    return 0


# A kernel that sets `draws_openings` implements these three.


@hook
def list_in_order(state: State, moves: Pointer) -> int:
    """As `list_moves`, in the order of the referee's `legal_moves`."""
    return 0


@hook
def is_quiet(state: State) -> bool:
    """The referee's `is_quiet`, once a move has been played."""
    return False


@hook
def canonical_key(state: State) -> int:
    """A hash that is equal exactly for the states that have the same `canonical` position."""
    return 0
