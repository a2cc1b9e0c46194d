"""The jobs pages and the shell, in a real browser."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.players.company import EXAMPLES
from tests.support.servers import TOKEN
from tests.support.specifications import BOOK, BRIEF, ENDLESS, TOURNAMENT
from tests.support.workloads import submit_deep

pytestmark = pytest.mark.extended

HOSTILE = '<img src=x onerror="document.title=1"><b>$&</b>'


def start_job(page, server):
    page.get_by_role("button", name="Start the job").click()
    page.wait_for_url(re.compile(r"#/jobs/[0-9a-f]{12}$"))
    return server.client.job(page.url.rpartition("/")[2])


def card(page, title):
    return page.locator("section").filter(has=page.get_by_role("heading", name=title, exact=True))


def test_an_analysis_is_submitted_and_its_result_read(page, server):
    page.goto("/")
    page.get_by_role("link", name="Jobs", exact=True).click()
    page.get_by_role("link", name="New Analysis").click()
    page.get_by_label("Rules").select_option("official")
    page.get_by_label("Moves", exact=True).fill("d1d9")
    page.get_by_label("Search").select_option("solve")
    page.get_by_role("button", name="Start the job").click()
    expect(page.get_by_role("alert")).to_contain_text("Move 1")

    page.get_by_label("Moves", exact=True).fill("d1d5")
    job = start_job(page, server)
    expect(page.locator(".state")).to_have_text("done")
    [found] = job.result()["positions"]
    assert found["plies"]
    value = f"{found['proved']} in {found['plies']} plies"
    expect(page.locator(".figures")).to_contain_text(value)
    expect(page.get_by_title("Play through the best line")).to_have_text(" ".join(found["pv"]))

    page.goto(f"/jobs/{job.id}")
    expect(page.locator(".figures")).to_contain_text(value)


def test_a_long_search_shows_its_lines_and_its_speed_while_it_runs(page, server):
    job = submit_deep(server.client, lines=3)
    page.goto(f"/jobs/{job.id}")
    expect(card(page, "The best moves").locator("tbody tr")).to_have_count(3, timeout=240_000)
    expect(page.locator(".figures")).to_contain_text(re.compile(r"[\d,]+ nodes a second"))
    expect(page.locator(".figures")).to_contain_text("on 2 workers")
    job.cancel()


def test_a_form_takes_its_fields_defaults_and_bounds_from_the_schema(page, server):
    document = server.http.get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    schemas["AnalyseSubmission"]["properties"]["nodes"]["x-usual"] = 4321
    new = {"type": "integer", "minimum": 3, "maximum": 9, "default": 5, "description": "Brand new."}
    for model in ("AnalyseSubmission", "Entrant"):
        schemas[model]["properties"]["new_key"] = new
    page.route("**/openapi.json", lambda route: route.fulfill(json=document))

    page.goto("/#/jobs/new/analyse")
    expect(page.get_by_label("Nodes", exact=True)).to_have_value("4321")
    page.get_by_text("More options").click()
    field = page.get_by_label("New key")
    assert [field.get_attribute(it) for it in ("min", "max", "placeholder")] == ["3", "9", "5"]
    field.fill("7")
    with page.expect_request("**/api/jobs") as sent:
        page.get_by_role("button", name="Start the job").click()
    assert (sent.value.post_data_json["new_key"], sent.value.post_data_json["nodes"]) == (7, 4321)

    page.goto("/#/jobs/new/tournament")
    expect(page.locator(".entrant").get_by_label("New key")).to_have_count(2)


def test_a_kind_that_the_page_does_not_know_has_a_form_and_a_result(page, server):
    document = server.http.get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    analysis = schemas["AnalyseSubmission"]
    properties = analysis["properties"] | {"kind": {"const": "survey"}}
    schemas["SurveySubmission"] = analysis | {"properties": properties}
    page.route("**/openapi.json", lambda route: route.fulfill(json=document))

    def as_a_survey(route):
        """The real server runs an analysis, which the page sees under another name."""
        sent = route.request.post_data and route.request.post_data.replace("survey", "analyse")
        answer = route.fetch(post_data=sent)
        route.fulfill(response=answer, body=answer.text().replace('"analyse"', '"survey"'))

    page.route(re.compile(r"/api/jobs(/\w+(/blocks)?)?(\?|$)"), as_a_survey)
    page.goto("/#/jobs")
    page.get_by_role("link", name="New Survey").click()
    page.get_by_label("Depth", exact=True).fill("2")
    job = start_job(page, server)
    expect(page.locator("header.stack")).to_contain_text(f"Survey {job.id}")
    expect(page.locator(".state")).to_have_text("done")
    expect(page.locator(".figures")).to_contain_text("at depth 2")
    page.unroute_all(behavior="ignoreErrors")


def test_a_form_offers_what_the_chosen_game_declares(page, server):
    page.goto("/#/jobs/new/tournament")
    expect(page.get_by_label("Rules").locator("option")).to_have_text(["Ladder", "Official"])
    page.get_by_label("Game", exact=True).select_option("specdescent")
    expect(page.get_by_label("Rules")).to_have_count(0)
    page.get_by_label("Armies", exact=True).fill("R2RN1/M3NS3")
    page.get_by_label("Pairs of games").fill("1")
    page.get_by_label("Plies", exact=True).first.fill("1")
    page.get_by_text("More", exact=True).first.click()
    page.get_by_label("Variety").first.fill("30")
    result = start_job(page, server).result()
    assert (result["game"], result["games"]) == ("specdescent", 2)
    assert result["players"][0] == {"name": "deep", "type": "engine", "depth": 1, "variety": 30}


def test_a_knockout_is_started_from_the_form_and_shows_its_bracket(page, server):
    page.goto("/#/jobs/new/tournament")
    page.get_by_label("Format").select_option("knockout")
    page.get_by_label("Extra pairs when level").fill("0")
    page.get_by_role("button", name="Add a player").click()
    winner = start_job(page, server).result()["winner"]
    expect(card(page, "Bracket")).to_contain_text(f"{winner} wins the knockout")
    expect(card(page, "Bracket")).to_contain_text("bye")


def test_an_analysis_goes_deeper_from_its_page(page, server):
    job = server.client.submit(BRIEF)
    page.goto(f"/#/jobs/{job.wait()['id']}")
    page.get_by_text("Go deeper").click()
    page.get_by_label("Depth", exact=True).fill("3")
    page.get_by_role("button", name="Start a new job from this one").click()
    page.wait_for_url(lambda url: job.id not in url)
    [found] = server.client.job(page.url.rpartition("/")[2]).result()["positions"]
    assert found["depth"] == 3


def test_a_tournament_is_adjudicated_and_extended_from_the_page(page, server):
    page.goto("/#/jobs/new/tournament")
    page.get_by_text("Adjudication, logs and unequal hosts").click()
    page.get_by_label("Max plies").fill("2")
    job = start_job(page, server)
    result = job.result()
    assert "adjudicated by length" in result["reasons"]
    expect(card(page, "Hosts")).to_contain_text(result["hosts"][0]["name"])
    page.get_by_text("Extend", exact=True).click()
    page.get_by_label("Pairs", exact=True).fill("12")
    page.get_by_role("button", name="Start a new job from this one").click()
    page.wait_for_url(lambda url: job.id not in url)
    assert server.client.job(page.url.rpartition("/")[2]).result()["games"] == 24


def test_a_failed_job_is_resumed_from_its_page(page, server, tmp_path):
    bot = {"name": "bot", "command": ["python", tmp_path / "bot.py"], "depth": 1}
    players = [bot, {"name": "random", "random": True}]
    job = server.cluster.client.tournament({"game": "kamisado", "pairs": 1, "players": players})
    page.goto(f"/#/jobs/{job.wait()['id']}")
    expect(page.locator(".state")).to_have_text("failed")
    shutil.copy(EXAMPLES / "ugi_bot.py", tmp_path / "bot.py")
    page.get_by_role("button", name="Resume").click()
    expect(page.locator(".state")).to_have_text("done")
    expect(card(page, "Hosts and versions")).to_contain_text("sha256:")


def test_a_file_of_positions_is_read_as_windows_saves_it(page, server, tmp_path):
    (tmp_path / "lines.txt").write_bytes("# Ouvertures é\r\nd1d5\r\n\r\na1a4\r\n".encode("utf-16"))
    page.goto("/#/jobs/new/analyse")
    page.get_by_label("Search").select_option("depth")
    page.get_by_text("Many positions or games").click()
    page.get_by_label("Or a file of positions").set_input_files(tmp_path / "lines.txt")
    second = start_job(page, server).result()["positions"][1]
    card(page, "Positions").get_by_role("button", name="4", exact=True).click()
    expect(page.locator(".figures code")).to_have_text(second["position"])


def test_a_long_batch_is_fetched_a_part_at_a_time(page, server):
    job = server.client.submit(BRIEF | {"depth": 1, "positions": ["d1d5"] * 500 + ["a1a4"]})
    last = job.result()["positions"][-1]
    with page.expect_response("**/api/jobs/*/blocks*") as first:
        page.goto(f"/#/jobs/{job.id}?at=499")
    assert len(first.value.json()["blocks"][-1]["blocks"][0]["rows"]) == 50
    page.get_by_role("button", name="Next page").click()
    card(page, "Positions").get_by_role("button", name="501", exact=True).click()
    expect(page.locator(".figures code")).to_have_text(last["position"])

    page.goto(f"/#/jobs/{job.id}?at=9999")
    expect(page.get_by_text("1–50 of 501", exact=True)).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="result.json").click()
    assert json.loads(download.value.path().read_text()) == job.status()


def test_more_tabs_than_a_browser_has_connections_all_keep_up(page, server):
    job = server.client.submit(ENDLESS)
    job.pause()
    page.context.add_init_script("Object.defineProperty(document, 'hidden', {value: true})")
    tabs = [page.context.new_page() for _ in range(7)]
    for tab in tabs:
        tab.goto(f"/#/jobs/{job.id}")
        expect(tab.locator(".state")).to_have_text("paused")
    job.cancel()
    for tab in tabs:
        expect(tab.locator(".state")).to_have_text("cancelled")


def test_a_tournament_is_followed_to_its_end(page, server):
    server.client.submit(BRIEF).wait()
    # These hold both workers, so that the page sees the tournament before its first game.
    blockers = [
        server.client.submit(ENDLESS | {"priority": 100, "task_nodes": 10**12}) for _ in "ab"
    ]
    page.goto("/#/jobs/new/tournament")
    page.get_by_label("Pairs of games").fill("4")
    page.get_by_role("button", name="Add a player").click()
    page.get_by_label("Plays by").last.select_option("random")
    job = start_job(page, server)
    expect(page.get_by_text("0 of 24 games")).to_be_visible()
    for blocker in blockers:
        blocker.cancel()
    expect(page.locator(".state")).to_have_text("done")

    standings = job.result()["standings"]
    rows = card(page, "Standings").locator("tbody tr")
    expect(rows.locator("td:nth-child(2)")).to_have_text([it["name"] for it in standings])
    expect(rows.locator("strong")).to_have_text([f"{it['points']:g}" for it in standings])
    expect(card(page, "Ratings").get_by_role("img")).to_have_count(3)

    page.get_by_title("shallow against deep").click()
    expect(card(page, "Games").locator("tbody tr")).to_have_count(8)
    *_, game = job.games(player="shallow", opponent="deep")
    card(page, "Games").locator("tbody tr").last.click()
    expect(card(page, f"Game {game['index']}")).to_contain_text(game["moves"][-1])

    with page.expect_download() as download:
        page.get_by_role("link", name="games.pgn").click()
    assert download.value.path().read_bytes() == b"".join(job.download("games.pgn"))

    page.get_by_role("button", name="Play it again").click()
    expect(page.get_by_text("It is identical to the stored game.")).to_be_visible()


def test_an_sprt_shows_its_trace_and_its_verdict(page, server):
    test = {"format": "sprt", "pairs": 500, "sprt": {"elo0": 0, "elo1": 50}}
    job = server.client.submit(TOURNAMENT | test)
    page.goto(f"/#/jobs/{job.id}")
    expect(card(page, "SPRT").locator(".notice.good")).to_contain_text("SPRT: H1")
    points = page.locator(".trace polyline").get_attribute("points").split()
    assert len(points) >= len(job.result()["sprt"]["trace"]) > 0


def test_a_hostile_name_is_shown_as_text(page, server):
    players = [{"name": HOSTILE, "depth": 2}, {"name": "__proto__", "depth": 1}]
    job = server.client.submit(TOURNAMENT | {"name": HOSTILE, "players": players})
    job.result()
    page.goto(f"/#/jobs/{job.id}")
    for title in ("Standings", "Ratings", "Crosstable", "Games", "Game 0"):
        expect(card(page, title)).to_contain_text(HOSTILE)
    expect(page.locator("main img, main b:text-is('$&')")).to_have_count(0)
    page.goto("/#/jobs")
    expect(page.get_by_role("link", name=HOSTILE).first).to_be_visible()
    expect(page.locator("main img")).to_have_count(0)


def test_a_job_is_paused_and_resumed_in_the_list_and_cancelled_on_its_page(page, server):
    job = server.client.submit(ENDLESS)
    page.goto("/#/cluster")
    expect(card(page, "Workers").get_by_role("link", name=job.id).first).to_be_visible()
    page.goto("/#/jobs")
    row = page.locator("li").filter(has_text=job.id)
    row.get_by_role("button", name="Pause").click()
    expect(row.locator(".state")).to_have_text("paused")
    assert job.status()["state"] == "paused"
    row.get_by_role("button", name="Resume").click()
    expect(row.locator(".state")).to_have_text("running")

    row.get_by_role("link").click()
    page.locator("header").get_by_role("button", name="Cancel").click()
    expect(page.locator(".job-title .state")).to_have_text("cancelled")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    page.wait_for_url("**/#/jobs")
    page.goto(f"/#/jobs/{job.id}")
    expect(page.get_by_role("alert")).to_contain_text("Unknown job")


def test_self_play_and_a_book_are_submitted_from_their_forms(page, server):
    page.goto("/#/jobs/new/selfplay")
    page.get_by_label("Games", exact=True).fill("12")
    start_job(page, server)
    expect(page.locator(".state")).to_have_text("done")
    page.get_by_role("button", name="Next page").click()
    expect(card(page, "Games").locator("tbody button")).to_have_text(["10", "11"])
    expect(card(page, "Games").locator(".name")).to_have_text(["Seat 1 – Seat 2"] * 2)

    page.goto("/#/jobs/new/book")
    page.get_by_label("Positions", exact=True).fill("5")
    job = start_job(page, server)
    expect(page.locator(".state")).to_have_text("done")
    expect(card(page, "An opening book")).to_contain_text(
        f": {job.result()['positions']} positions"
    )
    explorer = page.get_by_role("link", name="Explore the book")
    expect(explorer).to_have_attribute("href", re.compile(f"book={job.id}"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download it").click()
    assert download.value.path().read_bytes().startswith(b"SQLite format 3")


def test_no_page_is_wider_than_a_phone(open_page, server):
    long_names = [{"name": letter * 60, "depth": 1} for letter in "WM"]
    specifications = [BRIEF | {"all_moves": True}, TOURNAMENT | {"players": long_names}, BOOK]
    jobs = [server.client.submit(it) for it in specifications]
    forms = [f"/jobs/new/{kind}" for kind in ("analyse", "tournament", "selfplay", "book")]
    for path in ["/", "/cluster", *forms, *(f"/jobs/{job.wait()['id']}" for job in jobs), "/jobs"]:
        page = open_page(viewport={"width": 340, "height": 700})
        page.goto(f"/#{path}", wait_until="networkidle")
        expect(page.locator("main .card").first).to_be_visible()
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 340, path
        page.close()


def test_a_server_with_a_token_asks_for_it_once(open_page, locked_server):
    page = open_page(locked_server.url)
    page.goto("/#/cluster")
    page.get_by_label("Token").fill("not the token")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("not this server's token")
    page.get_by_label("Token").fill(TOKEN)
    page.get_by_role("button", name="Sign in").click()
    expect(card(page, "Workers")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()


def test_another_servers_page_cannot_cancel_a_job(open_page, server, locked_server):
    job = server.client.submit(ENDLESS)
    # Without the policy of our own pages, which would stop the request before it was sent.
    page = open_page(locked_server.url, bypass_csp=True)
    page.goto("/")
    expect(page.get_by_label("Token")).to_be_visible()  # Our script needs its page until then.
    with page.expect_response("**/cancel") as answer:
        form = f"<form method=post action='{server.url}/api/jobs/{job.id}/cancel'><button>Go"
        page.set_content(form)
        page.get_by_role("button").click()
    assert answer.value.status == 403
    assert job.status()["state"] != "cancelled"
