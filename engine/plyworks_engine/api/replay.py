"""Playing through a list of moves, with the passes, forfeits and new rounds that it may hold."""

from collections.abc import Iterator, Sequence
from typing import Any

from plyworks_engine.api.capabilities import ChessFiles, Rounds, ThreeSeats
from plyworks_engine.api.game import Position
from plyworks_engine.errors import IllegalMoveError, InputError, UnreadableMoveError

_PASS, _MOST_PASSES = "pass", 16


def replay_moves(
    position: Position,
    moves: str | Sequence[str],
    forfeits: Sequence[Sequence[Any]] = (),
    across_rounds: bool = False,
) -> Iterator[tuple[str, Position]]:
    """Each move in standard notation, with the position after it.

    A text is a typed move list, and is checked: it may leave forced passes out. A list is one
    that was checked before. A forfeit is given as the plies before it and its seat, and is
    yielded as the move "".
    """
    is_typed = isinstance(moves, str)
    words = position.game.split_moves(moves) if isinstance(moves, str) else moves
    choices = position.game.round_choices if across_rounds else ()
    for ply in range(len(words) + 1):
        for when, seat, *_ in forfeits:
            if when == ply and (left := ThreeSeats.of(position).after_forfeit(seat)):
                position = left
                yield "", position
        if ply == len(words):
            return
        move = words[ply]
        if move.lower() in choices and (start := Rounds.of(position).next_round(move.lower())):
            move, position = move.lower(), start
        else:
            try:
                *passes, move = _read_after_passes(position, move) if is_typed else [move]
            except (IllegalMoveError, UnreadableMoveError) as error:
                raise numbered(error, position, ply) from None
            for left_out in passes:
                position = position.after(left_out)
                yield left_out, position
            position = position.after(move)
        yield move, position


def numbered(error: InputError, position: Position, ply: int) -> InputError:
    """The error of the move that follows so many plies of a list, with that move's number."""
    if written := ChessFiles.of(position.game).move_number(position):
        side = "White" if position.seat == 1 else "Black"
        return error.reworded(f"{side}'s move {written.rstrip('.')}: {error}", number=ply + 1)
    return error.reworded(f"move {ply + 1}: {error}", number=ply + 1)


def _read_after_passes(position: Position, text: str) -> list[str]:
    """The move, behind any forced passes that were left out before it."""
    passes = 0
    while True:
        try:
            return [*[_PASS] * passes, position.parse_move(text)]
        except IllegalMoveError as error:
            if position.legal_moves() != [_PASS] or passes == _MOST_PASSES:
                message = "after a forced pass, " * bool(passes) + str(error)
                raise error.reworded(message, passes=passes) from None
            position, passes = position.after(_PASS), passes + 1
