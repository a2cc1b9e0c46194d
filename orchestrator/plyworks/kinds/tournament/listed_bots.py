"""What the names in the local cluster's list of bots stand for when a job is submitted."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any, cast

from plyworks.jobs.fingerprints import with_fingerprint
from plyworks.kinds.tournament.settings import program_of
from plyworks.store.jobs import Submission
from plyworks_engine.errors import InputError
from plyworks_workers.players.outside.permission import read_bots
from plyworks_workers.players.settings import Player
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import SETUP


def note_listed_bots(submission: Submission, path: Path) -> None:
    """They become part of its fingerprint. An extension is refused if one of them has changed."""
    players = records.unpack(submission.inputs[SETUP])["players"]
    if not (names := sorted({it["bot"] for it in players if "bot" in it})) or not path.exists():
        return
    listed, settings = read_bots(path), submission.settings
    now = {name: _identity(listed[name]) for name in names if name in listed}
    for name, before in settings.get("listed_bots", {}).items():
        if now.get(name) != before:
            raise InputError(
                f"job {settings['extends']} cannot be extended, since the bot {name!r} of {path} "
                "has changed. Restore it, or submit a new job"
            )
    settings["listed_bots"] = now
    with_fingerprint(submission)


def _identity(entry: dict[str, Any]) -> str:
    version = program_of(cast(Player, entry | {"kind": "outside"}))
    variables = {name: it for name, it in entry["env"].items() if name != "PATH"}
    parts = [version, variables, *map(entry.get, ("command", "address", "options"))]
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
