"""Plug-ins that follow the docs work: today's docs/games.md, and that of commit 6973dea."""

import inspect
import re
import sys
from random import Random

import pytest

from plyworks_engine import referee
from plyworks_engine.api.match_position import MatchPosition
from plyworks_engine.api.replay import replay_moves
from plyworks_engine.conformance import check_game
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.referee import (
    Armies,
    ChessFiles,
    Encodable,
    Game,
    InputError,
    Inputs,
    Matches,
    Narration,
    Pi2c,
    Position,
    Rounds,
    ThreeSeats,
    Trainable,
    Variant,
)
from tests.support.plugins import ROOT, forget_plugins, install

PAGE = (ROOT / "docs" / "games.md").read_text()
CAPABILITIES = (
    ThreeSeats,
    Matches,
    Rounds,
    Armies,
    Narration,
    ChessFiles,
    Trainable,
    Encodable,
    Pi2c,
)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Installs games, by their entry points, for one test."""

    def install_here(games):
        install(tmp_path, games, package="documented")
        monkeypatch.syspath_prepend(ROOT / "tests" / "games" / "plugins")
        monkeypatch.syspath_prepend(tmp_path)

    yield install_here
    forget_plugins()
    for name in [it for it in sys.modules if it.startswith("tic_tac_toe")]:
        del sys.modules[name]


def failures(*starts):
    verdicts = list(check_game(starts, plies=100))
    assert len(verdicts) > 8
    return [it for it in verdicts if it.status == "failed"]


def solve(position):
    finding = Engine(table_mb=1).analyse(position, "solve")
    return finding.proved, finding.plies


@pytest.mark.parametrize("has_kernel", [False, pytest.param(True, marks=pytest.mark.extended)])
def test_the_game_on_the_page_plays_tic_tac_toe(tmp_path, installed, has_kernel):
    files = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.DOTALL))
    if has_kernel:
        files["tic_tac_toe/referee.py"] += "\n    " + re.search("^kernel = .*", PAGE, re.M)[0]
    (tmp_path / "tic_tac_toe").mkdir()
    for name, source in (files | {"tic_tac_toe/__init__.py": ""}).items():
        (tmp_path / name).write_text(source)
    installed(
        referee.parse_toml(files["pyproject.toml"])["project"]["entry-points"]["plyworks.games"]
    )

    start = open_game(Variant("tic-tac-toe")).start()
    assert start.game.has_kernel_for("solve") == has_kernel
    assert failures(start) == []
    assert Engine(table_mb=1).perft(start, 4) == 9 * 8 * 7 * 6
    assert solve(start.after("b2").after("b1")) == ("win", 5)
    assert solve(start.after("b2").after("a1"))[0] == "draw"


@pytest.mark.parametrize(
    "subject", [Game, Position, referee.Match, referee.Encoding, *CAPABILITIES]
)
def test_the_page_gives_every_method_with_its_parameters(subject):
    for name, member in vars(subject).items():
        if isinstance(member, property):
            assert re.search(f"`{name}[:`]", PAGE)
        elif name[0] != "_" and inspect.isroutine(member):
            parameters = inspect.signature(getattr(subject, name)).parameters
            written = re.search(rf"\| `{name}\((.*?)\) ->", PAGE)
            assert written, name
            assert re.findall(r"(\w+):", written[1]) == [it for it in parameters if it != "self"]


def test_the_released_examples_referee_works_unchanged(installed, monkeypatch):
    installed({"four-in-a-row": "released_example:FourInARow"})
    game = open_game(Variant("four-in-a-row", "5x4"))
    assert game.has_kernel_for("solve")
    assert Trainable.of(game).inputs() == Inputs(258, outputs=2, scale=200)
    assert Trainable.of(game).shipped_weights(2) is None
    assert Trainable.of(game).training_setup(Random(0), 2) == game.start()

    monkeypatch.setattr(type(game), "has_kernel_for", lambda *_: False)  # It saves compiling.
    assert failures(game.start()) == []
    *_, (_, position) = replay_moves(game.start(), "2233")
    assert solve(position) == ("win", 3)


def test_a_released_plugin_with_three_seats_and_matches_works_unchanged(installed):
    installed({"race": "released_race:Race"})
    game = open_game(Variant("race", "7"))
    start, of_three = game.start(), game.random_setup(Random(0), 3)
    assert failures(start, of_three) == []
    assert (start.is_quiet(), start.is_fair_after(start), game.opening_plies(2)) == (True, True, 1)
    assert [it.seats for _, it in replay_moves(of_three, "1 1", [(1, 2)])] == [3, 2, 2]

    round_and_more = "2 2 2 1 again 1"
    assert list(replay_moves(start, round_and_more, across_rounds=True))[-1][1].text == "6/2/2"
    match = MatchPosition(Matches.of(game).begin_match("short", start))
    assert list(replay_moves(match, round_and_more))[-1][1].text == "short 0-1 2 6/2/2"


def test_what_a_game_leaves_out_of_a_capability_has_its_default(installed):
    installed({"race": "released_race:Race"})
    game = open_game(Variant("race", "7"))
    start = game.start()
    assert Rounds.of(start).winning_points(1) == [1]
    assert Rounds.of(start).playing_for(1, 1) is start
    assert ThreeSeats.of(start).rotated(1) is None
    assert Narration.of(start).players_notation("2") == "2"
    with pytest.raises(InputError, match="race has no armies"):
        Armies.of(game).read_army("RN", 2)
    with pytest.raises(InputError, match="PI2C does not have race"):
        Pi2c.of(game).pi2c()


def test_a_plugin_reaches_a_default_without_inheriting_its_capability():
    class Board(Position):
        text = outcome = legal_moves = after = diagram = None

        def players_notation(self, move):
            return super().players_notation(move) + ("!" if self.is_push(move) else "?")

    class Plain(Game):
        title, parse_position = "Plain", None

        def begin_match(self, length, position):
            return super().begin_match(length, position)

    assert Narration.of(Board()).players_notation("a1") == "a1?"
    with pytest.raises(InputError, match="Plain has no matches"):
        Matches.of(Plain(Variant("plain"))).begin_match("short", Board())
