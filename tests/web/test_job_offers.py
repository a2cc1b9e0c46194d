"""A job's page offers only what can work, says why a download fails, and explains its figures."""

import math
import re

import pytest
from playwright.sync_api import expect

from plyworks import InputError
from plyworks_workers.queue import keys
from tests.support.clusters import cluster_in, eventually
from tests.support.servers import serving
from tests.support.specifications import BOOK, BRIEF, TOURNAMENT
from tests.web.test_job_pages import card
from tests.web.test_newcomers_jobs import complaint_at

pytestmark = pytest.mark.extended

PHONE = {"viewport": {"width": 390, "height": 720}}
TUNE = {
    "kind": "tune",
    "game": "specdescent",
    "pairs": 1,
    "closing_pairs": 0,
    "players": [{"name": "engine", "depth": 1}],
    "parameters": [{"name": "Margin", "start": 12, "min": 0, "max": 60}],
}


@pytest.fixture(scope="module")
def idle_server(tmp_path_factory):
    """Its cluster has no workers, so its jobs never begin."""
    with cluster_in(tmp_path_factory.mktemp("idle")) as cluster:
        cluster.up(workers=0)
        with serving(cluster) as server:
            yield server


def show(page, job):
    """Opens the page of a job once it has ended, and waits for the last of its offers."""
    job.wait()
    page.goto(f"/#/jobs/{job.id}")
    expect(page.locator("header.stack")).to_contain_text(job.id)
    expect(page.locator(".job-title .state")).to_be_visible()
    return job


def extension_fields(page, title):
    page.get_by_text(title, exact=True).click()
    return page.locator(".extension .fields").first.locator(".field > label")


def test_a_shorter_retention_says_what_it_would_delete_and_asks(idle_server, open_page):
    client, page, questions = idle_server.client, open_page(idle_server.url), []
    for job in client.jobs():
        client.job(job["id"]).delete()
    jobs = [client.submit(BRIEF) for _ in range(4)]
    for days, job in enumerate(jobs):
        job.cancel()
        idle_server.cluster.redis().zincrby(keys.ENDED, -(days + 0.5) * 86_400_000, job.id)
    page.goto("/#/cluster")
    page.get_by_text("Settings", exact=True).click()

    def save(label, value, answer):
        page.get_by_label(label).fill(value)
        page.once("dialog", lambda it: (questions.append(it.message), getattr(it, answer)()))
        with page.expect_event("dialog"):
            page.get_by_role("button", name="Save").click()
        expect(page.locator("form[aria-busy]")).to_have_count(0)

    save("Keep days", "1", "dismiss")
    assert client.config()["keep_days"] == 0
    page.get_by_label("Keep days").fill("0")
    save("Keep jobs", "2", "accept")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert [re.search(r"deletes (\d) ended jobs", it)[1] for it in questions] == ["3", "2"]
    eventually(lambda: {it["id"] for it in client.jobs()} == {it.id for it in jobs[:2]})
    client.config(keep_jobs=0)


def test_what_was_never_trained_or_tuned_is_not_called_so(idle_server, open_page, tmp_path):
    page = open_page(idle_server.url)
    training = idle_server.client.submit({"kind": "train", "game": "specdescent", "games": 80})
    tune = idle_server.client.submit(TUNE)
    training.cancel()
    tune.cancel()
    show(page, training)
    expect(page.locator(".notice.warn")).to_contain_text("still the starting ones")
    written = idle_server.cluster.run("weights", training.id, "--out", tmp_path / "w")
    assert "these are the starting weights" in written.stderr

    show(page, tune)
    expect(card(page, "Values")).to_contain_text("nothing is tuned")
    expect(card(page, "Values").locator("th")).to_have_text(["Parameter", "Range", "Start"])
    expect(page.get_by_role("button", name="Copy as TOML")).to_have_count(0)


def test_a_refused_download_shows_its_cause(page, server):
    def refusal(name):
        page.get_by_role("link", name=name).click()
        return page.locator("#toasts .notice").last

    saved = []
    page.on("download", lambda it: saved.append(it.url))
    unproved = {"game": "specdescent", "rules": None, "armies": "RRN/MNS", "positions": 1}
    job = show(page, server.client.submit(BOOK | unproved | {"depth": 1, "proof_nodes": 1}))
    expect(refusal("puzzles.txt")).to_contain_text("has no proved win")
    job.delete()
    expect(refusal("Download it")).to_contain_text("it may have been deleted")

    entrants = [{"name": "a", "depth": 1}]
    terms = {"league": "gone", "game": "kamisado", "players": entrants}
    job_id = server.ended(server.http.post("/api/leagues", json=terms).json()["id"])["id"]
    offered = server.http.get(f"/api/jobs/{job_id}/actions").json()
    page.goto("/#/leagues/gone")
    expect(card(page, "Games")).to_contain_text("No such games")
    server.client.league("gone").drop()
    expect(refusal("standings.csv")).to_contain_text("nknown league")
    assert not saved and not offered["delete"]


def test_a_large_download_goes_straight_to_the_disk(page, server):
    players = [{"name": it, "random": True} for it in "ab"]
    job = show(page, server.client.submit(TOURNAMENT | {"pairs": 2000, "players": players}))
    for name, is_large in (("positions.jsonl", True), ("results.csv", False)):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        assert download.value.path().read_bytes() == b"".join(job.download(name))
        assert (download.value.path().stat().st_size > 8 * 2**20) == is_large
        assert download.value.suggested_filename == f"{job.id}-{name}"
        assert download.value.url.startswith("http" if is_large else "blob:")


def test_a_job_offers_only_what_it_can_do(page, server):
    solve = BRIEF | {"rules": "official", "moves": "d1d5", "depth": None, "solve": True}
    show(page, server.client.submit(solve))
    expect(page.locator(".extension")).to_have_count(0)
    unproved = {"kind": "analyse", "game": "specdescent", "armies": "R2RN1/M3NS3", "prove": True}
    job = server.client.submit(unproved)
    job.cancel()
    show(page, job)
    expect(extension_fields(page, "Go deeper")).to_have_text(["Time"])

    show(page, server.client.submit(TOURNAMENT | {"pairs": 1}))
    expect(extension_fields(page, "Extend")).to_have_text(["Pairs", "Without hosts"])
    page.get_by_role("button", name="Start a new job").click()
    expect(complaint_at(page.get_by_label("Pairs"))).to_contain_text("raise pairs above 1")
    page.get_by_label("Without hosts").fill(server.client.cluster()["workers"][0]["host"])
    page.get_by_role("button", name="Start a new job").click()
    expect(complaint_at(page.get_by_label("Without hosts"))).to_contain_text("every host")
    page.get_by_role("button", name="Add a player").click()
    expect(page.get_by_label("Plies", exact=True)).to_be_visible()
    expect(page.get_by_label("Own army")).to_be_hidden()

    hopeless = {"kind": "book", "game": "specdescent", "armies": "R2RN1/M3NS3", "proof": True}
    proof = server.ended(server.submit(hopeless | {"proof_nodes": 100}))
    page.goto(f"/#/jobs/{proof['id']}")
    expect(card(page, "Root")).to_be_visible()
    expect(page.locator("header .notice")).to_contain_text("No proof is within reach")
    expect(page.locator("header").get_by_role("button", name="Delete")).to_be_visible()
    expect(page.locator("header").get_by_role("button", name="Resume")).to_have_count(0)
    expect(page.locator("a.button")).to_have_text(["Edit and run again", "↓ result.json"])

    tune = show(page, server.client.submit(TUNE))
    expect(card(page, "Game 0")).to_be_visible()
    expect(card(page, "Values").locator("th").nth(3)).to_have_text("Tuned")
    expect(page.get_by_role("button", name="Play it again")).to_have_count(0)
    with pytest.raises(InputError, match="a tune's games cannot be played again"):
        server.client.replay(tune, 0)


def test_a_long_batch_goes_deeper_while_any_of_its_values_is_open(server):
    won = {"kind": "analyse", "game": "kamisado", "rules": "official", "depth": 1}
    [first] = server.client.analyse(
        "kamisado", rules="official", moves="d1d5", solve=True
    ).result()["positions"]
    nearly_over = " ".join(["d1d5", *first["pv"][:-1]])
    for last, limits in ((nearly_over, []), ("a1a2", ["depth", "nodes", "time"])):
        job = server.client.submit(won | {"positions": [*[nearly_over] * 500, last], "fresh": True})
        job.wait()
        assert server.http.get(f"/api/jobs/{job.id}/actions").json()["extend"] == limits


def test_ratings_stand_beside_the_head_to_head_figure(page, server):
    players = [{"name": f"depth {it}", "depth": it} for it in (3, 2, 1)]
    two = show(page, server.client.submit(TOURNAMENT | {"pairs": 20, "players": players[:2]}))
    result = two.result()
    ratings = {it["name"]: it["elo"] for it in result["standings"]}
    gap, lead = ratings["depth 3"] - ratings["depth 2"], result["head_to_head"]["elo"]
    standings = card(page, "Standings")
    expect(standings).to_contain_text(f"They put depth 3 at {gap:+z.0f} against depth 2")
    expect(standings).to_contain_text(f"as in an SPRT, it is at {lead:+z.0f}")

    three = show(page, server.client.submit(TOURNAMENT | {"pairs": 20, "players": players}))
    result = three.result()
    best = [it["name"] for it in result["standings"][:2]]
    [met] = [it for it in result["crosstable"] if [it["name"], it["opponent"]] == best]
    lead = 400 * math.log10(met["points"] / (met["games"] - met["points"]))
    expect(card(page, "Head to head").locator("td").nth(3)).to_have_text(f"{lead:+z.0f}")


def test_a_brackets_points_stay_beside_their_players_on_a_phone(open_page, server):
    names = ["Archchancellor_of_the_unseen_university", "a rather long name of many words", "c"]
    players = [{"name": name, "depth": depth} for depth, name in enumerate(names, start=1)]
    knockout = TOURNAMENT | {"format": "knockout", "pairs": 1, "players": players}
    page = open_page(**PHONE)
    final = show(page, server.client.submit(knockout)).result()["bracket"][-1]["ties"][0]
    rows = card(page, "Bracket").locator("tbody tr")
    for row, name, points in zip(rows.all()[-2:], final["players"], final["points"], strict=True):
        expect(row.locator("td").nth(1)).to_have_text(name)
        expect(row.locator("td").nth(2)).to_have_text(f"{points:g}")
    for scroller in card(page, "Bracket").locator(".scroll").all():
        assert scroller.evaluate("it => it.scrollWidth <= it.clientWidth")
    expect(page.locator(".extension")).to_have_count(0)
