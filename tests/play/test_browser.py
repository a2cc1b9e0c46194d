"""Playing and exploring in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from plyworks.inputs.where import Where
from plyworks_engine.compiler.loading import compile_kernels
from tests.play.helpers import BLOCKED, DEADLOCK, WON, winning_move
from tests.support.servers import TOKEN, serving

pytestmark = pytest.mark.extended

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def square(page, name):
    return page.locator(f".square[data-square={name}]")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def click_move(page, move):
    if "@" in move:
        piece = page.locator(f".in-hand:enabled[data-hand={move[:-3]}]").first
        if piece.get_attribute("aria-pressed") != "true":
            piece.click()
    elif "chosen" not in square(page, move[:2]).get_attribute("class"):
        square(page, move[:2]).click()
    if move.endswith("s"):
        button(page, "★ Super").click()
    square(page, move.removesuffix("s")[-2:]).click()


def await_moves(page, count):
    expect(page.locator(".move-list .move").nth(count - 1)).to_be_attached()


def allow_a_slow_machine(cluster):
    """Turns the time of play back, so that the phase in progress lasts ten minutes more."""
    cluster.redis().hincrby("plyworks:play:time", "played", -600_000)


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_beat_a_ladder_rival_lose_to_the_next_on_time_and_review(own_cluster, open_page, engine):
    winning_move(engine, Where("kamisado").reached().text)
    own_cluster.up(workers=1)
    with serving(own_cluster) as server:
        page = open_page(server.url)
        page.goto("/#/play")
        button(page, "Climb the ladder").click()
        status, verdict = page.locator(".status"), page.locator(".verdict")
        while True:
            expect(status).to_have_attribute("data-turn", re.compile("you|over"))
            if verdict.count():
                break
            played = page.locator(".move-list .move").count()
            move = winning_move(engine, page.locator(".board").get_attribute("data-position"))
            if played:
                expect(page.locator(".square.forced")).to_have_attribute("data-square", move[:2])
            click_move(page, move)
            await_moves(page, played + 1)
        expect(verdict).to_contain_text("You beat Sparrow")
        button(page, "Next rival").click()
        expect(page.locator(".plate").first).to_contain_text("Hare")
        click_move(page, "d1d4")
        await_moves(page, 2)
        page.reload()
        await_moves(page, 2)
        button(page, "Resume").click()
        expect(status).to_have_text("Your time ran out.")
        expect(page.locator("[data-name=Score] b")).to_have_text("1")
        page.get_by_role("link", name="Review the game").click()
        expect(page.locator(".decisive")).to_contain_text(
            "You threw the win away with move 1, d1d4"
        )
    with serving(own_cluster, port=server.port):
        page.goto("/#/play")
        expect(page.locator("[data-name=Best] b")).to_have_text("1")


def test_three_browsers_play_through_an_elimination_a_reload_and_a_restart(cluster, open_page):
    compile_kernels("specdescent")  # For the review, which would otherwise wait for it.
    names = ["Host", "<img src=x>", "Guest"]
    with serving(cluster, token=TOKEN) as server:
        signed_in = {"extra_http_headers": {"Authorization": f"Bearer {TOKEN}"}}
        pages = [open_page(server.url, **it) for it in (signed_in, signed_in, PHONE)]
        host, listed, guest = pages
        host.goto("/#/lobby")
        host.get_by_label("Your name").fill(names[0])
        host.get_by_label("Players").select_option("3")
        host.get_by_label("Clock").select_option("4:2")
        button(host, "Create the game").click()
        invitation = host.get_by_label("Invitation").input_value()
        listed.goto("/#/lobby")
        listed.get_by_label("Your name").fill(names[1])
        listed.locator(f"[data-table='{host.url.split('/')[-1]}']").get_by_text(
            "Join", exact=True
        ).click()
        expect(host.locator(".tables")).to_contain_text(names[1])
        guest.goto(invitation)
        guest.get_by_label("Your name").fill(names[2])
        button(guest, "Join").click()
        expect(host.get_by_text("Choose your army")).to_be_visible()
        allow_a_slow_machine(cluster)

        for page, colour in zip(pages, ("violet", "orange", "turquoise"), strict=True):
            button(page, colour).click()
            page.get_by_label("Add a Rook").click()
            expect(page.get_by_label("Add a Mage")).to_be_disabled()
            page.get_by_label("Add a Silver").click()
            expect(page.locator(".price")).to_have_text("Price 7 of 11")
            assert fits_the_screen(page)
            button(page, "Take this army").click()
        expect(guest.get_by_text("Give out your Supers")).to_be_visible()
        allow_a_slow_machine(cluster)
        for page in pages:
            button(page, "Rook: Super 1").click()
        for page in pages:
            button(page, "Ready").click()
        by_seat = {page.locator(".plate").last.get_attribute("data-seat"): page for page in pages}
        expect(host.locator(".plate").last).to_have_attribute("data-paint", "violet")
        played = []

        def play(seats, moves):
            for seat, move in zip(seats, moves.split(), strict=True):
                expect(by_seat[seat].locator(".status")).to_contain_text("Your turn")
                click_move(by_seat[seat], move)
                played.append(move)
                await_moves(by_seat[seat], len(played))

        play("123123", "R1@a1 R1@h8 R1@a5 a1a5 h8h7 S@g6")
        by_seat["2"].reload()
        await_moves(by_seat["2"], len(played))
    expect(guest.get_by_text("Trying again")).to_be_visible()
    with serving(cluster, token=TOKEN, port=server.port):
        play("12", "a5a4 h7g6s")
        for page in pages:
            expect(page.locator(".notes")).to_contain_text("(seat 3) lost the last piece")
            expect(page.locator(".trail")).to_have_count(0)
            expect(page.get_by_text("Trying again")).to_be_hidden()
            assert fits_the_screen(page) and not page.locator("#page img").count()
        expect(by_seat["3"].locator(".status")).to_contain_text("You are out")
        play("1", "a4b4")
        button(by_seat["2"], "Resign").click()
        button(by_seat["2"], "Really resign?").click()
        expect(by_seat["1"].locator(".verdict")).to_contain_text("You win")
        host.get_by_role("link", name="Review the game").click()
        expect(host.locator(".decisive")).to_be_visible()
        guest.goto("/#/lobby")
        expect(guest.locator(".sign-in")).to_be_visible()


def test_the_analysis_board_draws_values_and_is_played_by_keyboard(page):
    page.goto("/#/analysis?game=kamisado&moves=a1a7")
    expect(page.locator(".summary")).to_contain_text("Seat 2: win in 3 plies")
    legal = Where("kamisado", moves="a1a7").reached().legal_moves()
    expect(page.locator(".square .value")).to_have_count(len(legal))
    best = page.locator(".best-line .mono").inner_text().split()[0]
    expect(square(page, best[2:]).locator(".value")).to_have_text("W3")

    page.keyboard.press("ArrowLeft")
    expect(page.locator(".status")).to_contain_text("with any tower")
    square(page, "d1").focus()
    for key in ("Enter", "ArrowUp", "ArrowUp", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".move-list")).to_have_text("1d1d4")
    page.reload()
    expect(square(page, "d4")).to_have_attribute("aria-label", re.compile("brown.*yellow tower"))


def test_the_analysis_board_explains_passes_deadlocks_and_bad_links(page):
    page.goto(f"/#/analysis?moves={BLOCKED}")
    expect(page.locator(".status")).to_contain_text("pink tower on e7 is blocked")
    button(page, "Pass").click()
    expect(page.locator(".square.forced")).to_have_attribute("data-square", "g3")
    page.goto(f"/#/analysis?moves={DEADLOCK}")
    expect(page.locator(".status")).to_contain_text("two passes in a row")
    page.goto(f"/#/analysis?rules=official&moves={WON}")
    button(page, "Refill from the left").click()
    expect(page.locator(".tooth")).to_have_count(1)
    page.goto("/#/analysis?moves=a1a2+<b>")
    expect(page.get_by_role("alert")).to_contain_text("cannot read move '<b>'")


def test_the_book_explorer_follows_a_book_from_its_root(server, page):
    book = {"kind": "book", "game": "specdescent", "armies": "SSS/SSS", "positions": 3, "depth": 1}
    job = server.cluster.client.submit(book)
    job.result()
    probe = server.http.get(f"/api/jobs/{job.id}/downloads/probe.json").json()
    page.goto(f"/#/analysis?book={job.id}")
    expect(page.locator(".valued-moves .move")).to_have_count(len(probe["moves"]))
    page.locator(".valued-moves .move", has_text="•").first.click()
    expect(page.locator(".summary")).to_contain_text("Seat 2:")
    page.locator(".valued-moves .move").last.click()
    expect(page.get_by_text("This position is not in the book.")).to_be_visible()


def test_free_play_gives_hints_and_takes_back_on_a_phone(server, open_page):
    page = open_page(server.url, **PHONE)
    page.goto("/#/play")
    page.get_by_label("You move").select_option("2")
    page.get_by_label("Game").select_option(label="Standard match, to 3 points")
    page.get_by_label("Hints").check()
    assert fits_the_screen(page)
    button(page, "Start the game").click()
    expect(page.locator(".square").first).to_have_attribute("data-square", "h1")
    page.locator(".square:has(.value)").first.tap()
    await_moves(page, 2)
    button(page, "Take back").click()
    expect(page.locator(".move-list .move")).to_have_count(1)
    assert fits_the_screen(page)
