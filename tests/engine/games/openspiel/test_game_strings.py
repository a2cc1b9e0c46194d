"""Which of OpenSpiel's games are taken, under which name, and what the others are told."""

import subprocess
import sys
from random import Random

import pyspiel
import pytest

from plyworks_engine.errors import InputError
from plyworks_engine.games.openspiel import game_strings, trial
from plyworks_engine.games.openspiel.game import OpenSpiel

SPELLINGS = {
    "hex": ["HEX", " hex() ", "hex(board_size=11)", "hex(board_size=5,num_rows=11,num_cols=11)"],
    "hex(board_size=5)": ["hex( num_rows = 5, num_cols = 5, )", "zerosum(game=hex(board_size=5))"],
    "hex(num_cols=5)": ["hex(board_size=5,num_rows=11)"],
    "hex(swap=true)": ["hex(swap=True,string_rep=explicit)"],
    "go(board_size=5,komi=7.0)": ["go(komi=7,board_size=05,max_game_length=50)"],
    "quoridor(board_size=5)": ["quoridor(board_size=5,wall_count=3,ansi_color_output=true)"],
    "quoridor(wall_count=0)": ["quoridor(wall_count=0,players=2)"],
    "misere(game=nim(pile_sizes=1;2))": ["misere(game=nim(pile_sizes='1; 2',is_misere=true))"],
}


def test_every_fitting_game_of_the_library_is_offered_and_each_other_one_refused():
    kind = pyspiel.GameType
    fitting = {
        it.short_name
        for it in pyspiel.registered_games()
        if it.default_loadable
        and (it.dynamics, it.chance_mode, it.information)
        == (
            kind.Dynamics.SEQUENTIAL,
            kind.ChanceMode.DETERMINISTIC,
            kind.Information.PERFECT_INFORMATION,
        )
        and it.min_num_players <= 3
        and it.max_num_players >= 2
    }
    assert set(OpenSpiel.rule_sets) == fitting
    for name in set(pyspiel.registered_names()) - fitting:
        with pytest.raises(InputError, match=f"cannot play {name}: it|{name} changes another"):
            OpenSpiel.open(name)


@pytest.mark.parametrize("standard", SPELLINGS)
def test_equal_games_have_one_identity(standard):
    for text in (standard, *SPELLINGS[standard]):
        assert str(game_strings.read(text)) == standard
    assert OpenSpiel.open(SPELLINGS[standard][0]).identity == f"openspiel/{standard}"


@pytest.mark.parametrize("size", [5, 8, 13])
def test_the_defaults_that_follow_from_the_size_are_the_librarys(size):
    for name in ("go", "hex", "quoridor"):
        parameters = trial.load({"name": name, "board_size": size}).get_parameters()
        spelt_out = ",".join(f"{key}={it}" for key, it in parameters.items())
        assert str(game_strings.read(f"{name}({spelt_out})")) == f"{name}(board_size={size})"


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("backgammon", "it has chance"),
        ("dark_hex", "it has hidden information"),
        ("matrix_rps", "its players do not take turns"),
        ("morpion_solitaire", "it is for one player"),
        ("misere(game=pig)", "cannot play pig: it has chance"),
        ("chess(chess960=true)", "it has chance"),
        ("quoridor(players=4)", "its number of players is 4"),
        ("efg_game(filename=rules.efg)", "it reads its rules from a file"),
        ("antichess(fen=8/8/8/8/8/8/P7/k7 w - - 0 1)", "the library ignores it"),
        ("otello", "no game 'otello': did you mean othello?"),
        ("hex(boardsize=5)", "no parameter 'boardsize': did you mean board_size?"),
        ("othello(size=6)", "it has none"),
        ("hex(board_size=5", "cannot read the game"),
        ("hex(5)", "write it as name=value"),
        ("hex(swap=1)", "must be true or false"),
        ("hex(swap=true,swap=false)", "twice"),
        ("hex(board_size=100000)", "a whole number from 1 to 26"),
        ("go(komi=nan)", "a number from -1,000 to 1,000"),
        ("misere(game=" * 50, "more than 200 characters"),
        ("go(board_size=25)", "supports board size up to 19"),
        ("havannah(board_size=26)", "OpenSpiel crashes or hangs"),
        ("gomoku(size=26,dims=4)", "456,976 actions, and the limit is 20,000"),
        ("misere(game=hex(num_rows=3,num_cols=4,swap=true))", "as many rows as columns"),
        ("nim(pile_sizes=0)", "over before the first move"),
        ("start_at(game=tic_tac_toe,history=4;4)", "the action 4 of its history is illegal"),
    ],
)
def test_a_refusal_names_its_cause_and_prints_nothing(rules, cause, capfd):
    with pytest.raises(InputError) as refusal:
        OpenSpiel.open(rules)
    assert cause in str(refusal.value) and refusal.value.key == ("rules",)
    assert capfd.readouterr() == ("", "")


def test_a_garbled_string_is_refused_or_has_a_standard_form_that_reads_back():
    random, texts = Random(1), [it for texts in SPELLINGS.values() for it in texts]
    taken = 0
    for _ in range(3_000):
        text = random.choice(texts)
        at = random.randrange(len(text))
        text = (
            text[:at] + random.choice(["", *"()=,;-. 019_é²\0"]) + text[at + random.randrange(2) :]
        )
        try:
            string = game_strings.read(text)
        except InputError:
            continue
        taken += 1
        assert game_strings.read(str(string)) == string
    assert taken > 100


def test_describing_the_game_imports_neither_the_library_nor_numpy():
    script = (
        "import sys; from plyworks_engine.api.game import options_of;"
        "from plyworks_engine.games import game_class; options_of(game_class('openspiel'));"
        "print({'pyspiel', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
