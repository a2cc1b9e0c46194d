"""A `[[players]]` entry, and which bots a worker accepts."""

import shutil
from pathlib import Path

import pytest

from plyworks.players.local_paths import resolve_player_paths
from plyworks.players.specification import PlayerSpecification
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import BOTS_VARIABLE
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.outside.permission import permitted, read_bots
from plyworks_workers.players.settings import is_timed
from plyworks_workers.protocol import records
from tests.players.company import KAMISADO, SPECDESCENT

SAMPLE = Path(__file__).parents[1] / "data" / "samples" / "bots.toml"


def plain(game=KAMISADO, match=False, **entry):
    specification = PlayerSpecification.check({"name": "p"} | entry)
    return specification.to_player(game, match)[0]


@pytest.mark.parametrize(
    ("entry", "expected", "timed"),
    [
        ({"depth": 6}, {"kind": "engine", "depth": 6}, False),
        ({"clock": "1,5:0"}, {"kind": "engine", "clock": [90, 0]}, True),
        ({"random": True}, {"kind": "random"}, False),
        ({"protocol": "Random"}, {"kind": "random"}, False),
        (
            {"command": "python 'my bot.py'", "nodes": 9, "options": {"Hash": 8, "Own": True}},
            {"protocol": "ugi", "command": ["python", "my bot.py"], "nodes": 9}
            | {"options": {"Hash": "8", "Own": "true"}},
            False,
        ),
        ({"address": 8888}, {"protocol": "pi2c", "address": "127.0.0.1:8888"}, True),
        ({"bot": "v2"}, {"bot": "v2"}, True),
    ],
)
def test_an_entry_becomes_plain_data(entry, expected, timed):
    player = plain(**entry)
    assert player == {"name": "p", "kind": "bot"} | expected
    assert records.unpack(records.pack(player)) == player
    assert is_timed(player) == timed


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({}, "'p' needs a limit"),
        ({"deepth": 3}, "did you mean 'depth'"),
        ({"cmd": ["a"]}, "did you mean 'command'"),
        ({"tc": "3+2"}, "did you mean 'clock'"),
        ({"protocol": "pi2c", "port": 8888}, "did you mean 'address'"),
        ({"colour": "red"}, "the keys are name, .*book, weights, variety"),
        ({"time": "3+2"}, 'write clock = "3[+]2"'),
        ({"depth": 1, "options": {"Hash": 4}}, "has no option 'Hash' in Kamisado"),
        ({"depth": 0}, "depth must be"),
        ({"time": 1, "clock": "3+2"}, "both a time"),
        ({"clock": "1:30"}, "ambiguous"),
        ({"name": "a\nb", "depth": 1}, "cannot be a name"),
        ({"protocol": "ugi"}, "needs a command"),
        ({"command": [""]}, "names no program"),
        ({"command": ["a"], "random": True}, "random mover, which takes no 'command'"),
        ({"command": ["a"], "variety": 5}, "UGI bot, which takes no 'variety'"),
        ({"command": ["a"], "options": {"x": "1\nquit"}}, "one line"),
        ({"command": ["a\0"]}, "null"),
        ({"address": "a:1", "depth": 3}, "PI2C bot, which takes no 'depth'"),
        ({"address": "a:99999"}, "cannot read the address"),
        ({"address": "a:1", "game": SPECDESCENT}, "only single rounds"),
        ({"address": "a:1", "match": True}, "only single rounds"),
        ({"bot": "v2", "options": {"LogFile": "x"}}, "takes no 'options'"),
        ({"depth": 1, "book": "/a/book"}, "only in a file"),
        ({"depth": 1, "book_data": "aGVsbG8="}, "book of player 'p' is not a book"),
    ],
)
def test_a_mistake_is_refused_by_its_key(entry, message):
    with pytest.raises(InputError, match=message):
        plain(**entry)


def test_a_description_says_nothing_of_the_submitters_machine(tmp_path):
    entry = resolve_player_paths({"name": "p", "command": ["bot", "--key=1"], "time": 1}, tmp_path)
    assert PlayerSpecification.check(entry).describe() == {"name": "p", "type": "ugi", "time": 1}


@pytest.fixture
def deployed(tmp_path, monkeypatch):
    monkeypatch.setenv(BOTS_VARIABLE, str(shutil.copy(SAMPLE, tmp_path)))
    return lambda **entry: permitted(plain(**entry), is_owners=False)


def test_a_deployed_worker_takes_only_the_limits_from_a_job(deployed, tmp_path):
    listed = {"command": ["python", "bot.py"], "options": {"Hash": "64"}}
    for entry in ({"bot": "v2"}, listed | {"cwd": "/elsewhere", "env": {"PYTHONPATH": "/x"}}):
        player = deployed(time=2, **entry)
        assert listed.items() <= player.items() and player["time"] == 2
        assert (player["cwd"], set(player["env"])) == (str(tmp_path / "v2"), {"PATH", "THREADS"})
    assert deployed(bot="student")["address"] == "127.0.0.1:8888"


def test_the_list_says_whether_a_bot_has_the_hosts_network(deployed, tmp_path):
    entry = "protocol = 'pi2c'\ncommand = ['{}']\n".format
    text = f"[bots.open]\n{entry('a')}isolated = false\n[bots.shut]\n{entry('b')}"
    (tmp_path / "bots.toml").write_text(text)
    assert deployed(bot="open")["isolated"] is False
    assert "isolated" not in deployed(protocol="pi2c", command=["b"], isolated=False)


@pytest.mark.parametrize(
    "entry",
    [
        {"name": "v2", "command": ["python", "other.py"]},
        {"command": ["python", "bot.py"], "options": {"LogFile": "x"}},
        {"address": "127.0.0.1:8889"},
        {"bot": "v3"},
    ],
)
def test_a_deployed_worker_refuses_every_other_bot(deployed, entry):
    with pytest.raises(PlayerError, match="it has 'v2', 'student'"):
        deployed(**entry)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r"), ("utf-16", "\r\n")])
def test_a_list_of_bots_may_be_saved_by_any_editor(tmp_path, encoding, newline):
    path = Path(shutil.copy(SAMPLE, tmp_path))
    clean = read_bots(path)
    path.write_text(SAMPLE.read_text().replace(" =", "\xa0="), encoding, newline=newline)
    assert read_bots(path) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "has version 2"),
        ("[mine]\ncommand = ['a']", r"write a \[bots.NAME\] table"),
        ("[bots.a]\ncomand = ['a']", "did you mean 'command'"),
        ("[bots.a]\ncommand = 'a b'", "command must be a list"),
        ("[bots.a]\ncommand = [", "end of document"),
    ],
)
def test_a_mistake_in_a_list_of_bots_is_named(tmp_path, text, message):
    (tmp_path / "bots.toml").write_text(text)
    with pytest.raises(InputError, match=f"bots.toml: .*{message}"):
        read_bots(tmp_path / "bots.toml")
