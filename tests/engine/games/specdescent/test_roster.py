import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyworks_engine.games import open_game as open_variant
from plyworks_engine.games.specdescent.betza import parse_pattern
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.games.specdescent.roster import RosterError, parse_roster
from tests.engine.games.specdescent.samples import FAIRY, FAIRY_ROSTER, GAME, fuzz

ELEPHANT = '[[pieces]]\nletter = "E"\nname = "Éléphant"\nprice = 3\nmoves = "FA"\nsupers = ["W"]\n'
WAZIR = '[[pieces]]\nletter = "W"\nprice = 1\nmoves = "W"\n'


@pytest.mark.parametrize(
    "row",
    [
        "S Silver 2 FfW W WfR3 WfR",
        "N Knight 3 N W WF WFC",
        "B Bishop 3 B W WD WDN",
        "R Rook 5 R F FA FAN",
        "M Mage 7 BN D DW DWZ",
        "Q Queen 9 RB D DA DAN",
    ],
)
def test_the_default_roster_has_the_documented_pieces(row):
    letter, name, price, *patterns = row.split()
    kind = GAME.roster.types[letter]
    assert (kind.name, kind.price) == (name, int(price))
    assert [kind.moves, *kind.supers] == [parse_pattern(text) for text in patterns]


def test_a_game_names_its_roster_and_reopens_from_its_variant():
    assert FAIRY.describe() == {"roster": {"name": "fairy", "hash": FAIRY.roster.hash}}
    assert open_variant(GAME.variant) == GAME != FAIRY


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + (ELEPHANT + WAZIR).replace("\n", "\r\n"),
        (ELEPHANT + WAZIR).replace("\n", " \t\r  ").replace(" = ", "\xa0= "),
        "# Mine\nversion = 1\nname = 'other'\n\n" + WAZIR + ELEPHANT,
        ELEPHANT.replace('"FA"', '" A F1"').replace('"E"', '" e "').replace("Élé", "Oli") + WAZIR,
    ],
)
def test_formatting_names_and_order_leave_the_identity_alone(text):
    assert open_game(None, text).identity == open_game(None, ELEPHANT + WAZIR).identity


@pytest.mark.parametrize(
    ("old", "new"), [('"FA"', '"FfA"'), ("3", "4"), ('["W"]', '["W", "D"]'), ('"E"', '"X"')]
)
def test_a_change_of_moves_price_super_or_letter_changes_the_identity(old, new):
    changed = open_game(None, ELEPHANT.replace(old, new))
    assert changed.identity != open_game(None, ELEPHANT).identity


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"no pieces are listed: begin each with a \[\[pieces\]\]"),
        ("pieces = [1]", "no pieces are listed"),
        ("version = 2\nboard = 10\n" + WAZIR, "version 2.* upgrade Plyworks"),
        ("version = true\n" + WAZIR, "write version = 1"),
        (WAZIR.replace("pieces", "piece"), "unknown key 'piece': did you mean 'pieces'"),
        (WAZIR + ELEPHANT.replace("price", "Prise"), r"'Éléphant' \(from line 5\).* mean 'price'"),
        (WAZIR + "colour = 1", "unknown key 'colour': the keys are letter, name"),
        (WAZIR.replace('moves = "W"', ""), "piece 'W'.* 'moves' is missing: add a line"),
        (WAZIR.replace('moves = "W"', "moves = W"), "line 4: cannot read .* put text in quotes"),
        (WAZIR + WAZIR, "from line 5.* the letter W already belongs"),
        (ELEPHANT.replace('"E"', '"EL"'), "'letter' is 'EL': use one letter"),
        (ELEPHANT.replace("3", "2.5"), "'price' is 2.5: use a whole number"),
        (ELEPHANT.replace("3", "0"), "'price' is 0"),
        (ELEPHANT.replace('"FA"', '"pR"'), "'Éléphant'.* 'moves': unsupported Betza pattern 'pR'"),
        (ELEPHANT.replace('["W"]', '["W", "U"]'), "'supers' level 2: .*'U' is not an atom"),
        (ELEPHANT.replace('["W"]', '"W"'), "'supers' is 'W': list up to 3 patterns"),
        (ELEPHANT.replace('["W"]', '["W", "W", "W", "W"]'), "list up to 3 patterns"),
        (ELEPHANT.replace("Éléphant", "e" * 61), "1 to 60 printable characters"),
        pytest.param(WAZIR * 27, "27 pieces: keep at most 26", id="too many"),
        pytest.param("#" * 100_001, "the limit is 100,000", id="too long"),
        pytest.param("pieces = " + "[" * 5_000, "nested too deeply", id="too deep"),
    ],
)
def test_a_bad_roster_is_refused_with_the_place_and_the_remedy(text, message):
    with pytest.raises(RosterError, match=f"^roster: .*{message}"):
        parse_roster(text)


@fuzz
@given(
    st.integers(0, len(FAIRY_ROSTER)),
    st.integers(0, 12),
    st.text(max_size=3) | st.sampled_from(["[]", "{}", "1", "true", '""', "\n", "2020-01-01"]),
)
def test_a_damaged_roster_is_refused_or_still_has_usable_pieces(start, length, patch):
    try:
        roster = parse_roster(FAIRY_ROSTER[:start] + patch + FAIRY_ROSTER[start + length :])
    except RosterError:
        return
    assert roster.types
    assert all(kind.moves and kind.price > 0 for kind in roster.types.values())
