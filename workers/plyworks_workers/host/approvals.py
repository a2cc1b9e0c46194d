"""What a data folder's owner has approved, once other machines can write to its Redis.

Redis then no longer shows who asked for something. So each bot that may run on this machine, and
each token that may ship code, has an empty file in the data folder, which its digest names.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from plyworks_engine.errors import PlyworksError

_SET_BY_A_TASK = ("has_played", "time", "clock", "trial")


def bot_subject(player: Mapping[str, Any]) -> object:
    """All of its settings, among which are its command, its code's digest and its sandbox."""
    return ["bot", {key: it for key, it in player.items() if key not in _SET_BY_A_TASK}]


def shipper_subject(name: str, token_digest: str) -> object:
    return ["shipper", name, token_digest]


def token_subject(name: str, token_digest: str) -> object:
    """A token that was made here, by somebody who may ship code, and so can be given that right."""
    return ["token", name, token_digest]


class Approvals:
    def __init__(self, home: Path | None) -> None:
        """Without a data folder, as on somebody's own Redis, nothing needs approval."""
        # They lie with Redis's data, so that a copy of that folder keeps them.
        self._folder = home and home / "redis" / "approved"

    @property
    def are_needed(self) -> bool:
        return self._folder is not None and self._folder.is_dir()

    def start_needing(self) -> None:
        """For good, since what others have written stays in Redis when it stops listening."""
        assert self._folder
        self._folder.mkdir(mode=0o700, exist_ok=True)

    def allow(self, subject: object) -> bool:
        return not self.are_needed or self._file(subject).exists()

    def allow_hashing(self, player: Mapping[str, Any]) -> bool:
        """A command without a version gets one from the files that it names on this machine."""
        return "command" not in player or "version" in player or self.allow(bot_subject(player))

    def grant(self, subjects: Iterable[object]) -> None:
        if self.are_needed:
            self._set([it for it in map(self._file, subjects) if not it.exists()], exist=True)

    def withdraw(self, subject: object) -> None:
        if self.are_needed:
            self._set([self._file(subject)], exist=False)

    def _file(self, subject: object) -> Path:
        assert self._folder
        # No setting is bytes, but Redis may hold some, and they must not pass for a text.
        text = json.dumps([1, subject], sort_keys=True, default=lambda it: {"": repr(it)})
        return self._folder / hashlib.sha256(text.encode()).hexdigest()

    def _set(self, files: list[Path], exist: bool) -> None:
        """Waits for the disk, as the job or the user in Redis does."""
        if not files:
            return
        try:
            for file in files:
                file.touch(0o600) if exist else file.unlink(missing_ok=True)
            descriptor = os.open(files[0].parent, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise PlyworksError(f"cannot write in {self._folder}: {error.strerror}") from None
