from tests.engine.games.specdescent.samples import play


def test_the_cells_show_each_pieces_seat_and_super_and_every_trail_as_text():
    rows = play("R2@a8+N/S@b1/B@h1 b1c3/c3/c3d4 1 0 2/2/2").diagram().rows
    shown = {
        "abcdefgh"[file] + str(8 - row): (cell.piece, cell.ground)
        for row, cells in enumerate(rows)
        for file, cell in enumerate(cells)
        if cell.piece or cell.ground
    }
    assert shown == {
        "a8": ("1:R2", ""),
        "b1": ("2:S", "1"),
        "h1": ("3:B", ""),
        "c3": ("", "123"),
        "d4": ("", "3"),
    }


def test_the_notes_show_the_turn_the_hands_and_the_supers():
    notes = play("R2@a8+N1/out/B@h1 -/-/- 3 7 1w2/0/2").diagram().notes
    assert notes[:4] == (
        "Seat 3 to move. Plies without a capture: 7 of 128.",
        "Seat 1, facing rank 8, holds N1. "
        "Supers: R2 on a8, N1 in hand (1 left, after 2 more moves).",
        "Seat 2 is out.",
        "Seat 3, facing file h, holds nothing. Supers: none.",
    )


def test_the_notes_say_how_a_game_ended():
    assert play("R@a1/out -/- 2 0").diagram().notes[0] == "Seat 1 wins (last seat left)."
    stalemate = play("S@a8/Q@h1 b7/- 1 0")
    assert stalemate.diagram().notes[0] == "Draw between seats 1 and 2 (stalemate)."
