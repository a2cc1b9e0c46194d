"""The page of a cluster that has users and guests, in a real browser."""

import re
import shlex
import threading
from contextlib import contextmanager
from itertools import count

import pytest
from playwright.sync_api import expect

from plyworks_workers.queue.members import Members
from tests.support.clusters import cluster_in
from tests.support.servers import TOKEN, serving
from tests.support.specifications import BRIEF, SELFPLAY, TOURNAMENT
from tests.web.test_job_pages import HOSTILE, card

pytestmark = pytest.mark.extended

PHONE = {"viewport": {"width": 390, "height": 720}}
_NUMBERS = count()


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """A public server on a cluster without workers, so that its jobs stay open."""
    with cluster_in(tmp_path_factory.mktemp("team")) as cluster:
        cluster.up(workers=0)
        with serving(cluster, "--public", token=TOKEN) as server:
            yield server


class Person:
    def __init__(self, team, role, stem="ada"):
        self.team, self.name = team, f"{stem}{next(_NUMBERS)}"
        added = team.http.post("/api/users", json={"name": self.name, "role": role})
        self.token = added.raise_for_status().json()["token"]

    def post(self, path, body):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.team.http.post(path, json=body, headers=headers).raise_for_status().json()

    def submit(self, specification):
        return self.post("/api/jobs", specification)["id"]


@pytest.fixture
def visit(team, open_page):
    def visit(token, path, **options):
        page = open_page(team.url, **options)
        assert page.request.post("/api/session", data={"token": token}).ok
        page.goto(f"/#{path}")
        return page

    return visit


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def user_named(team, name):
    return next(it for it in team.http.get("/api/users").json()["users"] if it["name"] == name)


def fits(page):
    return page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


@contextmanager
def connected_guests(cluster, notes):
    """Keeps a heartbeat for one worker of each guest, as the server does."""
    members, is_over = Members(cluster.redis()), threading.Event()

    def beat():
        while not is_over.is_set():
            for name, note in notes.items():
                members.heartbeat(name, "guest", note, guest=name, host=name)
            is_over.wait(2)

    beating = threading.Thread(target=beat)
    beating.start()
    try:
        yield
    finally:
        is_over.set()
        beating.join()
        for name in notes:
            members.dismiss(name)


def test_a_visitor_views_then_signs_in_and_out_in_the_same_place(team, open_page):
    member = Person(team, "member", "a-name-that-is-far-too-long-to-fit-")
    job_id = member.submit(TOURNAMENT)
    page = open_page(team.url, **PHONE)
    page.goto(f"/#/jobs/{job_id}")
    expect(link(page, member.name)).to_be_visible()
    expect(page.locator("header.stack button")).to_have_text(["Copy link"])

    link(page, "Sign in").click()
    page.get_by_label("Token").fill(Person(team, "worker").token)
    button(page, "Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("a worker's token is only for")
    page.get_by_label("Token").fill(member.token)
    button(page, "Sign in").click()
    expect(button(page, "Delete")).to_be_visible()
    expect(page.locator(".masthead")).to_contain_text(member.name)
    assert page.url.endswith(job_id) and fits(page)

    button(page, "Sign out").click()
    expect(link(page, "Sign in")).to_be_visible()
    page.goto("/#/jobs/new/analyse")
    expect(page.get_by_label("Token")).to_be_visible()


def test_an_open_page_says_why_its_token_was_revoked(team, visit):
    member = Person(team, "member")
    page = visit(member.token, "/jobs")
    expect(link(page, "New Analysis")).to_be_visible()
    team.http.post(f"/api/users/{member.name}/revoke", json={"cause": HOSTILE}).raise_for_status()
    expect(page.locator(".sign-in .notice")).to_contain_text(HOSTILE)
    expect(page.locator(".masthead")).not_to_contain_text(member.name)
    button(page, "Go on as a visitor").click()
    expect(page.get_by_role("heading", name="Jobs")).to_be_visible()
    expect(link(page, "New Analysis")).to_have_count(0)


@pytest.mark.parametrize("role", ["viewer", "member", "admin"])
def test_a_role_is_offered_only_what_it_may_do(team, visit, role):
    owner, submits, is_admin = Person(team, "member"), role != "viewer", role == "admin"
    job_id = owner.submit(TOURNAMENT)
    owner.post("/api/books", {"name": owner.name, "game": "kamisado", "positions": 10})
    table = owner.post("/api/tables", {"name": owner.name, "players": 2, "clock": "3:2"})
    page, refusals = visit(Person(team, role).token, f"/jobs?text={job_id}"), []
    page.on("response", lambda it: it.status in (401, 403) and refusals.append(it.url))

    def offers(path, sign, wanted):
        page.goto(f"/#{path}")
        expect(sign).to_be_visible()
        for control, is_offered in wanted:
            expect(control.filter(visible=True)).to_have_count(int(is_offered))

    cancel, extend = button(page, "Cancel"), page.get_by_text("Extend", exact=True)
    starters = [(link(page, "New Analysis"), submits), (link(page, "Play"), submits)]
    offers(f"/jobs?text={job_id}", link(page, owner.name), [(cancel, is_admin), *starters])
    changes = [(it, is_admin) for it in (cancel, button(page, "Delete"))]
    again = link(page, "Edit and run again"), submits
    offers(f"/jobs/{job_id}", button(page, "Copy link"), [*changes, again, (extend, False)])
    owner.post(f"/api/jobs/{job_id}/cancel", None)  # Only now can it be extended.
    offers(f"/jobs/{job_id}", page.get_by_text("cancelled", exact=True), [(extend, is_admin)])
    book = page.get_by_role("region", name=owner.name)
    keep = link(page, "Keep a book"), submits
    offers("/books", book, [(button(book, "Drop"), is_admin), keep])
    settings = page.get_by_text("Settings", exact=True), is_admin
    offers("/cluster", card(page, "Workers"), [settings, (link(page, "Users"), is_admin)])
    offers("/lobby", card(page, "Games"), [(button(page, "Create the game"), submits)])
    seats = page.get_by_text("A free seat")
    offers(f"/lobby/{table['id']}", seats, [(button(page, "Join"), submits)])
    offers("/users", page.locator("h1"), [(page.get_by_text("Not for your role"), not is_admin)])
    if not submits:
        offers("/analysis", card(page, "Values"), [(button(page, "Review"), False)])
        expect(page.get_by_label("Values from")).to_have_value("off")
    assert not refusals


def test_filters_stay_in_the_address_through_paging_and_updates(team, visit):
    ada, bob = Person(team, "member"), Person(team, "member", "bob")
    bobs = bob.submit(TOURNAMENT | {"name": "a needle"})
    oldest = ada.submit(SELFPLAY)
    for _ in range(25):
        ada.submit(BRIEF)
    page = visit(ada.token, "/jobs")
    rows = page.locator(".job-list li")

    page.get_by_label("Owner").select_option(ada.name)
    expect(page.locator(".page-head")).to_contain_text("26 jobs")
    link(page, "Older").click()
    expect(rows).to_have_text([re.compile(oldest)])
    page.get_by_label("Kind").select_option("analyse")  # A new filter starts at the newest.
    expect(rows).to_have_count(25)
    assert page.url.endswith(f"#/jobs?owner={ada.name}&kind=analyse")

    page.get_by_label("State").select_option("cancelled")
    expect(page.get_by_text("No job matches")).to_be_visible()
    ada.post(f"/api/jobs/{(cancelled := ada.submit(BRIEF))}/cancel", None)
    expect(rows).to_have_text([re.compile(cancelled)])
    page.reload()
    expect(rows).to_have_text([re.compile(cancelled)])

    link(page, "Jobs").click()
    expect(rows).to_have_count(25)
    page.get_by_label("Find jobs").fill("NEEDLE")
    expect(rows).to_have_text([re.compile(f"{bobs}.*by {bob.name}")])
    expect(page.get_by_label("Find jobs")).to_be_focused()


def test_a_job_can_be_kept_from_guests(team, visit):
    page = visit(Person(team, "member").token, "/jobs/new/selfplay")
    page.get_by_text("More options").click()
    page.get_by_label("Let guest workers").uncheck()
    button(page, "Start the job").click()
    expect(page.locator("header.stack")).to_contain_text("no guests")
    assert team.http.get(f"/api/jobs/{page.url[-12:]}").json()["guests"] is False
    link(page, "Edit and run again").click()
    expect(page.get_by_role("heading", name="New job")).to_be_visible()
    expect(page.get_by_label("Let guest workers")).not_to_be_checked()


def test_an_admin_adds_changes_and_revokes_a_user(team, visit):
    page = visit(TOKEN, "/users", **PHONE)
    page.get_by_label("Name", exact=True).fill(HOSTILE[:40])
    button(page, "Add the user").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be a user's name")
    page.get_by_label("Name", exact=True).fill("grace")
    button(page, "Add the user").click()
    as_grace = {"Authorization": f"Bearer {page.locator('.secret').inner_text()}"}
    assert team.http.get("/api/session", headers=as_grace).json()["user"] == "grace"
    assert fits(page)
    button(page, "Done").click()
    expect(page.locator(".secret")).to_have_count(0)

    row = page.get_by_role("listitem", name="grace")
    button(row, "Change").click()
    row.get_by_label("Most open jobs").fill("3")
    row.get_by_label("Highest priority").fill("")
    button(row, "Save").click()
    expect(row).to_contain_text("0 of 3 open jobs")
    button(row, "Change").click()
    row.get_by_label("Role").select_option("admin")
    button(row, "Save").click()
    expect(row.locator(".badge")).to_have_text("admin")
    limits = [it for key, it in sorted(user_named(team, "grace").items()) if "max_" in key]
    assert limits == [3, None, None]

    button(row, "Revoke").click()
    button(row, "Cancel").click()
    assert not user_named(team, "grace")["revoked"]
    button(row, "Revoke").click()
    expect(row.get_by_role("checkbox")).to_have_count(0)
    row.get_by_label("Why").fill(HOSTILE)
    button(row, "Revoke the token").click()
    expect(row).to_contain_text(re.compile(f"Revoked: .*{re.escape(HOSTILE)}"))
    assert team.http.get("/api/jobs", headers=as_grace).status_code == 401

    page.once("dialog", lambda it: it.accept())
    button(row, "New token").click()
    expect(page.locator(".secret")).to_contain_text("grace")
    expect(row).not_to_contain_text("Revoked")


def test_a_guest_gets_its_whole_command_and_its_results_can_be_replaced(team, open_page):
    with serving(team.cluster, "--self-signed", token=TOKEN) as server:
        page = open_page(server.url.partition("#")[0], ignore_https_errors=True)
        page.goto("/#/users")
        page.get_by_label("Token").fill(TOKEN)
        button(page, "Sign in").click()
        page.get_by_label("Name", exact=True).fill("laptop")
        page.get_by_label("Role", exact=True).select_option("worker")
        button(page, "Add the user").click()
        expect(page.locator(".secret")).to_have_count(2)
        token, command = page.locator(".secret").all_inner_texts()
        saving, running = command.splitlines()
        *words, file = shlex.split(running)
        assert words == ["plyworks", "worker", "--server", server.url, "--token-file"]
        assert token in saving and file in saving

        row = page.get_by_role("listitem", name="laptop")
        button(row, "Revoke").click()
        row.get_by_label("Replace all its results").check()
        with page.expect_response("**/revoke") as answer:
            button(row, "Revoke the token").click()
        assert answer.value.ok and answer.value.request.post_data_json == {"replace_results": True}
        expect(row.locator(".badge")).to_have_text(["worker", "revoked"])


def test_the_cluster_page_sums_up_many_guests(team, visit):
    page = visit(TOKEN, "/cluster", **PHONE)
    expect(card(page, "Workers")).to_be_visible()
    guests = card(page, "Guests")
    expect(guests).to_be_hidden()
    notes = {f"guest-{it:03}": "" for it in range(499)} | {"talker": HOSTILE + "x" * 100}
    with connected_guests(team.cluster, notes):
        expect(guests).to_contain_text("500 guests")
        expect(guests.locator("tbody tr")).to_have_count(20)
        page.get_by_label("Find a guest").fill("TALK")
        expect(guests.locator("tbody tr")).to_have_text([re.compile(re.escape(HOSTILE))])
        assert fits(page)
