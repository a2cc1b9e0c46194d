"""Chooses a book job's planner."""

from plyworks._jobs.book.growth import GrowthPlanner
from plyworks._jobs.book.proof import ProofPlanner
from plyworks._jobs.planner import Planner
from plyworks._store.ledger import Ledger


def create(ledger: Ledger) -> Planner:
    return (ProofPlanner if ledger.settings["type"] == "proof" else GrowthPlanner)(ledger)
