"""What a person reads of a review, and of the end of a round."""

from plyworks.cli.positions import position_view
from plyworks.inputs.where import Where
from plyworks.kinds.analysis import view as analyse
from plyworks.terminal.output import show


def reviewed(number, score=5, threw_win=False, undecided=False):
    estimate = {"proved": None, "plies": None}
    played = {"number": number, "seat": 1, "move": "d1d5", "threw_win": threw_win, "score": score}
    played["undecided"] = undecided
    entry = {"line": 1, "best_move": "d1d5", "score": 9, "pending": False}
    entry["position"] = Where("kamisado").reached().text
    return entry | estimate | {"played": played | estimate}


def review_text(capsys, *entries):
    about = {"game": "kamisado", "search": "score"}
    show(*analyse.present(about | {"positions": list(entries), "thrown_wins": []}))
    return capsys.readouterr().out


def test_the_best_move_is_called_so_although_its_two_searches_differ(capsys):
    assert " best\n" in review_text(capsys, reviewed(1))


def test_an_unfinished_review_clears_nobody(capsys):
    text = review_text(capsys, reviewed(1), reviewed(2, score=None))
    assert "not valued yet" in text
    assert "No win" not in text


def test_an_undecided_move_is_named_beside_one_that_threw_a_win(capsys):
    text = review_text(capsys, reviewed(1, undecided=True), reviewed(2, threw_win=True))
    assert "Move 1 is undecided" in text and "threw the win away with move 2" in text


def test_each_round_of_a_match_is_reviewed_apart(capsys):
    assert review_text(capsys, reviewed(1), reviewed(2), reviewed(1)).count("No win") == 2


def test_a_long_list_is_cut_between_games(capsys, monkeypatch):
    monkeypatch.setattr(analyse, "_LONGEST_LIST", 1)
    text = review_text(capsys, reviewed(1), reviewed(2, threw_win=True), reviewed(1))
    assert "threw the win away with move 2" in text
    assert "and 1 more" in text


def test_the_end_of_an_official_round_shows_its_points():
    position = "g6p/6o1/4k+++y1B/N+++3r3/3P4/1G+2b3/1Y+++n+2RO++1/5K+++2 2 n"
    ended = Where("kamisado", "official", position=position, moves="c2c1").reached()
    assert "The round scores 2 points." in position_view(ended)
