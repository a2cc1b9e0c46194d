"""What a submission of any kind can carry: its fingerprint, and the weights for its tasks."""

from collections.abc import Collection, Mapping
from typing import Any

from plyworks.inputs.weights import decode_weights
from plyworks.jobs.specification import option
from plyworks.store.jobs import Submission
from plyworks_engine.api.game import Game, Variant
from plyworks_engine.errors import InputError, placed
from plyworks_engine.games import is_outdated, open_game
from plyworks_engine.games.fingerprints import Fingerprint, difference, fingerprint_of_players
from plyworks_workers.protocol.files import weights_inputs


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
    if settings.get("fingerprint") is None:
        return None
    then, now = Fingerprint.parse(settings["fingerprint"]), _as_installed(settings)
    return None if then == now else difference(then, now)


def _as_installed(settings: Mapping[str, Any]) -> Fingerprint:
    game = open_game(Variant(*settings["variant"]))
    programs = settings.get("programs", [settings.get("weights")])
    return fingerprint_of_players(game, [*programs, *settings.get("listed_bots", {}).values()])


def weights_option() -> Any:
    return option("Judge with these weights, from `plyworks train`.", file="base64")


def with_weights(
    submission: Submission, data: str | None, game: Game, seat_counts: Collection[int]
) -> Submission:
    if data is not None:
        with placed("weights"):
            weights = decode_weights(data, game, *seat_counts)
        submission.settings["weights"] = weights.digest
        submission.inputs.update(weights_inputs(weights))
    return submission
