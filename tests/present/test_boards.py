"""Labelled rows, slanted boards and boards that are a text, in a terminal and in a notebook."""

from xml.etree import ElementTree

from plyworks.present.boards import board_html, board_svg
from plyworks.present.terminal import board
from plyworks_engine.api.game import Cell, Diagram

EMPTY, STONE = Cell("#ffffff"), Cell("#ffffff", piece="x")
SLANTED = Diagram(((STONE, EMPTY), (EMPTY, EMPTY)), ("Note.",), ranks=("1", "2"), is_slanted=True)
TEXT = Diagram((), ("Note.",), text="<b> 1\n  2", moves=("<i>", "b"))


def test_a_terminal_labels_and_shifts_the_rows():
    lines = [it.rstrip() for it in board(SLANTED).plain.splitlines()]
    assert lines == ["1 [x]  .", "  2  .   .", "     a   b", "Note."]


def test_a_picture_labels_and_shifts_the_rows():
    picture = ElementTree.fromstring(board_svg(SLANTED))
    heights = {it.text: int(it.get("y")) for it in picture.findall("{*}text")}
    assert heights["1"] == heights["x"] < heights["2"]
    top_left, top_right, bottom_left, _ = (int(it.get("x")) for it in picture.findall("{*}rect"))
    assert 2 * bottom_left == top_left + top_right


def test_a_wide_board_fits_a_terminal():
    assert max(map(len, board(Diagram(((STONE,) * 19,) * 19, ("",))).plain.splitlines())) <= 80


def test_a_text_stays_text_and_has_its_moves():
    assert board(TEXT).plain == "<b> 1\n  2\nNote.\nLegal moves (2): <i> b"
    assert "&lt;b&gt; 1\n  2</pre>" in board_html(TEXT) and "&lt;i&gt; b" in board_html(TEXT)
