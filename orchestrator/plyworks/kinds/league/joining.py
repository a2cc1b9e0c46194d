"""Enters a job, with the entrants that it brings, in its league.

Both its submitter and its planner do so, and the second changes nothing. So no crash leaves an
entrant without its job, or a job that plays for no league.
"""

from plyworks.kinds.league.pool import Pool, Task
from plyworks.kinds.league.specification import MAX_ENTRANTS
from plyworks.stats.anchored import ANCHOR
from plyworks.store.jobs import JobStore
from plyworks.store.leagues import Entry, League, Leagues
from plyworks_engine.errors import InputError


def join(store: JobStore, job_id: str) -> League:
    def joined(league: League | None) -> League:
        job = store.read(job_id)
        task: Task = job.settings["league"]
        names = job.settings["names"]
        if league and job_id in league.jobs:
            return league
        entries = [Entry(names[it], task["builds"][it], job_id) for it in task["brought"]]
        if task["founder"] is None:
            if league:
                raise name_taken(league.name)
            return League(task["name"], job.owner, [job_id], entries)
        if not league or league.jobs[0] != task["founder"]:
            raise InputError(f"the league {task['name']!r} has been dropped")
        pool = Pool(store, league)
        for name in names[task["first_goal"] :]:
            if name in pool.names and (other := pool.open_job(pool.names.index(name))):
                raise InputError(
                    f"job {other.id} is rating {name!r} already: wait for it, or cancel it first"
                )
        for entry in entries:
            if entry.name not in pool.names:
                league.entries.append(entry)
            elif league.entries[number := pool.names.index(entry.name)].build != entry.build:
                require_replaceable(pool, number)
                league.entries[number] = entry
        require_room(len(league.entries))
        league.jobs.append(job_id)
        return league

    return Leagues(store).change(store.read(job_id).settings["league"]["name"], joined)


def name_taken(name: str) -> InputError:
    return InputError(
        f"there is a league named {name!r} already: add to it with `plyworks league add`, or "
        "choose another name",
        code="league_exists",
        league=name,
    ).at("league")


def require_replaceable(pool: Pool, entrant: int) -> None:
    """Only one that never played, such as one whose build failed, gives up its name."""
    if entrant == ANCHOR or pool.has_games(entrant) or pool.open_job(entrant):
        raise InputError(
            f"the league {pool.league.name!r} has another build under the name "
            f"{pool.names[entrant]!r}: give this one a name of its own"
        ).at("name")


def require_room(entrants: int) -> None:
    if entrants > MAX_ENTRANTS:
        raise InputError(f"a league has at most {MAX_ENTRANTS} entrants: create another")
