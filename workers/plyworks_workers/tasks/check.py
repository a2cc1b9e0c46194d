"""The task in which one of the cluster's own hosts examines a guest's result."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NotRequired, TypedDict, cast

from plyworks_engine.api.game import Position, Variant
from plyworks_engine.errors import IllegalMoveError, InputError, UnreadableMoveError
from plyworks_engine.games import open_game
from plyworks_engine.search.monte_carlo import uses_playouts
from plyworks_engine.values.findings import MAX_DEPTH, Finding
from plyworks_engine.values.scores import PROVED
from plyworks_workers.players.scripted import Script, ScriptedRunner
from plyworks_workers.players.settings import is_outside, is_timed
from plyworks_workers.players.spot_check import Disagreement
from plyworks_workers.protocol import records
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.guest_results import read_result
from plyworks_workers.tasks.games import Batch, GamesTask, runs_of
from plyworks_workers.tasks.searches import Search
from plyworks_workers.tournaments.digests import OF_THE_HOST, answer_digest, game_digest
from plyworks_workers.tournaments.stored import StoredGame, guest_host, unpack_run

_FIELDS = {
    "contestants": "players",
    "start": "start",
    "opening_plies": "opening",
    "moves": "moves",
    "scorers": "result",
    "reason": "ending",
}
_NODES_PAST_THE_LIMIT = 100_000  # A search looks at its limit only now and then.


class CheckTask(TypedDict):
    type: Literal["check"]
    variant: Variant
    task: dict[str, Any]  # As the guest had it.
    result: bytes  # Packed.


class CheckResult(TypedDict, total=False):
    """A place is that of a game or a search in the guest's task."""

    nodes: int
    refusal: str  # Why the result is of no use. It may be nobody's fault.
    falsehood: str  # Why it cannot be an honest guest's.
    result: dict[str, Any]  # Otherwise: what the planner may take in, once the doubts are gone.
    digests: list[bytes | None]  # By place. None for what does not repeat.
    doubts: list[tuple[int, str]]  # The places that a host must run itself, each with any fault.
    is_portable: NotRequired[bool]  # Whether another kind of machine gives the same digests.


def run(task: CheckTask, context: TaskContext) -> CheckResult:
    asked = task["task"]
    try:
        result = read_result(asked, task["result"])
    except InputError as error:
        return {"nodes": 0, "refusal": str(error)}
    if asked["type"] == "games":
        return _check_games(cast(GamesTask, asked), guest_host(asked["guest"]), result, context)
    return _check_answers(asked, result)


def _check_games(
    task: GamesTask, host: str, result: dict[str, Any], context: TaskContext
) -> CheckResult:
    games = [game for run in result["runs"] for game in unpack_run(run["packed"])]
    indexes = task["games"][: len(games)]
    digests: list[bytes | None] = []
    doubts = []
    is_portable = True
    with ScriptedRunner(context, task["job"]) as runner:
        batch = Batch(task, context, runner)
        openings = batch.openings_of(indexes)
        for place, (index, game, opening) in enumerate(zip(indexes, games, openings, strict=True)):
            players = batch.players_of(index)
            repeats = not any(is_outside(it) or is_timed(it) for it in players)
            is_portable &= not (repeats and uses_playouts(opening.position))
            runner.script = Script(game.moves.split(), len(opening.moves), game.extras)
            try:
                due = batch.by_referee(index, opening)
                _require_same(game, due)
            except Disagreement as error:
                if not repeats:
                    return {"nodes": 0, "falsehood": f"game {index} is false: {error}"}
                # The compiled loop may have played it, and so the game's own code may be at fault.
                doubts.append((place, str(error)))
                due = game._replace(extras={})
            else:
                if repeats and "disputed_ply" in game.extras:
                    doubts.append((place, ""))
            games[place] = _signed(game, due, host)
            digests.append(game_digest(game) if repeats else None)
    runs = [it._asdict() for it in runs_of(indexes, games)]
    return {
        "nodes": 0,
        "result": {"runs": runs, "played": len(games)},
        "digests": digests,
        "doubts": doubts,
        "is_portable": is_portable,
    }


def _require_same(game: StoredGame, due: StoredGame) -> None:
    for field, words in _FIELDS.items():
        if getattr(game, field) != getattr(due, field):
            raise Disagreement(f"the referee disagrees about its {words}")
    for name in sorted(game.extras.keys() | due.extras.keys()):
        found, expected = game.extras.get(name), due.extras.get(name)
        if name == "times":
            is_same = _gaps(found or ()) == _gaps(expected or ())
        elif name in OF_THE_HOST:
            is_same = name in ("host", "versions") or (found is None) == (expected is None)
        else:
            is_same = records.pack(found) == records.pack(expected)
        if not is_same:
            raise Disagreement(f"the referee disagrees about its {name.replace('_', ' ')}")
    if any((seat or 0) > len(game.contestants) for _, seat, *_ in game.extras.get("log", ())):
        raise Disagreement("its log has a seat too many")


def _gaps(column: Iterable[object]) -> list[bool]:
    return [it is None for it in column]


def _signed(game: StoredGame, due: StoredGame, host: str) -> StoredGame:
    """Where it was played, and by which version of a bot, is not for the guest to say."""
    extras = game.extras | {"host": host, "versions": due.extras.get("versions")}
    unfit = ("versions",) if due.extras else ("versions", "times", "log")
    for name in unfit:
        if name not in due.extras:
            extras.pop(name, None)
    return game._replace(extras=extras)


def _check_answers(task: dict[str, Any], result: dict[str, Any]) -> CheckResult:
    game, doubts, is_portable = open_game(Variant(*task["variant"])), [], True
    for place, (fields, answer) in enumerate(
        zip(task["searches"], result["answers"], strict=False)
    ):
        search, finding = Search(**fields), Finding.load(answer["finding"])
        position = game.parse_position(search.position)
        is_portable &= not uses_playouts(position)
        if not (answer["outran"] or _is_plain(finding, search, position, task)):
            doubts.append((place, ""))
    return {
        "nodes": 0,
        "result": {"answers": result["answers"]},
        # The planner has a host search again what has outrun its task.
        "digests": [None if it["outran"] else answer_digest(it) for it in result["answers"]],
        "doubts": doubts,
        "is_portable": is_portable,
    }


def _is_plain(finding: Finding, search: Search, position: Position, task: dict[str, Any]) -> bool:
    """Whether it is an estimate that makes sense. Anything else needs a host's word."""
    lines = finding.lines
    for line in (finding, *lines):
        is_estimate = line.proved is None and line.plies is None and abs(line.score) < PROVED
        is_in_bounds = line.depth <= (MAX_DEPTH if search.depth is None else search.depth)
        if not (is_estimate and is_in_bounds and _is_legal(position, line.pv)):
            return False
    if finding.nodes > min(search.nodes or task["budget"], task["budget"]) + _NODES_PAST_THE_LIMIT:
        return False
    if not finding.pv:
        return search.depth == 0 and not lines
    if task["lines"] == 1 or position.seat != search.seat:
        return not lines
    firsts = {it.pv[0] for it in lines if it.pv}
    return 0 < len(firsts) == len(lines) <= task["lines"] and lines[0][:2] == finding[:2]


def _is_legal(position: Position, moves: Sequence[str]) -> bool:
    try:
        for move in moves:
            if position.outcome is not None or position.parse_move(move) != move:
                return False
            position = position.after(move)
    except (IllegalMoveError, UnreadableMoveError):
        return False
    return True
