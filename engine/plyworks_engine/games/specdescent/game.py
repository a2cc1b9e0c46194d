"""SpecDescent under one roster: where positions come from."""

from dataclasses import dataclass, field

from plyworks_engine.errors import InputError
from plyworks_engine.game import Game, Variant
from plyworks_engine.games.specdescent import moves, position_text
from plyworks_engine.games.specdescent.armies import EXAMPLE_ARMIES, parse_armies
from plyworks_engine.games.specdescent.position import SpecDescentPosition
from plyworks_engine.games.specdescent.roster import Roster
from plyworks_engine.games.specdescent.roster_file import default_roster_text, parse_roster
from plyworks_engine.games.specdescent.side import SUPERS_PER_SEAT, Side


@dataclass(frozen=True)
class SpecDescent(Game):
    name = "specdescent"
    full_width = False

    variant: Variant = field(repr=False)
    roster: Roster = field(compare=False)  # It follows from the variant.

    @property
    def identity(self) -> str:
        return f"{self.name}/{self.roster.hash}"

    def describe(self) -> dict[str, object]:
        return {"roster": {"name": self.roster.name, "hash": self.roster.hash}}

    def start(self, armies: str | None = None) -> SpecDescentPosition:
        if armies is None:
            raise InputError(
                "SpecDescent has no fixed start position: choose each seat's army, "
                f"as in --armies {EXAMPLE_ARMIES} (or RN/MS/QS for three players)"
            )
        hands = parse_armies(armies, self.roster)
        supers = SUPERS_PER_SEAT if len(hands) == 3 else 0
        return SpecDescentPosition(self, tuple(Side(hand, supers_left=supers) for hand in hands))

    def parse_position(self, text: str) -> SpecDescentPosition:
        """The position of a text. Armies alone stand for their start position."""
        words = position_text.split_fields(text)
        if len(words) == 1 and "/" in text and "@" not in text:
            return self.start(text)
        return SpecDescentPosition(self, *position_text.read(text, self.roster))

    def split_moves(self, text: str) -> list[str]:
        return moves.split_moves(text)

    def split_line(self, line: str) -> tuple[SpecDescentPosition | None, str]:
        words = position_text.split_fields(line.replace(",", " ").replace(";", " "))
        if not words or "/" not in words[0]:
            return None, line
        # Moves have no slash, so one in the second word marks it as a position's trails.
        is_position = len(words) > 1 and "/" in words[1]
        count = position_text.FIELDS.get(words[0].count("/") + 1, 1) if is_position else 1
        return self.parse_position(" ".join(words[:count])), " ".join(words[count:])


def open_game(rules: str | None, roster: str | None) -> SpecDescent:
    if rules is not None:
        raise InputError(
            f"SpecDescent has no rule set {rules!r}: leave out --rules, which is for Kamisado. "
            "To change the pieces, give --roster FILE"
        )
    text = default_roster_text() if roster is None else roster
    return SpecDescent(Variant(SpecDescent.name, None, text), parse_roster(text))
