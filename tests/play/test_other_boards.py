"""Chess and OpenSpiel's games in headless Chromium: on the analysis board, and in a report."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from plyworks.inputs.where import Where
from tests.play.test_browser import PHONE, await_moves, button, fits_the_screen, square

pytestmark = pytest.mark.extended


def open_board(page, **where):
    page.goto(f"/#/analysis?{urlencode(where)}")


def click(page, *names):
    for name in names:
        square(page, name).click()


def expect_piece(page, name, piece):
    expect(square(page, name)).to_have_accessible_name(f"{name}, {piece}")


def test_othellos_values_and_clicks_land_on_the_squares_that_its_moves_name(page):
    open_board(page, game="openspiel", rules="othello")
    expect(page.locator(".ranks")).to_have_text("12345678")
    expect(page.locator(".square .value")).to_have_count(4)
    valued = "all => all.flatMap((it, at) => it.querySelector('.value') ? [at] : [])"
    assert page.locator(".square").evaluate_all(valued) == [19, 26, 37, 44]  # The library's.
    page.locator(".square").nth(19).click()
    expect(page.locator(".move-list")).to_have_text("1d3")
    expect_piece(page, "d4", "x")


def test_any_game_string_is_opened_and_a_text_board_is_played_by_its_list(server, open_page):
    page = open_page(server.url, **PHONE)
    open_board(page, game="openspiel")
    page.get_by_label("Other rules").fill("backgammon")
    button(page, "Open").tap()
    expect(page.get_by_text("it has chance")).to_be_visible()
    page.get_by_label("Other rules").fill("Nim(pile_sizes=1; 2)")
    button(page, "Open").tap()
    expect(page.locator(".board-text")).to_have_text("(0): 1 2")
    page.locator(".move-choice", has_text="pile2_take2").tap()
    expect(page.locator(".board-text")).to_have_text("(1): 1 0")
    page.get_by_label("Type a move").fill("pile1_take1")
    button(page, "Play").tap()
    expect(page.locator(".status")).to_have_text("Seat 1 has won.")
    assert fits_the_screen(page)


def test_a_pawn_is_promoted_by_choice_and_kings_castle_in_both_rule_sets(page):
    open_board(page, game="chess", position="4k2r/1P6/8/8/8/8/8/4K3 w k - 0 1")
    page.get_by_label("Values from").select_option("off")
    click(page, "b7", "b8")
    page.locator(".move-choice", has_text="knight").click()
    await_moves(page, 1)
    click(page, "e8", "g8")
    await_moves(page, 2)
    expect_piece(page, "b8", "white knight")
    expect_piece(page, "f8", "black rook")
    expect(page.locator(".move-list")).to_have_text("1b8=N2O-O")

    open_board(page, game="chess", rules="chess960", position="k7/8/8/8/8/8/8/5KR1 w G - 0 1")
    expect(square(page, "g1").locator(".value")).to_be_visible()
    click(page, "g1")  # With castling's value on it, the rook can still be picked up.
    expect(square(page, "g1")).to_contain_class("chosen")
    click(page, "f1", "g1")
    expect_piece(page, "g1", "white king")


@pytest.mark.parametrize("rules", ["hex(board_size=4)", "quoridor(board_size=5,players=3)"])
def test_a_report_replays_an_openspiel_game(cluster, open_page, tmp_path, rules):
    seats = Where("openspiel", rules).reached().seats
    players = [{"name": f"engine {it}", "nodes": 5} for it in range(seats)]
    tournament = {"game": "openspiel", "rules": rules, "pairs": 1, "players": players}
    job, path = cluster.client.tournament(tournament), tmp_path / "report.html"
    job.result()
    cluster.run("report", job.id, "--out", path)
    page = open_page(path.as_uri(), offline=True)
    page.goto(path.as_uri())
    button(page, "Last position").click()
    game, *_ = job.games(positions=True)
    diagram = Where("openspiel", rules, position=game["positions"][-1]).reached().diagram()
    assert page.locator("#board pre").all_text_contents() == [diagram.text] * (seats == 3)
    assert page.locator("#board .label").all_text_contents() == [*"1234", "", *"abcd"] * (
        seats == 2
    )
    expect(page.locator("#notes")).to_contain_text(diagram.notes[0])
