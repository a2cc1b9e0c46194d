"""Positions as the JSON that the page's board is drawn from."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from plyworks.inputs import matches
from plyworks.inputs.where import Line, Where, outcome_document
from plyworks_engine.api.capabilities import ChessFiles
from plyworks_engine.api.game import LONGEST_GAME, Position
from plyworks_engine.api.match_position import MatchPosition, round_of
from plyworks_engine.errors import InputError

MAX_PLIES = LONGEST_GAME


class Forfeit(NamedTuple):
    ply: int  # The number of moves played before the seat left.
    seat: int
    reason: str | None = None


def follow(where: Where, forfeits: Sequence[Forfeit] = (), match: str | None = None) -> Line:
    """A game's record as a line. It may hold seats that left, and a match's later rounds."""
    moves, positions = _replay(where, forfeits, match)
    return Line(moves, list(map(round_of, positions)))


def line_view(
    where: Where, forfeits: Sequence[Forfeit] = (), match: str | None = None
) -> dict[str, Any]:
    """Every board of a game. Each forfeit comes with the board as that seat left it."""
    forfeits = sorted(forfeits, key=lambda it: it.ply)
    moves, positions = _replay(where, forfeits, match)
    game = positions[0].game
    files = ChessFiles.of(game)
    san = {"san": files.san_line(positions[0], moves)} if files.has_chess_files() else {}
    return {
        "game": game.name,
        **game.describe(),
        "moves": moves,
        **san,
        "positions": list(map(_view_in_match, positions)),
        "forfeits": list(
            _forfeit_views(where, forfeits, match, game.split_moves(where.moves or ""))
        ),
    }


def _forfeit_views(
    where: Where, forfeits: Sequence[Forfeit], match: str | None, words: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """Leaves out those that the game cannot have had."""
    for earlier, (ply, seat, reason) in enumerate(forfeits):
        so_far = where._replace(moves=" ".join(words[:ply]))
        moves, (*_, before) = _replay(so_far, forfeits[:earlier], match)
        is_in_game = ply <= len(words) and seat <= before.seats and not before.outcome
        if is_in_game and (ply == len(words) or before.seats > 2):
            view = _view_in_match(before)
            yield {"ply": len(moves), "seat": seat, "reason": reason, "position": view}


def _view_in_match(position: Position) -> dict[str, Any]:
    """A round alone could always be followed by another. Only its match knows better."""
    view = board_view(round_of(position))
    if isinstance(position, MatchPosition) and view["outcome"]:
        points, seat = position.match.points, position.seat
        score = f"{points[seat - 1]}–{points[2 - seat]}"
        if position.outcome:
            view["outcome"].pop("next_round", None)
            view["status"] += f" That wins the match, {score}."
        else:
            view["status"] += f" That makes it {score}."
    return view


def _replay(where: Where, forfeits: Sequence[Forfeit], match: str | None) -> Line:
    place = matches.with_match_rules(where, match)._replace(moves=None)
    start, moves = matches.follow(place, match).positions[-1], where.moves or ""
    if (plies := len(start.game.split_moves(moves))) > MAX_PLIES:
        raise InputError(f"the game has {plies:,} moves; the limit is {MAX_PLIES:,}")
    return Line.play(start, moves, [it[:2] for it in forfeits], across_rounds=True)


def history_of(line: Line, ply: int = -1) -> list[Position]:
    """The earlier positions of its round, if they can count towards a repetition at that ply."""
    history: list[Position] = []
    if line.positions[0].game.repeats:
        for position in map(round_of, line.positions[:ply]):
            history.append(position)
            if position.outcome is not None:
                history.clear()
    return history


def board_view(position: Position) -> dict[str, Any]:
    diagram = position.diagram()
    return {
        "game": position.game.name,
        "position": position.text,
        "seat": position.seat,
        "seats": position.seats,
        "outcome": outcome_document(position),
        "status": diagram.notes[0],
        "legal_moves": position.legal_moves(),
        "files": diagram.file_labels,
        "ranks": len(diagram.rows),
        **position.picture(),
    }
