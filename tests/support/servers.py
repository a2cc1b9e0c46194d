"""Real servers for tests, started as a user would start them."""

import json
import tempfile
from contextlib import contextmanager

import httpx

from plyworks import Client
from tests.support.clusters import eventually

TOKEN = "a-token-that-only-tests-use"


class Server:
    def __init__(self, cluster, process, url, token, log):
        self.cluster = cluster
        self.process = process
        self.url = url
        self.port = httpx.URL(url).port
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)
        self.client = Client(server=url, token=token)
        self._log = log

    def submit(self, specification):
        response = self.http.post("/api/jobs", json=specification)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def ended(self, job_id):
        def read():
            job = self.http.get(f"/api/jobs/{job_id}").json()
            return job if job["ended"] else None

        return eventually(read, seconds=240, what=f"the end of job {job_id}")

    def job_count(self):
        return self.http.get("/api/jobs").json()["total"]

    def log(self):
        return _read(self._log)


def _read(log):
    log.seek(0)
    return log.read()


@contextmanager
def serving(cluster, *arguments, token=None, port=0, **environment):
    """`plyworks serve` on loopback. A traceback in its log fails the test.

    It has no token unless it is given one.
    """
    environment = cluster.environment | environment | ({"PLYWORKS_TOKEN": token} if token else {})
    command = ["serve", "--json", "--port", port, *([] if token else ["--no-token"]), *arguments]
    with (
        tempfile.TemporaryFile("a+") as log,
        cluster.start(*command, env=environment, stderr=log) as process,
    ):
        try:
            announcement = json.loads(process.stdout.readline() or "{}")
            assert "url" in announcement, _read(log)
            server = Server(cluster, process, announcement["url"], token, log)
            with server.http:
                yield server
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()
        assert "Traceback" not in _read(log), _read(log)
