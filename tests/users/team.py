"""Users, their requests, and jobs for them to submit."""

import base64
import io
import tarfile
from typing import Any, NamedTuple

import httpx

from plyworks import Client
from plyworks_workers.queue import keys
from tests.support.clusters import contents

CODE_TOKEN = "a-token-that-may-ship-code"
JOB = {"kind": "analyse", "game": "kamisado", "depth": 1}
BOOK = {"game": "kamisado", "depth": 1, "proof_nodes": 1, "positions": 400}
SECRET = "a-bot's-own-secret"
# The requests that open the finished standing book "hers" again.
REOPENING = [
    ("/api/books", {"name": "hers", "positions": 500}),
    ("/api/books/hers/queue", {"moves": "d1d5"}),
    ("/api/jobs/JOB/resume", None),
    ("/api/jobs/JOB/pause", None),
]


class Team(NamedTuple):
    redis: Any
    direct: Client
    url: str
    public_url: str
    http: httpx.Client

    def add(self, name, role="member", **traits):
        """The new user's token."""
        return self.direct.add_user(name, role, **traits)["token"]

    def client(self, token):
        return Client(server=self.url, token=token)

    def ask(self, token, method, path, body=None, *, public=False, headers=()):
        headers = dict(headers) | ({"Authorization": f"Bearer {token}"} if token else {})
        url = (self.public_url if public else self.url) + path
        return self.http.request(method, url, json=body, headers=headers)

    def submit(self, token, job=JOB, **fields):
        response = self.ask(token, "POST", "/api/jobs", job | fields)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def cookie(self, token):
        """The header of a browser that has signed in."""
        response = self.ask(None, "POST", "/api/session", {"token": token})
        assert response.status_code == 204, response.text
        self.http.cookies.clear()
        return {"Cookie": response.headers["set-cookie"].partition(";")[0]}

    def everything(self):
        """All that Redis holds, except the games' clock, which the servers move by themselves."""
        return contents(self.redis) | {b"plyworks:play:time": None}


def refusal(response):
    return response.status_code, response.json()["code"]


def finish(team, job_id):
    """As the orchestrator leaves a standing book that has no line left to extend."""
    team.redis.hset(keys.job(job_id), mapping={"state": "done", "resumable": 1})
    team.redis.hdel(keys.ACTIVE, job_id)


def reopen(team, token, job_id, request):
    path, body = request
    return team.ask(token, "POST", path.replace("JOB", job_id), body)


def shipped_tournament():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("bot.py"), io.BytesIO())
    source = base64.b64encode(packed.getvalue()).decode()
    bot = {"name": "mine", "source_data": source, "command": "python bot.py", "depth": 1}
    players = [bot | {"env": {"KEY": SECRET}}, {"name": "r", "random": True}]
    return {"kind": "tournament", "game": "kamisado", "pairs": 1, "players": players}
