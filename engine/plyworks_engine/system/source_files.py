"""The files that a plug-in or a bot is made of, and a hash of their content."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import file_digest, sha256
from itertools import islice
from pathlib import Path

SCRIPTS = (".py", ".js", ".cjs", ".mjs", ".ts", ".sh", ".rb", ".pl", ".pm", ".lua", ".php", ".jl")
CODE = (*SCRIPTS, ".pyz", ".jar", ".class", ".so", ".dylib", ".dll", ".exe", ".wasm")
MODELS = (".nnue", ".nn", ".weights", ".onnx", ".pt", ".pth", ".safetensors", ".npy", ".npz")

_SKIPPED_FOLDERS = ("__pycache__", "node_modules", "site-packages", "venv")
_LARGEST_MODULE = 5_000  # Files. A folder of data may happen to have the name of a library.
_LONGEST_SCRIPT = 2**20  # Bytes. Its imports come well before that.
_IMPORT = re.compile(
    rb"^[ \t]*(?:from|import|source|\.|use|using|include)[ \t].*"
    rb"|\b(?:require|require_relative|import|import_module|dofile|include|from)[ \t]*[(\"'].*",
    re.MULTILINE,
)
_WORD = re.compile(rb"[\w-]+")
_FILE_NAME = re.compile(rb"[\w./-]{1,200}\.\w{2,11}")

Stamp = tuple[int, int, int, int]


def files_in(place: Path) -> Iterator[Path]:
    """The file itself, or a folder's files in a fixed order, without hidden ones and caches."""
    if place.is_file():
        yield place
    for parent, folders, names in os.walk(place):
        folders[:] = sorted(it for it in folders if it[0] != "." and it not in _SKIPPED_FOLDERS)
        files = (Path(parent, it) for it in sorted(names) if it[0] != ".")
        yield from filter(Path.is_file, files)


def with_imports(files: Iterable[Path], modules: Iterable[Path]) -> list[Path]:
    """The files, then those of the `modules` that they import, directly or not.

    A module is a file or a folder. It counts as imported if its name stands in an import, in any
    of the usual scripting languages. Code and models that a script names by path count too.
    """
    found = list(dict.fromkeys(files))
    known, unused = set(found), None
    for file in found:  # It grows as it is read.
        imported, named = _mentions(file, _stamp(file))
        if imported and unused is None:
            unused = by_name(modules)
        others = [it for name in imported if unused for it in code_in(unused.pop(name, ()))]
        for other in (*others, *filter(os.path.isfile, (file.parent / it for it in named))):
            if (other := Path(os.path.normpath(other))) not in known:
                known.add(other)
                found.append(other)
    return found


def by_name(modules: Iterable[Path]) -> dict[str, list[Path]]:
    named: dict[str, list[Path]] = {}
    for module in sorted(modules):
        named.setdefault(module.name.partition(".")[0], []).append(module)
    return named


def code_in(modules: Iterable[Path]) -> list[Path]:
    files = (file for module in modules for file in islice(files_in(module), _LARGEST_MODULE))
    return [it for it in files if it.suffix in CODE]


def content_hash(files: Iterable[Path]) -> str:
    """A file is read again only when it has changed."""
    return sha256(b"".join(_digest(it, _stamp(it)) for it in files)).hexdigest()


def _stamp(file: Path) -> Stamp:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=8192)
def _digest(file: Path, stamp: Stamp) -> bytes:
    with file.open("rb") as content:
        return file_digest(content, "sha256").digest()


@lru_cache(maxsize=8192)
def _mentions(file: Path, stamp: Stamp) -> tuple[list[str], list[str]]:
    """The words in a script's imports, and the paths of code and models in it."""
    with file.open("rb") as content:
        text = content.read(2)
        if text != b"#!" and file.suffix not in SCRIPTS:
            return [], []
        text += content.read(_LONGEST_SCRIPT)
    code = re.sub(rb"(?m)^[ \t]*(?:#|//|--).*", b"", text)
    words = {word.decode() for line in _IMPORT.findall(code) for word in _WORD.findall(line)}
    names = {it.decode() for it in _FILE_NAME.findall(code)}
    return sorted(words), sorted(it for it in names if it.endswith((*CODE, *MODELS)))
