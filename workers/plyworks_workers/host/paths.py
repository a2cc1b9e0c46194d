"""Paths as users type them."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """A leading ~ is a home folder if it names one, and otherwise part of the file's name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path's raises for an unknown user.)
