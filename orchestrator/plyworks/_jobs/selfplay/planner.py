"""Self-play needs no planning beyond dealing its games out."""

from plyworks._jobs.planner import Planner
from plyworks._jobs.tournament.dealing import GamesPlanner
from plyworks._store.ledger import Ledger


def create(ledger: Ledger) -> Planner:
    return GamesPlanner(ledger)
