"""A league's name, which is also part of a URL."""

import re

from plyworks_engine.errors import InputError

_NAME = re.compile(r"[a-z0-9][a-z0-9_.+-]{0,59}")


def read_league_name(text: object) -> str:
    name = text.strip().lower() if isinstance(text, str) else ""
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{text!r:.70} cannot be a league's name: use up to 60 letters, digits and any of "
            "- _ . +, and begin with a letter or a digit"
        )
    return name
