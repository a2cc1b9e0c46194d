import pytest

from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.protocol.context import LocalContext


@pytest.fixture
def game_runner():
    with GameRunner(LocalContext()) as game_runner:
        yield game_runner


@pytest.fixture
def log(tmp_path):
    """Where a test's bot writes down what it is told."""
    return tmp_path / "bot.log"
