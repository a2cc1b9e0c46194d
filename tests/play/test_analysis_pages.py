"""The analysis board and the reviews of games, in headless Chromium."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from plyworks.inputs.where import Where
from plyworks.play.duels.duel import Duel
from plyworks.play.store import SessionStore
from plyworks.records.pgn import bare_record
from plyworks_engine.compiler.loading import compile_kernels
from tests.play.helpers import BLOCKED, LOST, WON
from tests.play.test_browser import button, fits_the_screen
from tests.play.test_finished_games import abandoned_table
from tests.play.test_newcomers import UPRIGHT
from tests.web.test_job_pages import card

pytestmark = pytest.mark.extended

REVIEWS = "**/api/positions/review"


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    for game in ("kamisado", "specdescent"):
        compile_kernels(game)


def open_board(page, **query):
    page.goto(f"#/analysis?{urlencode(query)}")


def without_values(page):
    """The engine's thinking would only slow these tests."""
    page.route("**/api/positions/values", lambda route: route.abort())
    return page


def type_move(page, move):
    page.get_by_label("Type a move").fill(move)
    button(page, "Play").click()
    expect(page.get_by_label("Type a move")).to_have_value("")


def expect_line(page, moves):
    numbered = [re.compile(rf"^{at}{move}") for at, move in enumerate(moves.split(), start=1)]
    expect(page.locator(".move-list .move")).to_have_text(numbered)


def expect_position(page, game, **where):
    text = Where(game, **where).reached().text
    expect(page.locator(".board")).to_have_attribute("data-position", text)


def show_forfeit(page, words):
    page.locator(".forfeit", has_text=words).get_by_role("button", name="Show").click()


def test_no_line_and_no_review_is_lost(page):
    open_board(without_values(page), game="kamisado")
    for move in LOST.split():
        type_move(page, move)
    listed, variations = page.locator(".move-list .move"), page.locator(".variations .move")
    listed.first.click()
    type_move(page, " D8-D3")
    expect_position(page, "kamisado", moves="e1h4 d8d3")
    expect_line(page, LOST)
    expect(variations).to_have_count(0)

    listed.first.click()
    type_move(page, "d8d7")
    button(page, "First position").click()
    for move in WON.split():
        type_move(page, move)
    expect(variations).to_have_text(["2. d8d7", f"1. {WON}"])
    button(page, "Review").click()
    expect(page.locator(".strip span")).to_have_count(3)
    of_variation = page.locator(".decisive").inner_text()
    button(page, "Back to the game").click()
    expect_line(page, LOST)
    button(page, "Review").click()
    expect(page.locator(".strip span")).to_have_count(4)
    variations.last.click()

    page.route(REVIEWS, lambda route: route.abort())
    page.reload()
    expect_line(page, WON)
    expect(page.locator(".decisive")).to_have_text(of_variation)
    variations.first.click()
    expect_line(page, "e1h4 d8d7")
    button(page, "Remove").click()
    page.keyboard.press("Enter")
    expect_line(page, LOST)
    expect(page.locator(".strip span")).to_have_count(4)
    expect(variations).to_have_text([f"1. {WON}"])

    open_board(page, main=LOST, moves="e1h4 d8d7")
    expect_line(page, "e1h4 d8d7")
    button(page, "Back to the game").click()
    expect_line(page, LOST)


def test_a_review_and_the_values_go_on_after_a_failed_request(page):
    without_values(page).route(REVIEWS, lambda route: route.abort())
    open_board(page, moves=WON, review=1, ply=2)
    expect(page.locator(".review")).to_contain_text("The server does not answer")
    expect(button(page, "Review")).to_be_enabled()
    expect(page.locator(".values")).to_contain_text("The server does not answer")
    page.unroute_all()
    page.locator(".review").get_by_role("button", name="Try again").click()
    expect(page.locator(".strip span")).to_have_count(3)
    page.locator(".values").get_by_role("button", name="Try again").click()
    expect(page.locator(".summary")).to_contain_text("win in 1 ply")


def test_a_pasted_position_does_not_get_the_boards_moves(page):
    open_board(without_values(page), moves=LOST)
    page.get_by_text("Set up another position").click()
    position, moves = (page.locator(f"[name={it}]") for it in ("position", "moves"))
    pasted = Where("kamisado", moves="a1a7").reached().text
    position.fill(pasted)
    expect(moves).to_have_value("")
    position.fill("")
    expect(moves).to_have_value(LOST)
    position.fill(pasted)
    button(page, "Show it").click()
    expect_position(page, "kamisado", position=pasted)

    open_board(page, game="openspiel", rules="othello", moves="d3")
    expect_line(page, "d3")
    page.get_by_text("Set up another position").click()
    page.locator("[name=rules]").fill("tic_tac_toe")
    button(page, "Show it").click()
    expect(page.locator(".square")).to_have_count(9)


def test_a_duels_review_names_the_players_and_who_resigned(page, cluster):
    moves = LOST.split()[:2]
    duel = Duel(is_ladder=False, moves=moves, forfeit="resignation", turn_began=0)
    SessionStore(cluster.redis()).add(duel)
    page.goto(f"#/play/{duel.id}")
    page.get_by_role("link", name="Review the game").click()
    expect(page.locator(".decisive")).to_be_visible()
    show_forfeit(page, "You resigned after move 2.")
    expect(page.locator(".status")).to_contain_text("You resigned here. You to move, with the")
    button(page, "Previous move").click()
    expect(page.locator(".status")).to_contain_text("Sparrow to move")
    expect(page.locator(".summary")).to_contain_text("Sparrow: ")


def test_a_review_shows_the_board_that_each_of_two_seats_left(page):
    where = {"game": "specdescent", "armies": "RS/RS/RS"}
    game = {"moves": "R@a1 R@h8 R@a5 S@c3", "forfeits": "3-1-time 4-3-resignation"}
    open_board(without_values(page), **where, **game, names="Ann\nBob\nCy", review=1, ply=4)
    expect(page.locator(".status")).to_contain_text("Cy resigned here")
    expect(page.locator(".plate.out")).to_have_count(1)
    show_forfeit(page, "Ann ran out of time after move 3.")
    expect_position(page, **where, moves="R@a1 R@h8 R@a5")
    type_move(page, "a1a5")
    expect_position(page, **where, moves="R@a1 R@h8 R@a5 a1a5")
    page.reload()
    expect_position(page, **where, moves="R@a1 R@h8 R@a5 a1a5")


def test_a_finished_match_offers_no_refill(page):
    refills = without_values(page).get_by_role("button", name="Refill from")
    open_board(page, moves=WON, match="standard")
    expect(page.locator(".status")).to_contain_text("That makes it 1–0.")
    expect(refills).to_have_count(2)
    open_board(page, moves=WON, match="single")
    expect(page.locator(".status")).to_contain_text("That wins the match, 1–0.")
    expect(refills).to_have_count(0)
    open_board(page, moves=WON, match="standard", forfeits="3-2-resignation")
    expect(page.locator(".status")).to_contain_text("Seat 2 resigned here.")
    expect(refills).to_have_count(0)


def test_an_odd_value_in_the_address_counts_as_none(page):
    odd = [
        *({"ply": it} for it in ("1.5", "-1", "x", "1e400", "9" * 400)),
        *({"side": it} for it in ("1.5", "3", "-2")),
        *({"forfeits": it} for it in ("1-0", "99999-1", "1-3", "1.5-1", "1-1 1-2 2-1")),
        *({"variation": it} for it in ("1.5", "7", "length")),
        {"variations": "a1a1\n\n9:", "variation": "1", "reviewed": "9 x"},
        {"names": "\n\n", "colours": "x"},
        {"game": "Kamisado ", "review": "0"},
    ]
    without_values(page)
    for query in odd:
        page.goto("#/nowhere")
        expect(page.locator(".board")).to_have_count(0)
        open_board(page, moves=LOST, **query)
        expect_position(page, "kamisado", moves=LOST)
        assert page.locator(".plate, .variations .move, .review:visible").count() == 0, query


def test_a_phone_opens_on_the_verdict_and_on_the_pass(open_page):
    page = without_values(open_page(**UPRIGHT))
    open_board(page, moves=LOST, names="You\nHare", side=1, review=1)
    for _ in ("made", "kept"):
        for part in (".decisive", ".squares"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        page.reload()
    open_board(page, moves=BLOCKED)
    expect(button(page, "Pass")).to_be_in_viewport(ratio=1)
    expect(page.locator(".squares")).to_be_in_viewport(ratio=1)
    assert fits_the_screen(page)


def test_a_long_name_stays_within_a_phones_screen(open_page):
    page = open_page(**UPRIGHT)
    open_board(page, moves=WON, names=f"{'W' * 30}\nHare", review=1, ply=2)
    expect(page.locator(".decisive")).to_be_visible()
    expect(page.locator(".summary")).to_contain_text("W: win in 1 ply")
    assert fits_the_screen(page)


def test_an_invited_friend_reviews_the_game_just_played(locked_server, cluster, open_page):
    table = abandoned_table(SessionStore(cluster.redis()))
    page = open_page(locked_server.url, **UPRIGHT)
    resigner = table.players[1].name
    page.goto(f"#/lobby/{table.id}?seat=s{resigner[1]}")
    page.get_by_role("link", name="Review the game").click()
    expect(page.locator(".decisive")).to_be_in_viewport(ratio=1)
    show_forfeit(page, f"{resigner} resigned after move 1.")
    page.reload()
    expect(page.locator(".strip span")).to_have_count(1)
    expect_position(page, "specdescent", armies="RRN/MNS", moves="R@a1")
    page.goto("#/analysis")
    expect(page.locator(".sign-in")).to_be_visible()


def test_a_jobs_thrown_win_is_a_link_to_its_position(page, server):
    job = server.client.analyse("kamisado", review=True, moves="a1a2 c8c5")
    job.result()
    without_values(page).goto(f"#/jobs/{job.id}")
    card(page, "Wins thrown away").get_by_role("link", name="with move 1, a1a2").click()
    expect_line(page, "a1a2")
    expect_position(page, "kamisado")


def test_a_jobs_review_says_who_left_and_shows_where(page, server):
    record = bare_record(Where("kamisado").reached(), ["a1a2"], ["Ann", "<b>"], [(1, 2, "time")])
    job = server.client.analyse("kamisado", review=True, positions=record.split("\n"), depth=1)
    job.result()
    without_values(page).goto(f"#/jobs/{job.id}")
    card(page, "Forfeits").get_by_role("link", name="<b> (seat 2) ran out of time").click()
    expect(page).to_have_url(re.compile("#/analysis"))
    expect_position(page, "kamisado", moves="a1a2")
