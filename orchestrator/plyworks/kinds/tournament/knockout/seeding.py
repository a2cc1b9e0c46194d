"""A knockout's seeds, from the standings of an earlier tournament."""

from collections.abc import Sequence

from plyworks.store.jobs import JobStore
from plyworks_engine.errors import InputError


def seeds_from(store: JobStore, job_id: str, names: Sequence[str]) -> list[int]:
    """Players are matched by name. Those who were not in that job come last, in their own order."""
    from plyworks.kinds.tournament.report import report

    try:
        job = store.read(job_id.strip().lower())
        if job.kind != "tournament":
            raise InputError(f"job {job.id} is of kind {job.kind}, and has no standings")
        if job.state != "done":
            raise InputError(f"job {job.id} is {job.state}, so its standings are not final")
        places = {it["name"]: n for n, it in enumerate(report(store, job)["standings"])}
        if places.keys().isdisjoint(names):
            raise InputError(f"none of these players is in job {job.id}: their names must match")
    except InputError as error:
        raise InputError(f"seeding: {error}").at("seeding") from None
    return sorted(range(len(names)), key=lambda it: places.get(names[it], len(places)))
