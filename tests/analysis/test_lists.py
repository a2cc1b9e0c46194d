"""Lists from programs, and people's files: titles, columns and score sheets."""

from random import Random

import pytest

from plyworks import InputError, kinds
from plyworks.inputs.lists import ListReader
from plyworks.inputs.where import Where
from plyworks.submitting.request import Request

KAMISADO = Where("kamisado").open_game()
POSITION = "ob1ky1g1/1p3rNG/8/8/Y7/7n/7O/2R1KPB1 2 y"


def read(given, game=KAMISADO, wants_games=False):
    notes = []
    lines = ListReader(game, notes, wants_games=wants_games).read(given)
    return [(number, " ".join(line.moves)) for number, line in lines], notes


@pytest.mark.parametrize("price", [1, 5])  # At 5, only three seats can afford an army.
def test_a_list_is_read_with_a_roster_that_has_none_of_the_usual_pieces(price):
    roster = f'[[pieces]]\nletter = "X"\nprice = {price}\nmoves = "WA"\n'
    game = Where("specdescent", None, roster).open_game()
    lines, notes = read("My openings\nXX/XX/XX X@d4\n", game)
    assert lines == [(2, "X@d4")] and "My openings" in notes[0]


def test_each_item_of_a_list_is_one_entry():
    assert read(["", "d1d5  # mine", "", "a1a2"]) == (
        [(1, ""), (2, "d1d5"), (3, ""), (4, "a1a2")],
        [],
    )


@pytest.mark.parametrize("first", ["dld5", "My openings", "# a remark", "position,remark"])
@pytest.mark.parametrize(
    ("kind", "key", "more"),
    [("analyse", "positions", {}), ("book", "roots", {}), ("selfplay", "openings", {"games": 1})],
)
def test_a_list_has_no_title(kind, key, more, first):
    with pytest.raises(InputError, match=f"{key}, line 1"):
        kinds.prepare(kind, {"game": "kamisado", key: [first, "a1a2"], **more})
    titled = kinds.prepare(kind, {"game": "kamisado", key: "Mine\n\na1a2\n", **more})
    assert titled.settings["input_notes"] == ["line 1 was passed over as a title: 'Mine'"]


def test_an_open_file_is_still_a_file(tmp_path):
    (tmp_path / "file").write_text("Mine\n\nd1d5\n\n")
    with (tmp_path / "file").open() as file:
        assert read(Request("analyse", {"positions": file}).fields["positions"])[0] == [(3, "d1d5")]


@pytest.mark.parametrize(
    "first",
    ["dld5", "dldS", "did5", "dl-dS", "1. dld5", "dd5", "Brown Foward 4", "Brwn Forward four",
     "obpkyrgn 8 8 8 8 8 8 NGRYKPBO 1 -", "obpkyrgn\\8\\8\\8\\8\\8\\8\\NGRYKPBO"],
)  # fmt: skip
def test_a_first_line_that_is_nearly_play_is_an_error(first):
    with pytest.raises(InputError, match=r"line 1: .*begin it with #"):
        read(f"{first}\na1a2\n")


@pytest.mark.parametrize("title", ["file", "Club night 12/03/2026", "Spring/Summer", "Blue team"])
@pytest.mark.parametrize(("game", "line"), [("kamisado", "a1a2"), ("specdescent", "RRN/MNS R@d4")])
def test_a_title_is_reported(game, line, title):
    entries, [note] = read(f"{title}\n{line}\n", Where(game).open_game())
    assert entries == [(2, line.split()[-1])] and repr(title) in note


@pytest.mark.parametrize(
    "table",
    [
        'moves,remark\nd1d5 a8a7,"sharp, and #1"\na1a2,d1d5 is better\n',
        'Name;Moves;\nMain;"d1d5, a8a7";\nQuiet;a1a2;\n;;\n',
        "#\tOpening\tNotes\n1\td1d5 a8a7\tsharp\n2\ta1a2\t\n",
        "Zug, Bemerkung\nd1d5 a8a7, gut\na1a2, schlecht\n",
        "position,moves,remark\n,d1d5 a8a7,\nobpkyrgn/8/8/8/8/8/8/NGRYKPBO 1 -,a1a2,quiet\n",
    ],
)
def test_a_table_gives_its_column_of_moves(table):
    entries, [note] = read(table)
    assert entries == [(2, "d1d5 a8a7"), (3, "a1a2")] and "line 1 is a header" in note


def test_a_column_of_answers_is_not_played_and_a_remark_may_take_two_lines():
    table = f'Puzzles\nposition,best,remark\n{POSITION},d8d7,"one\ntwo"\n{POSITION},d8d6,\n'
    assert read(table)[0] == [(3, ""), (5, "")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("moves,remark\nd1d5,a8a7,good\n", "line 2: this row has more cells"),
        ("moves,remark\nd1d5,\n,forgotten\n", "line 3: this row has nothing under 'moves'"),
        ('moves,remark\nd1d5,"open\na1a2,\n', "line 2: .*quotes"),
        ("moves,remark\ndld5,typo\na1a2,\n", "line 2: move 1: cannot read"),
        ("name,moves\nMain,dld5\nQuiet,a1a2\n", "line 2: move 1: cannot read"),
        ("Name;Zug\nMain;dld5\nQuiet;a1a2\n", "line 2: move 1: cannot read move 'dld5'"),
        ("moves,remark\n,forgotten\nd1d5,\n", "line 2: this row has nothing under 'moves'"),
        ("Openings, mine\nd1d5, a8a9\n", "line 2: move 2"),
        ("d1d5\na8a7\nc1c9\n", "line 3: move 1: cannot read"),
        ("e1e7 b8g3 a8a1\n", "move 3: after a forced pass, illegal move 'a8a1'"),
    ],
)
def test_a_doubtful_row_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("seed", range(40))
def test_a_score_sheet_is_one_game_however_it_is_kept(seed):
    random, position, moves, written = Random(seed), KAMISADO.start(), [], []
    while not position.outcome:
        moves.append(random.choice(position.legal_moves()))
        if moves[-1] != "pass" or seed % 5 == 0:
            written.append(position.players_notation(moves[-1]) if seed % 2 else moves[-1])
        position = position.after(moves[-1])
    width, form = random.choice([1, 2]), random.choice(["{1}", "{0}. {1}", "{0},{1}"])
    rows = [", ".join(written[at : at + width]) for at in range(0, len(written), width)]
    sheet = "".join(form.format(*it) + "\n" for it in enumerate(rows, start=1))
    entries, notes = read(f"{sheet}\n{sheet}", wants_games=True)
    assert entries == [(1, " ".join(moves)), (len(rows) + 2, " ".join(moves))]
    assert notes[0] == f"lines 1 to {len(rows)} were read as one game"


def test_first_moves_that_could_follow_each_other_stay_a_list_unless_games_are_wanted():
    text = "Brown Forward 1\nPurple Forward 2\n"
    assert read(text)[0] == [(1, "a1a2"), (2, "f1f3")]
    assert read(text, wants_games=True)[0] == [(1, "a1a2 c8c6")]


@pytest.mark.parametrize(
    "text", ["moves,remark\nd1d5 a8a7,right idea\n", "Week3 left side\nd1d5\n"]
)
def test_a_remark_or_a_title_does_not_choose_the_rules(text):
    submission = kinds.prepare("analyse", {"game": "kamisado", "positions": text})
    assert submission.settings["about"]["rules"] == "ladder"


def test_the_command_tells_what_it_passed_over(cluster, tmp_path):
    (tmp_path / "mine.csv").write_text("For Friday\nmoves;remark\nd1d5;sharp\n")
    done = cluster.run("analyse", "kamisado", "--depth", 1, "--file", tmp_path / "mine.csv")
    assert "line 1 was passed over as a title: 'For Friday'" in done.stderr
    assert "passed over 'remark'" in done.stderr
