"""Writes the readable record: tags in brackets, then numbered moves, as in chess's PGN."""

import textwrap
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from plyworks.records import standard_pgn
from plyworks.records.documents import FORMAT, GameDocument
from plyworks.records.pgn_text import comment_text, tag_lines
from plyworks.records.streams import in_pieces
from plyworks_engine.api.capabilities import ChessFiles
from plyworks_engine.api.game import Position
from plyworks_engine.api.match_position import match_keys, round_of
from plyworks_engine.games import game_class

_GLUE = "\0"  # Keeps a move on the line of its number.


def write(documents: Iterable[GameDocument], event: str) -> Iterator[bytes]:
    return in_pieces(_record(document, event) for document in documents)


def _record(document: GameDocument, event: str) -> str:
    result = "-".join(str(Fraction(it).limit_denominator(6)) for it in document["points"])
    roster = document.get("roster", {})
    tags = [
        ("Event", event),
        ("Format", FORMAT),
        ("Game", document["game"]),
        ("Rules", document.get("rules")),
        ("Roster", roster.get("name")),
        ("RosterHash", roster.get("hash")),
        ("Match", document.get("match")),
        ("Index", document["index"]),
        *_by_seat("Player", document["players"]),
        *_by_seat("Version", document.get("versions", ())),
        *_by_seat("TimeControl", document.get("time_control", ())),
        ("Host", document.get("host")),
        ("Start", document["start"]),
        ("OpeningPlies", document["opening_plies"] or None),
        ("Result", result),
        ("Reason", document["reason"]),
        ("MatchPoints", "-".join(map(str, document.get("match_points", ()))) or None),
        *(
            ("Forfeit", f"seat {it['seat']} after {it['ply']} plies: {it['reason']}")
            for it in document.get("forfeits", ())
        ),
    ]
    return f"{tag_lines(tags)}\n{_move_text(document, result)}\n\n"


def bare_record(
    start: Position,
    moves: list[str],
    players: list[str],
    forfeits: Iterable[tuple[int, int, str]] = (),
) -> str:
    """Of a game that was in no job, and may be unfinished."""
    if ChessFiles.of(start.game).has_chess_files():
        return standard_pgn.bare_record(start, moves, players, forfeits)
    about: dict[str, Any] = {"game": start.game.name, **start.game.describe()}
    match = match_keys(start).get("match")
    is_begun = match and match["round"] > 1  # Then only the match's own text says it all.
    tags = [
        ("Format", FORMAT),
        ("Game", about["game"]),
        ("Rules", about.get("rules")),
        ("RosterHash", about.get("roster", {}).get("hash")),
        ("Match", match and match["length"]),
        *_by_seat("Player", players),
        ("Start", (start if is_begun else round_of(start)).text),
        *(("Forfeit", f"seat {seat} after {ply} plies: {why}") for ply, seat, why in forfeits),
    ]
    return f"{tag_lines(tags)}\n{_move_text(about | {'match': match, 'moves': moves}, '*')}\n"


def _by_seat(tag: str, values: Iterable[object]) -> Iterator[tuple[str, object]]:
    return ((f"{tag}{seat}", value) for seat, value in enumerate(values, start=1))


def _remarks(document: GameDocument) -> Iterator[str]:
    """For each move, what is known of its score, depth, time and nodes: `+12/6 0.5s 5120n`."""
    forms = {"scores": "{:+d}", "depths": "/{}", "times": _GLUE + "{:g}s", "nodes": _GLUE + "{}n"}
    columns = {form: document[name] for name, form in forms.items() if name in document}
    for ply in range(len(document["moves"])):
        known = (form.format(it[ply]) for form, it in columns.items() if it[ply] is not None)
        yield "".join(known).strip(_GLUE)


def _move_text(document: GameDocument, result: str) -> str:
    """Every ply has its number, as in a review, since a seat may move twice or be skipped."""
    rounds: list[list[str]] = [[]]
    choices = game_class(document["game"]).round_choices if document.get("match") else ()
    for move, remark in zip(document["moves"], _remarks(document), strict=True):
        if move in choices:
            rounds[-1].append(move)
            rounds.append([])
        else:
            comment = remark and f"{_GLUE}{{{remark}}}"
            rounds[-1].append(f"{len(rounds[-1]) + 1}.{_GLUE}{move}{comment}")
    rounds[-1] += [f"{{{comment_text(it['detail'])}}}" for it in document.get("forfeits", ())]
    rounds[-1].append(result)
    wrapper = textwrap.TextWrapper(width=80, break_long_words=False, break_on_hyphens=False)
    return "\n".join(wrapper.fill(" ".join(words)) for words in rounds).replace(_GLUE, " ")
