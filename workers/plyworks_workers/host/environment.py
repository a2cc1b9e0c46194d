"""What a process learns from its environment: its folders, and which bots it may run."""

import os
from pathlib import Path

SHIPPED_CODE_POLICIES = ("refuse", "sandbox", "allow")

# The path of the file that names the only bots which a deployed worker runs or connects to.
BOTS_VARIABLE = "PLYWORKS_BOTS"

# Set for the local cluster's own workers, to its data folder. They run their owner's commands.
OWNER_HOME_VARIABLE = "PLYWORKS_OWNER_HOME"

# Whether a deployed worker runs the bots that travel with jobs: "refuse", "sandbox" or "allow".
SHIPPED_CODE_VARIABLE = "PLYWORKS_SHIPPED_CODE"


def shipped_code_policy() -> str:
    if (chosen := os.environ.get(SHIPPED_CODE_VARIABLE)) in SHIPPED_CODE_POLICIES:
        return chosen
    return "allow" if os.environ.get(OWNER_HOME_VARIABLE) and not chosen else "refuse"


def expanded(path: str | os.PathLike[str]) -> Path:
    """A leading ~ is a home folder if it names one, and otherwise part of the file's name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path's raises for an unknown user.)


def cache_folder() -> Path:
    from platformdirs import user_cache_path  # Every command imports this module.

    return Path(os.environ.get("PLYWORKS_CACHE") or user_cache_path("plyworks")).expanduser()
