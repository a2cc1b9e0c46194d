"""A stand-in cheat among a real cluster's guests, which talks to its real server."""

import pytest

from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.protocol import records
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.guests import RELEASE_HEADER
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks import run_task
from tests.guests.test_lending import games_of, tournament
from tests.support.clusters import eventually
from tests.support.guest_checks import changed_score
from tests.support.servers import serving


class Cheat:
    """It changes one score in each task, and plays only one game so that it has many tasks."""

    def __init__(self, cluster, server, name):
        self.name, self._http = name, server.http
        token = cluster.client.add_user(name, "worker")["token"]
        self._headers = {"Authorization": f"Bearer {token}", RELEASE_HEADER: COMPATIBILITY}
        self._context = TaskContext(RedisTaskStore(cluster.redis()))
        self._context.prepare("kamisado")

    def post(self, path, **body):
        path = f"/api/guest/workers/{'e' * 16}/{path}"
        return self._http.post(path, headers=self._headers, **body)

    def work(self):
        """Does a task if there is one. Returns the server's words once it is revoked."""
        response = self.post("beat", json={"cores": 1})
        if response.is_success:
            response = self.post("next", params={"wait": 1})
        if response.status_code == 401:
            return response.json()["error"]
        if offer := records.unpack(response.content):
            task = offer["task"] | {"games": offer["task"]["games"][:1]}
            result = changed_score(task, run_task(task, self._context)) | {"seconds": 0.01}
            self.post(f"tasks/{offer['name']}/result", content=records.pack(result))
        return None


@pytest.mark.extended
def test_a_cheat_is_caught_and_the_job_ends_as_it_would_have(any_cluster, request):
    client = any_cluster.client
    with serving(any_cluster) as server:
        eve = Cheat(any_cluster, server, f"eve-{request.node.callspec.id}")
        jobs = []

        def is_revoked():
            if not jobs or jobs[-1].status()["state"] == "done":
                jobs.append(tournament(client, 40))
            return eve.work()

        assert "a host's run and its own differ on game" in eventually(is_revoked, 600)
        (alone := tournament(client, 40, guests=False)).result(600)
        expected = games_of(alone)
        for job in jobs:
            job.result(600)
            assert games_of(job) == expected
            assert not any(it["results"] for it in job.result().get("guests", ()))
