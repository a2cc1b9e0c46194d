"""What people who have never seen the jobs pages do to them, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.play.helpers import WON
from tests.play.test_browser import button
from tests.play.test_newcomers import ROSTER, posts_of
from tests.players.company import EXAMPLES, PYTHON
from tests.support.clusters import cluster_in, eventually
from tests.support.plugins import MAZE, install
from tests.support.servers import serving
from tests.support.specifications import BOOK, BRIEF, ENDLESS, TOURNAMENT
from tests.web.test_job_pages import card, start_job

pytestmark = pytest.mark.extended

THROWN = "f1f6 h8h7 f6e7"  # Seat 1 could have gone to the far row.


def complaint_at(field):
    return field.locator("..").get_by_role("alert")


def every_page(page, server, describe_game):
    """Each kind of job from its form to the analysis board, without an error on the way."""

    def run(kind, **fields):
        page.goto(f"#/jobs/new/{kind}")
        expect(page.locator(f"[aria-current][href$='new/{kind}']")).to_be_visible()
        describe_game()
        for label, value in fields.items():
            page.get_by_label(label, exact=True).locator("visible=true").first.fill(value)
        start_job(page, server).result()
        expect(page.locator(".state")).to_have_text("done")
        has_a_board()

    def has_a_board():
        expect(page.locator(".square").first).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)

    def follow(name, arrival):
        page.get_by_role("link", name=name).or_(page.get_by_title(name)).first.click()
        expect(page.locator(arrival).first).to_be_visible()
        has_a_board()

    run("analyse", Nodes="1000")
    follow("Play through the best line", ".valued-moves .move")
    run("book", Positions="2")
    follow("Explore the book", ".valued-moves .move")
    run("selfplay", Games="1", Plies="1")
    run("tournament", **{"Pairs of games": "1", "Plies": "1"})
    button(page, "Play it again").click()
    expect(page.get_by_text("It is identical to the stored game.")).to_be_visible()
    has_a_board()
    follow("Review", ".review")


def test_a_custom_roster_goes_through_every_page(page, server):
    def describe_game():
        page.get_by_label("Game", exact=True).select_option("specdescent")
        page.get_by_label("Armies", exact=True).fill("EES/EES")
        page.get_by_label("Roster").set_input_files(ROSTER)

    every_page(page, server, describe_game)


def test_a_plug_in_goes_through_every_page(open_page, tmp_path):
    with cluster_in(tmp_path / "home", **install(tmp_path, MAZE)) as cluster:
        cluster.up(workers=1)
        with serving(cluster) as server:
            page = open_page(server.url)
            game = page.get_by_label("Game", exact=True)
            every_page(page, server, lambda: game.select_option("maze"))


def test_a_refusal_stands_beside_its_field_in_the_forms_words(page):
    start = button(page, "Start the job")
    page.goto("#/jobs/new/tournament")
    page.get_by_text("More options").click()
    page.get_by_label("Priority").fill("500")
    page.get_by_text("More options").click()
    start.click()
    expect(complaint_at(page.get_by_label("Priority"))).to_be_visible()
    page.get_by_label("Priority").fill("")

    page.get_by_text("Matches, seed and your own start").click()
    page.get_by_label("Moves", exact=True).fill("d1d5")
    start.click()
    refusal = complaint_at(page.get_by_label("Openings", exact=True))
    expect(refusal).to_have_text(re.compile("^Random setups cannot begin .* random plies"))
    page.get_by_label("Moves", exact=True).fill("")

    name = page.get_by_label("Name", exact=True).last
    name.fill("deep")
    start.click()
    expect(complaint_at(name)).to_have_text(re.compile("^'deep' comes twice"))
    button(page, "Remove player 2").click()
    start.click()
    expect(page.get_by_role("group", name="Players").get_by_role("alert")).to_have_text(
        "Games of 2 seats need at least 2, and this has 1: add a player"
    )

    page.goto("#/jobs/new/analyse?game=specdescent")
    expect(page.get_by_label("Search")).to_be_visible()
    start.click()
    expect(complaint_at(page.get_by_label("Armies"))).to_contain_text("as in R2RN1/M3NS3")
    expect(page.locator("#toasts")).to_be_empty()


def test_a_job_is_edited_and_run_again(page, server):
    players = [{"name": "a", "nodes": 50, "variety": 3}, {"name": "b", "random": True}]
    players += [{"name": "c", "clock": "600+1", "depth": 1}]
    tournament = TOURNAMENT | {"pairs": 1, "players": players[:2], "openings": "d1d5\na1a4\n"}
    tournament |= {"format": "sprt", "sprt": {"elo1": 30, "model": "normalized"}}
    tournament |= {"adjudication": {"max_plies": 9}, "on_failure": "forfeit"}
    tuned = {"name": "tuned", "depth": 1, "options": {"Margin": "40"}}
    armies = {"kind": "tournament", "game": "specdescent", "players": [tuned, players[1]]}
    armies |= {"pairs": 1, "format": "gauntlet", "openings": "random-setups", "on_failure": "fail"}
    analysis = {"kind": "analyse", "game": "specdescent", "armies": "EES/EES", "prove": True}
    analysis |= {"time": 0.01, "roster": ROSTER.read_text(), "all_moves": True, "priority": 2}
    for specification in (tournament, armies, analysis):
        page.goto(f"#/jobs/{server.submit(specification)}")
        page.get_by_role("link", name="Edit and run again").click()
        for go_on in (page.go_back, page.reload):
            with page.expect_request("**/api/jobs") as sent:
                start_job(page, server).cancel()
            assert sent.value.post_data_json.items() >= specification.items()
            go_on()

    earlier = server.submit(TOURNAMENT | {"pairs": 1, "players": players[::2], "time": 9})
    page.goto(f"#/jobs/new/tournament?again={earlier}")
    expect(page.get_by_text("leaves out the earlier job’s players 2 depth, time.")).to_be_visible()


def test_a_listed_bot_is_offered_checked_and_played_on_ray(open_page, shared_clusters):
    cluster = shared_clusters("ray")
    bots = cluster.home.path / "bots.toml"
    bots.write_text(f"[bots.mine]\ncommand = {[*PYTHON[:1], str(EXAMPLES / 'ugi_bot.py')]!r}")
    try:
        eventually(lambda: all(it["bots"] for it in cluster.client.cluster()["workers"]))
        with serving(cluster) as server:
            page = open_page(server.url)
            page.goto("#/jobs/new/tournament")
            page.get_by_label("Pairs of games").fill("1")
            page.get_by_text("Adjudication, logs and unequal hosts").click()
            page.get_by_label("protocol messages").check()
            page.get_by_label("Plays by").last.select_option("bot")
            name = page.get_by_label("Bot's name").last
            name.fill("mien")
            expect(page.locator("datalist option")).to_have_attribute("value", "mine")
            button(page, "Start the job").click()
            expect(complaint_at(name)).to_contain_text("no bot named “mien”. They list mine.")
            name.fill("mine")
            page.get_by_label("Seconds", exact=True).last.fill("60")
            assert start_job(page, server).result()["standings"][1]["forfeits"] == 0
            page.get_by_text("The bots’ log").click()
            expect(page.locator(".log")).to_contain_text("bestmove")
            page.goto("#/cluster")
            expect(card(page, "Workers")).to_contain_text("Their bots: mine.")
    finally:
        bots.unlink()


def test_a_job_is_paused_once_and_says_when_it_was_deleted_elsewhere(page, server):
    job, sent = server.client.submit(ENDLESS), posts_of(page)
    page.goto(f"#/jobs/{job.id}")
    button(page, "Pause").dblclick()
    eventually(lambda: job.status()["state"] == "paused")
    page.reload()
    button(page, "Resume").focus()
    page.keyboard.down("Enter")
    expect(button(page, "Pause")).to_be_focused()
    page.keyboard.down("Enter")  # It is still held.
    server.http.delete(f"/api/jobs/{job.id}")
    expect(page.locator(".state")).to_have_text("deleted")
    expect(button(page, "Pause")).to_have_count(0)
    assert [it for it in sent if it != "positions"] == ["pause", "resume"]


def test_a_review_of_many_games_lists_every_thrown_win_with_its_game(page, server):
    job = server.client.submit(BRIEF | {"depth": 6, "review": True, "positions": [THROWN] * 7})
    thrown = job.result()["thrown_wins"]
    page.goto(f"#/jobs/{job.id}")
    expect(page.get_by_text(f"{len(thrown)} wins thrown away, in 7 games.")).to_be_visible()
    expect(card(page, "Wins thrown away").locator("tbody tr")).to_have_count(len(thrown))
    expect(card(page, "Wins thrown away").locator("tbody tr").last).to_contain_text(
        "The game on line 7"
    )
    expect(card(page, "The moves played").locator("tbody button").last).to_have_text("7")


def test_armies_are_entered_as_contestants_and_their_pieces_priced(page, server):
    page.goto("#/jobs/new/tournament?game=specdescent")
    page.get_by_label("Armies", exact=True).fill("RRN, R2BB,NBS,")
    page.get_by_label("Pairs of games").fill("1")
    button(page, "Start the job").click()
    refusal = complaint_at(page.get_by_label("Armies", exact=True))
    expect(refusal).to_contain_text("keep one player, or")
    button(page, "Remove player 1").click()
    result = start_job(page, server).result()
    assert {it["name"] for it in result["standings"]} == {"RRN", "R2BB", "NBS"}
    names = card(page, "Worth and price").locator("tbody td:first-child")
    expect(names).to_have_text(["S Silver", "B Bishop", "N Knight", "R Rook", "Super 2"])
    page.get_by_role("link", name="Edit and run again").click()
    expect(page.get_by_label("Armies", exact=True)).to_have_value("RRN, R2BB, NBS")


def test_a_warning_keeps_a_players_name_as_it_was_typed(page, server):
    broken = {"name": "my_bot", "command": [PYTHON[0], "-c", "pass"]}
    players = [broken, {"name": "other", "random": True}]
    wanted = TOURNAMENT | {"pairs": 1, "players": players, "on_failure": "forfeit"}
    page.goto(f"#/jobs/{server.cluster.client.submit(wanted).wait()['id']}")
    expect(page.locator(".notice.warn").first).to_contain_text("my_bot forfeited 2 games")


def test_an_sprt_gives_one_elo(page, server):
    job = server.client.submit(TOURNAMENT | {"format": "sprt", "pairs": 5})
    job.result()
    page.goto(f"#/jobs/{job.id}")
    expect(card(page, "SPRT")).to_contain_text(re.compile("deep against shallow: .* Elo"))
    expect(card(page, "Standings")).not_to_contain_text("Elo")
    expect(card(page, "Ratings")).to_have_count(0)


def test_links_lead_to_what_is_shown(open_page, server):
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    book, tournament = (server.client.submit(it) for it in (BOOK, TOURNAMENT))
    page.goto(f"#/jobs/{book.wait()['id']}")
    card(page, "Main lines").get_by_role("link").first.click()
    expect(page.get_by_text("A dot marks a move that leads further into the book")).to_be_visible()

    page.goto(f"#/jobs/{tournament.wait()['id']}?game=3")
    expect(card(page, "Game 3")).to_be_visible()
    page.get_by_label("Player", exact=True).select_option("deep")
    expect(card(page, "Game 0")).to_be_visible()
    button(page, "Copy link").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    assert page.url.endswith("?game=0")


def test_a_player_is_added_to_a_tournament_and_a_setting_changed(page, server):
    job = server.client.submit(TOURNAMENT | {"pairs": 1})
    page.goto(f"#/jobs/{job.wait()['id']}")
    page.get_by_text("Extend", exact=True).click()
    button(page, "Add a player").click()
    button(page, "Start a new job from this one").click()
    expect(page.get_by_role("link", name=f"job {job.id}")).to_be_visible()
    expect(card(page, "Standings")).to_contain_text("player 1")
    expect(page.get_by_role("link", name="Edit and run again")).to_have_count(0)

    page.goto("#/cluster")
    page.get_by_text("Settings", exact=True).click()
    before = server.http.get("/api/settings").json()
    page.get_by_label("Keep days").fill("30000")
    button(page, "Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert server.http.get("/api/settings").json() == before | {"keep_days": 30000}
    server.http.patch("/api/settings", json={"keep_days": before["keep_days"]})


def test_a_matchs_position_shows_its_board_its_points_and_both_refills(page, server):
    page.goto("#/jobs/new/analyse")
    page.get_by_label("Rules").select_option("official")
    page.get_by_label("Begin a match").select_option("standard")
    page.get_by_label("Moves", exact=True).fill("f1f6 h8h7")
    page.get_by_label("Search").select_option("solve")
    page.get_by_text("More options").click()
    page.get_by_label("Notation").select_option("players")
    start_job(page, server).result()
    verdict = card(page, "Seat 1 wins with best play")
    expect(verdict).to_contain_text("win in 1 ply, +1 point")
    expect(verdict).to_contain_text("Purple Right 2 Brown")
    expect(verdict).to_contain_text("Match to 3")

    page.get_by_role("link", name="Open on the analysis board").click()
    expect(page.locator(".playing .square.forced")).to_have_attribute("data-square", "f6")

    finished = server.client.submit(BRIEF | {"rules": "official", "moves": WON})
    page.goto(f"#/jobs/{finished.wait()['id']}")
    expect(card(page, "The next round").locator("tbody tr")).to_have_count(2)
