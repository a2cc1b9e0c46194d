"""The Python interface: positions, NumPy, types, pandas and what a notebook draws."""

import inspect
import pickle
import subprocess
import sys
import types
import typing
from xml.etree import ElementTree

import numpy as np
import pandas
import pytest
from typing_extensions import is_typeddict

import plyworks
from plyworks import Client, InputError, kinds, results
from plyworks.jobs.option_help import keys_of
from plyworks.kinds import KINDS
from tests.support.reference import DATA

ROSTER = DATA.parents[1] / "examples" / "designer" / "roster.toml"
METHODS = {"book": "build_book", "league": "create_league"}
MARKUP = "<img src=x>&"


def test_positions_need_neither_a_cluster_nor_numba_nor_pandas(tmp_path):
    script = (
        "import sys, plyworks\n"
        "print(len(plyworks.position('kamisado').after('d1d5').legal_moves))\n"
        f"print(plyworks.Book({str(DATA / 'samples' / 'kamisado.book')!r}).probe()['in_book'])\n"
        "print({'numba', 'pandas', 'IPython'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["8", "True", "set()"], done.stderr


def test_a_position_is_a_value():
    start = plyworks.position("kamisado", match="standard")
    after = start.after(["Blue Right 1 Red", "f8g7"])
    assert after == plyworks.position("kamisado", position=start.text, moves="g1h2 f8g7") != start
    assert start.words("g1h2 f8g7") == ["Blue Right 1 Red", "Red Left 1 Brown"]
    assert (after.seat, after.outcome, after.match["target"]) == (1, None, 3)
    own = plyworks.position("specdescent", roster=ROSTER, armies="EEE/RNS", moves="E@d4")
    assert pickle.loads(pickle.dumps([after, own])) == [after, own]
    assert plyworks.position("specdescent", position=own) == own


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"moves": "d1d5 d1d2"}, "move 2: illegal move"),
        ({"moves": [1, 2]}, "moves must be a text or a list"),
        ({"position": 5}, "position must be a text"),
        ({"position": plyworks.position("kamisado"), "rules": "official"}, "is for the rules"),
    ],
)
def test_a_wrong_position_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        plyworks.position("kamisado", **arguments)


@pytest.mark.parametrize("kind", KINDS)
def test_every_option_of_every_job_is_a_keyword(kind):
    parameters = inspect.signature(getattr(Client, METHODS.get(kind, kind))).parameters
    if "source" in parameters:  # Its keys are a file's, and any keyword replaces one.
        assert parameters["overrides"].kind is inspect.Parameter.VAR_KEYWORD
    else:
        wanted = {key.argument for key in keys_of(kinds.find(kind).specification)}
        assert wanted - set(parameters) == set(), "name these in the method's signature"


def has_type(value, kind):
    """Keys that a type does not name are allowed, since releases add them."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if is_typeddict(kind):
        hints = typing.get_type_hints(kind)
        wrong = [it for it in hints if it in value and not has_type(value[it], hints[it])]
        assert type(value) is dict and not wrong and not kind.__required_keys__ - set(value), kind
        return True
    if origin in (types.UnionType, typing.Union):
        return any(has_type(value, it) for it in inner if (value is None) == (it is type(None)))
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        return type(value) is origin and all(has_type(it, inner[-1]) for it in items)
    if origin is typing.Literal:
        return value in inner
    return kind is typing.Any or type(value) in ((int, float) if kind is float else (kind,))


def drawn(thing):
    return ElementTree.fromstring(f"<body>{thing._repr_html_().replace('<br>', ' ')}</body>")


def test_an_analysis_from_numpy_into_pandas_and_a_notebook(cluster):
    start = plyworks.position("kamisado", rules="official", moves="d1d5")
    options = {"depth": np.int64(3), "all_moves": np.True_, "priority": np.int8(1)}
    job = cluster.client.analyse("kamisado", positions=[start, start.after("a8a7")], **options)
    assert has_type(job.result(), results.AnalysisResult) and job.result()["rules"] == "official"
    frame, moves = job.to_pandas(), plyworks.to_pandas(job.result(), "moves")
    assert list(frame.depth) == [3, 3] and frame.position[0] == start.text
    assert sorted(moves[moves.line == 1].move) == sorted(start.legal_moves)
    again = cluster.client.analyse("kamisado", positions=frame.position[:1], nodes=np.int32(50))
    assert len(again.extend(nodes=np.uint16(9)).result()["positions"]) == 1
    assert len(drawn(again).findall(".//{*}circle")) == 32
    positions, *of_moves = (len(it) for it in drawn(job).iter("tbody"))
    assert positions == 2 and sum(of_moves) == len(moves)
    with pytest.raises(InputError, match="no table 'standings': choose from positions"):
        job.to_pandas("standings")
    with pytest.raises(InputError, match="depth must be a whole number"):
        cluster.client.analyse("kamisado", depth=np.float64(2.5))


def test_a_reviewed_match_has_its_type(cluster):
    where = {"match": "long", "moves": np.array(["d1d5", "a8a4", "d5a8", "left"])}
    job = cluster.client.analyse("kamisado", **where, review=True, depth=2, notation="players")
    assert has_type(job.result(), results.AnalysisResult)
    assert list(job.to_pandas().played_move) == list(where["moves"])
    assert "Yellow Forward 4 Orange" in job._repr_html_()


def test_games_have_types_tables_and_plots_in_which_names_stay_text(cluster):
    players = [{"name": MARKUP, "depth": np.int64(2)}, {"name": "other", "depth": 1}]
    for form, title in (("round-robin", "Ratings"), ("sprt", "Log-likelihood")):
        keys = {"game": "kamisado", "format": form, "players": players}
        job = cluster.client.tournament(keys, pairs=np.int64(3))
        assert has_type(job.result(), results.TournamentResult)
        page = drawn(plyworks.show(job.result()))
        assert MARKUP in [it.text for it in page.iter("td")]
        assert page.find(".//{*}svg").get("aria-label").startswith(title)
    assert set(job.to_pandas().name) == {MARKUP, "other"} and len(job.to_pandas("games")) == 6
    assert has_type(list(job.games()), list[results.GameRecord])
    assert cluster.client.replay(job, np.int64(0)).result()["identical"]
    played = cluster.client.selfplay("kamisado", games=np.int32(2), depth=1)
    assert has_type(played.result(), results.SelfPlayResult) and played.to_pandas().games[0] == 2


def test_books_have_types_and_tables(cluster, tmp_path):
    job = cluster.client.build_book("kamisado", moves="d1d5 a8a3", positions=np.int64(3))
    assert has_type(job.result(), results.BookResult) and "<table>" in job._repr_html_()
    job.save_book(tmp_path / "small.book")
    with plyworks.Book(tmp_path / "small.book") as book:
        found = book.probe(moves=["d1d5", "a8a3"])
        assert has_type(found, results.Probe) and book.verify()["ok"] and found["position"] in book
        assert plyworks.to_pandas(found).move[0] == found["best_move"]
        assert isinstance(frame := plyworks.to_pandas(book.entries()), pandas.DataFrame)
        assert len(frame) == len(book) == 3
