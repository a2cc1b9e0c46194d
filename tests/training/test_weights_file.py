"""The weights file, and who refuses it."""

import base64
import json
from hashlib import sha256
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks import InputError, kinds
from plyworks_engine.engine import Engine
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.values.findings import Limits
from plyworks_engine.weights.file import Weights
from plyworks_engine.weights.tuning import Tuning
from tests.players.company import EXAMPLES
from tests.players.test_ugi_engine import Interface

SAMPLE = Path(__file__).parents[1] / "data/samples/specdescent-1.weights"
CONTENT = SAMPLE.read_bytes()
GAME = open_game(None, None)
ROSTER = (EXAMPLES.parent / "designer/roster.toml").read_text()


def test_a_file_of_format_1_gives_the_estimates_that_it_always_gave():
    weights, engine = Weights.read(SAMPLE), Engine(1)
    assert (weights.about.game, weights.about.seats) == ("specdescent", 2)
    assert "model-labelled" in weights.about.labels
    engine.tune(Tuning(weights))
    texts = [
        "R2RN1/M3NS3",
        "R2@b4+R+N1/M3@d6+N+S3 b12/c5 2 5",
        "Q1@a1+S@c3/B@h2+N2@f7 b123/g18 1 9",
    ]
    found = [engine.analyse(GAME.parse_position(it), "score", Limits(depth=0)) for it in texts]
    assert [it.score for it in found] == [93, 731, 802]


def test_weights_for_inputs_that_have_changed_are_refused():
    weights = Weights.read(SAMPLE)
    with pytest.raises(InputError, match="trained for other inputs"):
        Weights(weights.about._replace(inputs=1), weights.blocks).require(GAME)


@pytest.mark.parametrize("seats", [2, 3])
def test_the_shipped_weights_name_what_they_were_trained_for(seats):
    shipped = Weights.read(GAME.shipped_weights(seats))
    shipped.require(GAME, seats)
    assert Weights.from_bytes(Weights(shipped.about, shipped.blocks).content).about == shipped.about


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 600) | st.integers(0, len(CONTENT) - 1), st.binary(max_size=2), st.booleans())
def test_any_damage_is_refused(place, patch, is_cut):
    damaged = CONTENT[:place] + patch + (b"" if is_cut else CONTENT[place + 1 :])
    if damaged != CONTENT:
        with pytest.raises(InputError, match=r"damaged|not a weights file|upgrade"):
            Weights.from_bytes(damaged)


@pytest.mark.parametrize(
    "change",
    [{"seats": "2"}, {"game": None}, {"blocks": []}, {"blocks": {"outputs": [2**40, 64]}}],
    ids=str,
)
def test_a_header_that_does_not_fit_is_refused_although_its_checksum_is_right(change):
    first, header, rest = CONTENT[:-32].split(b"\n", 2)
    body = b"\n".join([first, json.dumps(json.loads(header) | change).encode(), rest])
    with pytest.raises(InputError, match="its parts do not fit"):
        Weights.from_bytes(body + sha256(body).digest())


def job(kind, content, **where):
    weights = {"weights": base64.b64encode(content).decode()}
    fields = {"game": "specdescent", "armies": "RNN/RNN"} | where
    if kind == "tournament":
        weights = {"players": [{"name": it, "depth": 1, **weights} for it in "abc"]}
    return kinds.prepare(kind, fields | weights | ({"games": 100} if kind == "selfplay" else {}))


@pytest.mark.parametrize("kind", ["analyse", "selfplay", "book", "tournament", "train"])
def test_every_job_refuses_weights_that_do_not_fit_it(kind):
    assert any(name.startswith("weights:") for name in job(kind, CONTENT).inputs)
    with pytest.raises(InputError, match=r"trained for the roster .* not for .*'with elephants'"):
        job(kind, CONTENT, roster=ROSTER)
    with pytest.raises(InputError, match="for the game 'specdescent', not kamisado"):
        job(kind, CONTENT, game="kamisado", armies=None)
    with pytest.raises(InputError, match="damaged"):
        job(kind, CONTENT[:-1])
    with pytest.raises(InputError, match="not a weights file"):
        job(kind, ROSTER.encode())
    with pytest.raises(InputError, match=r"format 2, .* upgrade Plyworks"):
        job(kind, CONTENT.replace(b"weights 1", b"weights 2"))
    if kind != "train":
        with pytest.raises(InputError, match="trained for 2 seats, not 3"):
            job(kind, CONTENT, armies="RN/RN/RN")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"Margn": 3}, "player 'a': our engine has no option 'Margn' .* did you mean 'Margin'"),
        ({"margin": 301}, "Margin must be a whole number from 0 to 300, not '301'"),
        ({"Margin": 2.5}, "must be a whole number"),
    ],
)
def test_a_players_search_parameters_are_checked(options, cause):
    players = [{"name": "a", "depth": 1, "options": options}, {"name": "b", "depth": 1}]
    with pytest.raises(InputError, match=cause):
        kinds.prepare("tournament", {"game": "specdescent", "players": players})


def test_under_ugi_weights_and_parameters_are_options():
    def info(*lines):
        return ugi.ask(*lines, "go depth 4", until="bestmove")[-2].partition(" time")[0]

    with Interface(GAME, "R2RN1/M3NS3") as ugi:
        declared = "\n".join(ugi.ask("ugi", until="ugiok"))
        assert "name Weights type string" in declared and "name Margin type spin" in declared
        usual = info()
        assert info(f"setoption name Weights value {SAMPLE}") != usual
        roster = f"setoption name Roster value {json.dumps(ROSTER)}"
        assert "trained for the roster" in ugi.ask(roster, until="info string")[-1]
        assert info("setoption name Weights value <empty>") == usual
        assert info("setoption name quota value 10") != usual
