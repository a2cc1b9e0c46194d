"""Checks a replay. Whether the game exists is known only to the cluster, and so to the planner."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from plyworks.jobs.specification import Specification
from plyworks.store.jobs import Submission
from plyworks.tournaments.specification import MAX_GAMES


class ReplaySpecification(Specification):
    job: str = Field(pattern=r"^[0-9a-f]{12}$")
    index: int = Field(ge=0, lt=MAX_GAMES)
    # Whether it may run that job's commands and reach its addresses. HTTP refuses this key.
    command: bool = False


SPECIFICATION = ReplaySpecification


def prepare(fields: Mapping[str, Any]) -> Submission:
    spec = ReplaySpecification.check(fields)
    return Submission("replay", f"game {spec.index} of job {spec.job}", 1, spec.model_dump(), {})
