import pytest

from plyworks_workers.players.bench import LocalBench
from plyworks_workers.players.lineup import Lineup


@pytest.fixture
def lineup():
    with Lineup(LocalBench()) as lineup:
        yield lineup


@pytest.fixture
def log(tmp_path):
    """Where a test's bot writes down what it is told."""
    return tmp_path / "bot.log"
