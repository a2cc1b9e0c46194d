"""Chooses a book job's planner."""

from plyworks.books.building.growth import GrowthPlanner
from plyworks.books.building.proof import ProofPlanner
from plyworks.jobs.planner import Planner
from plyworks.store.ledger import Ledger


def create(ledger: Ledger) -> Planner:
    return (ProofPlanner if ledger.settings["type"] == "proof" else GrowthPlanner)(ledger)
