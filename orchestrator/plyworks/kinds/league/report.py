"""A league's standings, and the result of one of its jobs."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

from plyworks.jobs.kind import totals
from plyworks.kinds.league.documents import (
    LeagueDocument,
    LeagueResult,
    LeagueStanding,
    LeagueSummary,
    State,
)
from plyworks.kinds.league.pool import Ending, Pool, Task, table_key
from plyworks.kinds.league.specification import ONLY_FOR_TOURNAMENTS
from plyworks.kinds.tournament import warnings
from plyworks.kinds.tournament.provenance import Provenance
from plyworks.kinds.tournament.standings import crosstable, standings
from plyworks.kinds.tournament.stored import Outputs, read_outputs
from plyworks.results import AboutTheGame
from plyworks.stats.anchored import ANCHOR
from plyworks.stats.ratings import Ratings
from plyworks.store.jobs import ENDED_STATES, JobRecord, JobStore
from plyworks.store.leagues import League, Leagues

_CAUSES: dict[Ending, str] = {
    "perfect": (
        "against each opponent it won every game or lost every game, so its rating is only a "
        "bound. Add an entrant of a strength in between"
    ),
    "split": (
        "nearly every pair was split, which says nothing about strength. Either the openings "
        "decide the games, or it plays just as its opponents do. A league with more balanced "
        "openings, or lower limits, would tell them apart"
    ),
    "repeats": (
        "its games repeat earlier ones move for move, and a repeat tells nothing new. The league "
        "has too few openings for players that always choose alike: create one with more "
        "openings, or with random_plies"
    ),
    "cap": "it has had the {max_games:,} games of max_games. `plyworks league rate` plays more",
}


def summarise(store: JobStore, league: League) -> LeagueSummary:
    return _summary(league, [store.read(it) for it in league.jobs])


def _summary(league: League, jobs: list[JobRecord]) -> LeagueSummary:
    about: AboutTheGame = jobs[0].settings["about"]
    return {
        "name": league.name,
        **about,
        "owner": league.owner,
        "created": _creation(jobs[0]),
        "anchor": league.entries[ANCHOR].name,
        "entrants": len(league.entries),
        "games": sum(it.done for it in jobs),
        "open_jobs": [it.id for it in jobs if it.state not in ENDED_STATES],
    }


def describe(pool: Pool) -> LeagueDocument:
    outputs, lines = pool.outputs, league_standings(pool)
    options = pool.terms["options"].items()
    return {
        **_summary(pool.league, [it.job for it in pool.parts.values()]),
        "games": outputs.totals["games"],
        "seats": pool.terms["schedule"][0],
        "terms": {key: it for key, it in options if key not in ONLY_FOR_TOURNAMENTS},
        "standings": lines,
        "crosstable": crosstable(outputs),
        "jobs": pool.league.jobs,
        "notes": pool.scale.notes,
        "warnings": [
            *(it["note"] for it in lines if it["note"] and it["state"] != "retired"),
            *warnings.forfeits(outputs),
        ],
    }


def report(store: JobStore, job: JobRecord) -> LeagueResult:
    outputs, provenance = read_outputs(store, job), Provenance(store, job)
    task: Task = outputs.settings["league"]
    rated, league = (
        outputs.settings["names"][task["first_goal"] :],
        Leagues(store).named(task["name"]),
    )
    pool = Pool(store, league, job.id) if league and job.id in league.jobs else None
    lines = league_standings(pool) if pool else []
    endings = pool.parts[job.id].sittings["endings"] if pool else {}
    shortfalls = [it["note"] for it in lines if it["note"] and it["name"] in rated]
    return {
        **outputs.overview(),
        "league": task["name"],
        "anchor": pool.names[ANCHOR] if pool else "",
        "rated": rated,
        "precision": task["precision"],
        "is_precise": not shortfalls and all(it in endings for it in rated),
        "standings": lines,
        "crosstable": crosstable(outputs),
        **provenance.document(),
        "notes": pool.scale.notes if pool else [],
        "warnings": [
            *shortfalls,
            *warnings.forfeits(outputs),
            *warnings.disputed_claims(outputs),
            *provenance.warnings(),
            *_reused_openings(outputs),
        ],
        **totals(job),
    }


def league_standings(pool: Pool) -> list[LeagueStanding]:
    scale, entries = pool.scale, pool.league.entries
    present = {n for n, it in enumerate(entries) if it.job in pool.parts}
    rated = [it for it in sorted(present) if scale.is_rated[it]]
    elo = [round(float(scale.elo[it]), 6) for it in rated]
    ratings = Ratings(elo, [round(pool.margin(it), 6) for it in rated], 0, [])
    lines: list[LeagueStanding] = []
    for line in standings(pool.outputs, rated, ratings):
        if (number := pool.names.index(line["name"])) not in present:
            continue
        home, place = pool.home(number)
        lines.append(
            {
                **line,
                "anchor_95": round(scale.margin(number), 6) if number in rated else None,
                "state": _state(pool, number),
                "note": _shortfall(pool, number),
                "added": _creation(home.job),
                "owner": home.job.owner,
                "job": (pool.latest[number][0] if number in pool.latest else home).job.id,
                "player": home.outputs.settings["described"][place],
            }
        )
        if armies := home.outputs.settings["armies"]:
            lines[-1]["army"] = armies[place]
    return sorted(lines, key=lambda it: it["elo"] is None)


def _creation(job: JobRecord) -> str:
    return datetime.fromtimestamp(job.created, UTC).isoformat(timespec="milliseconds")


def _state(pool: Pool, entrant: int) -> State:
    if pool.league.entries[entrant].is_retired:
        return "retired"
    if pool.open_job(entrant):
        return "being rated"
    return "rated" if pool.scale.is_rated[entrant] else "unrated"


def _shortfall(pool: Pool, entrant: int) -> str | None:
    if entrant not in pool.latest or pool.open_job(entrant):
        return None
    (part, goal), name = pool.latest[entrant], pool.names[entrant]
    ending = part.sittings["endings"].get(name)
    is_narrow = pool.scale.is_rated[entrant] and pool.margin(entrant) <= goal.precision
    if ending == "precise" or (is_narrow and ending not in ("split", "repeats")):
        return None
    if ending is None:
        how = "failed" if part.job.state == "failed" else "was cancelled"
        cause = f"its job {part.job.id} {how}. `plyworks league rate` goes on from there"
        if part.job.state == "failed" and not pool.has_games(entrant):
            cause = (
                f"its job {part.job.id} failed before it had played. Give `plyworks league rate` "
                "its name to try again, add a mended build under that name, or retire it"
            )
    else:
        cause = _CAUSES[ending].format_map(part.task)
    return f"{name} is not rated to ±{goal.precision:g}: {cause}."


def _reused_openings(outputs: Outputs) -> Iterator[str]:
    """Only a pairing that plays an opening twice reuses it."""
    pairs: Counter[str] = Counter()
    for own in outputs.pairs:
        pairs[table_key(own.games[0][0])] += own.times
    settings = outputs.settings | {"pairs": max(pairs.values(), default=0)}
    return warnings.reused_openings(outputs._replace(settings=settings))
