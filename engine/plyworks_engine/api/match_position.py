"""A whole match as one game, so that whatever follows positions can follow a match."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from plyworks_engine.api.capabilities import Match, Narration, Rounds
from plyworks_engine.api.game import Diagram, Outcome, Position


class MatchPosition(Narration):
    """Between rounds, the move is the choice of the next round. Searches are given `round_of`."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self.game = match.position.game
        self.seat = match.seat

    @property
    def text(self) -> str:
        return self.match.text

    @property
    def outcome(self) -> Outcome | None:
        return None if self.match.winner is None else self.match.position.outcome

    def legal_moves(self) -> list[str]:
        return self.match.legal_moves()

    def parse_move(self, text: str) -> str:
        return self.match.parse_move(text)

    def after(self, move: str) -> MatchPosition:
        return MatchPosition(self.match.after(move))

    def players_notation(self, move: str) -> str:
        return (
            move
            if self.match.is_between_rounds
            else Narration.of(self.match.position).players_notation(move)
        )

    def is_push(self, move: str) -> bool:
        return not self.match.is_between_rounds and Narration.of(self.match.position).is_push(move)

    def diagram(self) -> Diagram:
        match, drawn = self.match, self.match.position.diagram()
        status, *others = drawn.notes
        if match.is_between_rounds:
            choices = " or ".join(self.legal_moves())
            status = f"{status.replace('has won', 'has won the round')} It chooses {choices}."
        target = self.game.match_lengths[match.length]
        score = f"Round {match.round} of a match to {target}: {match.points[0]}-{match.points[1]}."
        return replace(drawn, notes=(status, score, *others))


def round_of(position: Position) -> Position:
    return position.match.position if isinstance(position, MatchPosition) else position


def match_keys(position: Position) -> dict[str, Any]:
    """What a document says of the match that its position is in."""
    if not isinstance(position, MatchPosition):
        return {}
    match = position.match
    state = {"length": match.length, "target": position.game.match_lengths[match.length]}
    state |= {"round": match.round, "points": list(match.points), "winner": match.winner}
    return {"match": state}


def advance(position: Position, move: str) -> Position:
    """As `after`, and from a finished round without a match also into the next."""
    is_choice = move in position.game.round_choices
    return (Rounds.of(position).next_round(move) if is_choice else None) or position.after(move)
