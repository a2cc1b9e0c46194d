"""What the lobby and its tables tell their players, in a real browser."""

import pytest
from playwright.sync_api import expect

from plyworks.play.lobby import seating
from plyworks.play.lobby.table import LobbyTable
from plyworks.play.store import SessionStore
from plyworks_engine.games.specdescent.roster import MAX_CHARACTERS
from tests.play.helpers import in_play
from tests.play.test_browser import button, fits_the_screen
from tests.play.test_newcomers import HOUR, UPRIGHT
from tests.support.clusters import eventually
from tests.support.servers import TOKEN, serving

pytestmark = pytest.mark.extended

FAIRIES = f"""name = "Fairies"
pieces = [
  {{letter = "A", name = "Archchancellor", price = 4, moves = "RN", supers = ["K"]}},
  {{letter = "H", name = "Nightrider", price = 4, moves = "NN", supers = ["fW", "fsW", "bB2"]}},
  {{letter = "L", name = "Lance", price = 2, moves = "fR"}},
  {{letter = "W", name = "{"W" * 60}", price = 2, moves = "W", supers = ["F"]}},
]
"""
# The names that are drawn beyond the box that should hold them.
SPILLING = """boxes => boxes.filter((box) => {
  const text = document.createRange();
  text.selectNodeContents(box.querySelector("b"));
  const [inner, outer] = [text.getBoundingClientRect(), box.getBoundingClientRect()];
  return inner.left < outer.left - 1 || inner.right > outer.right + 1;
}).map((box) => box.textContent)"""
# Finds and reads in one step, since a redraw between the two would leave a detached element.
FILLS = "parts => [...document.querySelectorAll(parts)].map((it) => getComputedStyle(it).fill)"


@pytest.fixture
def store(cluster):
    return SessionStore(cluster.redis())


def table_of(store, names, seats=2, roster=None):
    """Each name is also its seat's secret. The first phase has an hour to spare."""
    table = LobbyTable.create(seats, "3:2", roster)
    for name in names.split():
        table.join(seating.person(name, name), store.now() + HOUR)
    store.add(table)
    return table


def act(store, table, name, method, *given):
    """Somebody else's action, with an hour to spare in the phase that it may begin."""

    def change(it, now):
        getattr(it, method)(it.holder_of(name), *given, now)
        it.phase_ends = it.phase_ends and now + HOUR

    return store.update(LobbyTable, table.id, change)


def take_army(page, pieces):
    for piece in pieces.split():
        page.get_by_label(f"Add a {piece}").click()
    button(page, "Take this army").click()


def test_abandoned_tables_leave_a_finished_game_on_the_list(page, store):
    finished = in_play("RRN/RRN")
    finished.resign(finished.players[0], 0)
    store.add(finished)
    for _ in range(21):
        act(store, table_of(store, "host"), "host", "resign")
    page.goto("#/lobby")
    expect(page.locator(f"[data-table='{finished.id}']")).to_contain_text("finished")


def test_putting_a_piece_back_takes_back_the_readiness(page, store):
    table = table_of(store, "me rival")
    page.goto(f"#/lobby/{table.id}?seat=me")
    take_army(page, "Rook Rook Knight")
    mine, rivals = (page.locator(".tables li", has_text=it) for it in ("· you", "rival"))
    expect(mine).to_contain_text("ready")
    page.get_by_label("Put the Knight back").click()
    expect(mine).to_contain_text("choosing")
    assert act(store, table, "rival", "choose_army", "QSS").phase == "armies"
    expect(rivals).to_contain_text("ready")
    take_army(page, "Bishop")
    expect(page.locator(".portrait")).to_have_text(["Rook", "Rook", "Bishop"])


def test_a_change_that_the_rival_overtakes_is_never_shown_as_made(page, store):
    table, held = table_of(store, "me rival"), []
    page.goto(f"#/lobby/{table.id}?seat=me")
    take_army(page, "Rook Bishop Knight")
    expect(button(page, "Waiting for the others")).to_be_visible()
    for action in ("army", "supers"):
        page.route(f"**/{action}", lambda route: held.append(route))

    def held_request(control):
        control.click()
        eventually(lambda: page.title() and held)  # Routes are handled only during such a call.
        return held.pop()

    request = held_request(page.get_by_label("Put the Knight back"))
    expect(page.locator("button.army-slot")).to_have_count(3)
    act(store, table, "rival", "choose_army", "QSS")
    expect(page.locator(".portrait")).to_have_text(["Rook", "Bishop", "Knight"])
    request.continue_()
    expect(page.get_by_role("alert")).to_contain_text("too late to change your army")

    request = held_request(button(page, "Rook: Super 1"))
    expect(button(page, "Rook: None")).to_have_attribute("aria-pressed", "true")
    request.continue_()
    expect(button(page, "Rook: Super 1")).to_have_attribute("aria-pressed", "true")


def test_a_rivals_colour_is_never_shown_as_yours(page, store):
    table = table_of(store, "a b c", seats=3)
    me, rival, _ = (it.name for it in table.players)
    act(store, table, rival, "choose_colour", "red")
    page.goto(f"#/lobby/{table.id}?seat={me}")
    expect(button(page, "red")).to_have_attribute("title", f"Taken by {rival}")
    paints = dict(zip(seating.COLOURS, page.evaluate(FILLS, ".swatch .seat-mark"), strict=True))
    assert len(set(paints.values())) == len(paints)
    assert page.evaluate(FILLS, ".offer .plaque")[0] not in paints.values()
    button(page, "violet").click()
    expect(page.locator(".offer .plaque").first).to_have_css("fill", paints["violet"])


def test_a_custom_roster_is_announced_fits_a_phone_and_is_explained(open_page, store):
    table, page = table_of(store, "host", roster=FAIRIES), open_page(**UPRIGHT)
    page.goto("#/lobby")
    expect(page.locator(f"[data-table='{table.id}']")).to_contain_text("Custom roster: Fairies")
    page.goto(f"#/lobby/{table.id}?invite={table.invitation}")
    expect(page.get_by_text("custom roster, Fairies")).to_be_in_viewport()
    expect(button(page, "Join")).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".guide li", has_text="Lance")).to_contain_text("any distance forward.")
    assert fits_the_screen(page)

    guest = seating.person("guest", "guest")
    store.update(LobbyTable, table.id, lambda it, now: it.join(guest, now + HOUR))
    page.goto(f"#/lobby/{table.id}?seat=guest")
    expect(page.locator(".offer")).to_have_count(4)
    assert not page.locator(".offer").evaluate_all(SPILLING) and fits_the_screen(page)
    for name in ("host", "guest"):
        act(store, table, name, "choose_army", "AHW")
    expect(page.locator(".portrait")).to_have_count(3)
    assert not page.locator(".portrait").evaluate_all(SPILLING) and fits_the_screen(page)

    for name in ("host", "guest"):
        act(store, table, name, "give_supers", "AH2W", True)
    expect(page.locator(".guide [data-seat='2']")).to_contain_text("Forward is toward rank 1")
    rider = page.locator(".guide li", has_text="Nightrider").first
    expect(rider).to_contain_text("Leaps like a knight in any direction, and may repeat")
    expect(rider).to_contain_text("Super 2: steps one square forward or sideways.")
    assert fits_the_screen(page)


@pytest.mark.parametrize(("armies", "plies"), [("RRN/RRN", 128), ("RS/RS/RS", 192)])
def test_the_rules_count_as_the_counter_does(page, store, armies, plies):
    table = in_play(armies)
    table.game.turn_began = store.now() + HOUR
    store.add(table)
    page.goto(f"#/lobby/{table.id}")
    expect(page.get_by_text(f"0 of {plies} plies without a capture")).to_be_visible()
    expect(page.locator(".rules li", has_text="plies without a capture")).to_contain_text(
        str(plies)
    )


def test_a_winner_in_seat_2_reads_its_own_point_first(page, store):
    table = in_play("RRN/RRN")
    table.resign(table.players[0], 0)
    store.add(table)
    page.goto(f"#/lobby/{table.id}?seat=s{table.players[1].name[1]}")
    expect(page.locator(".verdict .spread")).to_have_text("You win1 – 0")


def test_only_an_onlooker_who_may_use_the_engine_is_offered_a_review(
    page, open_page, cluster, store
):
    table = in_play("RRN/RRN")
    table.resign(table.players[0], 0)
    store.add(table)
    page.goto(f"#/lobby/{table.id}")
    expect(page.locator(".verdict .primary")).to_have_text("Review the game")
    with serving(cluster, "--public", token=TOKEN) as public, open_page(public.url) as viewer:
        viewer.goto(f"#/lobby/{table.id}")
        expect(viewer.locator(".verdict .primary")).to_have_text("Open on the analysis board")


def test_a_damaged_link_is_explained_in_a_players_words(locked_server, open_page, store):
    table, page = table_of(store, "host"), open_page(locked_server.url)
    for damaged, words in [
        ("?seat=hos", "This link is not for a seat at this table"),
        (f"?invite={table.invitation}…", "This invitation is not for this table"),
        (f"?seat={'x' * 101}", "This link is not for a seat at this table"),
        (").?seat=host", "There is no game"),
    ]:
        page.goto(f"#/lobby/{table.id}{damaged}")
        expect(page.get_by_role("alert")).to_contain_text(words)


def test_a_refusal_of_a_new_game_stands_at_its_field(page):
    page.goto("#/lobby")
    page.get_by_text("Your own pieces").click()
    name, roster = page.get_by_label("Your name"), page.get_by_label("Roster")

    def create(content):
        roster.set_input_files({"name": "mine.toml", "mimeType": "text/plain", "buffer": content})
        button(page, "Create the game").click()

    def is_refused(control, words):
        expect(page.locator(".field", has=control).get_by_role("alert")).to_contain_text(words)

    longest = FAIRIES.ljust(MAX_CHARACTERS, "#").encode()
    name.fill("Host")
    for content, words in [
        (b'pieces = [{letter = "A", price = 9, moves = "R"}]', "No 3 pieces"),
        (b"\x89PNG\0", "not a text file"),
        (b"", "No pieces are listed"),
        (FAIRIES.replace('"RN"', '"RX"').encode(), "'X' is not an atom"),
        (longest + b"#", "100,001 characters, and the limit is 100,000"),
        (longest * 5, "the limit of 100,000 characters"),
    ]:
        create(content)
        is_refused(roster, words)
    name.fill(" ")
    create(longest)
    is_refused(name, "A name needs")
    name.fill("Host")
    create(longest)
    expect(page.get_by_text("custom roster, Fairies")).to_be_visible()
