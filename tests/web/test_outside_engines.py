"""Over HTTP and on the page, only a listed bot can be the analyst."""

import shlex

import pytest
from playwright.sync_api import expect

from plyworks import JobFailedError
from tests.support.analysts import await_listing, heard, listing, scripted
from tests.web.test_job_pages import card, start_job


def test_http_runs_a_listed_engine_and_no_other(server, tmp_path):
    command, job = scripted(tmp_path), {"kind": "analyse", "game": "chess", "depth": 1}
    for kind in ("analyse", "book"):
        for engine in ({"command": command}, {"bot": "mine", "options": {"Log": "x"}}, command):
            sent = job | {"kind": kind, "engine": engine}
            assert 400 <= server.http.post("/api/jobs", json=sent).status_code < 500
    with pytest.raises(JobFailedError, match="has no bot named 'sh'"):
        server.client.analyse("chess", engine="sh").result()
    assert not heard(tmp_path, "started")

    with listing(server.cluster, mine=command):
        listed = server.client.analyse("chess", engine="mine", depth=1)
        listed.result()
        assert listed.extend(depth=2).result()["positions"][0]["best_move"] == "h2h4"
    own = server.cluster.client.analyse("chess", engine=shlex.join(command), depth=1)
    own.result()
    assert str(tmp_path) not in server.http.get(f"/api/jobs/{own.id}").text
    refused = server.http.post(f"/api/jobs/{own.id}/extend", json={"depth": 2})
    assert "has a command or an address" in refused.text


@pytest.mark.extended
def test_the_forms_offer_a_listed_engine(page, server, tmp_path):
    with listing(server.cluster, mine=scripted(tmp_path, "claims")):
        await_listing(server.cluster, "mine")
        for kind, title in (("analyse", "Seat 1 to move"), ("book", "Main lines")):
            page.goto(f"#/jobs/new/{kind}?game=chess")
            if kind == "book":
                page.get_by_label("Positions", exact=True).fill("2")
            page.get_by_label("Engine", exact=True).select_option("listed")
            page.get_by_label("Bot's name").fill("mine")
            assert start_job(page, server).result()["analyst"]["name"] == "mine"
            expect(card(page, title)).to_contain_text("claims")


@pytest.mark.extended
@pytest.mark.parametrize(
    ("game", "rules", "moves"), [("chess", None, "f3 e5"), ("openspiel", "tic_tac_toe", "b2 a1")]
)
def test_our_engines_reviews_and_books_of_optional_games_are_shown(
    page, server, game, rules, moves
):
    client, where = server.client, {"rules": rules, "moves": moves}
    review = client.analyse(game, review=True, nodes=300, **where)
    book = client.build_book(game, positions=2, depth=1, proof_nodes=100, **where)
    for job, title in ((review, "The moves played"), (book, "Main lines")):
        job.result()
        page.goto(f"#/jobs/{job.id}")
        expect(card(page, title).locator("tbody tr").first).to_be_visible()
        expect(page.locator(".board").first).to_be_visible()
