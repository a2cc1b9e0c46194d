"""A position's document, as `plyworks position` prints it."""

from typing import Any

from plyworks.inputs.where import outcome_document
from plyworks.records.notation import Notation, in_words
from plyworks_engine.api.game import Position
from plyworks_engine.api.match_position import MatchPosition, match_keys, round_of


def position_document(position: Position, notation: Notation = "squares") -> dict[str, Any]:
    moves = position.legal_moves()
    document = {
        "game": position.game.name,
        **position.game.describe(),
        "position": position.text,
        "seat": position.seat,
        "legal_moves": moves,
        "outcome": outcome_document(position),
        **match_keys(position),
    }
    if pushes := [move for move in moves if position.is_push(move)]:
        document["pushes"] = pushes
    if notation == "players":
        document["words"] = {move: in_words(position, move) for move in moves}
    if ending := round_of(position).outcome:
        document |= ending.details
        if "next_round" in document:
            document["next_round"] = next_rounds(position)
    return document


def next_rounds(position: Position) -> dict[str, str] | None:
    """At a round's end, the start that each choice leads to."""
    if isinstance(position, MatchPosition):
        choices = position.legal_moves() if position.match.is_between_rounds else []
        return {it: position.after(it).text for it in choices} or None
    starts = {it: position.next_round(it) for it in position.game.round_choices}
    return {choice: start.text for choice, start in starts.items() if start} or None
