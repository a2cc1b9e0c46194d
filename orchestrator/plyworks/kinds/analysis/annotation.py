"""Adds match points, sumo pushes and the players' own notation to an analysed position."""

from collections.abc import Iterator
from typing import Any

from plyworks.inputs.matches import read_position
from plyworks.kinds.analysis.stored import Entry, Found
from plyworks.records.notation import Notation, along, in_words
from plyworks_engine.api.capabilities import Narration, Rounds
from plyworks_engine.api.game import Game, Position
from plyworks_engine.api.match_position import match_keys, round_of
from plyworks_engine.search.points import points_after
from plyworks_engine.values.scores import PROVED

_Document = dict[str, Any]

_UNKNOWN: _Document = {"points": None, "tower": None, "points_pv": None}


def annotate(
    document: _Document, entry: Entry, found: dict[int, Found], game: Game, notation: Notation
) -> None:
    position = read_position(game, entry.position)
    if entry.is_in_match:
        document |= match_keys(position)
        _add_points(document, entry, found, position)
    for valued in _valued_moves(document):
        if not position.outcome and Narration.of(position).is_push(valued["move"]):
            valued["push"] = True
        if notation == "players":
            valued["words"] = in_words(position, valued["move"])
    for valued in (document, *_valued_moves(document)) if notation == "players" else ():
        valued["pv_words"] = [in_words(*step) for step in along(position, valued["pv"])]


def _valued_moves(document: _Document) -> Iterator[_Document]:
    for key in ("moves", "lines", "fills"):
        yield from document.get(key, ())
    if "played" in document:
        yield document["played"]


def _add_points(
    document: _Document, entry: Entry, found: dict[int, Found], position: Position
) -> None:
    searches = dict(entry.moves or ())
    if entry.played:
        searches[entry.played.move] = entry.played.search
    for valued in _valued_moves(document):
        move = valued["move"]
        _score(valued, position.after(move), [move], entry.seat, found.get(searches[move] + 1))
    if entry.search is None:
        _choose(document, position)
    else:
        _score(document, position, [], entry.seat, found.get(entry.search + 1))
        if (line := document["points_pv"]) and line[0] != document["pv"][0]:
            score = PROVED if document["score"] > 0 else -PROVED
            document |= {"pv": line, "plies": None, "score": score}
        document["best_move"] = next(iter(document["pv"]), None)
    if played := document.get("played"):
        is_known = None not in (document["points"], played["points"])
        played["lost_points"] = document["points"] - played["points"] if is_known else None


def _score(
    valued: _Document, position: Position, first: list[str], seat: int, found: Found | None
) -> None:
    valued |= _UNKNOWN
    if not (found and found.finding.finished and valued["proved"]):
        return
    line = list(found.finding.pv)
    if (scored := points_after(round_of(position), line, seat)) is None:
        return
    if valued["plies"] is None:
        valued["pv"] = first + line
    else:  # The exact line is the better one to show, if it scores the same.
        exact = valued["pv"][len(first) :]
        if (same := points_after(round_of(position), exact, seat)) and same.points == scored.points:
            line, scored = exact, same
    valued |= scored._asdict() | {"points_pv": first + line}


def _choose(document: _Document, position: Position) -> None:
    """Picks the best move by points, and then by speed. The position's points are known once
    no other move could bring more.
    """
    moves = document["moves"]
    moves.sort(key=_rank, reverse=True)
    if "lines" in document:
        document["lines"] = moves[: len(document["lines"])]
    best, played = moves[0], round_of(position)
    if best["points"] is None or best["proved"] != document["proved"]:
        document |= _UNKNOWN
        return
    if best["move"] != document["best_move"]:
        document |= {name: best[name] for name in ("score", "plies")}
    document |= {"best_move": best["move"], "pv": best["pv"]}
    is_most = not played.outcome and best["points"] == max(
        Rounds.of(played).winning_points(position.seat)
    )
    rivals = (it for it in moves if it["proved"] in (None, best["proved"]))
    is_certain = is_most or all(it["points"] is not None for it in rivals)
    document |= {name: best[name] if is_certain else blank for name, blank in _UNKNOWN.items()}


def _rank(valued: _Document) -> tuple[bool, int, float]:
    """The sort is stable, so moves that are alike stay in the order of their scores."""
    verdict = {"win": 1, "loss": -1}.get(valued["proved"], 0)
    return valued["score"] is not None, verdict, valued["points"] or -float("inf")
