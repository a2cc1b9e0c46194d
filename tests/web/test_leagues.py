"""Leagues over HTTP, through `--server`, and on the page."""

import pytest

from plyworks import InputError
from plyworks.store.leagues import UnknownLeagueError

TERMS = {"game": "kamisado", "rules": "official", "precision": 150}
ANCHOR, SECOND = {"name": "one", "depth": 1}, {"name": "two", "depth": 2}
MARKUP = "<b>three</b> & co/1"


@pytest.fixture(autouse=True)
def _without_leagues(server):
    yield
    for league in server.client.leagues():
        server.client.league(league["name"]).drop()


def test_a_client_gets_the_same_answers_and_errors_through_a_server(server, cluster):
    client = server.client
    client.create_league("Web", TERMS | {"players": [ANCHOR, SECOND]}).wait()
    league, direct = client.league("web"), cluster.client.league("web")
    job = league.add({"players": [{"name": MARKUP, "depth": 3}]}, precision=150)
    assert job.result()["is_precise"]
    assert league.show() == direct.show() and client.leagues() == cluster.client.leagues()
    assert cluster.json("league", "show", "web", "--server", server.url) == direct.show()
    assert list(league.games(MARKUP, limit=3)) == list(direct.games(MARKUP))[:3]
    states = {it["name"]: it["state"] for it in league.retire(MARKUP)["standings"]}
    assert states == {"one": "rated", "two": "rated", MARKUP: "retired"}

    with pytest.raises(UnknownLeagueError, match="did you mean 'web'"):
        client.league("webb").show()
    with pytest.raises(InputError, match="another build under the name 'two'") as refusal:
        league.add({"players": [SECOND | {"depth": 5}]})
    assert refusal.value.key == ("players", 0, "name")
    with pytest.raises(InputError, match="unknown key 'pairs'"):
        league.add({"players": [SECOND]}, pairs=5)
    assert server.http.delete(f"/api/jobs/{job.id}").status_code == 422
    league.drop()
    assert server.http.get("/api/leagues/web").status_code == 404
    assert server.http.get(f"/api/jobs/{job.id}").status_code == 404


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("", TERMS | {"players": [ANCHOR]}, 422, "league is missing"),
        ("", TERMS | {"league": ["web"], "players": [ANCHOR]}, 422, "cannot be a league's name"),
        ("", TERMS | {"league": "web", "players": [{"command": "true"}]}, 422, "not accepted over"),
        ("/web/entrants", {"players": [{"command": "true"}]}, 422, "not accepted over HTTP"),
        ("/web/entrants", {"players": [{"source_data": "AA=="}]}, 403, "right to ship code"),
        ("/web/entrants", {"players": [SECOND]}, 404, "unknown league 'web'"),
    ],
)
def test_a_wrong_request_is_refused_with_its_cause(server, path, body, status, cause):
    response = server.http.post(f"/api/leagues{path}", json=body)
    assert (response.status_code, cause in response.json()["error"]) == (status, True)
    assert server.client.leagues() == []


@pytest.mark.extended
def test_a_league_is_created_joined_read_and_dropped_on_the_page(server, page):
    from playwright.sync_api import expect

    page.goto("/#/leagues")
    expect(page.get_by_text("There are no leagues yet.")).to_be_visible()
    page.get_by_role("link", name="Create a league").click()
    page.get_by_label("League’s name").fill("Web")
    page.get_by_label("Game", exact=True).select_option("kamisado")
    page.get_by_role("button", name="Create the league").click()
    expect(page.get_by_role("heading", name="web", exact=True)).to_be_visible()

    page.get_by_text("Add an entrant").click()
    form = page.locator("form", has_text="Add and rate")
    form.get_by_label("Name", exact=True).fill("anchor")
    form.get_by_label("Precision, in Elo").fill("150")
    form.get_by_role("button", name="Add and rate").click()
    expect(form.get_by_text("another build under the name")).to_be_visible()
    form.get_by_label("Name", exact=True).fill(MARKUP)
    form.get_by_role("button", name="Add and rate").click()

    row = page.locator("section", has_text="Standings").get_by_role("row").filter(has_text=MARKUP)
    expect(row).to_be_visible()
    expect(page.get_by_text("Rating now")).to_have_count(0)
    [line] = [it for it in server.client.league("web").show()["standings"] if it["name"] == MARKUP]
    expect(row.get_by_role("cell").nth(2)).to_have_text(f"{line['elo']:+z.0f}")
    expect(page.locator("figure.line-chart circle")).to_have_count(2)

    row.get_by_role("button", name=MARKUP).click()
    expect(page.get_by_label("Games of")).to_have_value(MARKUP)
    page.get_by_label("Result", exact=True).select_option("win")
    games = page.locator(".games tbody tr")
    expect(games.filter(has_text="won")).to_have_count(10)
    page.get_by_role("button", name="Next page").click()
    expect(games.first.get_by_role("cell").first).to_have_text("11")
    eleventh = next(server.client.league("web").games(MARKUP, result="win", skip=10))
    origin = f"#/jobs/{eleventh['job']}?game={eleventh['index']}"
    expect(page.get_by_role("link", name="In its job")).to_have_attribute("href", origin)

    page.get_by_text("Rate an entrant further, or retire it").click()
    page.get_by_label("Entrant", exact=True).select_option(MARKUP)
    page.get_by_role("button", name="Retire it").click()
    expect(row).to_contain_text("retired")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Drop").click()
    expect(page.get_by_text("There are no leagues yet.")).to_be_visible()
