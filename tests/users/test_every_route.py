"""Every route against every kind of caller. The routes come from the app, the answers from here."""

import secrets
from typing import Any, NamedTuple

import pytest
from fastapi import APIRouter

from plyworks.api.callers import declared_rights
from plyworks.api.site import Site
from plyworks.cluster.access import Access
from plyworks.gateway.limits import Limits
from plyworks.store.users import Users
from plyworks.web.app import create_app
from plyworks.web.routes import games
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.protocol.guests import RELEASE_HEADER
from tests.support.servers import TOKEN
from tests.users.team import BOOK, CODE_TOKEN, JOB

# Whoever is refused gets 401 if they are here, and otherwise 403.
UNKNOWN = {"nobody", "public", "wrong", "revoked", "replaced", "revoked, in public"}

ADMINS = {"admin", "own token", "code token"}
OWNERS = ADMINS | {"owner", "owner's browser"}
MEMBERS = OWNERS | {"member"}
VIEWERS = MEMBERS | {"viewer", "viewer, in public"}
AUDIENCE = VIEWERS | {"public"}
WORKERS = {"worker", "worker, in public"}
EVERYBODY = AUDIENCE | WORKERS | UNKNOWN


class Answer(NamedTuple):
    admitted: set[str]
    status: int = 200  # For those who are admitted.
    body: Any = None


POSITION = {"game": "kamisado"}
# These would have the server's engine think, so the route itself is given a reason to refuse.
ILLEGAL = POSITION | {"moves": "a1a1"}
MOVE, ARMY = {"move": "d1d5"}, {"army": "R2RN1"}
LEAGUE = {"game": "kamisado", "players": [{"name": "a", "depth": 1}]}
ENTRANT = {"players": [{"name": "b", "depth": 1}], "max_games": 2}
WORKER = "/api/guest/workers/{worker_id}"

ANSWERS = {
    "GET /": Answer(EVERYBODY),
    "HEAD /": Answer(EVERYBODY),
    "GET /openapi.json": Answer(EVERYBODY),
    "HEAD /openapi.json": Answer(EVERYBODY),
    "GET /jobs/{job_id}": Answer(EVERYBODY, 307),
    "GET /static/games/index.json": Answer(EVERYBODY),
    "GET /static/games/{name}/{file}": Answer(EVERYBODY, 404),
    "GET /healthz": Answer(EVERYBODY),
    "GET /livez": Answer(EVERYBODY),
    "GET /api/session": Answer(EVERYBODY),
    "POST /api/session": Answer(EVERYBODY, 204, {"token": TOKEN}),
    "DELETE /api/session": Answer(EVERYBODY, 204),
    # The cluster.
    "GET /api/games": Answer(AUDIENCE),
    "GET /api/cluster": Answer(AUDIENCE),
    "GET /metrics": Answer(VIEWERS),
    "GET /api/settings": Answer(VIEWERS),
    "PATCH /api/settings": Answer(ADMINS, 200, {"keep_days": 9}),
    # Users.
    "GET /api/users": Answer(ADMINS),
    "POST /api/users": Answer(ADMINS, 201, {"name": "{unused}", "role": "admin"}),
    "PATCH /api/users/{name}": Answer(ADMINS, 200, {"role": "admin"}),
    "POST /api/users/{name}/token": Answer(ADMINS),
    "POST /api/users/{name}/revoke": Answer(ADMINS, 200, {"replace_results": True}),
    # Jobs.
    "GET /api/jobs": Answer(AUDIENCE),
    "POST /api/jobs": Answer(MEMBERS, 202, JOB),
    "GET /api/jobs/{job_id}": Answer(AUDIENCE),
    "GET /api/jobs/{job_id}/actions": Answer(AUDIENCE),
    "GET /api/jobs/{job_id}/blocks": Answer(AUDIENCE),
    "GET /api/jobs/{job_id}/events": Answer(AUDIENCE),
    "GET /api/jobs/{job_id}/downloads": Answer(AUDIENCE),
    "GET /api/jobs/{job_id}/downloads/{name}": Answer(AUDIENCE),
    "GET /api/jobs/{job_id}/specification": Answer(VIEWERS),
    "POST /api/jobs/{job_id}/extend": Answer(OWNERS, 202, {"depth": 2}),
    "POST /api/jobs/{job_id}/cancel": Answer(OWNERS),
    "POST /api/jobs/{job_id}/pause": Answer(OWNERS),
    "POST /api/jobs/{job_id}/resume": Answer(OWNERS),
    "DELETE /api/jobs/{job_id}": Answer(OWNERS, 204),
    # Books.
    "GET /api/books": Answer(AUDIENCE),
    "POST /api/books": Answer(OWNERS, 200, {"name": "{book}", "positions": 500}),
    "GET /api/books/{name}": Answer(AUDIENCE),
    "GET /api/books/{name}/job": Answer(AUDIENCE),
    "GET /api/books/{name}/probe": Answer(AUDIENCE),
    "POST /api/books/{name}/probe": Answer(AUDIENCE, 200, {}),
    "GET /api/books/{name}/downloads/{file}": Answer(AUDIENCE, 422),  # It has no position yet.
    "POST /api/books/{name}/queue": Answer(OWNERS, 200, {"moves": "d1d5"}),
    "DELETE /api/books/{name}": Answer(OWNERS, 204),
    # Leagues. Any member may add to another's.
    "GET /api/leagues": Answer(AUDIENCE),
    "POST /api/leagues": Answer(MEMBERS, 202, LEAGUE | {"league": "{unused}"}),
    "GET /api/leagues/{name}": Answer(AUDIENCE),
    "GET /api/leagues/{name}/blocks": Answer(AUDIENCE),
    "GET /api/leagues/{name}/downloads/{file}": Answer(AUDIENCE),
    "POST /api/leagues/{name}/entrants": Answer(MEMBERS, 202, ENTRANT),
    "PATCH /api/leagues/{name}/entrants": Answer(OWNERS, 200, {"name": "a", "retired": True}),
    "DELETE /api/leagues/{name}": Answer(OWNERS, 204),
    # Boards, and games against the engine.
    "POST /api/positions": Answer(AUDIENCE, 200, POSITION),
    "POST /api/positions/values": Answer(MEMBERS, 422, ILLEGAL),
    "POST /api/positions/review": Answer(MEMBERS, 422, ILLEGAL),
    "GET /api/ladder": Answer(AUDIENCE),
    "POST /api/ladder": Answer(MEMBERS, 201),
    "POST /api/duels": Answer(MEMBERS, 201, {}),
    "GET /api/duels/{duel_id}": Answer(AUDIENCE),
    "GET /api/duels/{duel_id}/events": Answer(AUDIENCE),
    "POST /api/duels/{duel_id}/moves": Answer(MEMBERS, 409, MOVE | {"ply": 9}),
    "POST /api/duels/{duel_id}/next": Answer(MEMBERS, 409),
    "POST /api/duels/{duel_id}/pause": Answer(MEMBERS),
    "POST /api/duels/{duel_id}/resume": Answer(MEMBERS),
    "POST /api/duels/{duel_id}/take-back": Answer(MEMBERS, 409),
    "POST /api/duels/{duel_id}/resign": Answer(MEMBERS),
    # The lobby. No token acts for a seat: tests/play has the seats' own secrets.
    "GET /api/tables": Answer(AUDIENCE),
    "POST /api/tables": Answer(MEMBERS, 201, {"name": "a"}),
    "GET /api/tables/{table_id}": Answer(AUDIENCE),
    "GET /api/tables/{table_id}/events": Answer(AUDIENCE),
    "POST /api/tables/{table_id}/players": Answer(MEMBERS, 201, {"name": "b"}),
    "POST /api/tables/{table_id}/engines": Answer(set(), body={}),
    "DELETE /api/tables/{table_id}/engines/{place}": Answer(set()),
    "POST /api/tables/{table_id}/colour": Answer(set(), body={"colour": "red"}),
    "POST /api/tables/{table_id}/army": Answer(set(), body=ARMY),
    "POST /api/tables/{table_id}/supers": Answer(set(), body=ARMY),
    "POST /api/tables/{table_id}/moves": Answer(set(), body=MOVE),
    "POST /api/tables/{table_id}/resign": Answer(set()),
    "GET /api/tables/{table_id}/positions": Answer(set()),
    "POST /api/tables/{table_id}/review": Answer(set(), body={}),
    # Guests. This one holds no task.
    "GET /api/guest": Answer(WORKERS),
    f"POST {WORKER}/beat": Answer(WORKERS, 200, {"cores": 1}),
    f"POST {WORKER}/next": Answer(WORKERS),
    f"POST {WORKER}/leave": Answer(WORKERS, 200, {}),
    f"POST {WORKER}/tasks/{{task}}/read": Answer(
        WORKERS, 409, {"job": "1", "part": "input", "names": []}
    ),
    f"POST {WORKER}/tasks/{{task}}/result": Answer(WORKERS, 409),
    f"POST {WORKER}/tasks/{{task}}/give-up": Answer(WORKERS, 409, {}),
}

_APP = create_app(Site(Access(None, None), TOKEN, Limits()))
RIGHTS = {f"{method} {path}": rights for method, path, rights in declared_rights(_APP)}


class Things(dict):
    """What a path names, made as it is needed. All of it is the owner's."""

    def __init__(self, team, owner, route):
        super().__init__(worker_id="0" * 16, task="0123456789ab:0-00000000", place=1)
        self.update(
            file="standings.csv" if "/leagues" in route else "book.jsonl",
            unused=f"n{secrets.token_hex(4)}",
        )
        self._team, self._owner, self._route = team, owner, route

    def __missing__(self, key):
        if key == "name":
            kinds = {"/api/books/": "book", "/api/users/": "user", "/api/leagues/": "league"}
            named = (self[kind] for prefix, kind in kinds.items() if prefix in self._route)
            return next(named, "positions.jsonl")
        self[key] = getattr(self, f"_{key}")()
        return self[key]

    def _made(self, path, body):
        response = self._team.ask(self._owner, "POST", path, body)
        assert response.is_success, response.text
        return response.json()

    def _job_id(self):
        return self._made("/api/jobs", JOB)["id"]

    def _book(self):
        return self._made("/api/books", BOOK | {"name": self["unused"]})["name"]

    def _league(self):
        self._made("/api/leagues", LEAGUE | {"league": self["unused"]})
        return self["unused"]

    def _user(self):
        return Users(self._team.redis).add(self["unused"], "member")[0].name

    def _duel_id(self):
        return self._made("/api/duels", {})["id"]

    def _table_id(self):
        return self._made("/api/tables", {"name": "a", "players": 3})["id"]


def callers_of(team):
    """Each caller's headers."""
    users = Users(team.redis)
    tokens = {it: users.add(it, it)[1] for it in ("viewer", "member", "admin", "worker")}
    tokens |= {"owner": users.add("owner", "member")[1], "own token": TOKEN}
    tokens |= {it: users.add(it, "admin")[1] for it in ("revoked", "replaced")}
    tokens |= {"code token": CODE_TOKEN, "wrong": f"pw_admin_{'0' * 48}"}
    tokens |= {f"{it}, in public": tokens[it] for it in ("viewer", "worker", "revoked")}
    users.revoke("revoked", "it was lost")
    users.replace_token("replaced", lambda user: None)
    callers = {name: {"Authorization": f"Bearer {token}"} for name, token in tokens.items()}
    callers |= {"nobody": {}, "public": {}, "owner's browser": team.cookie(tokens["owner"])}
    assert callers.keys() == EVERYBODY
    return callers, tokens["owner"]


def test_a_route_without_a_right_keeps_the_server_from_starting(monkeypatch):
    (router := APIRouter()).get("/api/forgotten")(lambda: {})
    monkeypatch.setattr(games, "router", router)
    with pytest.raises(RuntimeError, match="GET /api/forgotten must declare one right"):
        create_app(Site(Access(None, None), TOKEN, Limits()))


def test_every_route_has_an_answer_here():
    assert RIGHTS.keys() == ANSWERS.keys()


@pytest.mark.parametrize("route", RIGHTS)
def test_a_route_admits_exactly_these_callers_and_a_refusal_changes_nothing(team, route):
    answer, (callers, owner) = ANSWERS[route], callers_of(team)
    method, path = route.split()

    def filled(things):
        body = answer.body and {
            key: it.format_map(things) if isinstance(it, str) else it
            for key, it in answer.body.items()
        }
        return path.format_map(things), body

    def ask(caller, path, body):
        url = (team.public_url if "public" in caller else team.url) + path
        headers = callers[caller] | {RELEASE_HEADER: COMPATIBILITY}
        with team.http.stream(method, url, json=body, headers=headers) as response:
            team.http.cookies.clear()
            if response.status_code >= 400:
                response.read()
            return response

    request, expected, found = filled(Things(team, owner, route)), {}, {}
    before = team.everything()
    for caller in EVERYBODY - answer.admitted:
        response = ask(caller, *request)
        # The public may watch a table, so for a seat it lacks a secret and not a token.
        wants_seat = caller == "public" and not answer.admitted and "/engines" not in path
        expected[caller] = 401 if caller in UNKNOWN and not wants_seat else 403
        found[caller] = response.status_code
        if "revoked" in caller and found[caller] == 401:
            assert "revoked: it was lost" in response.json()["error"]
    assert found == expected
    assert team.everything() == before

    for caller in answer.admitted:
        response = ask(
            caller, *(request if method == "GET" else filled(Things(team, owner, route)))
        )
        assert response.status_code == answer.status, (caller, response.is_error and response.text)
