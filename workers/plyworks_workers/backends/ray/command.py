"""Starts a head of any release of Ray, by its public command alone."""

import json
import os
import re
import site
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil

from plyworks_workers.backends.ray import bootstrap
from plyworks_workers.backends.ray.bootstrap import NodePlan

_COMMAND = "from importlib.metadata import distribution as d; d('ray').entry_points['ray'].load()()"


class CommandHead:
    def __init__(self, plan: NodePlan) -> None:
        """Returns once the node runs."""
        folder = Path(plan.folder)
        folder.mkdir(parents=True)
        self._output = folder / "start.log"
        with self._output.open("w") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _COMMAND, "start", *_arguments(plan)],
                env=os.environ | _head_environment(folder),
                stdout=output,
                stderr=output,
            )
        while not self._has_a_raylet():
            if self._process.poll() is not None:
                raise RuntimeError(self._last_words())
            time.sleep(0.1)

    def trouble(self) -> str | None:
        return None if self._process.poll() is None else f"node has ended: {self._last_words()}"

    def _has_a_raylet(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            return any(it.name() == "raylet" for it in psutil.Process(self._process.pid).children())
        return False

    def _last_words(self) -> str:
        text = re.sub(r"\x1b\[[\d;]*m", "", self._output.read_text(errors="replace"))
        return " ".join(re.split(r"^\S+Error: ", text, flags=re.MULTILINE)[-1].split())[-500:]


def _arguments(plan: NodePlan) -> list[str]:
    options: dict[str, object] = {
        "node-ip-address": plan.own_address,
        "port": bootstrap.split_address(plan.head_address)[1],
        "include-dashboard": "false",
        "num-cpus": plan.cpus,
        "num-gpus": 0,
        "resources": json.dumps(bootstrap.NO_ACCELERATORS),
        "object-store-memory": bootstrap.OBJECT_STORE_BYTES,
        "temp-dir": plan.folder,
        "include-log-monitor": "false",
        # Any free ports, so that several nodes can share a host.
        **dict.fromkeys(("dashboard-agent-listen-port", "min-worker-port", "max-worker-port"), 0),
    }
    if find_spec("grpc"):  # Ray then serves `ray://` clients, by default on a fixed port.
        options["ray-client-server-port"] = bootstrap.free_port(plan.own_address)
    flags = ["--head", "--block", "--disable-usage-stats"]
    return [*flags, *(f"--{name}={value}" for name, value in options.items())]


def _head_environment(folder: Path) -> dict[str, str]:
    """Even with reports off, a head asks cloud metadata addresses, unless its home has this."""
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(folder),
        "PYTHONUSERBASE": site.getuserbase(),
        bootstrap.REAL_HOME_VARIABLE: str(Path.home()),
        **{f"RAY_{name}": str(value) for name, value in bootstrap.HEALTH_CHECKS.items()},
    }
