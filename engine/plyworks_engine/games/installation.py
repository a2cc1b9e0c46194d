"""Notices what is installed beside a running process."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from plyworks_engine.games import has_met_a_broken_game, installed, is_everywhere, is_outdated

_LOOK_SECONDS = 3.0


class Installation:
    """The packages as they are now. Python cannot unload one, so a change needs a new process."""

    def __init__(self) -> None:
        self.plugins = installed()
        self._packages = _packages()

    def await_change(self) -> None:
        """Returns once a plug-in is installed, upgraded, edited or removed, or may be mended."""
        while True:
            time.sleep(_LOOK_SECONDS)
            with suppress(Exception):  # An installer may be half way through.
                if self._has_changed():
                    return

    def _has_changed(self) -> bool:
        changed = {name for name, _ in installed().items() ^ self.plugins.items()}
        if not all(map(is_everywhere, changed)) or any(map(is_outdated, self.plugins)):
            return True
        # Any new package may be the one that a broken game lacks.
        return has_met_a_broken_game() and _packages() != self._packages


def _packages() -> set[Path]:
    kinds = "*.dist-info", "*.pth"
    return {it for folder in sys.path for kind in kinds for it in Path(folder).glob(kind)}
