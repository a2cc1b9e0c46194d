"""Writes chess games as standard PGN, with the comments that fastchess and cutechess write."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from plyworks.records.documents import GameDocument
from plyworks.records.pgn_text import comment_text, tag_lines
from plyworks.records.streams import in_pieces
from plyworks_engine.api.capabilities import ChessFiles
from plyworks_engine.api.game import Game, Position
from plyworks_engine.values.scores import PROVED, WIN
from plyworks_workers.players.record import ADJUDICATIONS, FORFEIT_REASONS, TOO_LONG

_WIDTH = 79
_SIDES = ("White", "Black")
_RESULTS = {1: "1-0", 2: "0-1", None: "1/2-1/2"}
# The standard's values. Any other ending is "normal".
_TERMINATIONS = {
    **dict.fromkeys(FORFEIT_REASONS, "rules infraction"),
    **dict.fromkeys((*ADJUDICATIONS, TOO_LONG), "adjudication"),
    "time": "time forfeit",
    "crash": "abandoned",
    "resignation": "normal",
}
_CLOCK = re.compile(r"(\d+/)?([\d.]+)s(?:(\+[\d.]+)s)?(?:,|$)")
_TIME_A_MOVE = re.compile(r"([\d.]+)s a move")

Tags = list[tuple[str, object]]


def write(
    game: Game, documents: Iterable[GameDocument], event: str, started: float
) -> Iterator[bytes]:
    date = datetime.fromtimestamp(started, UTC).strftime("%Y.%m.%d")
    return in_pieces(_record(game, document, event, date) for document in documents)


def _record(game: Game, document: GameDocument, event: str, date: str) -> str:
    start, moves = game.parse_position(document["start"]), document["moves"]
    result = _RESULTS[document["winner"]]
    versions = document.get("versions") or (None, None)
    tags: Tags = [
        ("Event", event),
        ("Site", document.get("host") or "?"),
        ("Date", date),
        ("Round", document["pair"] + 1),
        *zip(_SIDES, document["players"], strict=True),
        ("Result", result),
        *_start_tags(start),
        ("PlyCount", len(moves)),
        ("Termination", _TERMINATIONS.get(document["reason"], "normal")),
        *_clock_tags(document["time_control"]),
        *((f"{side}Version", it) for side, it in zip(_SIDES, versions, strict=True)),
        ("Index", document["index"]),
        ("OpeningPlies", document["opening_plies"]),
        ("Reason", document["reason"]),
    ]
    remarks = [_remark(document, ply) for ply in range(len(moves))] or [""]
    remarks[-1] = ", ".join(filter(None, (remarks[-1], _ending(document))))
    return f"{tag_lines(tags)}\n{_movetext(start, moves, remarks, result)}\n\n"


def bare_record(
    start: Position,
    moves: list[str],
    players: Sequence[str],
    forfeits: Iterable[tuple[int, int, str]],
) -> str:
    """Of a game that was in no job, and may be unfinished."""
    end = start
    for move in moves:
        end = end.after(move)
    result = _RESULTS[end.outcome.winner] if end.outcome else "*"
    ending: Tags = []
    for _, seat, reason in forfeits:
        result = _RESULTS[3 - seat]
        ending = [("Termination", _TERMINATIONS[reason]), ("Reason", reason)]
    tags: Tags = [("Event", "?"), ("Site", "?"), ("Date", "????.??.??"), ("Round", "-")]
    tags += [*zip(_SIDES, [*players, "?", "?"], strict=False), ("Result", result)]
    text = _movetext(start, moves, [""] * len(moves), result)
    return f"{tag_lines(tags + _start_tags(start) + ending)}\n{text}\n\n"


def _start_tags(start: Position) -> Tags:
    setup: Tags = [("SetUp", 1), ("FEN", start.text)]
    if start.game.variant.rules == "chess960":
        return [("Variant", "Chess960"), *setup]
    return [] if start.text == start.game.start_text else setup


def _clock_tags(limits: Sequence[str | None]) -> Tags:
    white, black = map(_time_control, limits)
    if white == black:
        return [("TimeControl", white)]
    return [("TimeControl", "?"), ("WhiteTimeControl", white), ("BlackTimeControl", black)]


def _time_control(limits: str | None) -> str:
    """The standard has no form for a time a move, so that is written as cutechess does."""
    if clock := _CLOCK.match(limits or ""):
        return "".join(clock.groups(""))
    fixed = _TIME_A_MOVE.match(limits or "")
    return f"{fixed[1]}/move" if fixed else "-"


def _remark(document: GameDocument, ply: int) -> str:
    """As in `+0.31/12 0.250s, n=51200`, with the score in pawns from the mover's side."""
    if ply < document["opening_plies"]:
        return "book"
    score, depth, seconds, nodes = (
        document[name][ply] if name in document else None
        for name in ("scores", "depths", "times", "nodes")
    )
    value = "" if score is None else _score(score) + ("" if depth is None else f"/{depth}")
    timed = value if seconds is None else f"{value} {seconds:.3f}s".strip()
    return timed if not nodes else f"{timed}, n={nodes}".lstrip(", ")


def _score(score: int) -> str:
    if abs(score) > PROVED:
        return f"{'+' if score > 0 else '-'}M{WIN - abs(score)}"
    return f"{score / 100:+.2f}" if score else "0.00"


def _ending(document: GameDocument) -> str:
    winner, reason = document["winner"], document["reason"]
    verdict = f"{_SIDES[winner - 1]} wins" if winner else "Draw"
    details = (comment_text(it["detail"][:150]) for it in document.get("forfeits", ()))
    return ": ".join([verdict, reason, *filter(None, details)])


def _movetext(start: Position, moves: list[str], remarks: list[str], result: str) -> str:
    """A move stays on one line with its number and its comment."""
    files = ChessFiles.of(start.game)
    number = int((files.move_number(start) or "1").rstrip("."))
    words = [f"{{{it}}}" for it in remarks if not moves]
    for ply, san in enumerate(files.san_line(start, moves), start=start.seat - 1):
        remark = remarks[len(words)]
        # The standard repeats the number for Black after a comment.
        is_parted = not words or words[-1].endswith("}")
        dots = ". " if ply % 2 == 0 else "... " * is_parted
        words.append(f"{number + ply // 2 if dots else ''}{dots}{san}{remark and f' {{{remark}}}'}")
    lines: list[str] = []
    for word in [*words, result]:
        if lines and len(lines[-1]) + len(word) < _WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines)
