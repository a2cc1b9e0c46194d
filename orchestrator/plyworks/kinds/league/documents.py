"""The types of a league's documents, and of the result of one of its jobs."""

from typing import Annotated, Any, Literal

from typing_extensions import TypedDict  # Pydantic cannot read Python 3.11's own.

from plyworks.results import (
    AboutTheGame,
    CrosstableCell,
    GamesOverview,
    HostsAndVersions,
    Means,
    Standing,
    Totals,
)

State = Literal["rated", "being rated", "unrated", "retired"]


class LeagueStanding(Standing):
    """Its `elo_95` is the error against its neighbours on the list."""

    anchor_95: Annotated[float | None, Means("The error of `elo` against the anchor.")]
    state: State
    note: Annotated[str | None, Means("Why it has not reached the precision that was asked for.")]
    added: Annotated[str, Means("In ISO 8601.")]
    owner: Annotated[str, Means("The user who added it.")]
    job: Annotated[str, Means("The latest job that was to rate it.")]
    player: Annotated[dict[str, Any], Means("Its type, limits and version.")]


class LeagueSummary(AboutTheGame):
    name: str
    owner: str
    created: str
    anchor: str
    entrants: int
    games: int
    open_jobs: Annotated[list[str], Means("The jobs that are rating its entrants now.")]


class LeagueDocument(LeagueSummary):
    seats: int
    terms: Annotated[dict[str, Any], Means("The options that all its games share.")]
    standings: list[LeagueStanding]
    crosstable: list[CrosstableCell]
    jobs: list[str]
    notes: list[str]
    warnings: list[str]


class LeagueList(TypedDict):
    leagues: list[LeagueSummary]


class LeagueResult(GamesOverview, Totals, HostsAndVersions):
    """The counts of games are the job's. The standings are the league's, up to this job."""

    league: str
    anchor: str
    rated: Annotated[list[str], Means("The entrants that this job was to rate.")]
    precision: float
    is_precise: Annotated[bool, Means("Whether they have all reached that precision.")]
    standings: list[LeagueStanding]
    crosstable: Annotated[list[CrosstableCell], Means("Of this job's games.")]
    notes: list[str]
    warnings: list[str]
