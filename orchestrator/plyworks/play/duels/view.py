"""A duel as its player sees it."""

from itertools import pairwise
from typing import Any

from plyworks.play.boards import board_view
from plyworks.play.duels.duel import Duel, Rival, State, position_of
from plyworks_engine.api.capabilities import Narration
from plyworks_engine.games.kamisado.display import Narrator
from plyworks_engine.games.kamisado.match import KamisadoMatch


def duel_view(duel: Duel, now: float, best: int) -> dict[str, Any]:
    state = duel.states[-1]
    return {
        "id": duel.id,
        "revision": duel.revision,
        "mode": "ladder" if duel.is_ladder else "free",
        "rules": duel.rules,
        "seat": duel.seat,
        "rival": duel.rival.describe(),
        "next_rival": Rival(duel.level + 1).describe() if duel.is_ladder else None,
        "score": duel.score,
        "best": max(best, duel.score),
        "start": duel.start,
        "moves": duel.moves,
        "log": move_log(duel),
        "board": board_view(duel.position),
        "match": _match(duel, state) if isinstance(state, KamisadoMatch) else None,
        "turn": duel.turn,
        "seconds_left": duel.seconds_left(now),
        "is_paused": duel.is_paused,
        "winner": duel.winner,
        "forfeit": duel.forfeit,
        "can_take_back": duel.can_take_back,
        "status": status(duel),
        "ending": Narrator(duel.seat).explain(duel.position) if duel.position.outcome else None,
    }


def status(duel: Duel) -> str:
    narrator = Narrator(duel.seat)
    if duel.forfeit:
        return "Your time ran out." if duel.forfeit == "time" else "You resigned."
    if duel.is_paused:
        return "The run is paused."
    explanation = narrator.explain(duel.position)
    if explanation is None:
        return narrator.prompt(duel.position) if duel.turn == "you" else "Your rival is thinking."
    if duel.turn == "you":
        return f"{explanation} You win the round: choose the side to refill from."
    return f"{explanation} Your rival wins the round." if duel.turn == "rival" else explanation


def move_log(duel: Duel) -> list[dict[str, Any]]:
    narrator = Narrator(duel.seat)
    steps = zip(duel.moves, pairwise(duel.states), strict=True)
    return [_entry(narrator, move, before, after) for move, (before, after) in steps]


def _entry(narrator: Narrator, move: str, before: State, after: State) -> dict[str, Any]:
    position = position_of(before)
    words = (
        f"Refill from the {move}"
        if position.outcome
        else Narration.of(position).players_notation(move)
    )
    note = narrator.explain(position) or narrator.push(position, position_of(after))
    return {"seat": before.seat, "move": move, "words": words, "note": note}


def _match(duel: Duel, match: KamisadoMatch) -> dict[str, Any]:
    """`refills` has the board after each, and `last_round` the one that a refill has cleared."""
    refills = match.legal_moves() if match.is_between_rounds else []
    before = position_of(duel.states[-2]) if duel.moves else None
    return {
        "length": match.length,
        "target": match.target,
        "round": match.round,
        "points": list(match.points),
        "rounds": [
            {"winner": it.winner, "points": it.details["points"]}
            for state in duel.states
            if (it := position_of(state).outcome)
        ],
        "awaits_refill": match.is_between_rounds,
        "refills": {it: board_view(match.after(it).position) for it in refills},
        "last_round": board_view(before) if before and before.outcome else None,
    }
