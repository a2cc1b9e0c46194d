"""Mazes whose texts have a move counter, as a FEN does, so that only the key shows a repetition."""

from typing import NamedTuple

import numpy as np
from mazes import ROOMS, Maze, Room

from plyworks_engine import kernel
from plyworks_engine.kernel import hooks, implements
from plyworks_engine.referee import Variant

COMPILED_SEEDS = 40


class CountedRoom(Room):
    def __init__(self, game, number, plies=0):
        super().__init__(game, number)
        self.plies = plies

    @property
    def text(self):
        return f"room{self.number}+{self.plies}"

    @property
    def repetition_key(self):
        return self.number

    def after(self, move):
        return type(self)(self.game, int(move.removeprefix("to")), (self.plies + 1) % 5)


class JudgedRoom(CountedRoom):
    def estimate(self, seat):
        return (37 * self.number % 61 - 30) * (1 if seat == 1 else -1)


class BlindMaze(Maze):
    name = "blind-maze"
    room = CountedRoom

    def parse_position(self, text):
        room, _, plies = text.partition("+")
        return self.room(self, int(room.removeprefix("room")), int(plies or 0))


class JudgedMaze(BlindMaze):
    name = "judged-maze"
    room = JudgedRoom


class CompiledMaze(JudgedMaze):
    name = "compiled-maze"
    kernel = __name__


class MazeState(NamedTuple):
    seed: int
    room: int


# For each seed and room: the mover, the winner, the number of doors, and the doors.
_PLANS = np.array(
    [
        [
            [seat, winner, len(doors), *doors, 0, 0, 0][:6]
            for seat, doors, winner in Maze(Variant("maze", str(seed))).rooms
        ]
        for seed in range(COMPILED_SEEDS)
    ]
).ravel()

KERNEL = kernel.Kernel(
    (MazeState,),
    lambda room: MazeState(int(room.game.variant.rules), room.number),
    lambda room, move: f"to{move - 1}",
    has_draws=True,
)


@kernel.inline
def _plan(state, field):
    return _PLANS[6 * (state.seed * ROOMS + state.room) + field]


@implements(hooks.mover, MazeState)
def mover(state):
    return _plan(state, 0)


@implements(hooks.result, MazeState)
def result(state, seat):
    if _plan(state, 2):
        return kernel.ONGOING
    return 0 if not _plan(state, 1) else kernel.WIN if _plan(state, 1) == seat else -kernel.WIN


@implements(hooks.key, MazeState)
def key(state):
    return kernel.mix(state.seed, state.room)


@implements(hooks.list_moves, MazeState)
def list_moves(state, moves):
    for at in range(_plan(state, 2)):
        moves[at] = _plan(state, 3 + at) + 1
    return _plan(state, 2)


@implements(hooks.play, MazeState)
def play(state, move):
    return MazeState(state.seed, move - 1)


@implements(hooks.evaluate, MazeState)
def evaluate(state, seat):
    return (37 * state.room % 61 - 30) * (1 if seat == 1 else -1)
