"""The weights file. It holds numbers and names, and no code.

Line 1 is `plyworks weights` and the format's version. Line 2 is JSON: `About`, and each block's
shape. Then come the blocks in that order, as little-endian int16 under zlib, and last the SHA-256
of all that went before.
"""

import json
import math
import zlib
from collections.abc import Mapping
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from plyworks_engine.api.capabilities import Inputs, Trainable
from plyworks_engine.api.game import Game
from plyworks_engine.errors import InputError
from plyworks_engine.nnue.architecture import WIDTH

VERSION = 1
MAX_BYTES = 32 * 2**20  # Of a file, and of its numbers.
UNIT = 2048  # What stands for 1 in a block.
OUTPUTS = "outputs"  # A block: what all output layers share, and then each one's own part.
SPREADS = "spreads"  # The same, for the logarithm of how far the estimate is likely to be off.
HEADS = (OUTPUTS, SPREADS)
MIXER = "mixer"  # From the two pools to the hidden units.
PLAIN = "inputs"  # The only other one, where a game declares none.

_MAGIC = b"plyworks weights "
_CHECKSUM_BYTES = sha256().digest_size

Shape = tuple[int, ...]


class About(NamedTuple):
    """What the weights were trained for, and on how much."""

    game: str
    identity: str
    variant: str  # The same in words.
    seats: int
    inputs: int  # Their version.
    games: int
    positions: int
    labels: str = "model-labelled: by the engine's own searches and results"

    @classmethod
    def of(cls, game: Game, seats: int, games: int, positions: int) -> Self:
        version = inputs_of(game).version
        return cls(game.name, game.identity, _in_words(game), seats, version, games, positions)


class Weights:
    def __init__(self, about: About, blocks: Mapping[str, NDArray[np.int16]]) -> None:
        """A block that is left out counts as zeros."""
        self.about = about
        self.blocks = blocks

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        first, _, rest = content.partition(b"\n")
        version = first.removeprefix(_MAGIC).strip()
        if not first.startswith(_MAGIC) or not version.isdigit() or len(version) > 9:
            empty = "" if content else ", but empty"
            raise InputError(f"this is not a weights file{empty}: `plyworks train` writes one")
        if int(version) > VERSION:
            raise InputError(
                f"these weights have format {int(version)}, and this release reads up to format "
                f"{VERSION}: upgrade Plyworks"
            )
        if sha256(content[:-_CHECKSUM_BYTES]).digest() != content[-_CHECKSUM_BYTES:]:
            raise InputError(
                "this weights file is damaged: its checksum does not match, so it was cut short, "
                "edited or copied as text"
            )
        header, _, packed = rest[:-_CHECKSUM_BYTES].partition(b"\n")
        try:
            weights = cls(*_parse(json.loads(header), packed))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError, zlib.error):
            raise InputError("this weights file is damaged: its parts do not fit") from None
        weights.content = content
        return weights

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                return cls.from_bytes(file.read(MAX_BYTES))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except InputError as error:
            raise error.at(file=str(path)) from None

    @cached_property
    def content(self) -> bytes:
        shapes = {name: it.shape for name, it in self.blocks.items()}
        header = json.dumps(self.about._asdict() | {"blocks": shapes}).encode()
        numbers = b"".join(it.astype("<i2").tobytes() for it in self.blocks.values())
        body = b"%s%d\n%s\n%s" % (_MAGIC, VERSION, header, zlib.compress(numbers, 1))
        return body + sha256(body).digest()

    @property
    def digest(self) -> str:
        return self.content[-_CHECKSUM_BYTES:].hex()

    def require(self, game: Game, seats: int | None = None) -> None:
        """Refuses what they were not trained for."""
        about = self.about
        if about.game != game.name:
            raise InputError(f"these weights are for the game {about.game!r:.60}, not {game.name}")
        if about.identity != game.identity:
            raise InputError(
                f"these weights were trained for {about.variant:.200}, not for {_in_words(game)}: "
                "give what they were trained for, or train new ones"
            )
        if seats not in (None, about.seats):
            raise InputError(
                f"these weights were trained for {about.seats} seats, not {seats}: train others "
                f"for {seats} seats"
            )
        inputs = inputs_of(game)
        shapes = shapes_of(inputs)
        if about.inputs != inputs.version or any(
            shapes.get(name) != it.shape for name, it in self.blocks.items()
        ):
            raise InputError(
                f"these weights were trained for other inputs than this version of {game.title} "
                "has: train new ones"
            )


def inputs_of(game: Game) -> Inputs:
    inputs = Trainable.of(game).inputs()
    if inputs is None or game.kernel is None:
        raise InputError(
            f"{game.title} cannot be trained: its author must give it `inputs`, and a kernel with "
            "`list_inputs`"
        ).at("game")
    if not game.has_kernel_for("score"):
        raise InputError(
            f"{game.title} cannot be trained for {_in_words(game)}, which its kernel does not play"
        ).at("rules")
    return inputs


def shapes_of(inputs: Inputs) -> dict[str, Shape]:
    shapes = {it.name: (len(it.kinds[0]), len(it.facts[0]), WIDTH) for it in inputs.blocks}
    heads = dict.fromkeys(HEADS, (1 + inputs.outputs, WIDTH))
    return {**(shapes or {PLAIN: (inputs.size, WIDTH)}), MIXER: (2 * WIDTH, WIDTH), **heads}


def _in_words(game: Game) -> str:
    roster = game.describe().get("roster")
    if isinstance(roster, dict):
        return f"the roster {roster['name']!r} ({roster['hash']})"
    return f"the rules {game.variant.rules}" if game.variant.rules else game.name


def _parse(header: Any, packed: bytes) -> tuple[About, dict[str, NDArray[np.int16]]]:
    about = About(*(header[name] for name in About._fields))
    shapes = header["blocks"]
    counts = [about.seats, about.inputs, about.games, about.positions]
    counts += [size for shape in shapes.values() for size in shape]
    if not all(type(it) is int and 0 <= it < 2**62 for it in counts) or not all(
        isinstance(it, str) for it in (about.game, about.identity, about.variant, about.labels)
    ):
        raise ValueError
    numbers = np.frombuffer(zlib.decompressobj().decompress(packed, MAX_BYTES), "<i2")
    blocks, start = {}, 0
    for name, shape in shapes.items():
        end = start + math.prod(shape)
        blocks[name], start = numbers[start:end].reshape(shape), end
    if start != len(numbers):
        raise ValueError
    return about, blocks
