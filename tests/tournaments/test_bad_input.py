"""Mistakes in a tournament's file, its openings or a table of results are named and refused."""

import tomllib  # noqa: TID251
from pathlib import Path

import pytest

from plyworks import InputError, kinds
from plyworks.play.duels.duel import Rival
from plyworks.stats.results_file import read_results
from plyworks.submitting.tournament_file import submit_tournament

EXAMPLES = Path(__file__).parents[2] / "examples"
PLAYERS = '[[players]]\nname = "a"\ndepth = 1\n[[players]]\nname = "b"\ndepth = 2\n'
KAMISADO = 'game = "kamisado"\n'
SPECDESCENT = 'game = "specdescent"\ndepth = 1\n'
RESULTS = "first,second,wins,draws,losses\nZoë,b,1200,3,4\nb,Zoë,5,0,6\n"


def prepare(source, **overrides):
    return submit_tournament(lambda it: kinds.prepare(it.pop("kind"), it), source, **overrides)


@pytest.fixture
def write(tmp_path):
    def written(content, name="t.toml"):
        path = tmp_path / "my files" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return written


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('gmae = "kamisado"\n' + PLAYERS, "line 1: unknown key 'gmae': did you mean 'game'?"),
        (KAMISADO + "games = 4\n" + PLAYERS, "line 2: unknown key 'games': did you mean 'pairs'?"),
        (KAMISADO + PLAYERS + "dept = 3", "line 8: player 2: unknown key 'dept': did you mean"),
        (KAMISADO + PLAYERS + "pairs = 3", "line 8: player 2: 'pairs' is a key of the tournament"),
        (KAMISADO + PLAYERS.replace("2", "0"), "line 7: player 2: depth must be at least 1"),
        (KAMISADO + PLAYERS.replace('name = "b"\n', ""), "line 5: player 2: name is missing"),
        (KAMISADO + PLAYERS.replace("depth = 2", ""), "line 6: player 'b' needs a limit"),
        (KAMISADO + PLAYERS.replace('"b"', '"a"'), "line 6: players: 'a' comes twice"),
        (KAMISADO + PLAYERS.replace("players", "player"), "line 2: unknown key 'player': did"),
        (KAMISADO + 'rules = "oficial"\n' + PLAYERS, "line 2: unknown Kamisado rules"),
        (SPECDESCENT + 'rules = "official"\n' + PLAYERS, "line 3: SpecDescent has no rule set"),
        (KAMISADO + PLAYERS.replace('"b"', "b"), "line 6: cannot read 'name = b'"),
        (KAMISADO + '[players]\nname = "a"', "begin each with [[players]]"),
        (KAMISADO, "need at least 2, and this has 0"),
        (KAMISADO + 'format = "swis"\n' + PLAYERS, "did you mean 'swiss'?"),
        (KAMISADO + "pairs = 0\n" + PLAYERS, "line 2: pairs must be at least 1"),
        (KAMISADO + 'pairs = "9"\n' + PLAYERS, "line 2: pairs must be a whole number"),
        (KAMISADO + "rounds = 3\n" + PLAYERS, "line 2: rounds is for a Swiss"),
        (KAMISADO + "seats = 3\n" + PLAYERS, "line 2: seats must be 2 in Kamisado"),
        (KAMISADO + "version = 2\n" + PLAYERS, "upgrade Plyworks"),
        (KAMISADO + 'rules = "ladder"\nmatch = "long"\n' + PLAYERS, "line 3: match is for"),
        (KAMISADO + 'openings = "random-setup"\n' + PLAYERS, "did you mean 'random-setups'?"),
        (KAMISADO + "openings = 3\n" + PLAYERS, "line 2: openings: must be a text"),
        (KAMISADO + "elo1 = 5\n" + PLAYERS, 'need format = "sprt"'),
        (KAMISADO + 'format = "sprt"\n[sprt]\nelo0 = 20\n' + PLAYERS, "must be less than elo1"),
        (KAMISADO + 'format = "sprt"\n[sprt]\nalfa = 1\n' + PLAYERS, "line 4: sprt: unknown key"),
        (KAMISADO + "max_games = 9\n" + PLAYERS, "unknown key 'max_games': did you mean 'pairs'?"),
        (KAMISADO + "[sprt]\npairs = 9\n" + PLAYERS, "line 3: sprt: 'pairs' is a key of the"),
        (
            KAMISADO + "[sprt]\nmax_pairs = 9\n" + PLAYERS,
            "line 3: sprt: 'max_pairs' may mean 'pairs'",
        ),
        (KAMISADO + "sprt = [0, 5]\n" + PLAYERS, "line 2: sprt must be a table"),
        (KAMISADO + PLAYERS + "elo1 = 5", "line 8: player 2: 'elo1' is a key of the tournament"),
        (KAMISADO + 'time = "3+2"\n' + PLAYERS, "line 2: time: '3+2' is not a number of seconds"),
        (KAMISADO + "x = " + "[" * 100_000, "nested too deeply"),
        (SPECDESCENT + 'armies = ["RRN", "QQQ"]', "line 3: armies: army QQQ: it costs 27"),
        (SPECDESCENT + 'armies = ["RRN", "NRR"]', "'RRN' comes twice"),
        (SPECDESCENT + 'roster = "no.toml"\n' + PLAYERS, "line 3: roster: cannot read"),
        (SPECDESCENT + PLAYERS + 'army = "RRN"', "player 1: army is missing"),
        (SPECDESCENT + 'armies = "RN/MS/BB"\n' + PLAYERS, "games of 3 seats need at least 3"),
    ],
    ids=lambda it: it[:40],
)
def test_a_mistake_in_the_file_is_named(write, text, message):
    with pytest.raises(InputError, match=r"t\.toml") as refusal:
        prepare(write(text))
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("openings", "message"),
    [
        ("d1d5\n\n# two\nd1d5 a8a1\n", "openings.txt, line 4: move 2: "),
        ("d1d5\nobpkyrgn/8/8 1 -\n", "openings.txt, line 2: "),
        ("d1d5\nNbpkyrgn/o7/8/8/8/8/8/1GRYKPBO 2 o\n", "line 2: the game is already over"),
        ("# nothing\n", "openings.txt: there is no position"),
    ],
)
def test_a_mistake_in_the_openings_is_named_even_if_that_line_would_not_be_played(
    write, openings, message
):
    write(openings, "openings.txt")
    with pytest.raises(InputError) as refusal:
        prepare(write(KAMISADO + 'pairs = 1\nopenings = "openings.txt"\n' + PLAYERS))
    assert message in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_read_like_clean_ones(write, encoding):
    text = KAMISADO + 'openings = "é.txt"\nformat = "Round Robin"\n' + PLAYERS
    write("d1d5\na1a2\n", "é.txt")
    clean = prepare(write(text))
    write("Openings\r\n\r\nD1-D5;\r\n a1a2 \r\n".encode(encoding), "é.txt")
    assert prepare(write(text.replace("\n", "\r\n").encode(encoding))).digest() == clean.digest()


def test_the_example_of_levels_has_the_levels_that_people_play_against():
    _, *players = tomllib.loads((EXAMPLES / "levels.toml").read_text())["players"]
    rivals = [Rival(level) for level in range(1, len(players) + 1)]
    assert players == [
        {"name": f"{it.level} {it.name}", "depth": it.depth, "variety": it.variety} for it in rivals
    ]


def test_a_file_whose_name_begins_with_a_tilde_is_read(write, monkeypatch):
    monkeypatch.chdir(write("d1d5", "~old.txt").parent)
    write(KAMISADO + 'pairs = 1\nopenings = "~old.txt"\n' + PLAYERS, "~old.toml")
    assert prepare("~old.toml").total == 2


def test_options_replace_the_files_keys(write):
    assert prepare(write(KAMISADO + "pairs = 9\n" + PLAYERS), pairs=2, seed=None).total == 4


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda it: it.name)
def test_every_example_is_accepted(path):
    # Other examples are rosters, lists of bots and a tune.
    if "game = " in path.read_text() and path.stem != "tune":
        assert prepare(path).total > 0


@pytest.mark.parametrize(
    "content",
    [
        RESULTS.replace(",", ";").replace("\n", ";;\r\n").encode("utf-8-sig"),
        ("Results, 2026\n\n" + RESULTS + "\n,,,,\n# end\n").encode("utf-16"),
        RESULTS.replace(",", " , ").replace("first", "First").replace("1200", '"1,200"'),
        RESULTS.replace("1200", "1.2E+03"),
        RESULTS.replace(",", "\t").replace("1200", "1200.0"),
        "losses,note,draws,wins,second,first\n4,x,3,1200,b,Zoë\n6,,0,5,Zoë,b\n",
    ],
)
def test_results_as_spreadsheets_save_them_read_like_clean_ones(write, content):
    assert read_results(write(content, "r.csv")) == read_results(write(RESULTS, "clean.csv"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RESULTS.replace("1200", "-1"), "line 2: wins must be a whole number"),
        (RESULTS.replace("1200", "1.5"), "line 2: wins must be a whole number"),
        (RESULTS.replace("1200", "1.000"), "could be 1 or 1000"),
        (RESULTS.replace("1200", "1,200"), "line 2: expected 5 cells"),
        (RESULTS.replace("b,Zoë", "b,b"), "line 3: 'b' cannot play against itself"),
        (RESULTS.replace("losses", "loses"), "'losses' is missing: is 'loses' meant"),
        (RESULTS.partition("\n")[2], "it has no header"),
        (RESULTS.partition("\n")[0], "it holds no games"),
    ],
)
def test_a_mistake_in_the_results_is_named(write, content, message):
    with pytest.raises(InputError, match=r"r\.csv") as refusal:
        read_results(write(content, "r.csv"))
    assert message in str(refusal.value)
