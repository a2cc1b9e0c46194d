"""A game's document, as `plyworks games` prints it, and the positions along it."""

from itertools import pairwise
from typing import Any

from plyworks.inputs.where import Line, outcome_document
from plyworks_engine.api.game import Game
from plyworks_workers.players.record import FORFEIT_REASONS

FORMAT = 1

GameDocument = dict[str, Any]


def line_of(game: Game, document: GameDocument) -> Line:
    forfeits = [(it["ply"], it["seat"]) for it in document.get("forfeits", ())]
    if document["reason"] in FORFEIT_REASONS:
        forfeits = forfeits[:-1]  # It ended the game, and changed no position.
    start = game.parse_position(document["start"])
    return Line.play(start, document["moves"], forfeits, across_rounds=True)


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
