"""A tune from its form to its plots, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.clusters import eventually
from tests.support.tunes import many_lines, with_spare_options
from tests.web.test_job_pages import card, start_job

pytestmark = pytest.mark.extended


@pytest.fixture
def listed_bot(server):
    path = server.cluster.home.path / "bots.toml"
    before = path.read_bytes() if path.exists() else None
    path.write_text(f"[bots.fallible]\ncommand = {json.dumps(with_spare_options(3000))}\n")
    eventually(lambda: all(it["bots"] == ["fallible"] for it in server.client.cluster()["workers"]))
    yield "fallible"
    path.unlink() if before is None else path.write_bytes(before)


def test_a_tune_is_submitted_and_its_paths_are_drawn(open_page, server, listed_bot):
    page = open_page(viewport={"width": 340, "height": 700})
    page.goto("/#/jobs/new/tune")
    page.get_by_label("Game", exact=True).select_option("kamisado")
    page.get_by_label("Pairs of games").fill("20")
    page.get_by_label("Pairs against the start").fill("3")
    page.get_by_label("Plays by").select_option("bot")
    page.get_by_label("Bot's name").fill(listed_bot)
    page.get_by_label("Seconds", exact=True).last.fill("60")
    for label, text in {"Option": "Alpha", "Start": "10", "Min": "0", "Max": "100"}.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_text("OpenBench's lines", exact=True).click()
    page.get_by_label("Parameters' lines", exact=True).fill("Gamma, float, 0.9, 0, 1, 0.1, 0.1")
    result = start_job(page, server).result()
    assert result["player"]["time"] == 60
    expect(page.locator(".job-title .state")).to_have_text("done")
    expect(card(page, "Values").locator("pre")).to_have_text(result["options"])
    expect(card(page, "Paths").locator("polyline")).to_have_count(2)
    expect(card(page, "Closing match")).to_contain_text("±")
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 340


def test_of_thousands_of_parameters_those_that_moved_most_are_drawn(open_page, server, listed_bot):
    player = {"name": "mine", "bot": listed_bot, "depth": 1}
    lines = "Alpha,int,5,5,5,0,0.1\n" + many_lines(3000)
    job = server.client.tune({"game": "kamisado", "players": [player]}, openbench=lines, pairs=6)
    result = job.result()
    page = open_page()
    page.goto(f"/#/jobs/{job.id}")
    expect(card(page, "Values")).to_contain_text("These 50 of 3,001 parameters")
    expect(card(page, "Paths").locator("polyline")).to_have_count(50)
    first = max(result["paths"], key=lambda it: abs(result["parameters"][it["name"]] - it["start"]))
    expect(card(page, "Values").locator("td").first).to_have_text(first["name"])
