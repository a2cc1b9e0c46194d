"""All that a game's referee may import from Plyworks. It loads neither Numba nor NumPy."""

from plyworks_engine.api.capabilities import (
    Armies,
    ArmyPiece,
    Block,
    ChessFiles,
    Encodable,
    Inputs,
    Match,
    Matches,
    MatchSearch,
    Narration,
    Pi2c,
    Pi2cCodec,
    Rounds,
    ThreeSeats,
    Trainable,
)
from plyworks_engine.api.encoding import Encoding, ListedEncoding
from plyworks_engine.api.game import (
    Canonical,
    Cell,
    Diagram,
    Game,
    Outcome,
    Parameter,
    Position,
    Variant,
)
from plyworks_engine.api.match_position import MatchPosition
from plyworks_engine.api.move_lists import SQUARE_PAIR, MoveSplitter, excerpt, excerpt_json
from plyworks_engine.api.movetext import RESULT, main_line
from plyworks_engine.api.squares import SQUARE_NAMES, SQUARE_NUMBERS, mirror_square
from plyworks_engine.api.toml_text import parse_toml
from plyworks_engine.errors import (
    IllegalMoveError,
    ImpossiblePositionError,
    InputError,
    UnreadableMoveError,
    UnreadablePositionError,
)
from plyworks_engine.values.findings import Finding, Limits, Mode

__all__ = [
    "RESULT",
    "SQUARE_NAMES",
    "SQUARE_NUMBERS",
    "SQUARE_PAIR",
    "Armies",
    "ArmyPiece",
    "Block",
    "Canonical",
    "Cell",
    "ChessFiles",
    "Diagram",
    "Encodable",
    "Encoding",
    "Finding",
    "Game",
    "IllegalMoveError",
    "ImpossiblePositionError",
    "InputError",
    "Inputs",
    "Limits",
    "ListedEncoding",
    "Match",
    "MatchPosition",
    "MatchSearch",
    "Matches",
    "Mode",
    "MoveSplitter",
    "Narration",
    "Outcome",
    "Parameter",
    "Pi2c",
    "Pi2cCodec",
    "Position",
    "Rounds",
    "ThreeSeats",
    "Trainable",
    "UnreadableMoveError",
    "UnreadablePositionError",
    "Variant",
    "excerpt",
    "excerpt_json",
    "main_line",
    "mirror_square",
    "parse_toml",
]
