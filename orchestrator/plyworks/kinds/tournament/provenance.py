"""The part of a tournament's result that says where, and with which programs, it was played."""

from collections.abc import Iterator
from typing import Any

from plyworks.kinds.tournament.census import HostCounts, Overview, no_overview
from plyworks.kinds.tournament.suspect_hosts import flag_hosts, flag_slow_hosts
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_workers.players.settings import is_timed
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import SETUP


class Provenance:
    def __init__(self, store: JobStore, job: JobRecord) -> None:
        self._job_id, self._settings = job.id, job.settings
        self._overview: Overview = store.read_part(job.id, "output", "census") or no_overview()
        names = self._overview["hosts"]
        found = store.read_outputs(job.id, [f"host:{it}" for it in names]) if names else []
        self._hosts: dict[str, HostCounts] = {
            name: records.unpack(it) for name, it in zip(names, found, strict=True) if it
        }
        self.flags = flag_hosts(self._hosts, self._settings["names"], self._settings["schedule"][1])
        if not self._settings.get("options", {}).get("scale_clocks") and self._is_timed(store):
            self.flags = flag_slow_hosts(self._hosts) | self.flags

    def _is_timed(self, store: JobStore) -> bool:
        players = store.read_part(self._job_id, "input", SETUP)["players"] if self._hosts else []
        return any(map(is_timed, players))

    def document(self) -> dict[str, Any]:
        names = self._settings["names"]
        return {
            "hosts": [
                {
                    "name": name,
                    "games": it["games"],
                    "speed": round(it["speed"] / it["games"], 2),
                    "time_losses": it["time_losses"],
                    "flag": self.flags.get(name),
                }
                for name, it in self._hosts.items()
            ],
            "versions": {names[int(n)]: it for n, it in sorted(self._overview["versions"].items())},
        }

    def warnings(self) -> Iterator[str]:
        yield from self._overview["notices"]
        for name, versions in self.document()["versions"].items():
            if len(versions) > 1:  # Only a job without a fingerprint can have several.
                counts = ", ".join(f"{it} in {games:,}" for it, games in sorted(versions.items()))
                yield (
                    f"{name} changed, so its results mix {len(versions)} versions: {counts} games. "
                    "With `source` or `git`, a bot stays as it was submitted."
                )
        for host, cause in self.flags.items():
            remedy = f" `plyworks extend {self._job_id} --without-hosts flagged` leaves it out."
            has_fixed_tables = self._settings["format"] not in ("swiss", "knockout", "tune")
            yield f"The host {host} stands out: {cause}.{remedy * has_fixed_tables}"
