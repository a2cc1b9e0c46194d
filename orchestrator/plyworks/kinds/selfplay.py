"""The kind `selfplay`: one engine plays every seat, and its scores are kept for training."""

from collections.abc import Callable, Mapping
from typing import Annotated

from pydantic import Field

from plyworks.inputs.weights import decode_weights
from plyworks.jobs.kind import Download, JobKind, totals
from plyworks.jobs.planner import Planner
from plyworks.jobs.specification import Nodes, option
from plyworks.jobs.submission import weights_option
from plyworks.kinds.tournament.games_view import Document, outcomes, warnings
from plyworks.kinds.tournament.openings import open_where, read_starts
from plyworks.kinds.tournament.settings import Participants, assemble, game_title
from plyworks.kinds.tournament.specification import MAX_GAMES, GamesSpecification
from plyworks.kinds.tournament.stored import read_outputs
from plyworks.kinds.tournament.warnings import repeated_games
from plyworks.players.specification import RandomPlies, Variety
from plyworks.present.blocks import Block, note
from plyworks.present.words import counted
from plyworks.results import SelfPlayResult
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks.store.ledger import Ledger
from plyworks_engine.api.game import has_fixed_start
from plyworks_engine.errors import placed
from plyworks_workers.players.settings import engine_player
from plyworks_workers.protocol.files import weights_inputs
from plyworks_workers.tournaments.schedule import Schedule

DEFAULT_NODES = 10_000

_NAME = "plyworks"


class SelfPlaySpecification(GamesSpecification):
    games: Annotated[int, Field(ge=1, le=MAX_GAMES)] = option(
        "How many to play.", ..., suggested=100
    )
    nodes: Nodes | None = option("Nodes to search for each move.", usual=DEFAULT_NODES)
    weights: str | None = weights_option()
    random_plies: RandomPlies = option("Begin each game with this many random moves.", 4)
    variety: Variety = option("Choose among the moves this close to the best.", 0, metavar="SCORE")
    lines: Annotated[int, Field(ge=1, le=512)] = option(
        "Keep the values of this many best moves. They share each move's nodes or time.", 1
    )


class SelfPlayKind(JobKind[SelfPlaySpecification, SelfPlayResult]):
    specification = SelfPlaySpecification
    task_types = ("games", "check")
    result = SelfPlayResult

    def prepare(self, spec: SelfPlaySpecification) -> Submission:
        game, where = open_where(spec)
        default = "start" if has_fixed_start(game) else "random-setups"
        starts = read_starts(spec, game, where, default)
        nodes = spec.nodes or (None if spec.depth or spec.time else DEFAULT_NODES)
        player = engine_player(
            _NAME, depth=spec.depth, nodes=nodes, time=spec.time, variety=spec.variety
        )
        if spec.lines > 1:
            player["lines"] = spec.lines
        files = {}
        if spec.weights is not None:
            with placed("weights"):
                weights = decode_weights(spec.weights, game, starts.seats)
            player["weights"], files = weights.digest, weights_inputs(weights)
        field = Participants(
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

    def planner(self) -> Callable[[Ledger], Planner]:
        from plyworks.kinds.tournament.games_planner import GamesPlanner

        return GamesPlanner

    def report(self, store: JobStore, job: JobRecord) -> SelfPlayResult:
        outputs = read_outputs(store, job)
        return {
            **outputs.overview(),
            "player": outputs.settings["described"][0],
            "positions": outputs.totals["plies"] - outputs.totals["opening_plies"],
            "warnings": list(repeated_games(outputs)),
            **totals(job),
        }

    def present(self, result: Document) -> list[Block]:
        advice = note(
            f"{counted(result['positions'], 'position')} for training: export with "
            "`plyworks games ID --out FILE.npz`, or with `--training --out FILE.parquet`."
        )
        return [outcomes(result, advice), *warnings(result)]

    def downloads(self) -> Mapping[str, Download]:
        from plyworks.kinds.tournament.downloads import GAME_DOWNLOADS

        return GAME_DOWNLOADS


KIND = SelfPlayKind()
