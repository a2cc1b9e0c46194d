"""Chooses a book job's planner."""

from plyworks.jobs.planner import Planner
from plyworks.kinds.book.growth import GrowthPlanner
from plyworks.kinds.book.proof import ProofPlanner
from plyworks.store.ledger import Ledger


def create(ledger: Ledger) -> Planner:
    return (ProofPlanner if ledger.settings["type"] == "proof" else GrowthPlanner)(ledger)
