"""The command that checks a bot's conformance."""

import os
from pathlib import Path
from random import Random
from textwrap import indent
from typing import Annotated, Any, NoReturn

import typer

from plyworks.inputs.where import Where, read_roster
from plyworks.present.words import printable
from plyworks.terminal import options
from plyworks.terminal.commands import add_commands
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.api.capabilities import Pi2c
from plyworks_engine.errors import InputError
from plyworks_engine.games import game_class

_UGI_SECONDS = 0.2


def check_bot(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME|FILE.toml", help="A game, or a tournament whose bots are all checked."
        ),
    ],
    command: Annotated[
        list[str] | None, typer.Argument(metavar="-- COMMAND...", help="Starts the bot.")
    ] = None,
    protocol: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="ugi, uci or pi2c. A command speaks ugi, or in chess uci."
        ),
    ] = None,
    address: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="A PI2C bot that is running.")
    ] = None,
    subscribe: Annotated[
        int | None,
        typer.Option(metavar="PORT", min=1, max=65_535, help="The PI2C bot subscribes here."),
    ] = None,
    time: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For a move: 0.2, or 3 in PI2C.")
    ] = None,
    start_timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For the bot to start.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    rules: options.Rules = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
) -> None:
    """Check that a bot keeps to UGI, UCI or PI2C, as in: check-bot GAME -- python bot.py

    With a tournament's file in place of GAME, check all its bots.
    """
    from plyworks.players.conformance import can_play, check_conformance
    from plyworks.players.local_paths import resolve_player_paths
    from plyworks.players.specification import PlayerSpecification
    from plyworks.players.subscription import gather_subscribers
    from plyworks_workers.players.bot_manager import BotManager
    from plyworks_workers.protocol.context import LocalContext

    failing = ("failed", "warning") if strict else ("failed",)
    of_one_bot = (command, protocol, address, subscribe, rules, armies, roster)
    if game.lower().endswith(".toml") or (os.path.isfile(game) and not any(of_one_bot)):  # noqa: PTH113
        if any(of_one_bot):
            raise InputError(
                f"{game} names its own game and bots: it takes only --time, --start-timeout "
                "and --strict"
            )
        limits = {"time": time, "start_timeout": start_timeout}
        _check_file(game, {key: it for key, it in limits.items() if it is not None}, failing)
    if not (command or address or subscribe):
        raise InputError(
            "name the bot: give its command after --, or --address, or --subscribe. A "
            "tournament's file can stand in place of the game"
        )
    protocol = (protocol or ("pi2c" if address or subscribe else "")).lower()
    if protocol not in ("", "ugi", "uci", "pi2c"):
        raise InputError(f"unknown protocol {protocol!r:.40}: choose ugi, uci or pi2c")
    if protocol == "pi2c":
        rules = rules or game_class(game.strip().lower()).pi2c_rules
    opened = Where(game, rules, read_roster(roster)).open_game()
    protocol = protocol or opened.protocol
    start = opened.start(armies or opened.example_armies)
    if protocol == "pi2c" and not armies:
        start = Pi2c.of(opened).pi2c_setup(Random(0))

    entry: dict[str, Any] = {
        "name": "bot",
        "protocol": protocol,
        # One word with spaces in it is a whole command in quotes, unless a file has that name.
        "command": command[0] if command and _is_quoted(command) else command or None,
        "address": address,
        "runner_port": subscribe if command else None,
        "time": _UGI_SECONDS if time is None and protocol != "pi2c" else time,
        "start_timeout": start_timeout,
    }
    if subscribe and not (command or address):
        (subscriber,) = gather_subscribers(1, port=subscribe, tell=say)
        entry |= {key: subscriber[key] for key in ("address", "subscribed_as")}
    entry = {key: value for key, value in entry.items() if value is not None}
    player, _ = PlayerSpecification.check(resolve_player_paths(entry, Path.cwd())).to_player(opened)

    verdicts, manager = [], BotManager(LocalContext(), job_id="")
    for verdict in check_conformance(manager.admit(player), manager, start):
        verdicts.append(verdict)
        stderr = verdict.stderr and f"standard error:\n{verdict.stderr}"
        notes = [indent(note, " " * 9) for note in (verdict.detail, stderr) if note]
        text = printable("\n".join([f"{verdict.status:8} {verdict.check}", *notes]))
        say(text) if options.invocation.json else print(text, flush=True)
    is_ok = not any(verdict.status in failing for verdict in verdicts)
    if options.invocation.json:
        about = {"ok": is_ok, "can_play": can_play(verdicts), "protocol": protocol}
        print_json(about | {"checks": [it._asdict() for it in verdicts]})
    elif is_ok:
        print("The bot can play in tournaments.")
    else:
        print(f"The bot does not conform.{' It can play all the same.' * can_play(verdicts)}")
    raise typer.Exit(0 if is_ok else 1)


def _check_file(path: str, limits: dict[str, float], failing: tuple[str, ...]) -> NoReturn:
    from plyworks.players.conformance import can_play
    from plyworks.players.specification import PlayerSpecification
    from plyworks.present.blocks import table
    from plyworks.present.words import counted
    from plyworks.submitting.bot_checks import check_tournament_bots

    PlayerSpecification.check({"name": "bot", "command": ["bot"], **limits})
    bots, rows, causes = [], [], []
    for name, verdicts in check_tournament_bots(path, limits, say).items():
        is_ok = not any(it.status in failing for it in verdicts)
        about = {"name": name, "ok": is_ok, "can_play": can_play(verdicts)}
        bots.append(about | {"checks": [it._asdict() for it in verdicts]})
        faults = [it for status in ("failed", "warning") for it in verdicts if it.status == status]
        passed = f"{len(verdicts) - len(faults)} of {len(verdicts)}"
        status, check = (faults[0].status, faults[0].check) if faults else ("passed", "")
        rows.append([name, status, passed, check])
        causes += [printable(f"{name}: {_in_brief(it)}") for it in faults[:1]]
    fit = sum(bool(it["ok"]) for it in bots)
    if options.invocation.json:
        print_json({"ok": fit == len(bots), "bots": bots})
    else:
        playing = sum(bool(it["can_play"]) for it in bots)
        summary = f"{playing} of {counted(len(bots), 'bot')} can play in the tournament."
        if playing > fit:
            summary += (
                f" Of those, {playing - fit} did not pass every check, and may forfeit games."
            )
        show(table(["Bot", "Verdict", ">Passed", "Not passed"], rows), "", *causes, summary)
    raise typer.Exit(0 if fit == len(bots) else 1)


def _in_brief(verdict: Any) -> str:
    """A traceback says most in its last line."""
    first, *more = f"{verdict.detail}\n{verdict.stderr}".strip().splitlines()
    return " ".join([first, *(it.strip() for it in more[-1:])])


def _is_quoted(command: list[str]) -> bool:
    return len(command) == 1 and " " in command[0] and not os.path.exists(command[0])  # noqa: PTH110


def register(app: typer.Typer) -> None:
    add_commands(app, "Without a cluster", check_bot)
