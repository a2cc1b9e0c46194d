"""No row of a CSV file is dropped, and no name is misread."""

import pytest

from plyworks.inputs.lists import ListReader, count_entries
from plyworks.stats.results_file import read_results
from plyworks_engine.api.game import Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game


@pytest.fixture
def read(tmp_path):
    def read(rows, encoding="utf-8"):
        (tmp_path / "r.csv").write_text("first,second,wins,draws,losses\n" + rows, encoding)
        return read_results(tmp_path / "r.csv")

    return read


def moves_in(text):
    reader = ListReader(open_game(Variant("kamisado")), [])
    return [line.moves for _, line in reader.read(text)]


def test_a_name_may_begin_with_a_hash(read):
    names, rows = read("#1 Anna,Ben,3,1,2\n# A remark\n#N/A,Ben,1,0,0\n")
    assert names == ["#1 Anna", "Ben", "#N/A"]
    assert [it.games for it in rows] == [6, 1]


@pytest.mark.parametrize("row", ["#N/A,Ben", "#N/A,Ben,,,", "#N/A,Ben,#N/A,#N/A,#N/A"])
def test_a_broken_row_that_begins_with_a_hash_is_named(read, row):
    with pytest.raises(InputError, match="line 3"):
        read(f"Anna,Ben,3,1,2\n{row}\n")


@pytest.mark.parametrize("other", ["anna lee", "Anna  Lee", "AnnaLee", "\uff21nna Lee"])
def test_names_that_differ_only_in_case_or_spacing_are_ambiguous(read, other):
    with pytest.raises(InputError, match=r"line 3: .* and 'Anna Lee' on line 2 differ only"):
        read(f"Anna Lee,Ben,3,1,2\nBen,{other},1,0,0\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_unicode_is_read_exactly(read, encoding):
    assert read("Łukasz,Zoë,3,1,2\n", encoding)[0] == ["Łukasz", "Zoë"]


@pytest.mark.parametrize(("name", "encoding"), [("Łukasz", "cp1250"), ("Zoë", "cp1252")])
def test_a_code_page_is_refused_and_never_guessed(read, name, encoding):
    with pytest.raises(InputError, match=r"on line 2\): save it as UTF-8"):
        read(f"{name},Ben,3,1,2\n", encoding)


@pytest.mark.parametrize("last", ["#2", "two"])
def test_a_table_of_positions_keeps_rows_that_begin_with_a_hash(last):
    text = f"name,moves\n#1,d1d5\n# A remark\n{last},a1a2\n"
    assert moves_in(text) == [["d1d5"], ["a1a2"]]
    assert count_entries(text) >= 2


@pytest.mark.parametrize(
    "text", ["moves,name\nd1d5,a\n#N/A,b\n", "name,moves\na,d1d5\n#N/A,#N/A\n"]
)
def test_a_spreadsheets_error_in_place_of_moves_is_named(text):
    with pytest.raises(InputError, match="line 3: '#N/A' is no position"):
        moves_in(text)
