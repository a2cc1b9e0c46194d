"""Self-play keeps the search's values for its best moves."""

import pytest

from plyworks import InputError
from plyworks.records.documents import line_of
from plyworks_engine.api.game import Variant
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits
from tests.tournaments.stage import tournament

KAMISADO = open_game(Variant("kamisado", "official"))


def self_play(**fields):
    game = {"game": "kamisado", "rules": "official"}
    return {"kind": "selfplay", **game, "games": 6, "depth": 3, **fields}


def searched(games):
    """Each move after the opening, with its position, its score and its lines."""
    for game in games:
        plies = zip(*line_of(KAMISADO, game), game["scores"], game["lines"], strict=False)
        assert len(game["lines"]) == len(game["moves"])
        assert not any(game["lines"][: game["opening_plies"]])
        yield from list(plies)[game["opening_plies"] :]


def test_one_line_stores_nothing_more(stage):
    games = stage.play(self_play(lines=1)).games()
    assert games == stage.play(self_play()).games()
    assert not any("lines" in game for game in games)


def test_the_lines_are_those_of_an_analysis(stage):
    engine = Engine()
    for move, position, score, lines in searched(stage.play(self_play(lines=3)).games()):
        found = engine.analyse(position, "score", Limits(depth=3), keep_tables=False, lines=3)
        assert lines == [[it.pv[0], it.score] for it in found.lines]
        assert lines[0] == [move, score]


def test_the_best_move_is_kept_where_variety_played_another(stage):
    engine, others = Engine(), 0
    for move, position, score, lines in searched(stage.play(self_play(variety=80)).games()):
        best = engine.analyse(position, "score", Limits(depth=3), keep_tables=False).pv[0]
        assert lines == (None if move == best else [[best, score]])
        others += move != best
    assert others > 3


def test_the_best_move_is_kept_where_a_random_ply_played_another(stage):
    players = [{"name": name, "depth": 2, "random_plies": 3} for name in "ab"]
    games = stage.play(tournament(players=players)).games()
    kept = [(move, lines) for move, _, _, lines in searched(games) if lines]
    assert len(kept) > 3
    assert all(len(lines) == 1 and lines[0][0] != move for move, lines in kept)


def test_a_match_keeps_only_moves_that_could_be_played(stage):
    plies = list(searched(stage.play(self_play(lines=2, match="standard", games=2)).games()))
    assert {"left", "right"} & {move for move, *_ in plies}
    for move, position, score, lines in plies:
        assert lines[0] == [move, score]
        assert len(lines) == len(dict(lines)) <= 2
        assert set(dict(lines)) <= set(position.legal_moves() or ("left", "right"))


def test_no_lines_are_refused(stage):
    with pytest.raises(InputError, match="lines"):
        stage.play(self_play(lines=0))
