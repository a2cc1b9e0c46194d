"""What the pages say of a Ray cluster, and of a host that is broken or whose games stand out."""

import json

import pytest
from playwright.sync_api import expect

from tests.players.company import ugi_bot
from tests.support.clusters import Cluster, cluster_in
from tests.support.plugins import install
from tests.support.servers import serving
from tests.support.specifications import ENDLESS
from tests.web.test_job_pages import card

pytestmark = pytest.mark.extended

RESIGNS = """while read -r word rest; do case $word in
  ugi) echo ugiok;; isready) echo readyok;; go) echo bestmove resign;; quit) exit;;
esac; done"""


@pytest.mark.parametrize("any_cluster", ["ray"], indirect=True)
def test_the_cluster_page_follows_rays_workers_through_a_job(any_cluster, open_page):
    with serving(any_cluster) as server:
        page = open_page(server.url)
        page.goto("/#/cluster")
        expect(page.locator(".figures")).to_contain_text("Ray")
        rows = card(page, "Workers").locator("tbody tr")
        expect(rows.filter(has_text="idle")).to_have_count(2)
        for worker in server.client.cluster()["workers"]:
            row = rows.filter(has=page.get_by_role("cell", name=str(worker["pid"]), exact=True))
            expect(row).to_contain_text(worker["host"])
        expect(card(page, "Orchestrators").locator("tbody tr")).to_contain_text("leads")

        job = server.client.submit(ENDLESS)
        rows.filter(has_text="busy").get_by_role("link", name=job.id).first.click()
        page.locator("header").get_by_role("button", name="Cancel").click()
        expect(page.locator(".job-title .state")).to_have_text("cancelled")
        page.go_back()
        expect(rows.filter(has_text="idle")).to_have_count(2)


def test_the_cluster_page_warns_of_a_host_that_cannot_run_a_game(open_page, tmp_path):
    with cluster_in(tmp_path / "home", **install(tmp_path, {"absent": "nothing:Here"})) as cluster:
        cluster.up(workers=1)
        [worker] = cluster.client.cluster()["workers"]
        with serving(cluster) as server:
            page = open_page(server.url)
            page.goto("/#/cluster")
            warning = card(page, "Workers").get_by_text(f"{worker['host']} cannot run absent")
            expect(warning).to_contain_text("No module named 'nothing'")


def test_a_flagged_host_is_named_and_its_games_are_replaced(
    network, deployment, open_page, tmp_path
):
    """The hosts play in turn, and one bot always resigns, so that neither speed nor luck counts."""
    odd, left, right = map(network.add_host, ["odd", "left", "right"])
    deployment.start_redis(left)
    deployment.start_orchestrator("celery", host=left)

    def start_worker(host):
        commands = dict.fromkeys(["new", "old"], ugi_bot("good")["command"])
        commands["new" if host is odd else "old"] = ["sh", "-c", RESIGNS]
        (bots := tmp_path / f"{host.name}.toml").write_text(
            "".join(f"bots.{name}.command = {json.dumps(it)}\n" for name, it in commands.items())
        )
        worker = deployment.start_workers("celery", 1, "--bots", bots, host=host)
        deployment.await_workers(worker)
        return worker

    worker = start_worker(odd)
    players = [{"name": it, "bot": it, "depth": 1} for it in ("new", "old")]
    job = deployment.client.tournament({"game": "kamisado", "pairs": 10, "players": players})
    for host, pairs in ((left, 20), (right, 30)):
        job.result()
        worker.terminate()
        worker = start_worker(host)
        job = job.extend(pairs=pairs)

    with serving(Cluster(tmp_path / "desk", PLYWORKS_REDIS_URL=deployment.socket_url)) as server:
        page = open_page(server.url)
        page.goto("/#/cluster")
        expect(card(page, "Workers").locator("tbody td:first-child")).to_have_text(["right"])
        expect(card(page, "Workers")).to_contain_text("new, old")
        page.goto(f"/#/jobs/{job.id}")
        expect(page.locator(".job-title .state")).to_have_text("done")
        warning = page.get_by_text("stands out")
        expect(warning).to_contain_text("odd stands out: new scored 0% there, and 100% elsewhere")
        expect(page.get_by_role("cell").filter(has_text="flagged")).to_have_text(["odd (flagged)"])

        page.locator(".extension summary").first.click()
        page.get_by_label("Without hosts").fill("flagged")
        page.locator(".extension").get_by_role("button", name="Start").click()
        expect(page.get_by_text("Games by host")).to_contain_text("right 40")
        expect(page.locator(".job-title .state")).to_have_text("done")
        expect(page.get_by_text("Games by host")).not_to_contain_text("odd")
        expect(warning).to_have_count(0)
