"""Jobs whose right result is known, for runs that are disturbed."""

import math
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

from tests.support.clusters import eventually
from tests.support.faults import require_running
from tests.support.reference import cases, value_of

_CASES = cases("kamisado_positions")
_POSITIONS = [case["position"] for case in _CASES]
_VALUES = [case["value"]["official"] for case in _CASES]


class Batch:
    """Whole searches repeat exactly, so that the total of nodes shows any that counted twice."""

    def __init__(self, client):
        self._undisturbed = self._submit(client, 1).result(600)
        entries = self._undisturbed["positions"]
        proved = [(it["proved"], value) for it, value in zip(entries, _VALUES, strict=True)]
        assert all(it in (None, "win" if value > 0 else "loss") for it, value in proved)
        assert any(it for it, _ in proved)

    def submit(self, client, cpu_seconds):
        return self._submit(client, math.ceil(cpu_seconds / self._undisturbed["cpu_seconds"]))

    def check(self, job):
        result, progress = _result(job), job.status()["progress"]
        copies = progress["total"] // len(_POSITIONS)
        assert progress["done"] == progress["total"]
        assert _findings(result) == _findings(self._undisturbed) * copies
        assert result["nodes"] == self._undisturbed["nodes"] * copies

    def _submit(self, client, copies):
        positions = _POSITIONS * copies
        return client.analyse("kamisado", rules="official", positions=positions, nodes=200_000)


def _result(job):
    """However long it takes on a busy machine, as long as it keeps moving."""
    done = None
    while True:
        try:
            return job.result(timeout=240)
        except TimeoutError:
            status = job.status()
            assert status["progress"]["done"] != done, f"the job is stuck: {status}"
            done = status["progress"]["done"]


def _findings(result):
    return [entry | {"line": None} for entry in result["positions"]]


def submit_shared_solve(client, count=40, task_nodes=1000):
    """So small a budget that each position gets a team. 200 of them take about a second."""
    where = {"rules": "official", "positions": list(islice(cycle(_POSITIONS), count))}
    return client.analyse("kamisado", **where, solve=True, fresh=True, task_nodes=task_nodes)


def check_shared_solve(job):
    values = [value_of(entry) for entry in _result(job)["positions"]]
    assert values
    assert values == list(islice(cycle(_VALUES), len(values)))
    assert job.status()["progress"]["done"] == len(values)


def submit_endless(client):
    """One task, which keeps its worker until it is cancelled. Kamisado would be solved."""
    return client.analyse("specdescent", armies="RRN/MNS", depth=100, task_nodes=10**12)


def submit_deep(client, **fields):
    """One search for a team, which goes on until it is cancelled."""
    return client.analyse("specdescent", armies="RRN/MNS", depth=100, task_nodes=10**5, **fields)


def team_of(job, workers):
    """The job's one position, once so many workers are reported to be searching it."""

    def entry():
        require_running(job)
        found = job.snapshot()["result"]["positions"][0]
        is_moving = bool(found.get("nodes_per_second")) == bool(workers)
        return found.get("workers") == workers and is_moving and found

    return eventually(entry, 240, f"a team of {workers}")


def shared_tables(processes):
    """The inodes of the teams' tables that any of them has mapped or open."""
    found = set()
    for process in processes:
        with suppress(OSError):
            folder = Path("/proc", str(process.pid))
            maps = (folder / "maps").read_text().splitlines()
            found |= {int(line.split()[4]) for line in maps if "plyworks-table" in line}
            files = (
                it for it in (folder / "fd").iterdir() if "plyworks-table" in str(it.readlink())
            )
            found |= {file.stat().st_ino for file in files}
    return found
