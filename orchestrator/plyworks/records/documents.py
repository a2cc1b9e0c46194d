"""The JSON documents of a position and of a game, as `plyworks position` and `plyworks games`
print them.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from plyworks.inputs.where import Line, outcome_document
from plyworks.records.notation import Notation, in_words
from plyworks_engine.api.capabilities import Narration, Rounds
from plyworks_engine.api.game import Game, Position
from plyworks_engine.api.match_position import MatchPosition, match_keys, round_of
from plyworks_workers.players.record import FORFEIT_REASONS

FORMAT = 1

GameDocument = dict[str, Any]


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
    if pushes := [move for move in moves if Narration.of(position).is_push(move)]:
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
    starts = {it: Rounds.of(position).next_round(it) for it in position.game.round_choices}
    return {choice: start.text for choice, start in starts.items() if start} or None


def line_of(game: Game, document: GameDocument) -> Line:
    forfeits = [(it["ply"], it["seat"]) for it in document.get("forfeits", ())]
    return replay(
        game.parse_position(document["start"]), document["moves"], forfeits, document["reason"]
    )


def replay(
    start: Position, moves: Sequence[str], forfeits: Sequence[Sequence[int]], reason: str
) -> Line:
    """A played game's line. A forfeit is its ply and its seat."""
    if reason in FORFEIT_REASONS:
        forfeits = forfeits[:-1]  # It ended the game, and changed no position.
    return Line.play(start, moves, forfeits, across_rounds=True)


def with_positions(game: Game, document: GameDocument) -> GameDocument:
    """Adds the text of the position before each move, and of the last one."""
    made = document | {"positions": [it.text for it in line_of(game, document).positions]}
    if "rounds" in document:
        made["rounds"] = [with_positions(game, played) for played in document["rounds"]]
    return made


def split_rounds(game: Game, document: GameDocument) -> list[dict[str, Any]]:
    """A match's rounds. One that a forfeit cut short has no winner of its own."""
    moves, positions = line_of(game, document)
    cuts = [-1, *(ply for ply, move in enumerate(moves) if move in game.round_choices), len(moves)]
    rounds = []
    for before, end in pairwise(cuts):
        line = Line(moves[before + 1 : end], positions[before + 1 : end + 1])
        outcome = outcome_document(line.positions[-1]) or {}
        rounds.append(
            {
                "start": line.positions[0].text,
                "moves": line.moves,
                "winner": outcome.get("winner"),
                "reason": outcome.get("reason", document["reason"]),
                "points": outcome.get("points"),
                "refill": moves[end] if end < len(moves) else None,
            }
        )
    return rounds
