import pytest

from tests.jobs.conftest import spare_redis  # noqa: F401
from tests.leagues.ground import Ground


@pytest.fixture
def ground(spare_redis):  # noqa: F811
    return Ground(spare_redis)
