"""Tunes as the users of OpenBench and Fishtest write them, with thousands of parameters."""

import json
import re

import pytest

from plyworks import InputError
from plyworks.kinds.tuning.view import present
from tests.support.tunes import BOT, many_lines, tune, with_spare_options
from tests.tournaments.test_tuning import play, prepare  # noqa: F401


def read(lines):
    return prepare(tune(parameters=[], openbench=lines)).settings["tuning"]["parameters"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("X, int, 5, 0, 10, 1, 0.002", (5, 0, 10, True, 1, 0.002)),
        ("X, int, 5, 0, 10, 0, 0.002", (5, 0, 10, True, 0, 0.002)),
        ("X, int, 5, 5, 5, 1, 0.002", (5, 5, 5, True, 0, 0.002)),
        ("X,-5,-10,0,0.5,0.0020", (-5, -10, 0, True, 0.5, 0.002)),
        ("X,5,0,10,1,0", (5, 0, 10, True, 1, 0)),
        ("X;0,5;0;1;0,1;0,002;A remark", (0.5, 0, 1, False, 0.1, 0.002)),
    ],
)
def test_one_line_is_read_wherever_it_is_given(line, expected, tmp_path):
    path = tmp_path / "t.toml"
    player = '[[players]]\nname = "mine"\nbot = "mine"'
    path.write_text(f'game = "kamisado"\nopenbench = "{line}"\n{player}')
    for job in (prepare(path), prepare(tune(parameters=[]), openbench=line)):
        assert job.settings["tuning"]["parameters"] == [("X", *expected)]


@pytest.mark.parametrize("line", ["X,int,5,0,10,1", "X,5,0,10,1", "X,5,0,10,1,5,0.002"])
def test_a_line_with_a_field_too_few_or_too_many_is_refused(line):
    with pytest.raises(InputError, match="cannot read 'X, "):
        read(line)


def test_a_held_parameter_is_played_at_its_start(play):  # noqa: F811
    lines = "Alpha,int,0,0,100,0,0.1\nGamma,float,0.5,0.5,0.5,1,0.1\nBeta Two,400,-500,500,99,0.1"
    result, games = play(parameters=[], openbench=lines, pairs=6).checked()
    tried = [it for game in games for it in game["options"]]
    assert {(it["Alpha"], it["Gamma"]) for it in [*tried, result["parameters"]]} == {(0, 0.5)}
    assert len({it["Beta Two"] for it in tried}) > 2
    assert not any(re.match("Alpha|Gamma", it) for it in result["warnings"])
    assert len(present(result)[0]["blocks"][0]["rows"]) == 3
    assert [it.is_held for it in read("\n".join(result["openbench"]))] == [True, True, False]


def test_the_most_parameters_are_tuned_and_the_result_can_be_pasted(play):  # noqa: F811
    bot = BOT | {"command": with_spare_options(10_000)}
    played = play(parameters=[], openbench=many_lines(10_000), players=[bot], pairs=8)
    result, games = played.checked()
    assert len(result["parameters"]) == 10_000 and len(result["path_pairs"]) == 6
    assert not any("forfeits" in it for it in games)
    assert len(json.dumps(result)) < 2_500_000 and len(json.dumps(games)) < 100_000
    assert len(result["warnings"]) < 15
    table, note = present(result)[0]["blocks"]
    assert len(table["rows"]) == 50 and "50 of 10,000" in note["text"][0]
    prepare(tune(players=[bot | {"options": result["parameters"]}]))
    with pytest.raises(InputError, match="at most 10,000 parameters"):
        read(many_lines(10_001))
