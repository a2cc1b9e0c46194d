"""Fetches a Redis server from conda-forge, once, for a machine that has none."""

import asyncio
import os
import shutil
import subprocess
import sys
import time
from hashlib import sha256
from pathlib import Path

from plyworks.cluster.parts import python_command
from plyworks_engine.compiler.code_cache import cache_folder

CHANNEL_VARIABLE = "PLYWORKS_CONDA_CHANNEL"

_CHANNEL = "https://conda.anaconda.org/conda-forge"
_ANSWER_SECONDS = 5
_FETCH_SECONDS = 600
_RETRY_SECONDS = 24 * 3600


class DownloadError(Exception):
    pass


def fetched_server(package: str, has_fallback: bool) -> Path:
    """Returns the path of the package's server, and downloads it if need be.

    If the caller has another server to fall back on, a failed download is not retried for a day.
    """
    channel = os.environ.get(CHANNEL_VARIABLE) or _CHANNEL
    folder = cache_folder().absolute() / "servers" / sha256(channel.encode()).hexdigest()[:8]
    program, failure = folder / package / "bin" / package, folder / f"{package}.failure"
    if program.exists():
        return program
    from filelock import FileLock  # Only a download pays for this import.

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            is_recent = failure.exists() and time.time() - failure.stat().st_mtime < _RETRY_SECONDS
            if not program.exists() and not (has_fallback and is_recent):
                failure.write_text(_fetch(channel, package, folder))
        if program.exists():
            return program
        raise DownloadError(failure.read_text())
    except OSError as error:
        raise DownloadError(f"{folder}: {error.strerror}") from None


def _fetch(channel: str, package: str, folder: Path) -> str:
    """Downloads the package, and returns the cause of any failure.

    It uses a subprocess, so that it cannot clash with the caller's event loop.
    """
    print(f"fetching {package} from conda-forge, which only the first run does", file=sys.stderr)
    work = folder / "unfinished"
    shutil.rmtree(work, ignore_errors=True)
    try:
        command = python_command(__name__, channel, str(work), str(folder / package))
        done = subprocess.run(command, capture_output=True, text=True, timeout=_FETCH_SECONDS)
        if done.returncode:
            return (done.stderr.strip().splitlines() or ["the download was stopped"])[-1]
        shutil.rmtree(folder / package, ignore_errors=True)
        (work / package).rename(folder / package)
    except subprocess.TimeoutExpired:
        return f"it took more than {_FETCH_SECONDS} seconds"
    finally:
        shutil.rmtree(work, ignore_errors=True)
    return ""


async def _install(channel: str, work: Path, target: Path) -> None:
    import httpx
    import rattler

    # The installer would take minutes to give up on a network that drops packets.
    if channel.startswith(("http:", "https:")):
        httpx.head(f"{channel.rstrip('/')}/noarch/repodata.json", timeout=_ANSWER_SECONDS)
    records = await rattler.solve(
        [channel],
        [target.name],
        rattler.Gateway(work / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        work / target.name,
        work / "packages",
        show_progress=False,
        execute_link_scripts=False,
        alternative_target_prefix=target,
    )


if __name__ == "__main__":
    try:
        asyncio.run(_install(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
    except Exception as error:
        sys.exit(" ".join(str(error).split()) or type(error).__name__)
    os._exit(0)  # The installer's threads need not be waited for.
