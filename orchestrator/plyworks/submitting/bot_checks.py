"""Runs the conformance checks on all the bots of a tournament's file, in parallel."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from plyworks.inputs.book_names import books_named_in
from plyworks.inputs.text_files import FilePath
from plyworks.players.conformance import BENCH, OWN_PORT, Verdict, check_conformance
from plyworks.store.jobs import Submission
from plyworks.submitting.tournament_file import submit_tournament
from plyworks.submitting.trial import trial_of
from plyworks_engine.api.game import Position, Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_engine.system.cores import usable_cores
from plyworks_workers.players.bot_manager import BotManager
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.pi2c.player import Pi2cBot
from plyworks_workers.players.port_clashes import clashes
from plyworks_workers.players.settings import Address, Player, is_outside
from plyworks_workers.players.shipped.bench import BenchFailed
from plyworks_workers.players.ugi.dialects import DIALECTS
from plyworks_workers.protocol import records
from plyworks_workers.protocol.context import LocalContext
from plyworks_workers.tournaments.openings import Openings
from plyworks_workers.tournaments.schedule import SETUP, Setup

_UGI_SECONDS = 0.2


def check_tournament_bots(
    path: FilePath, limits: dict[str, float], tell: Callable[[str], None]
) -> dict[str, list[Verdict]]:
    """Returns each bot's verdicts by its name. `limits` replace the bots' own limits."""

    def prepare(fields: dict[str, Any]) -> Submission:
        for use in books_named_in(fields):
            tell(f"note: {use.subject}: {use.name} is no file, and no standing book is checked")
        return trial_of(fields)

    submission = submit_tournament(prepare, path, tell=tell)
    setup: Setup = records.unpack(submission.inputs[SETUP])
    players = [_for_checks(it, limits) for it in setup["players"] if is_outside(it)]
    players = list({it["name"]: it for it in players}.values())
    if not players:
        raise InputError(f"{path} has no bots: only a command, an address or a bot can be checked")
    context, start = LocalContext(), _start(submission, setup)
    sharing: dict[str, tuple[Player, Address]] = {}

    def examine(player: Player) -> list[Verdict]:
        manager = BotManager(context, job_id="", read_input=submission.inputs.get)
        try:
            bot = manager.admit(player)
        except PlayerError as error:
            check = BENCH if isinstance(error, BenchFailed) else "is known here"
            return [Verdict(check, "failed", str(error))]
        verdicts = []
        for verdict in check_conformance(bot, manager, start):
            verdicts.append(verdict)
            is_first = len(verdicts) == 1 and verdict.status == "passed"
            if is_first and isinstance(bot, Pi2cBot) and bot.lock_name:
                sharing[player["name"]] = bot.player, bot.address
        tell(f"checked {player['name']}")
        return verdicts

    with ThreadPoolExecutor(usable_cores()) as threads:
        try:
            checked = threads.map(examine, players)
            found = {it["name"]: each for it, each in zip(players, checked, strict=True)}
        finally:
            context.stop()
    for *names, explanation in clashes(dict(sorted(sharing.items()))):
        for name in names:
            if found[name][-1].check != OWN_PORT:
                found[name].append(Verdict(OWN_PORT, "failed", explanation))
    return found


def _for_checks(player: Player, limits: dict[str, float]) -> Player:
    made: Any = {key: it for key, it in player.items() if key != "forfeits_if_absent"}
    if "time" in limits:
        made.pop("clock", None)
    elif made.get("protocol") in DIALECTS and not made.keys() & {"time", "clock", "depth", "nodes"}:
        made["time"] = _UGI_SECONDS
    checked: Player = made | limits
    return checked


def _start(submission: Submission, setup: Setup) -> Position:
    game = open_game(Variant(*submission.settings["variant"]))
    openings = Openings(game, setup, lambda name: records.unpack(submission.inputs[name]))
    return openings.get(0, range(setup["schedule"][0])).position
