"""Reads many positions or games from a list, a text file or a spreadsheet.

Each item of a list is one entry, so that inputs and results pair up. A text may also have blank
lines, a title, columns, or a game that spans several lines.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from plyworks.inputs.text_files import lines_of, meaningful_lines, plain_text
from plyworks.inputs.where import Line
from plyworks_engine.api.capabilities import ChessFiles, Narration
from plyworks_engine.api.game import Game, Position
from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.api.movetext import main_line
from plyworks_engine.errors import InputError, placed

_SEPARATORS = "\t;,|"
_STARTS = ("position", "positions", "fen", "armies", "start")
_MOVES = ("moves", "move list", "movelist")

# A square, a drop, the players' notation, or a word that can be a whole line of moves or UGI's
# position: no title is expected to hold these.
_GAME_TEXT = re.compile(
    r"(?<![a-z])[a-z]-?\d|\d[a-h]\d|@[a-z](?![a-z]{2})|(left|right|forward)\s+\d|^(pass|startpos)$",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"^\d{1,5}[.)]+\s*")
_DATE = re.compile(r"\W?\d{1,4}/\d{1,2}/\d{2,4}\W*")
_AS_DIGITS = str.maketrans("li|!zs", "111125")
_NEAR = 0.75  # One wrong character in four.
_LOOKED_AT = 200

Listed = str | Sequence[str]
Numbered = tuple[int, str]

_MAX_TITLE_LINES = 5
_MAX_NOTES = 10
_SHEET_TRIAL = 12  # Lines, which tell a score sheet from a list.
_BARE_NUMBER = re.compile(r"^\d{1,4}[\s,;:]+")
_FIRST_NUMBER = re.compile(r"1(?:\.(?!\s*\.)|[)\s,;:])")
_HEADING = re.compile(r"(?:round|game) \d{1,3}[.:]?", re.IGNORECASE)
_NUMBER_COLUMN = re.compile(r"\W?#\W?[,;\t]")
_MOVETEXT = re.compile(r"\s*(?:\{|1\.)")
_OPEN_AT_THE_END = re.compile(r"\{[^{}\n]*+\n|\([^()\n]*+\n")
_MAY_BE_AN_ENTRY = re.compile(r"""[\s,;"']*(?:[^#\s,;"']|#.*[,;\t|])""")


class Columns(NamedTuple):
    separator: str
    names: list[str]
    used: list[int]  # A position's column, then that of its moves. Either may be alone.

    def note(self) -> str:
        used = " and ".join(excerpt(self.names[it], 40) for it in self.used)
        others = [excerpt(it, 40) for n, it in enumerate(self.names) if it and n not in self.used]
        passed = f", and passed over {', '.join(others[:10])}" if others else ""
        return f"is a header: read the column{'s' * (len(self.used) > 1)} {used}{passed}"

    def rows(self, lines: Iterable[str], first: int) -> Iterator[tuple[int, str]]:
        """Each row's line number and text. `lines` begin at line `first`, below the header."""
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        number = first
        try:
            for cells in reader:
                if text := self._text([cell.strip() for cell in cells]):
                    yield number, text
                number = first + reader.line_num
        except csv.Error as error:
            message = f"cannot read this row ({error}): check its quotes"
            raise InputError(message).at(line=number) from None
        except InputError as error:
            raise error.at(line=number) from None

    def _text(self, cells: list[str]) -> str:
        is_comment = bool(cells) and cells[0].startswith("#") and not any(cells[1:])
        if is_comment or not any(cells) or cells == self.names:  # Joined files repeat the header.
            return ""
        if any(cells[len(self.names) :]):
            raise InputError(
                f"this row has more cells than the header's {len(self.names)}: put quotes round a "
                f"cell that holds {self.separator!r}"
            )
        used = [cells[it] for it in self.used if it < len(cells)]
        if broken := next((it for it in used if it.startswith("#")), None):
            raise InputError(
                f"{excerpt(broken, 40)} is no position or move: mend or delete its row"
            )
        if not (text := " ".join(it.partition("#")[0] for it in used).strip()):
            name = excerpt(self.names[self.used[0]], 40)
            raise InputError(f"this row has nothing under {name}: fill it in, or delete the row")
        return text


def find_columns(header: str, row: str, is_play: Callable[[str], bool]) -> Columns | None:
    """Finds the columns of positions and moves.

    It returns None unless the header names several columns and the choice is clear.
    """
    for separator in _SEPARATORS:
        names, cells = _cells(header, separator), _cells(row, separator)
        while names and not names[-1]:
            names.pop()
        if len(names) < 2 or any(re.search(r"\d{4}", name) for name in names):  # A dated title.
            continue
        lower = [re.sub(r"[\s_]+", " ", name.lower()) for name in names]
        used = [
            lower.index(found)
            for known in (_STARTS, _MOVES)
            if (found := next((it for it in known if it in lower), None))
        ]
        playable = [number for number, cell in enumerate(cells) if is_play(cell)]
        if not used and len(cells) > 1 and len(playable) == 1 and playable[0] < len(names):
            used = playable
        if used:
            return Columns(separator, names, used)
    return None


def is_header(line: str) -> bool:
    """Whether the line is a header by its names alone, whatever the next row holds."""
    return find_columns(line, "", lambda cell: False) is not None


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def looks_like_play(text: str, game: Game, start: Position | None) -> bool:
    """Whether the text is a position or a list of moves, perhaps with a typing mistake.

    A doubtful line counts as play, so that it is reported rather than skipped as a title.
    """
    start = start or _any_start(game)
    text = _NUMBERING.sub("", text.strip()[:_LOOKED_AT])
    words = text.lower().replace(",", " ").replace(";", " ").split()
    if not words:
        return False
    if _GAME_TEXT.search(text) or any(_is_board(it, game) for it in text.split()):
        return True
    moves = start.legal_moves()
    if has_numbers_for_moves(game):
        return words[0].isdigit() or not any(map(str.isalpha, text))
    plain = [move.lower() for move in moves]
    spoken = [
        said.lower()
        for move in moves
        if (said := Narration.of(start).players_notation(move)) != move
    ]
    openers = [word for cell in re.split(r"[,;\t]", text.lower()) for word in cell.split()[:1]]
    return bool(
        any(it.replace("-", "").translate(_AS_DIGITS) in plain for it in openers)
        or get_close_matches(words[0], plain, 1, _NEAR)
        or get_close_matches(" ".join(words[:4]), spoken, 1, _NEAR)
        or get_close_matches(text, [start.text], 1, 0.6)
    )


def has_numbers_for_moves(game: Game) -> bool:
    return "".join(_any_start(game).legal_moves()[:1]).isdigit()


def _any_start(game: Game) -> Position:
    """A start position. It is a random setup, since a roster may lack the example armies."""
    if game.example_armies is None:
        return game.start()
    for seats in game.seat_counts[:-1]:
        with suppress(InputError):  # No army for so many may be affordable.
            return game.random_setup(Random(0), seats)
    return game.random_setup(Random(0), game.seat_counts[-1])


def _is_board(word: str, game: Game) -> bool:
    """Whether a word gives ranks or armies, unlike a date, "1/2" or "Spring/Summer"."""
    if word.count("/") > 1 and not _DATE.fullmatch(word):
        return True
    is_short = all(0 < len(part) <= 4 or part.isupper() for part in word.split("/"))
    return bool(game.example_armies and "/" in word and is_short and any(map(str.isalpha, word)))


def count_entries(given: Listed) -> int:
    """An upper bound on the number of entries, found without playing a move."""
    if isinstance(given, str):
        return sum(1 for line in lines_of(given) if _MAY_BE_AN_ENTRY.match(line))
    return len(given)


class ListReader:
    """Reads entries, and adds to `notes` whatever it skipped or joined, for the user to check.

    A line with only moves begins at `start`, if that is given. Some texts can be read both as one
    game's score sheet and as a list of first moves, and `wants_games` decides between those.
    """

    def __init__(
        self, game: Game, notes: list[str], start: Position | None = None, wants_games: bool = False
    ) -> None:
        self._game, self._start, self._wants_games = game, start, wants_games
        self._has_numbers_for_moves = has_numbers_for_moves(game)
        self._is_chess = ChessFiles.of(game).has_chess_files()
        self._notes = notes

    def read(self, given: Listed) -> Iterator[tuple[int, Line]]:
        """Yields each entry with the number of its line or item."""
        return self._text(plain_text(given)) if isinstance(given, str) else self._items(given)

    def entry_texts(self, given: Listed) -> Iterator[str]:
        """Yields the entries' raw texts. It stops silently at an error, which `read` reports."""
        with suppress(InputError):
            if isinstance(given, str):
                yield from (it for _, it in self._rows(plain_text(given)))
            else:
                yield from given

    def _items(self, items: Sequence[str]) -> Iterator[tuple[int, Line]]:
        for number, item in enumerate(items, start=1):
            with placed(line=number):
                text = "".join(it for _, it in meaningful_lines([item], self._is_chess))
                if "#" in item and not text:
                    raise InputError(
                        f"there is no position in {excerpt(item)}: each item of a list is a "
                        "position or moves. Give a file's content as one text"
                    )
                line = self._play(text)
            yield number, line

    def _text(self, text: str) -> Iterator[tuple[int, Line]]:
        if self._is_chess and _MOVETEXT.match(text) and _OPEN_AT_THE_END.search(text):
            text = main_line(text)  # A PGN without tags, whose comments span lines.
        rows = (it for it in self._rows(text) if not _HEADING.fullmatch(it[1]))
        first = list(islice(rows, _SHEET_TRIAL))
        if self._is_sheet([it for _, it in first]):
            yield from self._games(chain(first, rows))
            return
        for number, row in chain(first, rows):
            try:
                line = self._play(row)
            except InputError as error:
                hint = " (if this is a title, begin it with #)" * (number == first[0][0])
                raise error.reworded(error.cause + hint, hint=hint).at(line=number) from None
            yield number, line

    def _rows(self, text: str) -> Iterator[Numbered]:
        """Yields the rows below any titles.

        Of a table, it keeps only the positions and the moves.
        """
        rows = meaningful_lines(lines_of(text), self._is_chess)
        titles: list[Numbered] = []
        for row in rows:
            is_first_row = titles and is_header(titles[-1][1]) and not is_header(row[1])
            if is_first_row or len(titles) == _MAX_TITLE_LINES or self._is_play(row[1]):
                break
            titles.append(row)
        else:
            if not (titles and is_header(titles[-1][1])):
                return iter(())
            row = titles[-1]  # Every row of the table may begin with #, as in "#1".
        top = list(islice(lines_of(text), row[0]))
        numbered = (n for n, it in enumerate(top[:-1], start=1) if _NUMBER_COLUMN.match(it))
        header = max([*numbered, *(number for number, _ in titles)], default=0)
        columns = find_columns(top[header - 1], top[-1], self._is_play) if header else None
        for number, title in titles:
            if not columns or number != header:
                self._note(f"line {number} was passed over as a title: {excerpt(title, 60)}")
        if columns is None:
            return chain([row], rows)
        self._note(f"line {header} {columns.note()}")
        return columns.rows(islice(lines_of(text), header, None), header + 1)

    def _is_play(self, text: str) -> bool:
        return bool(text) and (
            looks_like_play(text, self._game, self._start) or self._reads(text) is not None
        )

    def _is_sheet(self, rows: list[str]) -> bool:
        """Whether the rows are a score sheet: more are legal as one game than separately."""
        game = self._reads(self._unnumbered(rows[0])) if len(rows) > 1 else None
        joined = 0
        while game is not None and (joined := joined + 1) < len(rows):
            game = self._reads(self._unnumbered(rows[joined]), game.positions[-1])
        if joined < 2:
            return False
        if self._numbers_go_on(*rows[:2]):
            return True
        alone = [self._reads(row) for row in rows]
        if None in alone:
            return joined > alone.index(None)
        is_move_by_move = all(len(it.moves) <= 1 for it in alone if it)
        return self._wants_games and is_move_by_move and joined == len(rows)

    def _numbers_go_on(self, first: str, second: str) -> bool:
        """In chess, "2. Nf3" below "1. e4 e5" is that game's next move, and not a second entry."""
        end = self._play(self._unnumbered(first)).positions[-1]
        number = ChessFiles.of(self._game).move_number(end)
        return number is not None and number != "1." and second.startswith(number)

    def _games(self, rows: Iterator[Numbered]) -> Iterator[tuple[int, Line]]:
        first, text = next(rows)
        game, last = self._play(self._unnumbered(text)), first
        for number, text in rows:
            with placed(line=number):
                end, moves = game.positions[-1], self._unnumbered(text)
                is_new = self._split(moves)[0] is not None or self._is_first(text, game)
                may_be_new = number > last + 1 or end.outcome is not None
                if is_new or (may_be_new and not self._reads(moves, end) and self._reads(moves)):
                    yield self._joined(first, last, game)
                    first, game = number, self._play(moves)
                else:
                    more = self._go_on(end, moves)
                    game.moves.extend(more.moves)
                    game.positions.extend(more.positions[1:])
            last = number
        yield self._joined(first, last, game)

    def _is_first(self, text: str, so_far: Line) -> bool:
        """Whether the move numbers restart here for a new game, rather than for a match's next
        round.
        """
        is_one = text.startswith("1.") if self._has_numbers_for_moves else _FIRST_NUMBER.match(text)
        goes_on = len(so_far.moves) < 2 or so_far.moves[-1] in self._game.round_choices
        return bool(is_one) and not goes_on

    def _joined(self, first: int, last: int, game: Line) -> tuple[int, Line]:
        if last > first:
            self._note(f"lines {first} to {last} were read as one game")
        return first, game

    def _unnumbered(self, text: str) -> str:
        return text if self._has_numbers_for_moves else _BARE_NUMBER.sub("", text)

    def _play(self, text: str) -> Line:
        own_start, moves = self._split(text)
        return self._go_on(own_start or self._start or self._game.start(), moves)

    def _split(self, text: str) -> tuple[Position | None, str]:
        return self._game.split_line(text)

    def _go_on(self, position: Position, moves: str) -> Line:
        return Line.play(position, moves)

    def _reads(self, text: str, after: Position | None = None) -> Line | None:
        try:
            return self._play(text) if after is None else self._go_on(after, text)
        except InputError:
            return None

    def _note(self, note: str) -> None:
        if len(self._notes) < _MAX_NOTES:
            self._notes.append(note)
