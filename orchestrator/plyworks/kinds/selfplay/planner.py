"""Self-play needs no planning beyond dealing its games out."""

from plyworks.jobs.planner import Planner
from plyworks.kinds.tournament.dealing import GamesPlanner
from plyworks.store.ledger import Ledger


def create(ledger: Ledger) -> Planner:
    return GamesPlanner(ledger)
