"""Take one or two, and win with the last. The rules choose a fault for the kernel."""

from typing import NamedTuple

from plyworks_engine import kernel
from plyworks_engine.kernel import hooks, implements, select
from plyworks_engine.referee import Cell, Diagram, Game, InputError, Outcome, Position

SOUND, MOVES, RESULT, KEY, SHORTCUT = range(5)


class Heap(Position):
    def __init__(self, game, left, seat):
        self.game, self.left, self.seat = game, left, seat

    text = property(lambda self: f"{self.left}/{self.seat}")
    outcome = property(lambda self: None if self.left else Outcome(3 - self.seat, "last"))

    def legal_moves(self):
        return ["1", "2"][: self.left]

    def after(self, move):
        return Heap(self.game, self.left - int(move), 3 - self.seat)

    def diagram(self):
        return Diagram(((Cell("#ffffff", str(self.left)),),), ("",))


class Nim(Game):
    name = title = "nim"
    rule_sets = ("sound", "moves", "result", "key", "shortcut")
    kernel = __name__
    repeats = False
    start_text = "20/1"

    def parse_position(self, text):
        heaps = (Heap(self, left, seat) for left in (*range(21), 4000) for seat in (1, 2))
        if heap := next((it for it in heaps if it.text == text), None):
            return heap
        raise InputError("no such heap")


class State(NamedTuple):
    left: int
    seat: int
    fault: int


KERNEL = kernel.Kernel(
    (State,),
    lambda heap: State(heap.left, heap.seat, Nim.rule_sets.index(heap.game.variant.rules)),
    lambda heap, move: str(move),
    has_draws=False,
)


@implements(hooks.mover, State)
def mover(state):
    return state.seat


@implements(hooks.result, State)
def result(state, seat):
    has_won = (seat == state.seat) == (state.fault == RESULT)
    return select(state.left > 0, kernel.ONGOING, select(has_won, kernel.WIN, -kernel.WIN))


@implements(hooks.key, State)
def key(state):
    return kernel.mix(state.left, 8 * state.fault + select(state.fault == KEY, 0, state.seat))


@implements(hooks.list_moves, State)
def list_moves(state, moves):
    moves[0], moves[1] = 1, 2
    return select(state.fault == MOVES and state.left == 7, 1, min(state.left, 2))


@implements(hooks.list_tries, State)
def list_tries(state, moves, depth):
    return min(list_moves(state, moves), select(state.fault == SHORTCUT, 1, 2))


@implements(hooks.play, State)
def play(state, move):
    return State(state.left - move, 3 - state.seat, state.fault)


@implements(hooks.evaluate, State)
def evaluate(state, seat):
    return 0
