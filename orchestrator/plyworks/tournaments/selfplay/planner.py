"""Self-play needs no planning beyond dealing its games out."""

from plyworks.jobs.planner import Planner
from plyworks.store.ledger import Ledger
from plyworks.tournaments.dealing import GamesPlanner


def create(ledger: Ledger) -> Planner:
    return GamesPlanner(ledger)
