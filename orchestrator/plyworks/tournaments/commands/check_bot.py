"""The command that checks a bot's conformance."""

import os
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any

import typer

from plyworks.inputs.where import Where, read_roster
from plyworks.terminal import options
from plyworks.terminal.commands import add_commands
from plyworks.terminal.output import print_json, printable, say
from plyworks_engine.errors import InputError
from plyworks_engine.games import game_class

_UGI_SECONDS = 0.2


def check_bot(
    game: options.GameName,
    command: Annotated[
        list[str] | None, typer.Argument(metavar="-- COMMAND...", help="Starts the bot.")
    ] = None,
    protocol: Annotated[
        str | None, typer.Option(metavar="NAME", help="ugi (the default for a command) or pi2c.")
    ] = None,
    address: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="A PI2C bot that is running.")
    ] = None,
    subscribe: Annotated[
        int | None,
        typer.Option(metavar="PORT", min=1, max=65_535, help="The PI2C bot subscribes here."),
    ] = None,
    time: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For a move: 0.2 (UGI) or 3 (PI2C).")
    ] = None,
    start_timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For the bot to start.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    rules: options.Rules = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
) -> None:
    """Check that a bot keeps to UGI or PI2C, as in: check-bot GAME -- python bot.py"""
    from plyworks.tournaments.players.conformance.checking import check_conformance
    from plyworks.tournaments.players.localising import localise_player
    from plyworks.tournaments.players.specification import PlayerSpecification
    from plyworks.tournaments.players.subscription import gather_subscribers

    if not (command or address or subscribe):
        raise InputError("name the bot: give its command after --, or --address, or --subscribe")
    protocol = (protocol or ("pi2c" if address or subscribe else "ugi")).lower()
    if protocol not in ("ugi", "pi2c"):
        raise InputError(f"unknown protocol {protocol!r:.40}: choose ugi or pi2c")
    if protocol == "pi2c":
        rules = rules or game_class(game.strip().lower()).pi2c_rules
    opened = Where(game, rules, read_roster(roster)).open_game()
    start = opened.start(armies or opened.example_armies)

    entry: dict[str, Any] = {
        "name": "bot",
        "protocol": protocol,
        # One word with spaces in it is a whole command in quotes, unless a file has that name.
        "command": command[0] if command and _is_quoted(command) else command or None,
        "address": address,
        "runner_port": subscribe if command else None,
        "time": _UGI_SECONDS if time is None and protocol == "ugi" else time,
        "start_timeout": start_timeout,
    }
    if subscribe and not (command or address):
        entry["address"] = gather_subscribers(1, port=subscribe, tell=say)[0]["address"]
    entry = {key: value for key, value in entry.items() if value is not None}
    player, _ = PlayerSpecification.check(localise_player(entry, Path.cwd())).to_player(opened)

    verdicts = []
    for verdict in check_conformance(player, start):
        verdicts.append(verdict)
        stderr = verdict.stderr and f"standard error:\n{verdict.stderr}"
        notes = [indent(note, " " * 9) for note in (verdict.detail, stderr) if note]
        text = printable("\n".join([f"{verdict.status:8} {verdict.check}", *notes]))
        say(text) if options.invocation.json else print(text, flush=True)
    failing = ("failed", "warning") if strict else ("failed",)
    is_ok = not any(verdict.status in failing for verdict in verdicts)
    if options.invocation.json:
        print_json({"ok": is_ok, "protocol": protocol, "checks": [it._asdict() for it in verdicts]})
    else:
        print("The bot can play in tournaments." if is_ok else "The bot does not conform.")
    raise typer.Exit(0 if is_ok else 1)


def _is_quoted(command: list[str]) -> bool:
    return len(command) == 1 and " " in command[0] and not os.path.exists(command[0])  # noqa: PTH110


def register(app: typer.Typer) -> None:
    add_commands(app, "Without a cluster", check_bot)
