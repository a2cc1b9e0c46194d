"""A game's document, as `plyworks games` prints it, and the positions along it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from plyworks.inputs.where import Line, outcome_document
from plyworks_engine.game import Game, Position
from plyworks_engine.games.kamisado.towers import REFILLS
from plyworks_workers.players.record import final_position, replay

FORMAT = 1

GameDocument = dict[str, Any]


def walk(game: Game, document: GameDocument) -> Iterator[tuple[Position, str]]:
    """Each move, with the position in which it was played."""
    return replay(game.parse_position(document["start"]), document["moves"], _forfeits(document))


def last_position(game: Game, document: GameDocument) -> Position:
    start = game.parse_position(document["start"])
    return final_position(start, document["moves"], _forfeits(document))


def with_positions(game: Game, document: GameDocument) -> GameDocument:
    """Adds the text of the position before each move, and of the last one."""
    texts = [position.text for position, _ in walk(game, document)]
    made = document | {"positions": [*texts, last_position(game, document).text]}
    if "rounds" in document:
        made["rounds"] = [with_positions(game, played) for played in document["rounds"]]
    return made


def split_rounds(game: Game, document: GameDocument) -> list[dict[str, Any]]:
    """A match's rounds. One that a forfeit cut short has no winner of its own."""
    moves = document["moves"]
    positions = [*(it for it, _ in walk(game, document)), last_position(game, document)]
    cuts = [-1, *(ply for ply, move in enumerate(moves) if move in REFILLS), len(moves)]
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


def _forfeits(document: GameDocument) -> list[tuple[int, int]]:
    return [(forfeit["ply"], forfeit["seat"]) for forfeit in document.get("forfeits", ())]
