"""Cuts a typed move list, or a pasted PGN, into the moves of its main line."""

import re

import chess

from plyworks_engine.referee import (
    RESULT,
    InputError,
    MoveSplitter,
    UnreadableMoveError,
    excerpt,
    main_line,
)

_WORDS = MoveSplitter(r"(?!)")
_LONGEST_TEXT = 1_000_000  # With its comments. The splitter limits what remains.
_TAGS = re.compile(r'\s*(?:\[\s*\w+\s+".*"\s*\]\s*)+')
_FEN_TAG = re.compile(r'\[\s*FEN\s+"([^"]*)"')
# In PGN a semicolon begins a comment. In a typed list, something like a move follows it.
_SEPARATOR = re.compile(r";(?=[ \t]{0,9}(?:[A-Za-z]{0,4}[0-9]|[Oo]-[Oo]))")
_ANNOTATION = re.compile(r"\$\d+|\be\.p\.|(?<=[36])e\.p\.")
_MARKS = "+-#=/!?~±∓∞⩲⩱□"
_PLAIN = str.maketrans(
    dict(zip("♔♕♖♗♘♚♛♜♝♞–×", "KQRBNKQRBN-x", strict=True))
    | {"…": "...", "♙": "", "♟": "", "\ufe0e": "", "\ufe0f": ""}
)


def split_moves(text: str) -> list[str]:
    if len(text) > _LONGEST_TEXT:
        raise UnreadableMoveError(
            f"the move list has {len(text):,} characters; the limit is {_LONGEST_TEXT:,}"
        )
    if "[" in text:
        text = _without_tags(text)
    if ";" in text:
        text = _SEPARATOR.sub(" ", text)
    try:
        text = main_line(text)
    except InputError as error:
        raise error.reworded(error.cause) from None  # Its line is not one of the caller's file.
    if not text.isascii():
        text = text.translate(_PLAIN)
    moves, *rest = RESULT.split(text)
    if more := "".join(rest).strip():
        raise UnreadableMoveError(f"the moves go on after the result, with {excerpt(more, 40)}")
    if "$" in moves or "p." in moves:
        moves = _ANNOTATION.sub(" ", moves)
    words = (it if it == "--" else it.rstrip(_MARKS) for it in _WORDS.split(moves))
    # A number without a dot is a move number, and N marks a novelty. 0000 is UCI's null move.
    return [it for it in words if it and it != "N" and not (it.isdigit() and it[0] != "0")]


def _without_tags(text: str) -> str:
    if not (tags := _TAGS.match(text)):
        return text
    if (fen := _FEN_TAG.search(tags[0])) and fen[1] != chess.STARTING_FEN:
        raise UnreadableMoveError(
            "these moves have a FEN tag: give that FEN as the position and leave the tags out, or "
            "give the PGN as a file"
        )
    return text[tags.end() :]
