"""Real servers for tests, started as a user would start them."""

import json
import tempfile
from contextlib import contextmanager

import httpx

TOKEN = "a-token-that-only-tests-use"


class Server:
    def __init__(self, cluster, process, url, token, log):
        self.cluster = cluster
        self.process = process
        self.url = url
        self.port = httpx.URL(url).port
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)
        self._log = log

    def log(self):
        return _read(self._log)


def _read(log):
    log.seek(0)
    return log.read()


@contextmanager
def serving(cluster, *arguments, token=None, port=0, **environment):
    """`plyworks serve` on loopback. A traceback in its log fails the test."""
    environment = cluster.environment | environment | ({"PLYWORKS_TOKEN": token} if token else {})
    command = ["serve", "--json", "--port", port, *arguments]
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
