"""Free games, matches and the ladder in a browser: leaving them, failures, scores and phones."""

import re
from random import Random

import pytest
from playwright.sync_api import expect

from plyworks.play.duels.duel import Duel
from plyworks.play.store import SessionStore
from plyworks_engine.compiler.loading import compile_kernels
from tests.play.helpers import LOST, WON
from tests.play.test_browser import await_moves, button, click_move, fits_the_screen
from tests.play.test_newcomers import HOUR, MATCH, UPRIGHT, duel_after
from tests.support.clusters import eventually

pytestmark = pytest.mark.extended


@pytest.fixture
def store(cluster):
    compile_kernels("kamisado")
    return SessionStore(cluster.redis())


def id_of(address):
    return address.rpartition("/")[2]


def visit(page, address):
    page.goto(address)
    expect(page.locator(".squares")).to_be_visible()
    return address


def fail_once(page, path):
    page.route(path, lambda route: route.abort(), times=1)


def match_won_by_seat_2():
    """Its moves. Seat 2 takes the last round with a sumo, and seat 1 has won one."""
    for seed in range(1000):
        random, duel = Random(seed), Duel(turn_began=0, **MATCH)
        while not duel.is_over:
            duel.moves.append(random.choice(duel.states[-1].legal_moves()))
        if [it.points for it in duel.states if it.position.outcome] == [(1, 0), (1, 1), (1, 3)]:
            return duel.moves
    raise AssertionError("no seed gives such a match")


def test_every_unfinished_game_keeps_a_link_of_its_own(page, store):
    match = visit(page, duel_after(store, WON.split(), **MATCH))
    games = [visit(page, duel_after(store, WON.split()[:n], is_ladder=False)) for n in (0, 2, 2)]
    store.redis.delete(f"plyworks:play:duel:{id_of(games[2])}")
    fail_once(page, f"**/api/duels/{id_of(games[0])}")
    page.goto("#/play")
    links = page.get_by_role("link", name="Continue")
    expect(links).to_have_count(3)
    assert [it.get_attribute("href") for it in links.all()] == [games[1], games[0], match]

    page.reload()
    rows = page.locator(".kept-duels li")
    expect(rows).to_contain_text(["2 moves", "0 moves", "round 1 · You 1, Sparrow 0 · begun"])
    assert len({it.get_attribute("aria-label") for it in links.all()}) == 3
    button(rows.first, "Resign").click()
    button(page, "Really resign?").press("Enter")
    expect(rows).to_have_count(2)
    assert store.read(Duel, id_of(games[1])).forfeit == "resignation"


def test_leaving_the_ladder_pauses_it_and_an_end_meanwhile_is_told(page, store):
    run = visit(page, duel_after(store, [], is_ladder=True))
    towers = page.locator(".squares .tower")

    def stored():
        return store.read(Duel, id_of(run))

    def resume():
        expect(page.locator(".verdict")).to_contain_text("The run is paused")
        expect(towers).to_have_count(0)
        expect(page.locator(".clock.running")).to_have_count(0)
        assert stored().due() is None
        button(page, "Resume").click()
        expect(towers).to_have_count(16)
        expect(page.locator(".clock.running")).to_be_visible()

    page.get_by_role("link", name="Play", exact=True).click()
    expect(page.get_by_text("Your ladder run is paused")).to_be_visible()
    page.get_by_role("link", name="Continue your ladder run").click()
    resume()
    page.reload()
    resume()
    page.goto("about:blank")
    eventually(lambda: stored().is_paused)
    page.goto(run)
    resume()

    fail_once(page, "**/pause")
    page.goto("#/")
    expect(page.get_by_text("could not be paused")).to_be_visible()
    store.update(Duel, id_of(run), lambda it, now: it.advance(now + 2 * HOUR))
    page.goto("#/play")
    expect(page.locator(".kept-duels")).to_contain_text("while you were away. Your time ran out")
    page.get_by_role("link", name="Open your ladder run").click()
    expect(page.locator(".verdict")).to_contain_text("The run is over")
    page.goto("#/play")
    expect(button(page, "Climb the ladder")).to_be_visible()
    expect(page.locator(".kept-duels")).to_have_count(0)


def test_leaving_before_the_answer_to_resume_pauses_the_ladder_again(page, store):
    run, resumed = visit(page, duel_after(store, [], is_ladder=True)), []
    page.route("**/events", lambda route: None)  # So that only the answer could tell the page.
    page.route("**/resume", lambda route: resumed.append(route.fetch().json()))
    page.goto("#/play")
    eventually(lambda: store.read(Duel, id_of(run)).is_paused)
    page.goto(run)
    button(page, "Resume").click()
    assert not eventually(lambda: page.title() and resumed)[0]["is_paused"]
    page.goto("#/play")
    eventually(lambda: store.read(Duel, id_of(run)).is_paused)


def test_whatever_failed_can_be_tried_again(page, store):
    address = duel_after(store, WON.split()[:2], is_ladder=False)
    fail_once(page, f"**/api/duels/{id_of(address)}")
    page.goto(address)
    button(page, "Try again").click()

    fail_once(page, "**/positions/values")
    page.get_by_label("Hints").check()
    expect(page.locator(".advice")).to_contain_text("No hint. The server does not answer.")
    button(page, "Try again").click()
    expect(page.locator(".advice")).to_contain_text("Try f6h8")
    page.get_by_label("Hints").uncheck()

    failures = page.locator("#toasts .bad")
    fail_once(page, "**/moves")
    click_move(page, "f6h8")
    expect(failures).to_have_count(1)
    click_move(page, "f6h8")
    await_moves(page, 3)
    fail_once(page, "**/take-back")
    with page.expect_event("requestfailed", lambda it: it.url.endswith("/take-back")):
        button(page, "Take back").click()
    button(page, "Take back").press("Enter")
    expect(page.locator(".move-list .move")).to_have_count(2)


def test_a_match_gives_its_points_from_the_players_side_and_stays_in_its_round(page, store):
    verdict, moves = page.locator(".verdict"), match_won_by_seat_2()
    page.goto(duel_after(store, moves, seat=2, **MATCH))
    expect(verdict).to_contain_text(re.compile("You win the match.*2.points. You 3, Sparrow 1"))
    cells = ["You", "–", "1", "2", "3", "Sparrow", "1", "–", "–", "1"]
    expect(page.locator(".rounds td")).to_have_text(cells)
    assert page.locator(".move-list").evaluate("it => it.scrollTop") > 0

    page.goto(duel_after(store, LOST.split(), seat=2, **MATCH))
    expect(verdict).to_contain_text(re.compile("You win the round: 1.point.*You 1, Sparrow 0"))

    page.goto(duel_after(store, [*LOST.split(), "left"], **MATCH))
    expect(verdict).to_contain_text(re.compile("Sparrow wins the round: 1.point.*You 0, Sparrow 1"))
    button(page, "Next round").click()
    page.reload()
    expect(page.get_by_role("heading", name="Round 2")).to_be_visible()
    expect(verdict).to_have_count(0)


def test_take_back_and_hints_keep_the_board_on_a_phones_screen(open_page, store):
    page = open_page(**UPRIGHT)
    visit(page, duel_after(store, WON.split()[:2], is_ladder=False))
    board, hints, take_back = (
        page.locator(".squares"),
        page.get_by_label("Hints"),
        button(page, "Take back"),
    )

    def shows(*more):
        for part in (board, hints, take_back, *more):
            expect(part).to_be_in_viewport(ratio=0.99)
        assert fits_the_screen(page)

    shows()
    page.evaluate("scrollBy(0, 300)")
    hints.tap()
    shows(page.get_by_text("Try f6h8"))
    page.evaluate("scrollBy(0, 300)")
    take_back.tap()
    expect(take_back).to_be_disabled()
    shows()
