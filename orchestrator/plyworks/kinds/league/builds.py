"""What makes an entrant the same player for years, and which players cannot be kept so."""

import json
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from plyworks.kinds.tournament.settings import program_of
from plyworks.kinds.tournament.specification import Entrant
from plyworks_engine.api.game import Game
from plyworks_engine.errors import InputError
from plyworks_engine.games.fingerprints import Fingerprint, difference, fingerprint_of
from plyworks_workers.players.settings import Player

_SHIP_IT = "give it a `source` or `git`, and the league keeps its files"
# These differ between two submissions of one build, and have no say in its moves.
_NOT_OF_THE_BUILD = ("origin", "signature")


class Build(NamedTuple):
    """A contestant as a job stores it."""

    name: str
    player: Player
    army: str | None
    described: dict[str, Any]
    program: str | None  # As `program_of` had it, or a listed bot's version in its games.
    engine: str | None  # The fingerprint of our engine, if that is what plays.
    digest: str

    @classmethod
    def of(
        cls, game: Game, name: str, player: Player, army: str | None, described: dict[str, Any]
    ) -> "Build":
        program, engine = program_of(player), _engine_of(game, player)
        if _is_bare(player) and not program:
            raise InputError(
                f"player {name!r}: its command names no file that is here, so a league could not "
                f"tell when it changes: {_SHIP_IT}"
            ).at("command")
        # A bare command has all the variables of the shell that submitted it.
        left_out = (*_NOT_OF_THE_BUILD, *["env"] * _is_bare(player))
        settings = {key: it for key, it in player.items() if key not in left_out}
        identity = json.dumps([settings, army, program, engine], sort_keys=True)
        digest = sha256(identity.encode()).hexdigest()[:16]
        return cls(name, player, army, described, program, engine, digest)

    def change(self, game: Game) -> str | None:
        """Why it would no longer play as it did. A listed bot shows that only in a game."""
        if self.engine and (now := _engine_of(game, self.player)) and now != self.engine:
            how = difference(Fingerprint.parse(self.engine), Fingerprint.parse(now))
            return f"it is our engine, and was rated with {how}"
        if _is_bare(self.player) and (now := program_of(self.player)) != self.program:
            return f"its program was {self.program}, and is now {now or 'missing'}"
        return None

    def files(self) -> list[str]:
        """The digests of its archive, weights and book."""
        return [str(it) for key, it in self.player.items() if key in ("source", "weights", "book")]


def require_keepable(entrants: Sequence[Entrant]) -> None:
    for index, entrant in enumerate(entrants):
        if entrant.address:
            raise InputError(
                f"player {entrant.name!r}: a league cannot tell what answers at an address. Give "
                f"it a command instead, and {_SHIP_IT}"
            ).at("players", index, "address")
        if entrant.book:
            raise InputError(
                f"player {entrant.name!r}: a book in the cluster can change or go, so a league "
                f"takes only a file: write one with `plyworks book fetch {entrant.book} --out FILE`"
            ).at("players", index, "book")


def notes_on(builds: Sequence[Build]) -> Iterator[str]:
    for build in builds:
        if _is_bare(build.player) or "bot" in build.player:
            yield (
                f"The league keeps only the version of {build.name!r}, and not its files. Once it "
                f"changes, no newcomer can play it. To avoid that, {_SHIP_IT}."
            )


def _is_bare(player: Player) -> bool:
    return "command" in player and "source" not in player


def _engine_of(game: Game, player: Player) -> str | None:
    return str(fingerprint_of(game, player.get("weights"))) if player["kind"] == "engine" else None
