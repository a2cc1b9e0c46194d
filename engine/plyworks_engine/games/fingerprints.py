"""What made a value. Values with different fingerprints are never pooled or reused."""

import re
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple, Self

from plyworks_engine.api.capabilities import Trainable
from plyworks_engine.api.game import Game
from plyworks_engine.games import is_built_in, loaded_code
from plyworks_engine.system.source_files import content_hash

_WEIGHTS_DIGEST = re.compile("[0-9a-f]{64}")


class Fingerprint(NamedTuple):
    rules: str  # The game's code, with its rule set or roster. Proofs depend on this alone.
    evaluation: str  # The weights and pruning, or the bots. Scores and games depend on these too.

    def __str__(self) -> str:
        return f"{self.rules}-{self.evaluation}"

    @classmethod
    def parse(cls, text: str) -> Self:
        rules, _, evaluation = text.partition("-")
        return cls(rules, evaluation)


def fingerprint_of(game: Game, weights: str | None = None) -> Fingerprint:
    """Of our engine's searches, with the weights of this digest, or else with the shipped ones."""
    return fingerprint_of_players(game, [weights])


def fingerprint_of_players(game: Game, programs: Sequence[str | None]) -> Fingerprint:
    """A program is a digest of weights, a bot's version, or None for our engine as shipped."""
    shipped = filter(None, map(Trainable.of(game).shipped_weights, game.seat_counts))
    as_shipped = content_hash(shipped) if None in programs else ""
    evaluation = " ".join(as_shipped if it is None else it for it in programs)
    if any(it is None or _WEIGHTS_DIGEST.fullmatch(it) for it in programs):
        evaluation += _pruning(game)
    return Fingerprint(rules_fingerprint(game), _short_hash(evaluation))


def rules_fingerprint(game: Game) -> str:
    return _short_hash(f"{game.identity} {loaded_code(game.name)}")


def difference(then: Fingerprint, now: Fingerprint) -> str:
    """It completes the sentence "These values were made with"."""
    what = "other weights or pruning"
    if then.rules != now.rules:
        what = "other rules or other code of the game"
    return f"{what} (fingerprint {then}, and now {now})"


def _pruning(game: Game) -> str:
    """The defaults that steer a selective search. A plug-in's are part of its code."""
    parameters = game.search_parameters if is_built_in(game.name) else ()
    return "".join(f" {it.name}={it.default}" for it in parameters)


def _short_hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]
