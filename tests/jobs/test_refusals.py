"""A refused value is named in plain words, and at its own key."""

import re
from random import Random

import pytest

from plyworks import InputError, kinds
from plyworks.kinds.tournament.specification import Entrant
from tests.play.helpers import WON

PLAYERS = [{"name": "a", "depth": 1}, {"name": "b", "depth": 1}]
TOURNAMENT = {"game": "kamisado", "players": PLAYERS}
TUNE = {"game": "specdescent", "players": PLAYERS[:1]}
MARGIN = {"name": "Margin", "start": 5, "min": 0, "max": 9}
THEIR_WORDS = re.compile(
    r"validation|should|a valid|or equal|instance|dictionary|Input|\[key\]|: str\b|another kind"
)


def refusal_of(kind, fields):
    found = kinds.find(kind)
    with pytest.raises(InputError) as caught:
        found.prepare(found.specification.check(fields))
    return caught.value


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"players": PLAYERS * 251}, "players must have at most 500 entries, not 502"),
        ({"name": "x" * 1001}, "name must have at most 100 characters, not 1,001"),
        ({"name": ""}, "name must have at least 1 character, not 0"),
        ({"pairs": 10**9}, "pairs must be at most 500,000,000, not 1000000000"),
        ({"pairs": 1.5}, "pairs must be a whole number, not 1.5"),
        ({"log": "yes"}, "log must be true or false, not 'yes'"),
        ({"adjudication": 3}, "adjudication must be a table, not 3"),
        ({"sprt": {"alpha": 0.5}}, "sprt: alpha must be less than 0.5, not 0.5"),
    ],
)
def test_a_broken_rule_is_said_plainly(fields, message):
    assert str(refusal_of("tournament", TOURNAMENT | fields)) == message


def test_no_key_of_any_kind_is_refused_in_the_librarys_words():
    random, refused = Random(30), 0
    values = [-1, 0, 10**30, 1.5, float("inf"), "", "x" * 5000, True, [], [[]], {}, {"a": []}, b""]
    models = [(kinds.find(it).specification, {"game": "kamisado"}) for it in kinds.KINDS]
    for model, usual in [*models, (Entrant, {"name": "a"})]:
        for key in model.model_fields:
            for value in random.sample(values, 6):
                try:
                    model.check(
                        {k: it for k, it in usual.items() if k in model.model_fields} | {key: value}
                    )
                except InputError as error:
                    refused += 1
                    assert not THEIR_WORDS.search(str(error)), (model, key)
    assert refused > 500


@pytest.mark.parametrize(
    ("kind", "fields", "key"),
    [
        ("tune", TUNE | {"parameters": [MARGIN | {"name": "Margn"}]}, ("parameters", 0, "name")),
        ("tune", TUNE | {"parameters": [MARGIN | {"max": 999}]}, ("parameters", 0, "max")),
        ("tournament", TOURNAMENT | {"format": "sprt", "sprt": {"elo0": 20}}, ("sprt", "elo0")),
        ("tournament", TOURNAMENT | {"format": "sprt", "elo1": -5}, ("elo1",)),
        ("tournament", TOURNAMENT | {"moves": WON}, ("moves",)),
        ("train", {"game": "kamisado", "moves": WON}, ("moves",)),
        ("book", {"game": "kamisado", "moves": WON}, ("moves",)),
        ("book", {"game": "kamisado", "base": "AAAA"}, ("base",)),
        ("analyse", {"game": "kamisado", "positions": "# none\n"}, ("positions",)),
        ("analyse", {"game": "kamisado", "engine": 3}, ("engine",)),
    ],
)
def test_a_refusal_names_the_key_at_fault(kind, fields, key):
    assert refusal_of(kind, fields).key == key
