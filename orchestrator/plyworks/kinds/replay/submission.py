"""A replay. Whether the game exists is known only to the cluster, and so to the planner."""

from plyworks.kinds.replay.specification import ReplaySpecification
from plyworks.store.jobs import Submission


def prepare(spec: ReplaySpecification) -> Submission:
    return Submission("replay", f"game {spec.index} of job {spec.job}", 1, spec.model_dump(), {})
