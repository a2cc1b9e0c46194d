"""A cluster's parts and settings."""

from typing import Any

from plyworks.present.blocks import Table, table
from plyworks.present.words import counted
from plyworks.store.settings import SETTINGS


def cluster_view(cluster: dict[str, Any]) -> list[Table | str]:
    redis = cluster["redis"]
    rows = [
        ("orchestrator", it["host"], str(it["pid"]), _orchestrator_state(it), "")
        for it in cluster["orchestrators"]
    ]
    for it in [*cluster["workers"], *cluster["waiting_workers"]]:
        doing = it["note"] or (f"job {it['job']}" if it["job"] else "idle")
        games = ", ".join(map(" ".join, it.get("games", {}).items()))
        rows.append(("worker", it["host"], str(it["pid"]), doing, games))
    guests = cluster.get("guests", [])
    for it in guests:
        games = ", ".join(map(" ".join, it["games"].items()))
        rows.append(("guest", it["name"], "", _guest_state(it), games))
    faults = {
        f"On {it['host']}, {fault}"
        for it in cluster["workers"]
        for fault in it.get("broken_games", {}).values()
    }
    workers = counted(len(cluster["workers"]), "worker")
    if lent := sum(it["workers"] for it in guests):
        workers += f", {counted(lent, 'guest worker')}"
    if (wanted := cluster.get("wanted_workers", 0)) > len(cluster["workers"]):
        workers += f", and work for {wanted:,}"
    return [
        f"Back end: {cluster['backend'] or 'none yet'}, {workers}",
        _server_line(redis),
        *filter(None, [redis["problem"], redis.get("warning")]),
        table(["Part", "Host", ">Pid", "Doing", "Games"], rows),
        *sorted(faults),
    ]


def _server_line(redis: dict[str, Any]) -> str:
    name = f"{redis.get('server', 'Redis')} {redis['version'] or 'of unknown version'}"
    return f"{name}: {redis['url']}" + (f", pid {redis['pid']}" if redis["pid"] else "")


def _orchestrator_state(orchestrator: dict[str, Any]) -> str:
    state = "leading" if orchestrator["leads"] else "standing by"
    return f"{state}: {orchestrator['note']}" if orchestrator["note"] else state


def _guest_state(guest: dict[str, Any]) -> str:
    state = f"{guest['busy']:,} of {counted(guest['workers'], 'worker')} busy"
    return f"{state}: {guest['note']}" if guest["note"] else state


def settings_table(settings: dict[str, int]) -> Table:
    rows = [(name, f"{value:,}", SETTINGS[name].meaning) for name, value in settings.items()]
    return table(["Setting", ">Value", "Meaning"], rows)
