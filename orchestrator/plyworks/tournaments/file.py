"""A tournament as its owner gives it: a TOML file or a mapping, with paths and commands."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from plyworks.inputs.text_files import FilePath, read_text
from plyworks.jobs.specification import Queueing, Specification
from plyworks.tournaments.paths import load_files, name_openings
from plyworks.tournaments.players.known_keys import require_known_keys
from plyworks.tournaments.players.localising import localise_player
from plyworks.tournaments.specification import MAX_CONTESTANTS
from plyworks.tournaments.submission import DEFAULT_PAIRS, prepare
from plyworks.tournaments.toml_text import find_line, parse_toml
from plyworks_engine.errors import InputError
from plyworks_workers.host.paths import expanded

VERSION = 1

_MAX_BYTES = 2**20
_Submitted = TypeVar("_Submitted")


class Subscription(Specification):
    """PI2C bots that enter by themselves."""

    bots: int | None = Field(None, ge=1, le=MAX_CONTESTANTS)
    wait: float | None = Field(None, gt=0, le=86_400)
    host: str = "127.0.0.1"
    port: int = Field(3000, ge=0, le=65_535)


def submit_tournament(
    submit: Callable[[dict[str, Any]], _Submitted],
    source: FilePath | Mapping[str, Any],
    *,
    tell: Callable[[str], None] = lambda message: None,
    **overrides: Any,
) -> _Submitted:
    """Paths and commands count from the file's folder. `overrides` replace the source's keys."""
    text, folder = "", Path.cwd()
    if isinstance(source, Mapping):
        fields = dict(source)
    else:
        text = read_text(source, _MAX_BYTES)
        fields = parse_toml(text, source)
        folder = expanded(source).absolute().parent
    for key, value in overrides.items():
        if isinstance(value, Mapping) and isinstance(fields.get(key), Mapping):
            fields[key] = {**fields[key], **value}
        elif value is not None and (key, value) != ("priority", 0):
            fields[key] = value

    openings = None
    try:
        _check_version(fields.pop("version", VERSION))
        openings = load_files(fields, folder, _openings_needed(fields))
        if isinstance(fields.get("players"), list | tuple):
            fields["players"] = [localise_player(it, folder) for it in fields["players"]]
        if "subscription" in fields:
            _gather(fields, tell)
        return submit(fields | {"kind": "tournament"})
    except InputError as error:
        named = name_openings(error, openings)
        if isinstance(source, Mapping) or named is not error:
            raise named from None
        line = find_line(text, str(error))
        raise type(error)(f"{os.fspath(source)}{f', line {line}' * bool(line)}: {error}") from None


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f"version must be a whole number from 1 up, not {version!r:.40}")
    if version > VERSION:
        raise InputError(
            f"version is {version}, and this release reads tournaments up to version {VERSION}: "
            "upgrade Plyworks"
        )


def _openings_needed(fields: Mapping[str, Any]) -> object:
    form = str(fields.get("format", "round-robin")).strip().lower()
    pairs = fields.get("pairs", DEFAULT_PAIRS.get(form, DEFAULT_PAIRS["round-robin"]))
    rounds = fields.get("rounds", MAX_CONTESTANTS.bit_length() if form == "swiss" else 1)
    return pairs * rounds if isinstance(pairs, int) and isinstance(rounds, int) else None


def _gather(fields: dict[str, Any], tell: Callable[[str], None]) -> None:
    from plyworks.tournaments.players.subscription import gather_subscribers

    table, players = fields.pop("subscription"), fields.get("players", [])
    if not isinstance(table, Mapping) or not isinstance(players, list):
        raise InputError("subscription must be a table, and players a list of tables")
    require_known_keys(table, Subscription.model_fields, "subscription: ")
    wanted = Subscription.check(table)
    if wanted.bots is None and wanted.wait is None:
        raise InputError("subscription: say how many `bots` to wait for, or how long to `wait`")
    # Any other mistake must show now, and not after everybody has subscribed.
    stand_ins = [
        {"name": f"subscriber {number}", "address": f"127.0.0.1:{number}"}
        for number in range(1, (wanted.bots or max(2 - len(players), 1)) + 1)
    ]
    own = {key: it for key, it in fields.items() if key not in ("kind", *Queueing.model_fields)}
    prepare(own | {"players": players + stand_ins})
    taken = [player["name"].strip() for player in players]
    fields["players"] = players + gather_subscribers(
        count=wanted.bots,
        host=wanted.host,
        port=wanted.port,
        timeout=wanted.wait,
        taken=taken,
        tell=tell,
    )
