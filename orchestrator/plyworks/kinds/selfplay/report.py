"""A self-play job's result, or what is known of it so far."""

from plyworks.jobs.kind import totals
from plyworks.kinds.tournament.stored import read_outputs
from plyworks.kinds.tournament.warnings import repeated_games
from plyworks.results import SelfPlayResult
from plyworks.store.jobs import JobRecord, JobStore


def report(store: JobStore, job: JobRecord) -> SelfPlayResult:
    outputs = read_outputs(store, job)
    return {
        **outputs.overview(),
        "player": outputs.settings["described"][0],
        "positions": outputs.totals["plies"] - outputs.totals["opening_plies"],
        "warnings": list(repeated_games(outputs)),
        **totals(job),
    }
