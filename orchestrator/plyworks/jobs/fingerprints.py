"""A job's fingerprint, which it keeps from its submission to its last extension."""

from collections.abc import Mapping
from typing import Any

from plyworks.store.jobs import Submission
from plyworks_engine.api.game import Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import is_outdated, open_game
from plyworks_engine.games.fingerprints import Fingerprint, difference, fingerprint_of_players


def with_fingerprint(submission: Submission) -> Submission:
    settings = submission.settings
    if "variant" in settings:  # A replay has the fingerprint of the job that it repeats.
        if is_outdated(game := settings["variant"][0]):
            raise InputError(
                f"the game {game!r} has changed since this program loaded it: restart the "
                "program, which may be `plyworks serve` or a notebook's kernel"
            ).at("game")
        settings["fingerprint"] = str(_as_installed(settings))
    return submission


def change_since(settings: Mapping[str, Any]) -> str | None:
    """How the game or its shipped weights differ here from those that a job was submitted with."""
    if "fingerprint" not in settings:
        return None
    then, now = Fingerprint.parse(settings["fingerprint"]), _as_installed(settings)
    return None if then == now else difference(then, now)


def _as_installed(settings: Mapping[str, Any]) -> Fingerprint:
    game = open_game(Variant(*settings["variant"]))
    programs = settings.get("programs", [settings.get("weights")])
    return fingerprint_of_players(game, [*programs, *settings.get("listed_bots", {}).values()])
