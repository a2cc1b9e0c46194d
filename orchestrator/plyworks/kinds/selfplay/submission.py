"""Checks a self-play job."""

from plyworks.inputs.weights import decode_weights
from plyworks.kinds.selfplay.specification import DEFAULT_NODES, SelfPlaySpecification
from plyworks.kinds.tournament.openings import open_where, read_starts
from plyworks.kinds.tournament.settings import Field, assemble, game_title
from plyworks.store.jobs import Submission
from plyworks_engine.errors import placed
from plyworks_workers.players.settings import engine_player
from plyworks_workers.protocol.files import weights_inputs
from plyworks_workers.tournaments.schedule import Schedule

_NAME = "plyworks"


def prepare(spec: SelfPlaySpecification) -> Submission:
    game, where = open_where(spec)
    default = "start" if game.example_armies is None else "random-setups"
    starts = read_starts(spec, game, where, default)
    nodes = spec.nodes or (None if spec.depth or spec.time else DEFAULT_NODES)
    player = engine_player(
        _NAME, depth=spec.depth, nodes=nodes, time=spec.time, variety=spec.variety
    )
    files = {}
    if spec.weights is not None:
        with placed("weights"):
            weights = decode_weights(spec.weights, game, starts.seats)
        player["weights"], files = weights.digest, weights_inputs(weights)
    field = Field(
        format="selfplay",
        names=[_NAME],
        described=[{key: value for key, value in player.items() if key != "kind"}],
        players=[player],
        armies=None,
        tables=[[0] * starts.seats],
        schedule=Schedule(starts.seats, games_a_pair=1, tables=1),
        pairs=spec.games,
        rounds=1,
        sprt=None,
    )
    words = ["self-play"]
    words += [f"depth {spec.depth}"] if spec.depth else []
    words += [f"{nodes:,} nodes"] if nodes else []
    words += [f"{spec.time:g} s"] if spec.time else []
    title = game_title(game.variant, words)
    return assemble("selfplay", title, spec, game, field, starts, spec.random_plies, files)
