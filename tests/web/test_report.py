"""A tournament's report, opened from a file in a browser that has no network."""

from pathlib import Path

import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from tests.players.company import PYTHON
from tests.tournaments.stage import engines, movers

pytestmark = pytest.mark.extended

SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 740}}
MARKUP = '</script><img src=x onerror="alert(1)"> {{ 7*7 }}'
BROKEN = {"name": "broken", "command": [*PYTHON, "-c", "print('<b>bold</b>'"]}
CLASS = [*engines(1, 2, 4), {"name": MARKUP, "depth": 3}, *movers(1), BROKEN]
KAMISADO = {"game": "kamisado", "rules": "official", "pairs": 2, "on_failure": "forfeit"}
ROSTER = Path(__file__).parents[2] / "examples/designer/roster.toml"
TOURNAMENTS = {
    "league": KAMISADO | {"players": CLASS},
    "cup": KAMISADO | {"players": CLASS, "format": "knockout"},
    "test": KAMISADO | {"players": engines(4, 1), "format": "sprt", "pairs": 99, "elo1": 99},
    "matches": KAMISADO | {"players": movers(3), "format": "swiss", "match": "standard"},
    "three": {"game": "specdescent", "seats": 3, "pairs": 1, "roster": ROSTER}
    | {"players": [*engines(1), *movers(1), BROKEN], "on_failure": "forfeit"},
}


@pytest.fixture
def opened(cluster, open_page, tmp_path):
    """Gives the page and the job. A screenshot is left in the test's folder."""

    def open_report(name, screen):
        job, path = cluster.client.tournament(TOURNAMENTS[name]), tmp_path / "report.html"
        job.result()
        cluster.run("report", job.id, "--out", path)
        page, requests = open_page(path.as_uri(), offline=True, viewport=SCREENS[screen]), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") <= SCREENS[screen]["width"]
        page.screenshot(path=tmp_path / f"{name}-{screen}.png", full_page=True)
        return page, job

    return open_report


def pieces_shown(page):
    squares = "all => all.map((it) => it.querySelector('.piece')?.textContent ?? '')"
    return page.locator(".square").evaluate_all(squares)


def pieces_in(game, ply):
    rules = open_game(Variant(game["game"], game.get("rules"), game.get("roster_text")))
    rows = rules.parse_position(game["positions"][ply]).diagram().rows
    return [cell.piece for row in rows for cell in row]


@pytest.mark.parametrize("screen", SCREENS)
def test_a_league_is_read_and_a_game_stepped_through(opened, screen):
    page, job = opened("league", screen)
    names = [it["name"] for it in job.result()["standings"]]
    assert (
        page.locator("#standings table:has(th:text-is('#')) td:nth-child(2)").all_text_contents()
        == names
    )
    assert page.locator("img, pre b").count() == 0
    faults = page.locator("#forfeits").inner_text()
    assert "20 forfeits, crash" in faults and "SyntaxError" in faults and "<b>bold</b>" in faults

    row = page.locator("#crosstable tbody tr").nth(names.index(MARKUP))
    row.locator("td").nth(2 + names.index("depth 1")).get_by_role("link").click()
    game, *others = job.games(player=MARKUP, opponent="depth 1", positions=True)
    assert page.locator("#game option").count() == 1 + len(others) == 4
    for ply, move in enumerate(game["moves"]):
        assert pieces_shown(page) == pieces_in(game, ply)
        page.get_by_role("button", name="Next move").click()
        assert page.locator("#last-move").inner_text().endswith(move)
    assert pieces_shown(page) == pieces_in(game, -1)
    page.keyboard.press("ArrowLeft")
    assert pieces_shown(page) == pieces_in(game, -2)


@pytest.mark.parametrize("screen", SCREENS)
def test_a_knockout_has_its_bracket(opened, screen):
    page, job = opened("cup", screen)
    result = job.result()
    players = [it for stage in result["bracket"] for tie in stage["ties"] for it in tie["players"]]
    assert len(players) == 12  # Five ties and two byes.
    assert page.locator("#bracket td:nth-child(2)").all_inner_texts() == players
    assert page.locator("#bracket td [style*=bold]").last.inner_text() == result["winner"]


@pytest.mark.parametrize("name", ["test", "matches", "three"])
def test_every_kind_of_tournament_replays_to_its_last_position(opened, name):
    page, job = opened(name, "desktop")
    (game,) = job.games(index=1, positions=True)
    page.locator("#game").select_option("1")
    page.get_by_role("button", name="Last position").click()
    assert pieces_shown(page) == pieces_in(game, -1)
