"""Every HTTP route. A route of a job that has ended is timed twice, since its answer is kept."""

import time
from functools import partial
from typing import Any

from benchmarks.support.calls.inputs import Call, Calls, Inputs

_PLAIN = "healthz livez metrics openapi.json api/cluster api/settings api/games api/session"
_JOBS = ("analysis", "review", "tournament", "selfplay", "tune", "training", "grown")


class _Routes:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self.headers: dict[str, str] = {}

    def call(self, route: str, body: object = None, remark: str = "") -> Call:
        return route + remark, partial(self.send, route, body)

    def send(self, route: str, body: object = None) -> None:
        method, path = route.format_map(self._inputs.names).split()
        self._response = self._inputs.http.request(method, path, json=body, headers=self.headers)
        if self._response.is_error:
            raise RuntimeError(f"{route} failed: {self._response.text}")

    @property
    def answer(self) -> Any:
        return self._response.json()


def routes(inputs: Inputs) -> Calls:
    http = _Routes(inputs)
    for path in _PLAIN.split():
        yield http.call(f"GET /{path}")
    yield http.call("PATCH /api/settings", {"keep_days": 0})
    yield http.call("POST /api/session", {"token": "any"})
    yield http.call("DELETE /api/session")
    yield from _jobs(http, inputs)
    yield from _books(http)
    yield from _leagues(http)
    yield from _users(http)
    yield from _boards(http, inputs)
    yield from _duels(http, inputs)
    yield from _tables(http, inputs)


def _jobs(http: _Routes, inputs: Inputs) -> Calls:
    yield http.call("GET /api/jobs?limit={jobs}")
    yield http.call("GET /api/jobs/{review}?limit=10")
    for job in (f"/api/jobs/{{{name}}}" for name in _JOBS):
        for route in (f"GET {job}", f"GET {job}/blocks"):
            yield http.call(route)
            yield http.call(route, remark=", again")
    for name in ("analysis", "tournament", "training", "grown"):
        http.send(f"GET /api/jobs/{{{name}}}/downloads")
        for download in [it["name"] for it in http.answer]:
            yield http.call(f"GET /api/jobs/{{{name}}}/downloads/{download}")
    for part in ("actions", "downloads", "specification", "events"):
        yield http.call(f"GET /api/jobs/{{tournament}}/{part}")
    yield http.call("POST /api/jobs/{analysis}/extend", {"depth": 4})
    inputs.client.job(http.answer["id"]).delete()
    positions = inputs.path("positions.txt").read_text()
    analysis = {"kind": "analyse", "game": "kamisado", "positions": positions, "depth": 40}
    yield http.call("POST /api/jobs", analysis)
    inputs.names["waiting"] = http.answer["id"]
    for action in ("pause", "resume", "cancel"):
        yield http.call(f"POST /api/jobs/{{waiting}}/{action}")
    yield http.call("DELETE /api/jobs/{waiting}")


def _books(http: _Routes) -> Calls:
    for route in ("", "/kept", "/kept/job", "/kept/probe", "/kept/downloads/tree.txt?plies=1"):
        yield http.call(f"GET /api/books{route}")
    yield http.call("POST /api/books", {"name": "queued", "game": "kamisado"})
    yield http.call("POST /api/books/queued/queue", {"moves": "d1d5"})
    yield http.call("DELETE /api/books/queued")


def _leagues(http: _Routes) -> Calls:
    for route in ("", "/rated", "/rated/blocks", "/rated/downloads/games.jsonl"):
        yield http.call(f"GET /api/leagues{route}")
    yield http.call("PATCH /api/leagues/rated/entrants", {"name": "p1", "retired": False})
    first, second = ({"name": name, "depth": 1} for name in ("first", "second"))
    yield http.call("POST /api/leagues", {"league": "new", "game": "kamisado", "players": [first]})
    yield http.call("POST /api/leagues/new/entrants", {"players": [second]})
    yield http.call("DELETE /api/leagues/new")


def _users(http: _Routes) -> Calls:
    yield http.call("POST /api/users", {"name": "admin", "role": "admin"})
    yield http.call("PATCH /api/users/admin", {"role": "member"})
    yield http.call("POST /api/users/admin/token")
    yield http.call("POST /api/users/admin/revoke", {})
    yield http.call("GET /api/users")


def _boards(http: _Routes, inputs: Inputs) -> Calls:
    record = {"game": "specdescent", "position": inputs["start"], "moves": inputs["moves"]}
    http.send("POST /api/positions/review", record)
    while http.answer["note"]:  # The server is still loading its engine.
        time.sleep(0.1)
        http.send("POST /api/positions/review", record)
    for route in ("", "/values", "/review"):
        yield http.call(f"POST /api/positions{route}", record)


def _duels(http: _Routes, inputs: Inputs) -> Calls:
    yield http.call("GET /api/ladder")
    yield http.call("POST /api/ladder")
    inputs.names["run"] = http.answer["id"]
    yield http.call("POST /api/duels/{run}/pause")
    yield http.call("POST /api/duels/{run}/resume")
    yield http.call("POST /api/duels", {"level": 1})
    inputs.names["duel"] = http.answer["id"]
    yield http.call("GET /api/duels/{duel}")
    yield http.call("POST /api/duels/{duel}/moves", {"move": "d1d2"})
    yield http.call("POST /api/duels/{duel}/take-back")
    yield http.call("POST /api/duels/{duel}/resign")
    yield http.call("GET /api/duels/{duel}/events")


def _tables(http: _Routes, inputs: Inputs) -> Calls:
    yield http.call("POST /api/tables", {"name": "first", "players": 3})
    inputs.names["table"] = http.answer["id"]
    http.headers = {"X-Plyworks-Seat": http.answer["secret"]}
    yield http.call("POST /api/tables/{table}/engines", {"level": 1})
    yield http.call("DELETE /api/tables/{table}/engines/2")
    yield http.call("POST /api/tables/{table}/players", {"name": "second"})
    yield http.call("GET /api/tables/{table}")
    yield http.call("POST /api/tables/{table}/resign")
    yield http.call("GET /api/tables")
    http.headers = {}
