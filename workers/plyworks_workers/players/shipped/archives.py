"""A bot's files as one archive, a gzipped tar that depends only on their names and contents."""

import gzip
import io
import os
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from plyworks_engine.errors import InputError

MAX_BYTES = 100 * 2**20
MAX_FILES = 20_000

_MOMENT = 1_600_000_000
# What the author has compiled is dated before its sources, so that each host's `make` redoes it.
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"!<arch>")


class File(NamedTuple):
    name: str
    content: bytes = b""
    is_executable: bool = False
    link: str | None = None
    is_folder: bool = False


class _Bounded(io.RawIOBase):
    """Limits the bytes read, since a tar's headers can be huge and are read before any count."""

    def __init__(self, stream: gzip.GzipFile) -> None:
        self._stream = stream
        self._left = MAX_BYTES + 4096 * MAX_FILES

    def read(self, size: int = -1) -> bytes:
        self._left -= len(data := self._stream.read(size))
        require_within_limits(0, 0 if self._left >= 0 else MAX_BYTES + 1)
        return data


def require_within_limits(files: int, size: int) -> None:
    if files > MAX_FILES:
        raise InputError(f"it has more than the limit of {MAX_FILES:,} files")
    if size > MAX_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_BYTES >> 20} MB")


def leaves_folder(path: str, start: str = "") -> bool:
    """Whether a path, counted from `start` within a folder, could lead out of that folder."""
    parts = PurePosixPath(path).parts
    # After a name, which may be a link, nobody knows where ".." leads.
    descent = list(dropwhile("..".__eq__, parts))
    ascent = len(parts) - len(descent)
    return path.startswith("/") or ".." in descent or ascent > len(PurePosixPath(start).parts)


def pack(files: Iterable[File]) -> bytes:
    packed = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=3, mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w") as archive,
    ):
        for file in sorted(_checked(files), key=lambda it: it.name):
            header = tarfile.TarInfo(file.name)
            header.size, header.mtime = len(file.content), _MOMENT
            header.mode = 0o755 if file.is_executable or file.is_folder else 0o644
            if file.is_folder:
                header.type = tarfile.DIRTYPE
            elif file.link is not None:
                header.type, header.linkname = tarfile.SYMTYPE, file.link
            archive.addfile(header, io.BytesIO(file.content))
    return packed.getvalue()


def read_packed(archive: bytes) -> list[File]:
    return _checked(_read_tar(gzip.GzipFile(fileobj=io.BytesIO(archive))))


def _read_tar(stream: gzip.GzipFile) -> Iterator[File]:
    size = 0
    try:
        with tarfile.open(fileobj=_Bounded(stream), mode="r|") as archive:
            for count, header in enumerate(archive, start=1):
                size += header.size
                require_within_limits(count, size)
                if header.isdir():
                    yield File(header.name, is_folder=True)
                elif header.issym():
                    yield File(header.name, link=header.linkname)
                elif header.isfile() and (content := archive.extractfile(header)):
                    yield File(header.name, content.read(), bool(header.mode & 0o100))
                else:
                    raise InputError(f"{header.name!r:.100} is no file, folder or symbolic link")
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"it is not a gzipped tar archive ({error})") from None


def unpack(archive: bytes, folder: Path) -> None:
    for file in read_packed(archive):
        path = folder / file.name
        (path if file.is_folder else path.parent).mkdir(parents=True, exist_ok=True)
        if file.link is not None:
            path.symlink_to(file.link)
        elif not file.is_folder:
            path.write_bytes(file.content)
            path.chmod(0o755 if file.is_executable else 0o644)
            moment = _MOMENT - 3600 * file.content.startswith(_COMPILED)
            os.utime(path, (moment, moment))


def _checked(files: Iterable[File]) -> list[File]:
    by_path = {PurePosixPath(it.name): it for it in files}
    for path, file in by_path.items():
        if leaves_folder(file.name) or "\0" in file.name + (file.link or ""):
            raise InputError(f"the path {file.name!r:.100} leaves the folder")
        if not (path.parts or file.is_folder):
            raise InputError("it has a file without a name")
        if file.link is not None and leaves_folder(file.link, str(path.parent)):
            raise InputError(
                f"the link {file.name!r:.100} leaves the folder, to {file.link!r:.100}"
            )
        if any(it in by_path and not by_path[it].is_folder for it in path.parents):
            raise InputError(f"the path {file.name!r:.100} goes through a link or a file")
    if all(it.is_folder for it in by_path.values()):
        raise InputError("it has no files")
    return list(by_path.values())
