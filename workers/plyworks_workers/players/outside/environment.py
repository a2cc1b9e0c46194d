"""What a bot or a build may see of this machine: environment variables and toolchains.

The shell that started a worker may hold secrets, so few variables are inherited. Credentials lie
beside many toolchains, as in ~/.cargo, so a sandbox shows only parts of those folders.
"""

import os
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

# What decides which program a command names, and where that finds its libraries.
LOCATING = (
    *("PATH", "HOME", "TMPDIR", "XDG_CACHE_HOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("PYTHONPATH", "PYTHONUSERBASE", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION"),
    *("JAVA_HOME", "CLASSPATH", "NODE_PATH", "GOROOT", "GOPATH", "DOTNET_ROOT", "SDKROOT"),
    *("CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "ASDF_DATA_DIR", "MISE_DATA_DIR"),
    *("PLYWORKS_CACHE", "NUMBA_CPU_FEATURES"),  # These two locate our engine's compiled code.
)

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
_SYSTEM_SETTINGS = ("alternatives", "ld.so.cache", "java-*", "maven/m2.conf", "mono", "php", "R")
# What belongs to the programs of a `bin` folder: those of Unix, Python, conda, Java and Homebrew.
_BESIDE_BIN = (
    *("bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg", "ssl", "*-linux-gnu"),
    *("boot", "conf/security", "conf/*.properties", "jmods", "release", "Cellar", "opt"),
)
# Version managers, whose shims lead elsewhere: the variable, its default, and the parts needed.
_MANAGERS = (
    ("PYENV_ROOT", ".pyenv", ("",)),
    ("RUSTUP_HOME", ".rustup", ("",)),
    ("ASDF_DATA_DIR", ".asdf", ("",)),
    ("MISE_DATA_DIR", ".local/share/mise", ("installs",)),
    ("", ".local/share/uv", ("python", "tools")),
    ("", ".local/share/pipx", ("venvs",)),
)
_PACKAGES = ("plyworks", "plyworks_engine", "plyworks_workers")
_KEPT = ("PATH", "LD_LIBRARY_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "GOROOT")
_VERSIONS = ("PYENV_VERSION", "RUSTUP_TOOLCHAIN", "DOTNET_ROOT")


def inherited() -> dict[str, str]:
    return {name: os.environ[name] for name in LOCATING if name in os.environ}


def completed(variables: Mapping[str, str], folder: str) -> dict[str, str]:
    # A program beside the tournament file needs no "./", but hides nothing on the PATH.
    path = os.pathsep.join([*os.get_exec_path(variables), folder])
    return {"LANG": "C.UTF-8", "PWD": folder, **variables, "PATH": path}


def toolchain_variables(variables: Mapping[str, str]) -> dict[str, str]:
    """The variables that let a sandbox find the toolchains, although it has another HOME."""
    home = _home(variables)
    found = {name: variables[name] for name in (*_KEPT, *_VERSIONS) if name in variables}
    for name, usual, _ in _MANAGERS:
        if name and os.path.isdir(root := variables.get(name) or home / usual):  # noqa: PTH112
            found[name] = str(root)
    if any((home / ".local").glob("lib/python*")):
        found["PYTHONUSERBASE"] = str(home / ".local")
    return found


def toolchain_paths(variables: Mapping[str, str]) -> list[Path]:
    """The toolchains' folders, none of which lies within another.

    Never pass the variables of shipped code, which could name any folder.
    """
    return _paths(tuple(variables.items()))


@lru_cache(maxsize=64)
def _paths(items: tuple[tuple[str, str], ...]) -> list[Path]:
    variables = dict(items)
    home = _home(variables)
    found = {Path(it) for it in _SYSTEM}
    found.update(it for pattern in _SYSTEM_SETTINGS for it in Path("/etc").glob(pattern))
    for path in _candidates(variables, home):
        if path.is_absolute():
            found.update((Path(os.path.normpath(path)), Path(os.path.realpath(path))))
    homes = (home, home.resolve(), Path("/tmp"))
    found = {it for it in found if not any(each.is_relative_to(it) for each in homes)}
    found = set(filter(os.path.exists, found))
    return sorted(it for it in found if found.isdisjoint(it.parents))


def _candidates(variables: Mapping[str, str], home: Path) -> Iterator[Path]:
    for name, usual, parts in _MANAGERS:
        yield from (Path(variables.get(name) or home / usual, part) for part in parts)
    for name in ("LD_LIBRARY_PATH", "DOTNET_ROOT"):
        yield from map(Path, variables.get(name, "").split(os.pathsep))
    for package in filter(None, map(find_spec, _PACKAGES)):  # An editable install lies apart.
        yield from map(Path, package.submodule_search_locations or ())

    prefixes = [Path(sys.prefix), Path(sys.base_prefix)]
    prefixes += [Path(variables[it]) for it in _KEPT[2:] if variables.get(it)]
    for folder in map(Path, os.get_exec_path(variables)):
        if folder.is_absolute():
            yield folder
            if folder.name == "bin":  # A virtual environment's Python is a link to another's.
                prefixes += [folder.parent, Path(os.path.realpath(folder / "python")).parent.parent]
    for prefix in dict.fromkeys(prefixes):
        if prefix.resolve() == (home / ".local").resolve():  # Its `share` holds the user's data.
            yield from (prefix / it for it in ("bin", "lib", "include"))
        elif os.path.isdir(prefix / "pkg" / "tool"):  # noqa: PTH112  (Go needs its sources.)
            yield prefix
        elif os.path.isdir(prefix) and not home.resolve().is_relative_to(prefix.resolve()):  # noqa: PTH112
            yield from (it for pattern in _BESIDE_BIN for it in prefix.glob(pattern))


def _home(variables: Mapping[str, str]) -> Path:
    return Path(variables.get("HOME") or os.path.expanduser("~"))  # noqa: PTH111
