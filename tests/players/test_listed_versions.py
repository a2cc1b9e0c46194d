"""A name in the local list of bots does not hide an edit of its bot."""

import json
import shutil
import sys

import pytest

from plyworks import InputError
from tests.players.company import EXAMPLES

PLAYERS = [{"name": "mine", "bot": "mine", "depth": 1}, {"name": "ours", "depth": 1}]


def test_an_edited_listed_bot_is_another_job_and_is_not_extended(cluster, tmp_path):
    bot = shutil.copy(EXAMPLES / "ugi_bot.py", tmp_path / "bot.py")
    path = cluster.client._service.access.local.home.path / "bots.toml"
    listed = f"[bots.mine]\ncommand = {json.dumps([sys.executable, str(bot)])}\n"

    def submit():
        keys = {"game": "kamisado", "pairs": 1, "players": PLAYERS}
        return cluster.client.tournament(keys, key=str(tmp_path))

    path.write_text(listed)
    try:
        first, code = submit(), bot.read_text()
        fingerprint = first.result()["fingerprint"]
        assert fingerprint in first._repr_html_()
        for file, edited, original in (
            (bot, code + "\nBOLD = True\n", code),
            (path, listed + "options = { Hash = 1 }\n", listed),
        ):
            file.write_text(edited)
            with pytest.raises(InputError, match="is a different job"):
                submit()
            with pytest.raises(InputError, match=r"the bot 'mine' of .* has changed"):
                first.extend(pairs=2)
            file.write_text(original)
        assert submit().id == first.id
        assert first.extend(pairs=2).result()["fingerprint"] == fingerprint
    finally:
        path.unlink()


def test_an_added_players_result_names_what_its_source_left_behind(cluster, tmp_path):
    shutil.copy(EXAMPLES / "ugi_bot.py", tmp_path / "bot.py")
    (tmp_path / ".env").write_text("KEY=1")
    players = [{"name": "one", "depth": 1}, {"name": "two", "depth": 2}]
    first = cluster.client.tournament({"game": "kamisado", "pairs": 1, "players": players})
    first.result()
    added = {"name": "mine", "source": str(tmp_path), "command": ["python3", "bot.py"], "depth": 1}
    [note] = first.extend(add=[added]).result()["input_notes"]
    assert "without its ignored files" in note and ".env" in note
