"""What people who have never seen the playing pages do to them, in headless Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from plyworks.play.duels.duel import Duel
from plyworks.play.lobby import seating
from plyworks.play.lobby.table import LobbyTable
from plyworks.play.store import SessionStore
from plyworks_engine.compiler.loading import compile_kernels
from tests.play.helpers import DEADLOCK, LOST, WON, in_play
from tests.play.test_browser import (
    allow_a_slow_machine,
    await_moves,
    button,
    click_move,
    fits_the_screen,
    square,
)
from tests.support.clusters import eventually
from tests.support.proxies import proxy_to
from tests.support.servers import TOKEN

pytestmark = pytest.mark.extended

ROSTER = Path(__file__).parents[2] / "examples" / "designer" / "roster.toml"
UPRIGHT = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
SIDEWAYS = UPRIGHT | {"viewport": {"width": 844, "height": 390}}
MATCH = {"is_ladder": False, "rules": "official", "length": "standard"}
HOUR = 3600


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    for game in ("kamisado", "specdescent"):
        compile_kernels(game)


@pytest.fixture
def store(cluster):
    """The servers' own, for games that begin near their end."""
    return SessionStore(cluster.redis())


def duel_after(store, moves, **settings):
    """Its page. On the ladder, the turn has an hour to spare."""
    began = store.now() + HOUR * settings["is_ladder"]
    duel = Duel(moves=moves, turn_began=began, **settings)
    store.add(duel)
    return f"#/play/{duel.id}"


def table_in_play(store, armies):
    """Its page for each seat."""
    table = in_play(armies)
    table.game.turn_began = store.now() + HOUR
    store.add(table)
    return [f"#/lobby/{table.id}?seat=s{it.name[1]}" for it in table.players]


def open_table(page, name, players=2):
    page.goto("#/lobby")
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Players").select_option(str(players))
    button(page, "Create the game").dblclick()
    return page.get_by_label("Invitation").input_value()


def join(page, invitation, name):
    page.goto(invitation)
    page.get_by_label("Your name").fill(name)
    button(page, "Join").dblclick()


def posts_of(page):
    sent = []
    page.on("request", lambda it: it.method == "POST" and sent.append(it.url.split("/")[-1]))
    return sent


def the_board_has_the_focus(page):
    expect(page.locator(".square:focus")).to_have_count(1)


def test_a_seat_is_found_again_and_never_taken_for_another(page, open_page, cluster):
    host, friend = page, page.context.new_page()
    invitation = open_table(host, "Host")
    table = invitation.partition("?")[0]
    join(friend, invitation, "Friend")
    expect(friend.get_by_text("Choose your army")).to_be_visible()
    allow_a_slow_machine(cluster)

    def is_seated(tab, name):
        expect(tab.locator(".tables li", has_text="· you").locator("bdi")).to_have_text(name)

    friend.go_back()
    expect(friend).to_have_url(table)
    is_seated(friend, "Friend")
    host.goto(invitation)
    is_seated(host, "Host")

    third = page.context.new_page()
    third.goto(invitation)
    expect(third.get_by_text("You are watching this game.")).to_be_visible()
    third.goto(table)
    expect(third.get_by_role("button", name="Return as")).to_have_count(2)
    button(third, "Return as Host").click()
    is_seated(third, "Host")

    # A browser with one seat needs no asking, in whatever tab the invitation is opened.
    invitation, elsewhere = open_table(host, "Host"), open_page()
    join(elsewhere, invitation, "Friend")
    is_seated(elsewhere, "Friend")
    allow_a_slow_machine(cluster)
    again = elsewhere.context.new_page()
    again.goto(invitation)
    is_seated(again, "Friend")


def test_a_double_click_or_an_impatient_one_acts_once(page, open_page):
    sent, guest = posts_of(page), open_page()
    invitation = open_table(page, "Host", players=3)
    button(page, "Seat the engine").dblclick()
    button(page, "Unseat").dblclick()
    expect(page.get_by_text("A free seat", exact=True)).to_have_count(2)

    held = []
    guest.route("**/players", lambda route: held.append(route))
    with guest.expect_request("**/players"):
        join(guest, invitation, "Guest")
    button(guest, "Join").click()
    eventually(lambda: guest.title() and held)  # Asking lets Playwright deliver its events.
    held[0].continue_()
    expect(guest.locator(".tables li")).to_have_text(["Host", "Guestyou", "A free seat"])
    assert len(held) == 1

    page.goto("#/play")
    button(page, "Start the game").dblclick()
    button(page, "Resign").dblclick()
    button(page, "Really resign?").click()
    expect(page.locator(".verdict")).to_contain_text("You resigned.")
    page.get_by_role("link", name="New game").click()
    button(page, "Climb the ladder").dblclick()
    expect(page.get_by_text("Rival 1: Sparrow")).to_be_visible()
    assert sent == ["tables", "engines", "duels", "resign", "ladder"]


def test_a_match_shows_how_each_round_ended_and_keeps_the_focus(page, store):
    def lose_again(duel, now):
        duel.moves = LOST.split()

    sent = posts_of(page)
    page.goto(duel_after(store, WON.split()[:2], **MATCH))
    expect(page.get_by_text("A sumo can push")).to_be_visible()
    square(page, "h8").focus()
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("Your purple tower on h8 reached the far row")
    rows = page.locator(".refill .home-row")
    _, left, _, right = (it.get_attribute("title").split() for it in rows.all())
    assert left != right and rows.locator(".tooth").count() == 2
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    the_board_has_the_focus(page)
    await_moves(page, 5)
    own = [square(page, f"{file}1").locator(".tower") for file in "abcdefgh"]
    assert [it.get_attribute("data-colour") for it in own] == right
    assert sent == ["moves", "moves"]

    page.goto(duel_after(store, LOST.split(), **MATCH))
    expect(page.locator(".verdict")).to_contain_text(re.compile("wins the round.*f1 reached"))
    expect(square(page, "f1").locator(".tower")).to_have_attribute("data-seat", "2")
    button(page, "Next round").click()
    expect(square(page, "f1").locator(".tower")).to_have_attribute("data-seat", "1")
    the_board_has_the_focus(page)
    button(page, "Take back").click()
    expect(page.get_by_role("heading", name="Round 1")).to_be_visible()
    store.update(Duel, page.url.rpartition("/")[2], lose_again)
    expect(button(page, "Next round")).to_be_visible()

    page.goto(duel_after(store, WON.split()[:2], is_ladder=False))
    button(page, "Take back").press("Enter")
    expect(button(page, "Take back")).to_be_disabled()
    the_board_has_the_focus(page)


@pytest.mark.parametrize(("rules", "title"), [("ladder", "You win"), ("official", "Sparrow wins")])
def test_a_deadlock_ends_a_game_and_is_explained(page, store, rules, title):
    *moves, last = DEADLOCK.split()
    page.goto(duel_after(store, moves, is_ladder=False, seat=2, rules=rules))
    expect(page.locator(".status")).to_have_attribute("data-turn", "you")
    click_move(page, last)
    expect(page.locator(".verdict")).to_contain_text(re.compile(f"{title}Deadlock.*{rules} rules"))


def test_a_paused_run_its_hints_and_the_settings_outlast_other_games(page, store):
    page.goto(duel_after(store, WON.split(), is_ladder=True))
    expect(button(page, "Next rival")).to_be_focused()
    page.goto("#/play")
    page.get_by_label("Rival").select_option("2")
    page.get_by_label("Hints").check()
    button(page, "Start the game").click()
    expect(page.get_by_text("Against Hare")).to_be_visible()
    page.goto("#/play")
    expect(page.get_by_label("Rival")).to_have_value("2")
    page.get_by_role("link", name="Continue your game with Hare").click()
    expect(button(page, "Take back")).to_be_visible()
    expect(page.get_by_label("Hints")).to_be_checked()
    page.goto("#/play")
    page.get_by_role("link", name="Continue your ladder run").click()
    button(page, "Next rival").press("Enter")
    expect(page.get_by_text("Rival 2: Hare")).to_be_visible()
    the_board_has_the_focus(page)


def test_the_clock_runs_on_when_the_connection_is_cut(server, open_page, store):
    with proxy_to(server) as proxy:
        page = open_page(proxy.url)
        page.goto(duel_after(store, [], is_ladder=True))
        clock = page.get_by_role("timer")
        expect(clock).to_be_visible()
        proxy.is_cut = True
        expect(page.locator(".trouble")).to_contain_text("The clock runs on")
        expect(clock).not_to_have_text(clock.text_content())
        proxy.is_cut = False
        expect(page.locator(".trouble")).to_be_hidden()


def test_a_full_army_stands_when_the_time_runs_out(page, open_page, store):
    table = LobbyTable.create(2, "3:2")
    for name in ("keen", "idle"):
        table.join(seating.person(name, name), store.now() + HOUR)
    store.add(table)
    idle = open_page()
    idle.goto(f"#/lobby/{table.id}?seat=idle")
    page.goto(f"#/lobby/{table.id}?seat=keen")
    page.get_by_label("Add a Queen").press("Enter")
    expect(page.get_by_label("Add a Silver")).to_be_focused()
    with page.expect_response("**/army"):
        page.get_by_label("Add a Silver").dblclick()
    expect(button(page, "Take this army")).to_be_focused()

    store.update(LobbyTable, table.id, lambda it, now: it.advance(it.phase_ends))
    expect(page.locator(".portrait")).to_have_text(["Queen", "Silver", "Silver"])
    expect(idle.get_by_text("this army was picked for you")).to_be_visible()
    expect(page.get_by_text("this army was picked for you")).to_have_count(0)
    limited, endless = (button(page, f"Silver: Super {it}").first for it in (2, 3))
    assert [it.locator(".slide").count() for it in (limited, endless)] == [1, 1]
    assert [it.locator(".onward").count() for it in (limited, endless)] == [0, 1]
    assert button(page, "Queen: Super 3").locator(".slide").count() == 0


def test_a_guest_behind_a_proxy_plays_with_a_roster_and_the_game_is_found_later(
    locked_server, open_page, cluster
):
    with proxy_to(locked_server) as proxy:
        host, guest = open_page(proxy.url), open_page(proxy.url, **UPRIGHT)
        host.goto("#/lobby")
        host.get_by_label("Token").fill(TOKEN)
        button(host, "Sign in").click()
        host.get_by_text("Your own pieces").click()
        host.get_by_label("Roster").set_input_files(ROSTER)
        invitation = open_table(host, "Host")
        assert invitation.startswith(proxy.url)
        guest.goto(invitation)
        expect(guest.get_by_role("heading", level=1)).to_contain_text("SpecDescent")
        expect(guest.get_by_text("Your pieces leave a trail")).to_be_visible()
        join(guest, invitation, "Guest")
        expect(host.get_by_text("Choose your army")).to_be_visible()
        allow_a_slow_machine(cluster)
        for page, pieces in ((host, "Rook Elephant Silver"), (guest, "Elephant Knight Bishop")):
            for piece in pieces.split():
                page.get_by_label(f"Add a {piece}").click()
            expect(button(page, "Take this army")).to_be_in_viewport(ratio=0.99)
            button(page, "Take this army").click()
        expect(host.get_by_text("Give out your Supers")).to_be_visible()
        allow_a_slow_machine(cluster)
        button(host, "Rook: Super 2").click()
        for page in (host, guest):
            button(page, "Ready").click()
        rook = guest.locator(".guide li", has_text="Rook with Super 2")
        expect(rook.get_by_role("img", name="Moves: slides any distance")).to_be_visible()
        words = "Super 2: steps one square diagonally; leaps 2 squares diagonally"
        expect(rook.get_by_role("img", name=words)).to_be_visible()
        allow_a_slow_machine(cluster)

        is_first = host.locator(".plate").last.get_attribute("data-seat") == "1"
        first, second = (host, guest) if is_first else (guest, host)
        click_move(first, "E@d4")
        expect(second.locator(".status")).to_contain_text("Your turn")
        second.get_by_label("Type a move").fill("E@d4")
        button(second, "Play").click()
        expect(second.locator("form").get_by_role("alert")).to_have_text(
            re.compile("^'E@d4' is illegal: [^/]+$")
        )
        button(guest, "Resign").click()
        button(guest, "Really resign?").click()
        expect(host.locator(".verdict")).to_contain_text(re.compile(r"Guest \(seat .\) resigned"))

        table = host.url.split("/")[-1]
        host.goto("#/lobby")
        row = host.locator(f"[data-table='{table}']")
        expect(row).to_contain_text("finished")
        row.get_by_text("Return").click()
        host.get_by_role("link", name="Review the game").click()
        expect(host.locator(".decisive")).to_be_visible()
        expect(host.locator(".plate bdi")).to_have_text(["Guest", "Host"])


def test_a_review_keeps_its_players_colours(page, store):
    links = table_in_play(store, "RS/RS/RS")

    def finish(table, now):
        table.players[0].colour = "violet"
        table.play(table.players[0], "R@a1", now)
        for player in table.players[1:]:
            table.resign(player, now)

    store.update(LobbyTable, re.search(r"lobby/(\w+)", links[0])[1], finish)
    page.goto(links[0])
    page.get_by_role("link", name="Review the game").click()
    expect(page.locator(".decisive")).to_be_visible()
    expect(page.locator(".plate[data-seat='1']")).to_have_attribute("data-paint", "violet")


def test_the_analysis_board_keeps_what_was_typed_played_and_reviewed(page):
    page.goto("#/analysis?game=specdescent")
    page.get_by_label("Values from").select_option("off")
    page.get_by_text("Set up another position").click()
    page.get_by_label("Armies").fill("QSS/RRN")
    page.get_by_label("Position", exact=True).fill("nonsense")
    button(page, "Show it").click()
    expect(page.get_by_label("Position", exact=True)).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_label("Armies")).to_have_value("QSS/RRN")

    page.goto("#/analysis?game=kamisado")
    expect(page.get_by_text("ladder rules")).to_be_visible()
    click_move(page, "d1d4")
    await_moves(page, 1)
    page.get_by_text("Set up another position").click()
    page.get_by_label("Rules").select_option("official")
    button(page, "Show it").click()
    expect(page.get_by_text("official rules")).to_be_visible()
    expect(page.locator(".move-list")).to_have_text("1d1d4")

    page.goto(f"#/analysis?moves={LOST}&review=1&ply=0")
    expect(page.locator(".decisive")).to_be_visible()
    click_move(page, "a1a2")
    expect(page.locator(".move-list")).to_have_text("1a1a2")
    page.reload()
    expect(page.locator(".review .strip span")).to_have_count(4)
    expect(page.locator(".move-list")).to_have_text("1a1a2")
    button(page, "Back to the game").click()
    expect(page.locator(".move-list .move")).to_have_count(4)


@pytest.mark.parametrize("phone", [UPRIGHT, SIDEWAYS], ids=["upright", "sideways"])
def test_a_phone_shows_the_board_the_clocks_and_the_next_button(open_page, store, phone):
    page = open_page(**phone)

    def shows(*more):
        for part in (page.locator(".squares"), *more):
            expect(part).to_be_in_viewport(ratio=0.99)
        assert fits_the_screen(page)

    page.goto(duel_after(store, WON.split()[:2], is_ladder=True))
    shows(page.get_by_role("timer"))
    square(page, "h8").tap()
    shows(button(page, "Next rival"))
    button(page, "Next rival").tap()
    expect(page.locator(".plate").first).to_contain_text("Hare")
    shows(page.get_by_role("timer"))

    page.goto(duel_after(store, WON.split(), **MATCH))
    shows(button(page, "Refill from the left"), button(page, "Refill from the right"))
    invitation = open_table(page, "Host", players=3)
    expect(button(page, "Seat the engine")).to_be_in_viewport(ratio=0.99)
    (guest := open_page(**phone)).goto(invitation)
    expect(button(guest, "Join")).to_be_in_viewport(ratio=0.99)
    page.goto(table_in_play(store, "RS/RS/RS")[0])
    expect(page.get_by_role("timer")).to_have_count(3)
    shows(*page.get_by_role("timer").all(), page.locator(".hand").last)
