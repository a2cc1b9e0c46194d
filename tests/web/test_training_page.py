"""A training from its form to its weights, in a real browser."""

import pytest
from playwright.sync_api import expect

from plyworks_engine.weights.file import Weights
from tests.web.test_job_pages import card, start_job

pytestmark = pytest.mark.extended


def test_a_training_is_submitted_and_shows_elo_by_round(page, server):
    page.goto("/#/jobs/new/train")
    page.get_by_label("Stop by").select_option("games")
    page.get_by_label("Games", exact=True).fill("80")
    page.get_by_text("More options").click()
    page.get_by_label("Rounds").fill("2")
    job = start_job(page, server)
    result = job.result()
    rounds = card(page, "Elo by round")
    expect(rounds.locator("circle")).to_have_count(2)
    expect(rounds.locator("tbody tr")).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the weights").click()
    assert Weights.read(download.value.path()).digest.startswith(result["weights"])
