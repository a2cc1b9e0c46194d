"""When a job must give a worker back. Most tasks are short, but a team's members stay for hours."""

from plyworks.scheduler.job_run import JobRun

# How far a holder's service may get ahead of a job that has no worker at all.
_TURN_SECONDS = 0.5
_LONG_TURN_SECONDS = 10.0  # Between two long searches, since each change of hands costs a little.


def must_make_way(holder: JobRun, needy: JobRun) -> bool:
    if needy.priority != holder.priority:
        return needy.priority > holder.priority
    held, had = len(holder.ledger.open_tasks), len(needy.ledger.open_tasks)
    if held != 1 or had != 0:
        return held - had > 1
    turn = _LONG_TURN_SECONDS if needy.was_recalled else _TURN_SECONDS
    return not needy.has_had_a_worker or holder.service - needy.service >= turn
