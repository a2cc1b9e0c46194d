"""Checks a training job, and gives it the weights to start from."""

import math
from random import Random

from plyworks.inputs.weights import decode_weights
from plyworks.kinds.training.specification import DEFAULT_SECONDS, TrainingSpecification
from plyworks.store.jobs import Submission
from plyworks_engine.api.capabilities import Trainable
from plyworks_engine.api.game import Game, Position
from plyworks_engine.errors import InputError, placed
from plyworks_engine.weights.file import About, Weights, inputs_of
from plyworks_workers.protocol.files import weights_inputs

_LEAST_GAMES_A_ROUND = 12  # A quarter of them is one opening of a match of three.
_USUAL_MOST_ROUNDS = 40


def prepare(spec: TrainingSpecification) -> Submission:
    game = spec.where().open_game()
    inputs_of(game)
    start = _start(spec, game)
    seats = start.seats if start else spec.seats or game.seat_counts[0]
    seconds = spec.time or (None if spec.games else DEFAULT_SECONDS)
    rounds = spec.rounds or _usual_rounds(seconds, spec.games)
    if spec.games and spec.games < _LEAST_GAMES_A_ROUND * rounds:
        raise InputError(
            f"games: a round needs at least {_LEAST_GAMES_A_ROUND}, for its self-play and its "
            f"match, so give at least {_LEAST_GAMES_A_ROUND * rounds}, not {spec.games}"
        ).at("games")
    first = _first_weights(spec, game, seats)
    settings = {
        "variant": game.variant,
        "about": {"game": game.name, **game.describe()},
        "start": start and start.text,
        "seats": seats,
        "seconds": seconds,
        "games": spec.games,
        "rounds": rounds,
        "first_weights": first.digest,
        "has_closing_match": True,
        "options": spec.options(),
    }
    words = [game.name if game.variant.rules is None else f"{game.name} ({game.variant.rules})"]
    words += [f"{seats} seats"] * (len(game.seat_counts) > 1)
    words += [f"{seconds:g} s"] if seconds else []
    words += [f"{spec.games:,} games"] if spec.games else []
    return Submission("train", ", ".join(words), rounds, settings, weights_inputs(first))


def _start(spec: TrainingSpecification, game: Game) -> Position | None:
    """None for random setups."""
    if not (spec.position or spec.moves or spec.armies):
        if spec.seats not in (None, *game.seat_counts):
            counts = " or ".join(map(str, game.seat_counts))
            message = f"seats must be {counts} in {game.title}, not {spec.seats}"
            raise InputError(message).at("seats")
        with placed("roster"):  # Is any army affordable?
            game.random_setup(Random(0), spec.seats or game.seat_counts[0])
        return None
    start = spec.where().reached()
    if start.outcome is not None:
        raise InputError(f"the game is already over in {start.text!r}: nothing is left to play").at(
            spec.start_key
        )
    if spec.seats not in (None, start.seats):
        raise InputError(f"this start has {start.seats} seats, not {spec.seats}").at("seats")
    return start


def _usual_rounds(seconds: float | None, games: int | None) -> int:
    """Each match needs enough games to tell, so rounds get both more and longer."""
    size = min((seconds or math.inf) / 10, (games or math.inf) / 500)
    return max(1, min(round(math.sqrt(size)), _USUAL_MOST_ROUNDS))


def _first_weights(spec: TrainingSpecification, game: Game, seats: int) -> Weights:
    """Weights for the other number of seats are a far better start than none."""
    known = None
    if spec.weights is not None:
        with placed("weights"):
            known = decode_weights(spec.weights, game)
    elif not spec.fresh and (path := Trainable.of(game).shipped_weights(seats)):
        known = Weights.read(path)
    if known is None:
        return Weights(About.of(game, seats, 0, 0), {})
    taught = (known.about.games, known.about.positions) if known.about.seats == seats else (0, 0)
    return Weights(About.of(game, seats, *taught), known.blocks)
