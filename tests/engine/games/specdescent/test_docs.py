import re
from pathlib import Path

from plyworks_engine.games.specdescent.game import open_game
from tests.engine.games.specdescent.samples import GAME

PAGE = (Path(__file__).parents[4] / "docs" / "specdescent.md").read_text(encoding="utf-8")


def test_the_example_positions_are_written_as_plyworks_writes_them():
    lines = re.search(r"## Position text\s+```\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()
    assert [GAME.parse_position(line).text for line in lines] == lines


def test_the_example_roster_can_be_played():
    game = open_game(None, re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])
    assert len(game.start("E3EH/EEE").legal_moves()) == 3 * 64
