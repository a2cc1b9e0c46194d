"""Reads a tournament or a tune from a TOML file or a mapping, and resolves its paths."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from plyworks.inputs.text_files import FilePath, read_text
from plyworks.kinds.tournament.specification import Subscription
from plyworks.kinds.tuning.openbench import is_one_line
from plyworks.players.local_paths import resolve_player_paths
from plyworks.players.subscription import gather_at, open_port
from plyworks.submitting.openings import games_request
from plyworks.submitting.request import Request, Submitted
from plyworks.submitting.revisions import between_revisions, compared
from plyworks.submitting.subscription_port import RunningJob, SubscriptionPort
from plyworks.submitting.trial import ProbeBook, trial_of
from plyworks_engine.api.toml_text import parse_toml
from plyworks_engine.errors import InputError, placed
from plyworks_workers.host.environment import expanded
from plyworks_workers.players.pi2c import ports
from plyworks_workers.players.settings import Address, Player
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import SETUP

Fields = dict[str, Any]

VERSION = 1

_MAX_BYTES = 2**20


def find_line(text: str, key: tuple[str | int, ...]) -> int | None:
    """The line of a key such as ("players", 1, "depth"), or else of the nearest table around it."""
    lines: dict[tuple[str | int, ...], int] = {}
    table: tuple[str | int, ...] = ()
    latest: dict[str, int] = {}  # The index of each list's last table.
    for number, line in enumerate(text.split("\n"), start=1):
        if header := re.match(r"\s*(\[\[?)\s*([\w.-]+)\s*\]", line):
            name, *inner = header[2].split(".")
            if header[1] == "[[" and not inner:
                latest[name] = latest.get(name, -1) + 1
            table = (name, latest[name], *inner) if name in latest else (name, *inner)
            lines.setdefault((name,), number)
            lines.setdefault(table, number)
        elif pair := re.match(r"\s*[\"']?([\w-]+)[\"']?\s*[=.]", line):
            lines.setdefault((*table, pair[1]), number)
    return next((lines[key[:n]] for n in range(len(key), 0, -1) if key[:n] in lines), None)


def submit_tournament(
    submit: Callable[[dict[str, Any]], Submitted],
    source: FilePath | Mapping[str, Any],
    *,
    tell: Callable[[str], None] = lambda message: None,
    on_port_open: Callable[[SubscriptionPort], None] = lambda port_holder: None,
    probe_book: ProbeBook | None = None,
    revisions: tuple[str, str] | None = None,
    revise: Callable[[Fields, Path], Fields] = lambda fields, folder: fields,
    job_kind: str = "tournament",
    **overrides: Any,
) -> Submitted:
    """Submits a file or a mapping. `overrides` replace its keys.

    Paths and commands are relative to the file's folder. If the job has a subscription port,
    `on_port_open` is called with it. If `revisions` names a new and an old revision, the job is a
    test between them. `revise` may change the keys before their paths are resolved.
    """
    text, folder = "", Path.cwd()
    if isinstance(source, Mapping):
        fields = dict(source)
    else:
        text = read_text(source, _MAX_BYTES)
        fields = parse_toml(text, source)
        folder = expanded(source).absolute().parent
    replaced = set()
    for key, value in overrides.items():
        if isinstance(value, Mapping) and isinstance(fields.get(key), Mapping):
            fields[key] = {**fields[key], **value}
        elif value is not None and (key, value) != ("priority", 0):
            fields[key] = value
            replaced.add(key)

    try:
        with placed("version"):
            _check_version(fields.pop("version", VERSION))
        fields = revise(fields, folder)
        if revisions:
            fields = between_revisions(fields, folder, *revisions)
            fields["players"] = compared(fields["players"], folder)
        if isinstance(fields.get("players"), list | tuple):
            fields["players"] = players = list(fields["players"])
            for index, entry in enumerate(players):
                with placed("players", index):
                    players[index] = resolve_player_paths(entry, folder)
                _tell_notes(players[index], tell)
        if is_one_line(fields.get("openbench")):
            fields["openbench"] += "\n"  # The line break tells it from a file's name.
        request = games_request(job_kind, fields, folder)
        if "subscription" in request.fields and job_kind == "tournament":
            return _submit_with_subscribers(request, submit, tell, on_port_open, probe_book)
        return request.send(submit)
    except InputError as error:
        if isinstance(source, Mapping) or error.file or replaced.intersection(error.key[:1]):
            raise
        if revisions and error.key[:2] == ("players", 1):
            error.key = ("players", 0, *error.key[2:])
        line = find_line(text, error.key)
        raise error.reworded(str(error)).at(*error.key, line=line, file=os.fspath(source)) from None


def submit_tune(
    submit: Callable[[dict[str, Any]], Submitted],
    source: FilePath | Mapping[str, Any],
    **overrides: Any,
) -> Submitted:
    lines = overrides.get("openbench")
    is_path = isinstance(lines, str | os.PathLike) and "\n" not in os.fspath(lines)
    if is_path and not is_one_line(lines):
        # This path is relative to the current folder, not to the file's.
        overrides["openbench"] = expanded(str(lines)).absolute()
    return submit_tournament(submit, source, job_kind="tune", **overrides)


def send_extension(
    send: Callable[[dict[str, Any]], Submitted], options: dict[str, Any]
) -> Submitted:
    """Sends an extension. Its option `add` is a file of `[[players]]`, or a list of tables."""
    added = options.get("add")
    if not isinstance(added, str | os.PathLike):
        return send(options | {"add": _with_resolved_paths(added, Path.cwd())})
    text = read_text(added, _MAX_BYTES)
    fields = parse_toml(text, added)
    try:
        with placed("add"):
            _check_version(fields.pop("version", VERSION))
            if list(fields) != ["players"] or not isinstance(fields["players"], list):
                raise InputError("a file to add holds [[players]], and nothing else")
        folder = expanded(added).absolute().parent
        return send(options | {"add": _with_resolved_paths(fields["players"], folder)})
    except InputError as error:
        if error.key[:1] != ("add",):
            raise
        line = find_line(text, ("players", *error.key[1:]))
        message = re.sub(r"^add (?=\d)", "player ", str(error))
        raise error.reworded(message).at(*error.key, line=line, file=os.fspath(added)) from None


def _tell_notes(entry: object, tell: Callable[[str], None]) -> None:
    """Shows a player's notes at once. The result has them too, but only after the games."""
    notes = entry.get("source_notes") if isinstance(entry, Mapping) else None
    for note in notes if isinstance(notes, list) else ():
        tell(f"note: {note}")


def _with_resolved_paths(players: object, folder: Path) -> object:
    if not isinstance(players, list | tuple):
        return players
    made = []
    for index, entry in enumerate(players):
        with placed("add", index):
            made.append(resolve_player_paths(entry, folder))
    return made


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f"version must be a whole number from 1 up, not {version!r:.40}")
    if version > VERSION:
        raise InputError(
            f"version is {version}, and this release reads such files up to version {VERSION}: "
            "upgrade Plyworks"
        )


def _submit_with_subscribers(
    request: Request,
    submit: Callable[[dict[str, Any]], Submitted],
    tell: Callable[[str], None],
    on_port_open: Callable[[SubscriptionPort], None],
    probe_book: ProbeBook | None,
) -> Submitted:
    fields = request.fields
    table, players = fields.pop("subscription"), fields.get("players", [])
    if not isinstance(table, Mapping) or not isinstance(players, list):
        message = "subscription must be a table, and players a list of tables"
        raise InputError(message).at("subscription")
    try:
        wanted = Subscription.check(table)
    except InputError as error:
        raise InputError(f"subscription: {error}").at("subscription", *error.key) from None
    # Any other mistake must show now, and not after everybody has subscribed.
    stand_ins = [
        {"name": f"subscriber {number}", "address": f"127.0.0.1:{number}"}
        for number in range(1, (wanted.bots or max(2 - len(players), 1)) + 1)
    ]
    trial = request.send(lambda it: trial_of(it | {"players": players + stand_ins}, probe_book))
    taken = [player["name"].strip() for player in players]
    with open_port(Address(wanted.host, wanted.port)) as listener:
        entries = gather_at(listener, wanted.bots, wanted.wait, taken, tell)
        patience = {"return_timeout": wanted.return_timeout}
        fields["players"] = players + [entry | patience for entry in entries]
        job = request.send(submit)
        if _is_needed_by_workers(wanted.port, records.unpack(trial.inputs[SETUP])["players"]):
            tell(f"port {wanted.port} closes now, since bots with a command subscribe there too")
        elif isinstance(job, RunningJob):
            port_holder = SubscriptionPort(listener.dup(), entries, tell)
            port_holder.open(job.id, job.watch())
            on_port_open(port_holder)
    return job


def _is_needed_by_workers(port: int, players: list[Player]) -> bool:
    started = (it for it in players if it.get("protocol") == "pi2c" and "command" in it)
    return any(
        port and ports.runner_port(it) == port and not ports.is_isolated(it) for it in started
    )
