"""The page's main paths in each browser, on a host that has only loopback."""

import re
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from plyworks.inputs.where import Where
from tests.play.conftest import engine  # noqa: F401
from tests.play.helpers import LOST, winning_move
from tests.play.test_browser import await_moves, button, click_move, fits_the_screen, square
from tests.support.browsers import chromium, driver, firefox, watched_pages
from tests.support.clusters import eventually
from tests.support.networks import can_make_hosts, network_in
from tests.support.servers import TOKEN, serving
from tests.web.journeys import play_a_table_of_two, sign_in, start_a_table
from tests.web.test_job_pages import card, start_job

pytestmark = pytest.mark.extended

SMALL = {"viewport": {"width": 390, "height": 720}}


@pytest.fixture(scope="module")
def server(shared_clusters, tmp_path_factory):
    if not can_make_hosts():
        pytest.skip("network namespaces need root, util-linux and iproute2")
    cluster = shared_clusters("celery")  # First, because it outlives the host.
    with (
        network_in(tmp_path_factory.mktemp("network")) as network,
        network.add_lone_host("desk").entered(),
        serving(cluster, token=TOKEN) as server,
    ):
        yield server


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    """Tests look here, since Playwright misses a download that a script begins in Firefox."""
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request, server, downloads):
    with driver() as playwright, request.param(playwright, downloads_path=downloads) as browser:
        yield browser


@pytest.fixture
def page(open_page, cluster):
    page = open_page()
    sign_in(page)
    return page


def painted_share(blank, background):
    """On a blank page, since the policy of ours refuses the style that a screenshot adds."""
    blank.set_content(f'<div style="width: 40px; height: 40px; background: {background}">')
    count = """async (bytes) => {
      const canvas = new OffscreenCanvas(40, 40).getContext("2d");
      canvas.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      const greens = canvas.getImageData(0, 0, 40, 40).data.filter((_, index) => index % 4 === 1);
      return greens.filter((it) => it < 250).length;
    }"""
    return blank.evaluate(count, list(blank.locator("div").screenshot())) / 40**2


def test_a_script_error_or_a_policy_violation_fails_a_test(browser, server):
    scripts = {
        "thrown": "setTimeout(() => { throw new Error('thrown'); })",
        "rejected": "void Promise.reject(new Error('rejected'))",
        "script-src": "document.head.appendChild(document.createElement('script')).append('1')",
    }
    with pytest.raises(AssertionError) as failure, watched_pages(browser) as open_page:
        page, heard = open_page(server.url), []
        page.goto("/")
        page.on("pageerror", lambda it: heard.append(it))
        page.on("console", lambda it: "Policy" in it.text and heard.append(it))
        for script in scripts.values():
            page.evaluate(script)
        eventually(lambda: page.title() and len(heard) >= len(scripts), what="the reports")
    assert all(it in str(failure.value) for it in scripts)


def test_a_job_is_submitted_read_and_downloaded_until_signing_out(page, server, downloads):
    page.get_by_role("link", name="Jobs", exact=True).click()
    page.locator("a[href$='/jobs/new/selfplay']").click()
    count = page.get_by_label("Games", exact=True)
    for key in ["End", *["Backspace"] * len(count.input_value()), "6"]:
        count.press(key)  # In Firefox, `fill` appends to a number.
    job = start_job(page, server)
    expect(page.locator(".job-title .state")).to_have_text("done")
    expect(card(page, "Outcomes")).to_contain_text("6 games")
    expect(card(page, "Games").locator("tbody tr")).to_have_count(6)
    earlier = set(downloads.iterdir())
    page.get_by_text("↓ games.jsonl").click()
    games = server.http.get(f"/api/jobs/{job.id}/downloads/games.jsonl").text

    def saved():
        with suppress(FileNotFoundError):  # A browser renames a file when it is whole.
            return [it.read_text() for it in set(downloads.iterdir()) - earlier]

    eventually(lambda: saved() == [games], what="the file")
    assert len(games.splitlines()) == 6

    button(page, "Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Token")).to_be_visible()


def test_the_analysis_board_is_played_by_mouse_and_keyboard_and_reviews_the_game(page):
    page.goto("/#/analysis?game=kamisado")
    click_move(page, "a1a7")
    expect(page.locator(".summary")).to_contain_text("win in 3 plies")
    legal = Where("kamisado", moves="a1a7").reached().legal_moves()
    expect(page.locator(".square .value")).to_have_count(len(legal))
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".status")).to_contain_text("with any tower")
    square(page, "d1").focus()
    for key in ("Enter", "ArrowUp", "ArrowUp", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".move-list")).to_contain_text("d1d4")

    page.goto(f"/#/analysis?game=kamisado&moves={LOST}")
    await_moves(page, 4)
    page.get_by_role("button", name="Review").click()
    expect(page.locator(".decisive")).to_contain_text("with move 1, e1h4")


def test_a_kamisado_game_is_won_on_a_small_screen(open_page, engine):  # noqa: F811
    page = open_page(**SMALL)
    sign_in(page)
    page.goto("/#/play")
    button(page, "Start the game").click()
    status, verdict = page.locator(".status"), page.locator(".verdict")
    while True:
        expect(status).to_have_attribute("data-turn", re.compile("you|over"))
        if verdict.count():
            break
        played = page.locator(".move-list .move").count()
        click_move(
            page, winning_move(engine, page.locator(".board").get_attribute("data-position"))
        )
        await_moves(page, played + 1)
    expect(verdict).to_contain_text("You win")
    assert fits_the_screen(page)


def test_two_people_play_at_a_table(page, open_page, cluster):
    friend = open_page(**SMALL)
    friend.goto(start_a_table(page))
    play_a_table_of_two(page, friend, cluster)
    assert fits_the_screen(friend)
    hatching = friend.locator(".trail").first.evaluate("it => getComputedStyle(it).backgroundImage")
    assert 0.2 < painted_share(open_page(), hatching) < 0.5  # The stripes take 4 parts of 15.
