"""Every game as a PettingZoo environment."""

import re
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import plyworks
from plyworks import InputError
from plyworks_engine.games import game_class
from tests.support.plugins import FOUR_IN_A_ROW, MAZE, ROOT, SOURCES, forget_plugins, install

# It is advice for environments without a mask.
pytestmark = pytest.mark.filterwarnings("ignore:(Observation|Action mask):UserWarning")

GAMES = {
    "kamisado": {},
    "kamisado in a match": {"match": "long", "random_setups": True},
    "specdescent": {},
    "specdescent for three": {"seats": 3, "roster": ROOT / "examples/rosters/unusual.toml"},
    "chess": {"rules": "chess960"},
    "four-in-a-row": {"rules": "9x5"},
    "openspiel": {"rules": "connect_four"},
    "openspiel for three": {"rules": "chinese_checkers(players=3)"},
}


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    install(tmp_path, FOUR_IN_A_ROW | MAZE)
    for path in (tmp_path, *SOURCES):
        monkeypatch.syspath_prepend(path)
    yield
    forget_plugins()


def check(game, cycles, **options):
    api_test(plyworks.env(game, **options), cycles)
    seed_test(lambda: plyworks.env(game, **options), cycles)


def finish(env, moves):
    """Plays the moves, and returns how each agent has ended, in the order of their leaving."""
    env.reset()
    moves, endings = moves.split(), []
    for agent in env.agent_iter():
        _, *ending, _ = env.last()
        if ending[1] or ending[2]:
            endings.append((agent, *ending))
            env.step(None)
        elif moves:
            env.step(env.position.action_of(moves.pop(0)))
        else:
            break
    assert not moves
    return endings


@pytest.mark.parametrize("kind", GAMES)
def test_it_passes_pettingzoos_own_tests(kind, plugins):
    check(kind.split()[0], 200, **GAMES[kind])


@pytest.mark.extended
@pytest.mark.parametrize("rules", game_class("openspiel").rule_sets)
def test_every_game_of_openspiel_passes_them(rules):
    check("openspiel", 40, rules=rules)


def test_an_agent_sees_what_a_python_player_sees():
    env, random = plyworks.env("specdescent", seats=3), Random(1)
    env.reset(seed=1)
    for _ in range(9):
        position = env.position
        for seat, agent in enumerate(env.agents, start=1):
            seen = env.observe(agent)
            assert np.array_equal(seen["observation"], position.observation(seat))
            assert np.array_equal(
                seen["action_mask"], position.legal_mask() * (seat == position.seat)
            )
        env.step(position.action_of(move := random.choice(position.legal_moves)))
        assert env.position == position.after(move)


def test_a_seed_decides_the_setups_of_all_later_games():
    def starts(seed, game, **options):
        env = plyworks.env(game, **options)
        return [env.reset(seed=it) or env.position.text for it in (seed, None, None)]

    assert starts(1, "specdescent") == starts(1, "specdescent") != starts(2, "specdescent")
    assert len(set(starts(1, "chess", rules="chess960"))) == 3
    assert set(starts(1, "kamisado")) == {plyworks.position("kamisado").text}


def test_a_win_and_a_repetition_end_the_game():
    mate = finish(plyworks.env("chess"), "f3 e5 g4 Qh4")
    assert mate == [("seat_1", -1, True, False), ("seat_2", 1, True, False)]
    env = plyworks.env("chess", moves="Nf3 Nf6 Ng1 Ng8")
    assert finish(env, "Nf3 Nf6 Ng1") == []
    assert finish(env, "Nf3 Nf6 Ng1 Ng8") == [(f"seat_{it}", 0, True, False) for it in (1, 2)]


def test_a_game_that_goes_on_too_long_is_truncated(monkeypatch):
    monkeypatch.setattr("plyworks_workers.players.referee.LONGEST_GAME", 2)
    assert finish(plyworks.env("chess"), "e4 e5") == [
        (f"seat_{it}", 0, False, True) for it in (1, 2)
    ]


def test_one_of_three_seats_leaves_as_soon_as_it_is_out():
    env = plyworks.env("specdescent", armies="RS/SS/SS")
    moves = "R@a1 S@a4 S@h8 a1a4 S@a6 S@h1 a4a6"
    assert finish(env, moves) == [("seat_2", -1, True, False)]
    assert (env.agents, env.agent_selection) == (["seat_1", "seat_3"], "seat_3")
    later = plyworks.env("specdescent", position=env.position)
    later.reset()
    assert later.agents == env.agents


def test_an_illegal_action_changes_nothing():
    env = plyworks.env("kamisado", render_mode="ansi")
    env.reset()
    with pytest.raises(InputError, match="illegal action 504"):
        env.step(504)
    assert (env.agent_selection, env.render()) == ("seat_1", str(plyworks.position("kamisado")))


def test_a_game_can_be_played_before_any_reset_but_not_after_its_end():
    env = plyworks.env("chess", moves="f3 e5 g4")
    with pytest.raises(InputError, match="no agent 'player_0': choose seat_1 or seat_2"):
        env.observe("player_0")
    for action in (env.position.action_of("Qh4"), None, None):
        env.step(action)
    with pytest.raises(InputError, match="the game is over: call `reset`"):
        env.step(None)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("kamisado", {"seats": 3}, "Kamisado has 2 seats, not 3"),
        ("specdescent", {"seats": 2, "armies": "RN/MS/QS"}, "the position has 3 seats, not 2"),
        ("specdescent", {"random_setups": False}, "choose each seat's army"),
        ("kamisado", {"moves": "d1d5", "random_setups": True}, "leave those out"),
        ("chess", {"moves": "f3 e5 g4 Qh4"}, "the game is over"),
        ("chess", {"match": "long"}, "Chess has no matches"),
        ("chess", {"render_mode": "rgb_array"}, "choose ansi or human"),
        ("maze", {}, "has no numbering of its moves"),
    ],
)
def test_bad_arguments_are_refused(plugins, game, options, message):
    with pytest.raises(InputError, match=message):
        plyworks.env(game, **options)


def test_without_pettingzoo_the_message_names_the_extra():
    code = "import sys; sys.modules['pettingzoo'] = None; from plyworks import *; env('kamisado')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "install the extra plyworks[pettingzoo]" in done.stderr.splitlines()[-1]


def test_the_loop_in_the_docs_plays_a_game_to_its_end():
    page, names = (ROOT / "docs" / "arrays.md").read_text(), {}
    exec(re.findall(r"```python\n(import plyworks.*?)```", page, re.DOTALL)[0], names)
    assert names["env"].position.outcome
