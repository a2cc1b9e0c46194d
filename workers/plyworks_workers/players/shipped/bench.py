"""A shipped bot's `bench`, whose node count shows that every host has built the same program."""

import json
import socket
from hashlib import sha256

from cachetools import FIFOCache

from plyworks_workers.players.errors import SettingError
from plyworks_workers.players.outside.host_locks import host_lock
from plyworks_workers.players.outside.launching import raise_if_noexec, start_process
from plyworks_workers.players.settings import Player
from plyworks_workers.players.shipped.bench_output import BenchOutput
from plyworks_workers.players.shipped.cache import Build
from plyworks_workers.players.shipped.commands import WITH_ONE_STREAM, run_to_end
from plyworks_workers.protocol import records
from plyworks_workers.protocol.benches import Bench, bench_entry
from plyworks_workers.protocol.context import Context, TaskContext
from plyworks_workers.protocol.store import TaskStore

DEFAULT_BENCH_TIMEOUT = 60.0

# By job and bot. A reference never changes, and reading it would cost a guest a round trip a task.
_REFERENCES: FIFOCache[tuple[str, str], Bench] = FIFOCache(maxsize=1000)


class BenchFailed(SettingError):
    pass


def checked_bench(player: Player, build: Build, context: Context, job_id: str) -> int:
    """Returns this host's count. Raises unless it is the stated one, and that of the job."""
    here = Bench(nodes=_count(player, build, context), host=socket.gethostname())
    found = f"the bench of bot {player['name']!r} gives {here['nodes']:,} nodes on {here['host']}"
    if (stated := player.get("bench_nodes", here["nodes"])) != here["nodes"]:
        raise BenchFailed(f"{found}, but its bench_nodes is {stated:,}, so it does not play there")
    if isinstance(context, TaskContext):
        first = _reference(context.store, job_id, player["name"], here)
        if first is None and "bench_nodes" not in player:
            raise BenchFailed(f"{found}, and none of the cluster's own hosts has run it yet")
        if first and first["nodes"] != here["nodes"]:
            raise BenchFailed(
                f"{found}, but gave {first['nodes']:,} on {first['host']}, so it does not play "
                "there. Look for a difference of compiler or processor, or for undefined behaviour"
            )
    return here["nodes"]


def _reference(store: TaskStore, job_id: str, name: str, here: Bench) -> Bench | None:
    """The first count that reached the job. A guest's store adds nothing to a job's input."""
    if (job_id, name) not in _REFERENCES:
        store.add_input(job_id, {bench_entry(name): records.pack(here)})
        [record] = store.read(job_id, "input", [bench_entry(name)])
        if record is None:
            return None
        _REFERENCES[job_id, name] = records.unpack(record)
    return _REFERENCES[job_id, name]


def _count(player: Player, build: Build, context: Context) -> int:
    """The count is kept beside the build, so that a host's workers measure it only once."""
    recipe = json.dumps([player["bench"], player["cwd"]]).encode()
    kept = build.folder.with_suffix(f".bench-{sha256(recipe).hexdigest()[:16]}")
    with host_lock(str(kept), context):
        if kept.exists() and (text := kept.read_text()).endswith("\n"):
            return int(text)
        first, second = _run(player, build, context), _run(player, build, context)
        if first != second:
            raise BenchFailed(
                f"the bench of bot {player['name']!r} does not repeat: on {socket.gethostname()} "
                f"it gave {first:,} nodes, and then {second:,}. It must search on one thread, to "
                "a fixed depth, and with a fixed seed"
            )
        kept.write_text(f"{first}\n")
        return first


def _run(player: Player, build: Build, context: Context) -> int:
    command = [*WITH_ONE_STREAM, "bench", *player["bench"]]
    process = start_process(player, build, command, keeps_lines=True, network=None)
    process.listener = output = BenchOutput()
    seconds = player.get("bench_timeout", DEFAULT_BENCH_TIMEOUT)
    failure = run_to_end(process, seconds, context, f"running the bench of {player['name']}")
    if not failure and output.count is not None:
        return output.count
    raise_if_noexec(player, build.folder, str(output))
    cause = failure or "it wrote no node count, such as `4712710 nodes` or `Nodes: 4712710`"
    raise BenchFailed(
        f"the bench of bot {player['name']!r} failed on {socket.gethostname()}: {cause}. "
        + (f"Its output:\n{output}" if str(output) else "It had no output")
    )
