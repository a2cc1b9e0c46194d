"""The checks of a player that travels with its job, wherever the job is submitted."""

import base64
from pathlib import PurePosixPath
from typing import Any

from plyworks_engine.errors import InputError
from plyworks_workers.players.shipped.archives import leaves_folder, read_packed
from plyworks_workers.queue.files import file_inputs
from plyworks_workers.queue.members import Member

_SHELL_OPERATORS = {"&&", "||", "|", ";", ">", ">>", "2>&1"}


def ship(plain: dict[str, Any], name: str) -> dict[str, bytes]:
    """Gives a player's plain form its `source` and `version`. Returns its entries for the input."""
    try:
        archive = base64.b64decode(plain.pop("source_data"), validate=True)
        read_packed(archive)
    except (ValueError, InputError) as error:
        raise InputError(f"the source of player {name!r}: {error}").at("source") from None
    cwd = plain.get("cwd", "")
    if leaves_folder(cwd):
        raise InputError(f"player {name!r}: cwd {cwd!r:.100} leaves its folder").at("cwd")
    for key, start in (("command", cwd), ("build", "")):
        for word in plain.get(key, ()):
            is_path = not word.startswith("/") and ".." in PurePosixPath(word).parts
            if is_path and leaves_folder(word, start):
                raise InputError(
                    f"player {name!r}: {word!r:.100} leaves its folder, and only that travels"
                ).at(key)
            if word in _SHELL_OPERATORS:
                raise InputError(
                    f'player {name!r}: {key} has no shell for {word}: write ["sh", "-c", "…"]'
                ).at(key)
    plain["source"], inputs = file_inputs(archive)
    plain["version"] = plain.pop("commit", None) or f"sha256:{plain['source'][:16]}"
    return inputs


def require_willing(members: list[Member]) -> None:
    """Any worker may be given any task. One that joins later refuses for itself."""
    if hosts := sorted({it.host for it in members if it.shipped_code == "refuse"}):
        raise InputError(
            f"the workers on {', '.join(hosts[:10])} do not allow shipped code: their owner can "
            "start them with `plyworks worker --shipped-code allow`, or `sandbox`"
        )
