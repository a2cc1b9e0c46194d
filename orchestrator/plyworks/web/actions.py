"""What a caller can do with a job. Each answer comes from the check that would refuse it."""

from plyworks import kinds
from plyworks.cluster.approving import stored_players
from plyworks.gateway.caller import REFUSALS, Right, passes
from plyworks.gateway.service import Service
from plyworks.store.books import has_its_books
from plyworks.store.jobs import JobRecord, JobStore
from plyworks.web.local_keys import refuse_to_run_again
from plyworks.web.schemas import Actions


def actions_of(service: Service, job_id: str) -> Actions:
    with service.store() as store:
        job = store.read(job_id)
        can_run = service.caller.may(Right.SUBMIT) and has_its_books(store, job)
        files = kinds.find(job.kind).downloads()
        return Actions(
            controls=service.controls(store, job),
            delete=passes(service.require_deletable, job),
            extend=_extension_keys(service, store, job) if can_run else [],
            replay=_players_to_replay(store, job) if can_run else [],
            downloads=[
                name
                for name in service.downloads_of(job)
                if passes(files[name].require_content, store, job)
            ],
        )


def require_right_to_extend(service: Service, store: JobStore, job: JobRecord) -> None:
    service.require_owner(job)
    refuse_to_run_again(stored_players(store, job), service.caller.may_ship_code)


def _extension_keys(service: Service, store: JobStore, job: JobRecord) -> list[str]:
    try:
        require_right_to_extend(service, store, job)
        return kinds.extension_keys(store, job)
    except REFUSALS:
        return []


def _players_to_replay(store: JobStore, job: JobRecord) -> list[str]:
    from plyworks.kinds.replay import needs_local_access, players_to_replay

    try:
        players = players_to_replay(store, job)
    except REFUSALS:
        return []
    named = zip(job.settings["names"], players, strict=True)
    return [name for name, player in named if not needs_local_access(player)]
