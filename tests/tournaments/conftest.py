import pytest

from tests.jobs.conftest import spare_redis  # noqa: F401
from tests.tournaments.stage import Stage


@pytest.fixture
def stage(spare_redis):  # noqa: F811
    return Stage(spare_redis)
