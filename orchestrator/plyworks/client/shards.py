"""A job's training arrays in shards, each of which is a whole `.npz` file."""

import glob
import io
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyworks.records.saving import check_target, save
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import expanded

Download = Callable[..., Iterator[bytes]]  # A job's.


def shard_files(download: Download, rows: int, options: Mapping[str, Any]) -> Iterator[bytes]:
    options = {**options, "rows": rows}
    while True:
        yield (file := b"".join(download("positions.npz", **options)))
        with np.load(io.BytesIO(file)) as shard:
            if shard["next"] < 0:
                return
            options |= {"start": int(shard["next"]), "skip": None}
            if options.get("limit") is not None:
                options["limit"] = int(options["limit"]) - int(shard["games"])


def shard_arrays(
    download: Download, rows: int, options: Mapping[str, Any]
) -> Iterator[dict[str, NDArray[Any]]]:
    return (dict(np.load(io.BytesIO(it))) for it in shard_files(download, rows, options))


def save_shards(files: Iterator[bytes], out: str, overwrite: bool) -> list[str]:
    """Names them as in `out-00000.npz`. With `overwrite` they replace all of an earlier set."""
    if Path(expanded(out)).is_dir():
        raise InputError(f"{out} is a folder: give a name for the shards, such as rows.npz")
    stem = re.sub(r"(?i)\.npz$", "", out)
    start = Path(expanded(f"{stem}-"))
    alike = start.parent.glob(f"{glob.escape(start.name)}*.npz")
    earlier = sorted(it for it in alike if re.fullmatch(r"[0-9]{5,}", it.stem[len(start.name) :]))
    for path in (*earlier, Path(f"{stem}-00000.npz")):
        check_target(path, overwrite)
    written: list[str] = []
    for number, file in enumerate(files):
        written.append(f"{stem}-{number:05}.npz")
        save([file], written[-1], overwrite)
        if not number:  # A loader would take a shard that is left over for one of the new ones.
            for path in earlier:
                if path.name != Path(written[0]).name:
                    path.unlink(missing_ok=True)
    return written
