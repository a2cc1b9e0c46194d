"""What the compiled searches ask of a game. Its kernel supplies each with `implements`.

A state is a NamedTuple of int64, passed by value, and its class picks the implementation. A move
is an integer from 1 to `MOVE_MASK`. Seats count from 1. Apart from `result`, `mover` and `key`,
a hook is only called on a state for which `result` is `ONGOING`.

A search is made for one seat, and all the others form one team against it. "The mover's team" is
whichever of the two the seat to move belongs to.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from plyworks_engine.native.bits import mix
from plyworks_engine.native.jit import hook, inline
from plyworks_engine.native.pointers import Pointer
from plyworks_engine.values.scores import DRAW_OF_THREE

State = Any

MAX_MOVES = 512
MOVE_BITS = 20
MOVE_MASK = (1 << MOVE_BITS) - 1
HISTORY_SLOTS = 1 << 14

ONGOING = 1  # Not a result: those are WIN, -WIN and 0.
UNSETTLED = -1
NEVER = 2_000  # As a distance in plies: longer than any game.
ANY_LENGTH = NEVER - 1  # As a depth: no horizon. As a distance: a win of unknown length.
SETTLED = (1 << 40) - 1  # As a proof number: cannot be proved.
WHOLE = 100  # As a share.
SKIP = 1_024  # Added to a reduction: leave out the rest of the moves, if that is safe.


@inline
def ranked(move: int, rank: int) -> int:
    """An entry of a move list. Higher ranks go first; the searches add up to about ±2,000."""
    return (rank << MOVE_BITS) | move


# Every game implements these.


@hook
def mover(state: State) -> int:
    """The seat to move. Once the game is over, any seat."""
    raise NotImplementedError


@hook
def result(state: State, seat: int) -> int:
    """WIN, -WIN or 0 if nothing is left for the seat to play for, else ONGOING."""
    raise NotImplementedError


@hook
def key(state: State) -> int:
    """A 64-bit hash of everything that the rest of the game depends on, its rules included."""
    raise NotImplementedError


@hook
def list_moves(state: State, moves: Pointer) -> int:
    """Writes every legal move, and returns how many there are."""
    raise NotImplementedError


@hook
def play(state: State, move: int) -> State:
    raise NotImplementedError


@hook
def evaluate(state: State, seat: int) -> int:
    """An estimate for the seat, strictly within ±PROVED, or a win or loss that is certain."""
    raise NotImplementedError


# A game that can be trained implements the first of these, and one for three seats the second.


@hook
def list_inputs(state: State, seat: int, found: Pointer) -> int:
    """Writes the numbers of the `Game.inputs` that hold as the seat sees it, and returns how many.

    There may be MOST_INPUTS, and `found` has as many words again to work in. Between two seats,
    `seat` is the mover. The network's answer is added to `evaluate`.

    OWN_GROUP or RIVAL_GROUP among them begins a group, which lasts until the next. The network
    judges each group alone before it weighs them together, so give each piece's facts as one.
    A side may have 16.
    """
    return 0


@hook
def seats_left(state: State) -> int:
    """How many still play. Between two, one's gain is the other's loss."""
    return 2


@hook
def draw_score(state: State) -> int:
    """Scored search: what a draw here is worth to the searched seat, on the estimates' scale."""
    return DRAW_OF_THREE if seats_left(state) == 3 else 0


@hook
def paranoia(state: State) -> int:
    """Selective scored search: the share of a rival's gain that counts, from 1 to WHOLE."""
    return WHOLE


@hook
def temper(state: State, estimate: int) -> int:
    """Scored search: the last word on an estimate, such as fading it before a drawing rule."""
    return estimate


# The rest only make the searches faster.


@hook
def count_moves(state: State, moves: Pointer) -> int:
    """How many legal moves there are. `moves` is room to work in."""
    return list_moves(state, moves)


@hook
def list_tries(state: State, moves: Pointer, depth: int) -> int:
    """Writes the moves worth searching as `ranked` entries, and returns how many (at least one).

    A move may be left out only if one that is kept is certainly as good, distance included.
    `depth` is the plies left to search, and 0 when the ranks will not be used.
    """
    return list_moves(state, moves)


@hook
def history_slots(state: State, move: int) -> tuple[int, int]:
    """Two counters, below HISTORY_SLOTS, that learn how often moves like this one succeed."""
    slot = mix(move, mover(state)) & (HISTORY_SLOTS - 1)
    return slot, slot


@hook
def list_captures(state: State, moves: Pointer) -> int:
    """Scored search: as `list_tries`, the moves to play out before a state is evaluated."""
    return 0


@hook
def reduction(state: State, entry: int, depth: int, tried: int, is_pv: bool, lead: int) -> int:
    """Scored search: how many plies less to give a `ranked` move that follows `tried` others.

    A reduced move that looks best is searched again in full. Adding SKIP asks to leave out this
    move and all later ones. `lead` is how far the state's estimate lies above alpha. Here and
    in the margins, a network scales that by how sure it is.
    """
    return 0


@hook
def is_selective(state: State) -> bool:
    """Scored search: whether to use `reduction` and the next three. A full-width game does not."""
    return False


@hook
def list_likely_tries(state: State, moves: Pointer, depth: int) -> int:
    """Scored search: any part of `list_tries`. The rest are tried only if all of these lose."""
    return list_tries(state, moves, depth)


@hook
def margin(state: State, depth: int) -> int:
    """Scored search: how far above beta an estimate must lie to be trusted without a search."""
    return 0


@hook
def shortfall(state: State, depth: int) -> int:
    """Scored search: how far below alpha it must lie for only the captures to be searched."""
    return 1 << 62


@hook
def aspiration(state: State) -> int:
    """Scored search: how near the last depth's score to look first for the next, or 0 not to."""
    return 0


@hook
def settle(state: State, attacking: bool, depth: int) -> int:
    """Solving: the plies in which the attacker forces a win, if that is quick to tell.

    `attacking` says whether the mover's team is the attacker, and `depth` is at least 1. Up to
    `depth` the answer means "at most", and above it "at least". Otherwise it is UNSETTLED.
    """
    return UNSETTLED


@hook
def list_exact_tries(state: State, moves: Pointer, attacking: bool, depth: int) -> int:
    """Exact search: `list_tries`. A defender does best with the move that is quickest to check."""
    return list_tries(state, moves, depth)


@hook
def shallowest_stored(state: State) -> int:
    """Exact search: the least depth at which a result is worth a place in the table."""
    return 2


@hook
def first_numbers(state: State, attacking: bool) -> tuple[int, int]:
    """Proof search: guesses, from 1 up, at the work to show that the mover's team wins, and loses.

    (0, SETTLED) and (SETTLED, 0) state certainties. A draw is a win for the team not attacking.
    Under a horizon, the attacker's certain win counts only if `settle` says how long it takes.
    """
    return 1, 1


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
    # Solving: the nodes that the proof search gets for each of the exact search's, until the
    # winner is known.
    proof_share: float = 8
    # The state, told the address of the values of its game's `search_parameters`, in their order.
    with_parameters: Callable[[State, int], State] | None = None
    # Solving: the same as `proof_share` once the winner is known, for proofs with a horizon.
    horizon_share: float = 8
    # The referee's reasons, by `game_hooks.reason`. Without them the referee replays every game.
    reasons: tuple[str, ...] = ()
    draws_openings: bool = False  # Whether it has the hooks for that, in `game_hooks`.


class LoadedKernel(NamedTuple):
    kernel: Kernel
    code: Mapping[type, dict[int, Callable[..., int]]]  # By state class, and by `entry`'s step.
