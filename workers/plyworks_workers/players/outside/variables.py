"""The environment of a bot or a build. The shell that started a worker may hold secrets."""

import os
from collections.abc import Mapping

# What decides which program a command names, and where that finds its libraries.
LOCATING = (
    *("PATH", "HOME", "TMPDIR", "XDG_CACHE_HOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("PYTHONPATH", "PYTHONUSERBASE", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION"),
    *("JAVA_HOME", "CLASSPATH", "NODE_PATH", "GOROOT", "GOPATH", "DOTNET_ROOT", "SDKROOT"),
    *("CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "ASDF_DATA_DIR", "MISE_DATA_DIR"),
    *("PLYWORKS_CACHE", "NUMBA_CPU_FEATURES"),  # These two locate our engine's compiled code.
)


def inherited() -> dict[str, str]:
    return {name: os.environ[name] for name in LOCATING if name in os.environ}


def completed(variables: Mapping[str, str], folder: str) -> dict[str, str]:
    # A program beside the tournament file needs no "./", but hides nothing on the PATH.
    path = os.pathsep.join([*os.get_exec_path(variables), folder])
    return {"LANG": "C.UTF-8", "PWD": folder, **variables, "PATH": path}
