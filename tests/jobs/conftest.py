"""A job system with the test itself as its orchestrator and workers, on a real Redis."""

from dataclasses import replace

import pytest

from tests.jobs.rig import Rig


@pytest.fixture
def spare_redis(cluster):
    """Another database of the shared cluster's Redis, which no orchestrator watches."""
    connection = replace(cluster.home.redis_address(), database=1).connect()
    yield connection
    Rig(connection).remove_everything()


@pytest.fixture
def rig(spare_redis):
    return Rig(spare_redis)
