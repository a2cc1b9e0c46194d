"""Positions, without a cluster."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, SupportsIndex, cast

from plyworks.inputs.matches import follow
from plyworks.inputs.text_files import FilePath
from plyworks.inputs.where import Line, Where, outcome_document, read_roster
from plyworks.present.boards import board_html
from plyworks.records.documents import position_document
from plyworks.records.notation import along, in_words, read_notation
from plyworks.results import MatchState, Outcome
from plyworks_engine.api import game as referee
from plyworks_engine.api import observations
from plyworks_engine.api.match_position import match_keys
from plyworks_engine.errors import InputError, placed

if TYPE_CHECKING:
    from numpy.typing import NDArray

Moves = str | Iterable[str]


class Position:
    """A game's or a match's state, which never changes. Get it from `plyworks.position`."""

    def __init__(self, state: referee.Position) -> None:
        self._state = state

    @property
    def text(self) -> str:
        """What `position=` and `--position` take."""
        return self._state.text

    @property
    def seat(self) -> int:
        """The seat to move, from 1."""
        return self._state.seat

    @property
    def legal_moves(self) -> list[str]:
        """Empty only once the game or the match is over."""
        return self._state.legal_moves()

    @property
    def outcome(self) -> Outcome | None:
        """How the game or the match ended, or None while it goes on."""
        return cast(Outcome | None, outcome_document(self._state))

    @property
    def match(self) -> MatchState | None:
        """The round and the points, in a match."""
        return match_keys(self._state).get("match")

    def after(self, moves: Moves) -> Position:
        """The position after one move or several, in any notation."""
        return Position(self._play(moves).positions[-1])

    def words(self, moves: Moves) -> list[str]:
        """Moves from here in the players' notation, such as "Blue Right 1 Red"."""
        return [in_words(*step) for step in along(self._state, self._play(moves).moves)]

    def observation(self, seat: int | None = None) -> NDArray[Any]:
        """As in exported arrays and in `plyworks.env`. By default the seat to move sees it."""
        return observations.observation(self._state, self.seat if seat is None else seat)

    def legal_mask(self) -> NDArray[Any]:
        """For each of the game's actions, whether it is legal here."""
        return observations.legal_mask(self._state)

    def action_of(self, move: str) -> int:
        """The number of a legal move, in any notation."""
        if not isinstance(move, str):
            raise InputError(f"a move must be a text, not {move!r:.60}")
        encoding = observations.encoding_of(self._state.game, self._state.seats)
        return encoding.action(self._state, self._state.parse_move(move))

    def move_of(self, action: SupportsIndex) -> str:
        """The legal move that has this number."""
        return observations.move_of(self._state, action)

    def to_dict(self, notation: str = "squares") -> dict[str, Any]:
        """What `plyworks position --json` prints."""
        return position_document(self._state, read_notation(notation))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._state == other._state

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"<Position {self._state.game.name} {self.text!r}>"

    def __str__(self) -> str:
        from plyworks.present.terminal import board

        return board(self._state.diagram()).plain

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (Where(*self._state.game.variant, position=self.text),)

    def _repr_html_(self) -> str:
        return board_html(self._state.diagram())

    def _play(self, moves: Moves) -> Line:
        with placed("moves"):
            return Line.play(self._state, move_text(moves) or "", across_rounds=True)


def position(
    game: str,
    *,
    rules: str | None = None,
    position: str | Position | None = None,
    moves: Moves | None = None,
    armies: str | None = None,
    roster: FilePath | None = None,
    match: str | None = None,
) -> Position:
    """The position at a place in a game. The arguments are the options of `plyworks position`."""
    given = {"game": game, "rules": rules, "position": position, "armies": armies}
    where = where_of(given | {"moves": moves, "roster": roster})
    if not isinstance(match, str | None):
        raise InputError(f"match must be a text, not {match!r:.60}").at("match")
    return Position(follow(where, match).positions[-1])


def where_of(given: Mapping[str, Any]) -> Where:
    fields = with_texts(given)
    fields["moves"] = move_text(fields.get("moves"))
    if "\n" not in str(roster := fields.get("roster")):
        fields["roster"] = read_roster(roster)
    for name, value in fields.items():
        if not isinstance(value, str) and (value is not None or name == "game"):
            raise InputError(f"{name} must be a text, not {value!r:.60}").at(name)
    return Where(**fields)


def with_texts(given: Mapping[str, Any]) -> dict[str, Any]:
    """Each `Position` becomes its text, and brings its rules and its roster with it."""
    fields, games = dict(given), {}

    def text_of(value: Any) -> Any:
        if not isinstance(value, Position):
            return value
        games[value._state.game.identity] = value._state.game
        return value.text

    for name in fields.keys() & {"position", "positions", "roots", "openings"}:
        value = fields[name]
        is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
        fields[name] = list(map(text_of, value)) if is_list else text_of(value)
    for game in games.values():
        own = game.variant._asdict()
        if game.identity == type(game).open(game.variant.rules).identity:
            del own["roster"]
        for name, value in own.items():
            if fields.get(name) is None:
                fields[name] = value
            elif name != "roster" and str(fields[name]).strip().lower() != value:
                message = f"the position is for the {name} {value!r}, and not {fields[name]!r:.40}"
                raise InputError(message).at(name)
    if len(games) > 1:
        raise InputError("the positions are of different rosters: give one roster's at a time")
    return fields


def move_text(moves: Moves | None) -> str | None:
    if moves is None or isinstance(moves, str):
        return moves
    words = list(moves) if isinstance(moves, Iterable) else [moves]
    if not all(isinstance(it, str) for it in words):
        raise InputError(f"moves must be a text or a list of texts, not {words!r:.60}")
    return ", ".join(words)


def _restored(where: Where) -> Position:
    return Position(follow(where).positions[-1])
