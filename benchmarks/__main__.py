"""`python -m benchmarks [NAME …]` prints every figure of docs/performance.md."""

import argparse
import os
import pkgutil
import platform
from importlib import import_module
from pathlib import Path

import psutil

from benchmarks.harness import Options
from plyworks import __version__

# The benchmarks are this folder's modules. What they share is in `harness` and `support/`.
NAMES = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if not module.ispkg and module.name not in ("__main__", "harness")
]


def describe_hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return (
        f"Plyworks {__version__} on {models[0] if models else platform.machine()}, "
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that all runs")
    for name, text in [
        ("baseline", "a plain C++ alpha-beta solver for Kamisado"),
        ("exact", "a tuned C++ solver for exact distances"),
        ("proof", "a tuned C++ proof-number solver"),
        ("c4", "Christophe Steininger's solver of four in a row"),
        ("fastchess", "the tournament runner for chess engines"),
        ("rival-engine", "the `plyworks` command of another version, to compare with"),
    ]:
        parser.add_argument(f"--{name}", type=Path, metavar="PROGRAM", help=text)
    arguments = vars(parser.parse_args())
    names = arguments.pop("names") or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"no benchmark is called {min(unknown)}: choose from {', '.join(NAMES)}")

    for variable in ("PLYWORKS_REDIS_URL", "PLYWORKS_SERVER_URL"):
        os.environ.pop(variable, None)  # Never measure, or load, somebody's real cluster.
    print(describe_hardware())
    for name in names:
        module = import_module(f"benchmarks.{name}")
        print(f"\n{name}: {(module.__doc__ or '').splitlines()[0]}", flush=True)
        for figure in module.measure(Options(**arguments)):
            print(f"  {figure}", flush=True)


if __name__ == "__main__":
    main()
