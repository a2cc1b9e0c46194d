"""Between the referee's positions and moves and the kernel's."""

from array import array

from plyworks_engine.games.specdescent.armies import ARMY_SIZE
from plyworks_engine.games.specdescent.kernel.state import (
    DROP_SOURCE,
    ONE_SUPER,
    SOURCE_SHIFT,
    SQUARE_MASK,
    SUPER_SOURCE,
    DescentState,
)
from plyworks_engine.games.specdescent.kernel.tables import (
    GONE,
    HAND,
    kind_of,
    piece_of,
    tables_address,
)
from plyworks_engine.games.specdescent.moves import BoardMove, Drop
from plyworks_engine.games.specdescent.parameters import PARAMETERS
from plyworks_engine.games.specdescent.position import SpecDescentPosition
from plyworks_engine.kernel import signed

_USUAL = array("q", [it.default for it in PARAMETERS])


def encode(position: SpecDescentPosition) -> DescentState:
    roster, army_size = position.game.roster, ARMY_SIZE[position.seats]
    places, kinds, rations, trails = [], [], [], [0, 0, 0]
    for number, side in enumerate(position.sides):
        captured = army_size - len(side.pieces)
        places += [HAND if piece.square is None else piece.square for piece in side.pieces]
        places += [GONE] * captured
        kinds += [kind_of(piece, roster) for piece in side.pieces] + [0] * captured
        supers_left = side.supers_left if position.seats == 3 else int(bool(side.pieces))
        rations.append(supers_left * ONE_SUPER + side.wait)
        trails[number] = signed(sum(1 << square for square in side.trail))
    return DescentState(
        places=int.from_bytes(places, "little"),
        kinds=int.from_bytes(kinds, "little"),
        trail_1=trails[0],
        trail_2=trails[1],
        trail_3=trails[2],
        seat=position.seat,
        plies_left=position.quiet_limit - position.quiet_plies,
        rations=int.from_bytes(rations, "little"),
        army_size=army_size,
        tables=tables_address(roster),
        parameters=_USUAL.buffer_info()[0],
    )


def with_parameters(state: DescentState, address: int) -> DescentState:
    return DescentState(*state[:-1], address)


def write_move(root: SpecDescentPosition, move: int) -> str:
    source, target = move >> SOURCE_SHIFT, move & SQUARE_MASK
    if source >= DROP_SOURCE:
        return str(Drop(piece_of(source - DROP_SOURCE, root.game.roster), target))
    return str(BoardMove(source & SQUARE_MASK, target, is_super=source >= SUPER_SOURCE))
