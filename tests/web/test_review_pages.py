"""What the pages say of the moves that a review left undecided."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from plyworks.inputs.where import Where
from plyworks_engine.compiler.loading import compile_kernels
from tests.web.test_job_pages import card

pytestmark = pytest.mark.extended


def test_a_jobs_page_clears_no_undecided_move(page, server):
    job = server.client.analyse("kamisado", review=True, moves="a1a2 c8c5", nodes=100)
    job.result()
    page.goto(f"#/jobs/{job.id}")
    expect(card(page, "Undecided moves")).to_contain_text("Moves 1-2 are undecided")
    first = card(page, "The moves played").locator("tbody tr").first
    expect(first).to_contain_text(re.compile("a1a2.*undecided"))
    expect(page.get_by_text("No win was thrown away")).to_have_count(0)


def test_the_analysis_board_names_its_undecided_moves(page):
    compile_kernels("specdescent")
    move = Where("specdescent", armies="RRN/MNS").reached().legal_moves()[0]
    query = urlencode({"game": "specdescent", "armies": "RRN/MNS", "moves": move, "review": 1})
    page.goto(f"#/analysis?{query}")
    expect(page.locator(".review .undecided")).to_contain_text("Move 1 is undecided")
