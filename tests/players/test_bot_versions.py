"""A bot's games are never pooled with those of its edited self."""

import shutil
import sys

import pytest

from plyworks import kinds
from plyworks.store.migrate import migrate
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import OWNER_HOME_VARIABLE
from plyworks_workers.players.outside.program import Program
from tests.players.company import EXAMPLES
from tests.release.redis_sample import as_format_1
from tests.tournaments.conftest import spare_redis, stage
from tests.tournaments.stage import Played, movers, tournament

__all__ = ["spare_redis", "stage"]

FILES = {
    "bot.py": "import sys\nfrom brain import think\nNET = 'nets/big.nnue'\nLOG = 'log.txt'\n",
    "brain/__init__.py": "def think():\n    import tables\n",
    "brain/search.py": "",
    "tables.py": "",
    "nets/big.nnue": "",
    "small.nnue": "",
    "main.js": "const rules = require('./rules');\n",
    "rules.js": "",
    "run.sh": "#!/bin/sh\nexec python bot.py\n",
    "shared/far.py": "",
    "uses_far.py": "import far\n",
    "rival.py": "import tables\n",
    "log.txt": "",
}
OF_THE_BOT = {"bot.py", "brain/__init__.py", "brain/search.py", "tables.py", "nets/big.nnue"}


@pytest.mark.parametrize(
    ("player", "files"),
    [
        ({"command": ["python", "bot.py", "--log", "log.txt"]}, OF_THE_BOT),
        ({"command": ["python3", "-u", "-m", "bot"]}, OF_THE_BOT),
        ({"command": ["sh", "-c", "exec python bot.py"]}, OF_THE_BOT),
        ({"command": ["./run.sh"]}, OF_THE_BOT | {"run.sh"}),
        ({"command": ["node", "main.js"]}, {"main.js", "rules.js"}),
        ({"command": ["node", "rules.js", "--net=small.nnue"]}, {"rules.js", "small.nnue"}),
        (
            {"command": ["node", "rules.js"], "options": {"EvalFile": "small.nnue"}},
            {"rules.js", "small.nnue"},
        ),
        (
            {"command": ["python", "uses_far.py"], "env": {"PYTHONPATH": "shared"}},
            {"uses_far.py", "shared/far.py"},
        ),
    ],
)
def test_a_version_changes_with_the_bots_own_files_and_no_others(tmp_path, player, files):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    program, counted = Program(player | {"cwd": str(tmp_path)}), set()
    for name, text in FILES.items():
        before = program.version()
        (tmp_path / name).write_text(text + "\n")
        if program.version() != before:
            counted.add(name)
    assert counted == files


@pytest.fixture
def module(tmp_path, monkeypatch):
    """One that the bot imports."""
    monkeypatch.setenv(OWNER_HOME_VARIABLE, str(tmp_path / "home"))
    shutil.copy(EXAMPLES / "ugi_bot.py", tmp_path / "play.py")
    (tmp_path / "bot.py").write_text(
        "import runpy, style\nrunpy.run_path('play.py', None, '__main__')"
    )
    (tmp_path / "style.py").write_text("BOLD = True")
    return tmp_path / "style.py"


def with_the_bot(module, **fields):
    bot = {"name": "mine", "command": [sys.executable, "bot.py"], "cwd": str(module.parent)}
    return tournament(players=[bot | {"depth": 1, "restart": True}, *movers(1)], **fields)


def extension(stage, job, **fields):
    job_id = stage.store.submit(
        kinds.extend(stage.store, stage.store.read(job.id), fields), 0, None
    )
    stage.step()
    return stage.finish(job_id)


def test_a_key_does_not_bring_back_an_edited_bots_standings(stage, module):
    def submit():
        fields = with_the_bot(module)
        return stage.store.submit(kinds.prepare(fields.pop("kind"), fields), 0, "nightly")

    assert submit() == submit()
    module.write_text("BOLD = False")
    with pytest.raises(InputError, match="is a different job"):
        submit()


def test_a_tournament_is_extended_only_with_the_bot_that_played_it(stage, module):
    first = stage.play(with_the_bot(module, pairs=1))
    module.write_text("BOLD = False")
    with pytest.raises(InputError, match="the bot 'mine' has changed"):
        extension(stage, first.job, pairs=2)
    module.write_text("BOLD = True")
    result, _ = extension(stage, first.job, pairs=2).checked()
    assert list(result["versions"]["mine"].values()) == [4]
    assert result["fingerprint"] == first.result["fingerprint"] is not None


def test_an_edit_during_a_job_stops_it_until_the_bot_is_restored(stage, module):
    job_id = stage.enter(with_the_bot(module, pairs=3))
    stage.perform(stage.mailbox.messages.pop(0))
    stage.step()
    module.write_text("BOLD = False")
    failed = stage.finish(job_id)
    assert "the bot 'mine' has changed" in failed.job.error
    assert list(failed.result["versions"]["mine"].values()) == [1]

    module.write_text("BOLD = True")
    stage.store.control(job_id, "resume")
    stage.mailbox.messages.clear()
    stage.step()
    result, _ = stage.finish(job_id).checked()
    assert list(result["versions"]["mine"].values()) == [6]


def test_games_of_an_unknown_version_are_played_again(stage, module):
    first = stage.play(with_the_bot(module, pairs=1))
    as_format_1(stage.redis, first.job.id)
    migrate(stage.redis)
    assert Played(stage.store, first.job.id).result["fingerprint"] is None
    module.write_text("BOLD = False")
    result, _ = extension(stage, first.job, pairs=2).checked()
    (version,) = result["versions"]["mine"]
    assert version not in first.result["versions"]["mine"]
    assert "played again" in result["input_notes"][0]
