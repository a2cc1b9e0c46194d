"""The forms for jobs, standing books and leagues keep their drafts, offer only what can work, and
put each error at its field."""

import re

import pytest
from playwright.sync_api import expect

from tests.play.test_newcomers import ROSTER
from tests.web.test_job_pages import start_job
from tests.web.test_newcomers_jobs import complaint_at
from tests.web.test_team_pages import Person, button, team  # noqa: F401

pytestmark = pytest.mark.extended

KINDS = ("analyse", "tournament", "selfplay", "book", "tune", "train")
FORMS = [*(f"jobs/new/{it}" for it in KINDS), "books/new", "leagues/new/league"]

# For each choice of each menu, the labels that a form shows twice. Rows repeat only each other's.
SHARED_LABELS = """() => {
  const shown = (selector) => [...document.querySelectorAll(`form :is(${selector})`)].filter(
    (it) => !it.closest("[hidden], [data-item] + [data-item]"));
  const twice = new Set();
  for (const menu of shown("select")) for (const { value } of [...menu.options].reverse()) {
    menu.value = value;
    menu.dispatchEvent(new Event("change"));
    const labels = shown("label").map((it) => it.textContent);
    for (const it of labels) if (labels.indexOf(it) !== labels.lastIndexOf(it)) twice.add(it);
  }
  return [...twice];
}"""
OFFERED_KEYS = """(scope) => [...scope.querySelectorAll("input[name]")]
  .filter((it) => !it.closest("[hidden]")).map((it) => it.name)"""


def labelled(scope, label):
    return scope.get_by_label(label, exact=True).locator("visible=true")


def row(page, name):
    return page.get_by_role("group", name=name, exact=True)


def open_form(page, path):
    page.goto("#/jobs/new/none")
    expect(page.locator("form")).to_have_count(0)
    page.goto(f"#/{path}")
    expect(page.locator("form")).to_be_visible()


def test_a_reload_keeps_a_half_filled_form_until_it_is_sent(page, server):
    open_form(page, "jobs/new/tournament")
    labelled(page, "Game").select_option("specdescent")
    labelled(page, "Armies").fill("EES/EES")
    labelled(page, "Roster").set_input_files(ROSTER)
    labelled(page, "Pairs of games").fill("0")
    button(page, "Add a player").click()
    labelled(row(page, "Player 3"), "Plays by").select_option("random")
    button(page, "Remove player 1").click()
    page.get_by_text("More options").click()
    labelled(page, "Priority").fill("-3")
    page.wait_for_function("() => sessionStorage.drafts.includes('content')")
    page.reload()
    expect(labelled(page, "Pairs of games")).to_have_value("0")
    expect(labelled(page, "Priority")).to_have_value("-3")
    labelled(page, "Pairs of games").fill("1")
    with page.expect_request("**/api/jobs") as sent:
        start_job(page, server).cancel()
    players = [{"name": "shallow", "depth": 2}, {"name": "player 3", "random": True}]
    given = {"armies": "EES/EES", "roster": ROSTER.read_text(), "players": players}
    assert sent.value.post_data_json.items() >= given.items()
    open_form(page, "jobs/new/tournament")
    expect(labelled(page, "Game")).to_have_value("kamisado")

    for path, label in (("books/new", "Name"), ("leagues/new/league", "League’s name")):
        open_form(page, path)
        labelled(page, label).fill("half")
        page.reload()
        expect(labelled(page, label)).to_have_value("half")
        button(page, "Start afresh").click()
        expect(labelled(page, label)).to_have_value("")


def test_a_draft_is_not_shown_to_the_next_who_signs_in(team, open_page):  # noqa: F811
    first, second = (Person(team, "member") for _ in range(2))
    page = open_page(team.url)
    assert page.request.post("/api/session", data={"token": first.token}).ok
    page.goto("#/jobs/new/tournament")
    labelled(page, "Title").fill("a secret")
    page.reload()
    expect(labelled(page, "Title")).to_have_value("a secret")
    assert page.request.post("/api/session", data={"token": second.token}).ok
    page.reload()
    expect(labelled(page, "Title")).to_have_value("")
    page.get_by_text("More options").click()
    labelled(page, "Priority").fill("5")
    button(page, "Start the job").click()
    expect(complaint_at(labelled(page, "Priority"))).to_contain_text("at most 0")
    button(page, "Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("() => sessionStorage.length") == 0


def test_no_two_fields_share_a_label(page):
    for path in FORMS:
        open_form(page, path)
        assert page.evaluate(SHARED_LABELS) == [], path


def test_only_what_the_server_would_take_is_offered(page):
    open_form(page, "jobs/new/tournament")
    player, form = row(page, "Player 1"), page.locator("form")
    ours = {"name", "depth", "book", "book_data", "table_mb", "variety", "random_plies"}
    for game, more in (("chess", set()), ("specdescent", {"army", "options", "weights"})):
        labelled(page, "Game").select_option(game)
        assert set(player.evaluate(OFFERED_KEYS)) == ours | more
    labelled(player, "Plays by").select_option("random")
    assert player.evaluate(OFFERED_KEYS) == ["name", "army"]
    labelled(player, "Plays by").select_option("bot")
    assert not [it for it in player.evaluate(OFFERED_KEYS) if re.match("build|bench|book", it)]
    assert {"shuffle", "opening_plies"}.isdisjoint(form.evaluate(OFFERED_KEYS))

    labelled(page, "Game").select_option("kamisado")
    page.get_by_text("Matches, seed and your own start").click()
    assert "win_score" in form.evaluate(OFFERED_KEYS)
    labelled(page, "Each game is").select_option("standard")
    assert "win_score" not in form.evaluate(OFFERED_KEYS)
    expect(labelled(page, "Rules")).to_have_value("official")

    for kind, keys in (("analyse", {"weights", "table_mb"}), ("book", {"weights", "proof_nodes"})):
        open_form(page, f"jobs/new/{kind}")
        assert keys <= set(form.evaluate(OFFERED_KEYS))
        labelled(page, "Engine").select_option("listed")
        assert keys.isdisjoint(form.evaluate(OFFERED_KEYS))
    labelled(page, "Book of").select_option("proof")
    assert "proof_nodes" in form.evaluate(OFFERED_KEYS)
    open_form(page, "leagues/new/league")
    assert set(player.evaluate(OFFERED_KEYS)) == ours - {"book"} | {"weights"}
    open_form(page, "jobs/new/train")
    expect(labelled(page, "Game").locator("option")).to_have_text(["Kamisado", "SpecDescent"])


def test_a_tune_opens_on_options_that_can_be_tuned(page, server):
    open_form(page, "jobs/new/tune")
    expect(page.get_by_role("row").filter(has=button(page, "Margin"))).to_contain_text("0 to 300")
    button(page, "Margin").click()
    option = labelled(row(page, "Parameter 1"), "Option")
    option.fill("Margn")
    button(page, "Start the job").click()
    expect(complaint_at(option)).to_contain_text("did you mean 'Margin'?")
    option.fill("Margin")
    labelled(page, "Name").fill(" \u200b")
    button(page, "Start the job").click()
    expect(complaint_at(labelled(page, "Name"))).to_contain_text("cannot be a name")
    labelled(page, "Name").fill("mine")
    with page.expect_request("**/api/jobs") as sent:
        start_job(page, server).cancel()
    [parameter] = sent.value.post_data_json["parameters"]
    assert (parameter["name"], parameter["min"], parameter["max"]) == ("Margin", 0, 300)
    open_form(page, "jobs/new/tune?game=kamisado")
    expect(page.get_by_text("nothing to tune in Kamisado")).to_be_visible()


def test_an_error_lands_at_its_own_field(page):
    def refused_at(field, words):
        button(page, "Start the job").click()
        expect(complaint_at(field)).to_contain_text(words)

    open_form(page, "jobs/new/tournament?game=specdescent")
    labelled(page, "Format").select_option("sprt")
    labelled(page, "Elo0").fill("20")
    refused_at(labelled(page, "Elo0"), "must be less than elo1")
    labelled(page, "Elo0").fill("")
    roster = labelled(page, "Roster")
    for content, words in ((b"x = [", "not valid TOML"), (b"\xe9\0", "not a text file")):
        roster.set_input_files({"name": "r.toml", "mimeType": "text/plain", "buffer": content})
        refused_at(roster, words)
    roster.set_input_files([])

    labelled(page, "Format").select_option("knockout")
    labelled(page, "Seeds from job").fill("nothing")
    refused_at(labelled(page, "Seeds from job"), "it may have been deleted")
    labelled(page, "Format").select_option("sprt")

    labelled(page, "Openings").select_option("own")
    refused_at(labelled(page, "Lines"), "no position or move list")
    labelled(page, "Lines").fill("R2RN1/M3NS3\nR2@z9")
    refused_at(labelled(page, "Lines"), "Line 2")
    page.get_by_text("Adjudication, logs and unequal hosts").click()
    labelled(page, "Win moves").fill("2")
    refused_at(labelled(page, "Win moves"), "“Win moves” needs a “Win score”")

    open_form(page, "leagues/new/league")
    labelled(page, "League’s name").fill("two words")
    button(page, "Create the league").click()
    expect(complaint_at(labelled(page, "League’s name"))).to_contain_text("cannot be a league")
