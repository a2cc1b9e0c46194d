"""SpecDescent under one roster: where positions come from."""

from pathlib import Path
from random import Random

from plyworks_engine.games.specdescent import moves, position_text
from plyworks_engine.games.specdescent.armies import (
    ARMY_SIZE,
    EXAMPLE_ARMIES,
    parse_armies,
    random_army,
)
from plyworks_engine.games.specdescent.encoding import SpecDescentEncoding
from plyworks_engine.games.specdescent.inputs import inputs_for
from plyworks_engine.games.specdescent.parameters import PARAMETERS
from plyworks_engine.games.specdescent.position import SpecDescentPosition
from plyworks_engine.games.specdescent.state import SUPERS_PER_SEAT, RosterGame, Side
from plyworks_engine.referee import (
    Armies,
    ArmyPiece,
    Encodable,
    InputError,
    Inputs,
    Limits,
    Trainable,
)

_DEARER_ODDS = 1.5  # People seldom leave much of the price unspent.


class SpecDescent(RosterGame, Armies, Trainable, Encodable):
    name = "specdescent"
    title = "SpecDescent"
    takes_roster = True
    example_armies = EXAMPLE_ARMIES
    example_moves = "R2@d4 M3@f6"
    seat_counts = (2, 3)
    kernel = "plyworks_engine.games.specdescent.kernel"
    repeats = False
    full_width = False
    search_parameters = PARAMETERS
    book_limits = Limits(depth=3)  # Scores swing between odd and even depths, so all get the same.
    book_proof_nodes = 200_000  # A book's root can seldom be proved.

    @property
    def identity(self) -> str:
        return f"{self.name}/{self.roster.hash}"

    def describe(self) -> dict[str, object]:
        return {"roster": {"name": self.roster.name, "hash": self.roster.hash}}

    def inputs(self) -> Inputs:
        return inputs_for(self.roster)

    def encoding(self, seats: int) -> SpecDescentEncoding:
        return SpecDescentEncoding(self.roster, seats)

    def shipped_weights(self, seats: int) -> Path:
        # Outside this folder, so that new ones need no compiling.
        return Path(__file__).parents[2] / "weights" / "shipped" / f"specdescent-{seats}.weights"

    def start(self, armies: str | None = None) -> SpecDescentPosition:
        if armies is None:
            raise InputError(
                "SpecDescent has no fixed start position: choose each seat's army, "
                f"as in --armies {EXAMPLE_ARMIES} (or RN/MS/QS for three players)",
                code="armies_needed",
                example=EXAMPLE_ARMIES,
            )
        hands = parse_armies(armies, self.roster)
        supers = SUPERS_PER_SEAT if len(hands) == 3 else 0
        return SpecDescentPosition(self, tuple(Side(hand, supers_left=supers) for hand in hands))

    def random_setup(self, random: Random, seats: int = 2) -> SpecDescentPosition:
        return self.start("/".join(random_army(self.roster, seats, random) for _ in range(seats)))

    def training_setup(self, random: Random, seats: int) -> SpecDescentPosition:
        armies = (random_army(self.roster, seats, random, _DEARER_ODDS) for _ in range(seats))
        return self.start("/".join(armies))

    def opening_plies(self, seats: int) -> int:
        return seats  # A setup is only armies, so it goes on to a drop for each seat.

    def read_army(self, text: str, seats: int) -> str:
        try:
            pieces = parse_armies("/".join([text] * seats), self.roster)[0]
        except InputError as error:
            raise InputError(str(error).removeprefix("seat 1's ")) from None
        return "".join(piece.label for piece in pieces)

    def army_pieces(self, army: str) -> list[ArmyPiece]:
        pieces = parse_armies("/".join([army] * self.seats_for_army(army)), self.roster)[0]
        kinds = [(self.roster.types[it.letter], it.level) for it in pieces]
        return [ArmyPiece(it.letter, it.name, it.price, level) for it, level in kinds]

    def seats_for_army(self, text: str) -> int:
        return 3 if sum(map(str.isalpha, text)) == ARMY_SIZE[3] else 2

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


GAME = SpecDescent
open_game = SpecDescent.open
