"""Tunes through the real scheduler and Redis, and the files that describe them."""

import re
import sys
from pathlib import Path
from random import Random

import pytest
from pydantic import TypeAdapter

from plyworks import InputError, kinds
from plyworks.kinds.tuning.openbench import read_lines
from plyworks.kinds.tuning.view import present
from plyworks.results import TuneResult
from plyworks.submitting.tournament_file import submit_tune
from plyworks_engine.api.toml_text import parse_toml
from plyworks_workers.host.environment import BOTS_VARIABLE, OWNER_HOME_VARIABLE
from plyworks_workers.players.errors import SettingError
from plyworks_workers.players.outside.permission import permitted
from plyworks_workers.tournaments.spsa import MINUS, PLUS, Parameter, Spsa
from tests.support.tunes import BAD_START, BOT, miss, tune

EXAMPLES = Path(__file__).parents[2] / "examples"
SAMPLE = Path(__file__).parents[1] / "data" / "samples" / "tune.toml"


def prepare(source, **overrides):
    return submit_tune(lambda it: kinds.prepare(it.pop("kind"), it), source, **overrides)


@pytest.fixture
def play(stage, monkeypatch, tmp_path):
    monkeypatch.setenv(OWNER_HOME_VARIABLE, str(tmp_path))
    return lambda chaos=None, **fields: stage.play(tune(kind="tune", **fields), chaos)


@pytest.mark.parametrize("seed", range(5))
def test_trials_stay_in_range_and_steps_go_toward_the_winner(seed):
    random = Random(seed)
    parameters = [
        Parameter("whole", 0, -3, 4, True, 0.5, 0.1),
        Parameter("fine", 0, 0, 1e-4, False, 1e-5, 0.1),
    ]
    spsa = Spsa({"parameters": parameters, "pairs": 100}, seed)
    for pair in range(100):
        values = [random.uniform(it.min, it.max) for it in parameters]
        plus, minus = (spsa.trial(values, pair, side) for side in (PLUS, MINUS))
        stepped = spsa.stepped(values, pair, lead=1)
        assert type(plus["whole"]) is int
        for it, before, after in zip(parameters, values, stepped, strict=True):
            assert all(it.min <= x <= it.max for x in (plus[it.name], minus[it.name], after))
            assert (after - before) * (plus[it.name] - minus[it.name]) >= 0


def test_the_last_pair_has_the_gains_that_openbench_names():
    spsa = Spsa({"parameters": [Parameter("x", 50, 0, 100, False, 10, 0.002)], "pairs": 500}, 1)
    tried = spsa.trial([50], 499, PLUS)["x"]
    assert abs(tried - 50) == 10
    assert spsa.stepped([50], 499, lead=2) == pytest.approx([50 + 2 * 0.002 * (tried - 50)])


@pytest.mark.extended
def test_a_bot_comes_near_its_hidden_values_and_beats_its_start(play, stage, tmp_path):
    stage.mailbox.slots = 1  # The games then come back in one order.
    bot = BOT | {"command": [*BOT["command"], str(tmp_path / "starts")]}
    played = play(pairs=300, closing_pairs=30, players=[bot])
    result, games = played.checked()
    TypeAdapter(TuneResult).validate_python(result, extra="forbid")
    assert miss(result) < 0.3
    assert result["closing_match"]["pairs"] == 30 and result["closing_match"]["elo"] > 100
    assert games[-2]["options"] == [
        result["parameters"],
        {it["name"]: it["start"] for it in BAD_START},
    ]
    assert parse_toml(result["options"], "")["options"] == result["parameters"]
    again = {it.name: it.start for _, it in read_lines("\n".join(result["openbench"]))}
    assert again == result["parameters"]
    assert len(result["path_pairs"]) == len(result["paths"][0]["values"]) == 101
    assert (tmp_path / "starts").read_text().count("started") < 30  # Not one for each value.


def test_every_game_counts_once_whatever_crashes(play):
    parameters = [BAD_START[0] | {"start": 10.0}]  # With a point, though the bot's is whole.
    result, games = play(chaos=3, pairs=12, closing_pairs=2, parameters=parameters).checked()
    assert (result["pairs"], len(games), result["path_pairs"][-1]) == (12, 28, 12)
    assert type(result["parameters"]["Alpha"]) is int
    assert "Tuned against the start" in str(present(result))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "Alfa"}, "it has no option 'Alfa': did you mean 'Alpha'?"),
        ({"max": 101}, "'Alpha' must be a whole number from 0 to 100, not from 0 to 101"),
        ({"name": "Log File"}, "'Log File' is neither a spin nor has a number as its default"),
    ],
)
def test_what_the_bot_does_not_declare_fails_the_job(play, change, message):
    job = play(parameters=[BAD_START[0] | change]).job
    assert job.state == "failed" and message in job.error


def test_a_deployed_workers_owner_says_which_options_may_be_tuned(tmp_path, monkeypatch):
    listed = f'[bots.b]\ncommand = ["{sys.executable}"]\ntunable = ["a"]\noptions = {{ C = 1 }}'
    (tmp_path / "bots.toml").write_text(listed)
    monkeypatch.setenv(BOTS_VARIABLE, str(tmp_path / "bots.toml"))
    player = {"name": "mine", "kind": "bot", "bot": "b"}
    assert permitted(player | {"ranges": {"A": [0, 1]}}, is_owners=False)["ranges"]
    assert permitted(player | {"ranges": {"B": [0, 1]}}, is_owners=True)["ranges"]
    for name, is_owners, cause in (("B", False, "`tunable`"), ("C", True, "fixes that option")):
        with pytest.raises(SettingError, match=cause):
            permitted(player | {"ranges": {name: [0, 1]}}, is_owners)


def test_the_sample_opens():
    job = prepare(SAMPLE)
    assert job.total == 900
    assert job.settings["tuning"]["parameters"] == [
        ("Alpha", 10, 0, 100, True, 15, 0.1),
        ("Gamma", 0.95, 0, 1, False, 0.125, 0.05),
        ("Beta Two", 400, -500, 500, True, 150, 0.1),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("start = 10", "start = 101", "line 16: parameter 1: 'Alpha' has the start 101, outside"),
        ("max = 100", "max = 0", "line 17: parameter 1: 'Alpha' has the range 0 to 0"),
        ("max = 100", "", "line 14: parameter 1: max is missing"),
        ("max = 100", "maks = 100", "line 18: parameter 1: unknown key 'maks'"),
        ('"Gamma"', '"alpha"', "line 21: the parameter 'alpha' comes twice"),
        ("r_end = 0.05", "seed = 5", "line 26: parameter 2: 'seed' is a key of the tournament"),
        ("depth = 1", "options = { Gamma = 1 }", "'Gamma' is also among the player's options"),
        ("depth = 1", '[[players]]\nname = "b"', "a tune has one [[players]]"),
        ('command = ["python", "bot.py"]', "random = true", "'mine' has no options"),
        ("pairs = 400", 'format = "sprt"', "line 3: format is for a tournament"),
        ("version = 1", "version = 2", "line 1: version is 2"),
        ("400.0,", "4oo,", "line 5: openbench, line 1: start must be a number"),
        ("150.0,", "150,5,", "line 1: cannot read 'Beta Two, int,"),
        ("Beta Two", "# Beta Two", "line 5: openbench: there is no parameter on any"),
        ("Two, int", "Two, list", "'list' is not one of int, float"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, message):
    (tmp_path / "t.toml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=re.escape(message)):
        prepare(tmp_path / "t.toml")


@pytest.mark.parametrize(
    "text",
    [
        "A b, float, 1.5, -2, 30, 0.5, 0.002",
        '# Mine\r\n\r\n"A b",FLOAT,1.5,-2,30,.5,2e-3,,  // Try it.\r\n',
        "name;type;start;min;max;c_end;r_end\nA b;float;1,5;\u22122;30;0,5;0,002\n;;;;;;",
        "A b\tfloat\t1.5\t-2\t30\t0.5\t0.002\tA remark",
    ],
)
def test_openbench_lines_are_read_as_people_save_them(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lines.txt").write_bytes(text.encode("utf-16"))
    *_, last = prepare(SAMPLE, openbench="lines.txt").settings["tuning"]["parameters"]
    assert last == ("A b", 1.5, -2, 30, False, 0.5, 0.002)


ENGINE = {"game": "specdescent", "players": [{"name": "engine", "nodes": 60}]}
MARGIN = {"name": "margin", "start": 30.0, "min": 0, "max": 300}


def test_our_engine_is_tuned_for_three_seats_on_a_roster_of_ones_own(play):
    roster = (EXAMPLES / "designer" / "roster.toml").read_text()
    fields = {"roster": roster, "seats": 3, "adjudication": {"max_plies": 20}}
    played = play(**ENGINE, **fields, parameters=[MARGIN], pairs=2, closing_pairs=1)
    result, games = played.checked()
    assert type(result["parameters"]["Margin"]) is int
    tried = dict(zip(games[0]["players"], games[0]["options"], strict=True))
    assert tried["engine so far"] == {"Margin": 30} and tried["engine+"] != tried["engine-"]
    assert len({it["start"] for it in games[12:]}) == 2  # So that no game comes twice.
    assert result["closing_match"]["par"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "Margn"}, "no option 'Margn' in SpecDescent: did you mean 'Margin'?"),
        ({"max": 10**6}, "Margin must be a whole number from 0 to"),
    ],
)
def test_what_our_engine_does_not_have_is_refused_at_once(change, message):
    with pytest.raises(InputError, match=re.escape(message)):
        prepare(ENGINE | {"parameters": [MARGIN | change]})


def test_weights_for_another_number_of_seats_are_refused():
    player = ENGINE["players"][0] | {"weights": SAMPLE.with_name("specdescent-1.weights")}
    with pytest.raises(InputError, match="trained for 2 seats, not 3"):
        prepare(ENGINE | {"seats": 3, "players": [player], "parameters": [MARGIN]})


def test_the_example_opens():
    assert len(prepare(EXAMPLES / "tune.toml").settings["tuning"]["parameters"]) == 9
