"""What people do on the page, for tests that do it in several browsers or on several hosts."""

from playwright.sync_api import expect

from tests.play.test_browser import allow_a_slow_machine, await_moves, button, click_move
from tests.support.servers import TOKEN

# Seat 1's first rook takes each of seat 2's pieces as it comes.
ARMY = ["Rook", "Silver", "Silver"]
GAME = "R@a1 R@a8 a1a8 S@b8 a8b8 S@c8 b8c8"


def sign_in(page):
    page.goto("./")
    page.get_by_label("Token").fill(TOKEN)
    button(page, "Sign in").click()
    expect(button(page, "Sign out")).to_be_attached()


def start_a_table(page):
    """Returns its invitation."""
    page.goto("#/lobby")
    page.get_by_label("Your name").fill("Host")
    button(page, "Create the game").click()
    return page.get_by_label("Invitation").input_value()


def play_a_table_of_two(host, friend, cluster):
    """From the friend's open invitation to the last capture."""
    friend.get_by_label("Your name").fill("Friend")
    button(friend, "Join").click()
    expect(host.get_by_text("Choose your army")).to_be_visible()
    allow_a_slow_machine(cluster)
    for page in (host, friend):
        for piece in ARMY:
            page.get_by_label(f"Add a {piece}").click()
        button(page, "Take this army").click()
    expect(host.get_by_text("Give out your Supers")).to_be_visible()
    allow_a_slow_machine(cluster)
    for page in (host, friend):
        button(page, "Ready").click()
    seated = sorted(
        (host, friend), key=lambda it: it.locator(".plate").last.get_attribute("data-seat")
    )
    allow_a_slow_machine(cluster)
    for ply, move in enumerate(GAME.split()):
        page = seated[ply % 2]
        expect(page.locator(".status")).to_have_attribute("data-turn", "you")
        click_move(page, move)
        await_moves(page, ply + 1)
    expect(seated[0].locator(".verdict")).to_contain_text("You win")
    expect(seated[1].locator(".verdict")).to_contain_text("You lose")
