"""The actions that a server lists for a job are those that it then allows."""

import pytest

from plyworks_workers.queue import keys
from tests.support.servers import TOKEN
from tests.support.specifications import BOOK as BOOK_JOB
from tests.support.specifications import TOURNAMENT
from tests.users.team import BOOK, CODE_TOKEN, shipped_tournament


def actions(team, token, job_id, **options):
    response = team.ask(token, "GET", f"/api/jobs/{job_id}/actions", **options)
    listed = team.ask(token, "GET", "/api/jobs", **options).json()["controls"]
    assert listed[job_id] == response.json()["controls"]
    return response.json()


def test_each_caller_has_their_own_actions(team):
    owner, other, viewer = team.add("ada"), team.add("bob"), team.add("cy", "viewer")
    job_id = team.submit(owner, TOURNAMENT)
    waiting = actions(team, owner, job_id)
    assert (waiting["controls"], waiting["extend"]) == (["pause", "cancel"], [])
    team.ask(owner, "POST", f"/api/jobs/{job_id}/pause")
    assert actions(team, owner, job_id)["controls"] == ["resume", "cancel"]
    assert actions(team, other, job_id)["controls"] == []

    team.ask(owner, "POST", f"/api/jobs/{job_id}/cancel")
    own = actions(team, owner, job_id)
    assert own == actions(team, TOKEN, job_id)
    assert own == waiting | {"controls": [], "extend": ["pairs", "add", "without_hosts"]}
    assert (own["delete"], own["replay"]) == (True, ["deep", "shallow"])
    assert actions(team, other, job_id) == own | {"delete": False, "extend": []}
    reading = own | {"delete": False, "extend": [], "replay": []}
    assert actions(team, viewer, job_id) == actions(team, None, job_id, public=True) == reading


def test_shipped_code_runs_again_only_for_those_who_may_ship_it(team):
    job_id = team.submit(CODE_TOKEN, shipped_tournament())
    team.ask(TOKEN, "POST", f"/api/jobs/{job_id}/cancel")
    team.redis.hset(keys.job(job_id), mapping={"state": "failed", "resumable": 1})
    trusted, plain = (actions(team, it, job_id) for it in (CODE_TOKEN, TOKEN))
    assert trusted["controls"] == ["resume"] and "pairs" in trusted["extend"]
    assert (plain["controls"], plain["extend"], plain["replay"]) == ([], [], ["r"])


def test_a_standing_book_is_resumed_but_never_deleted_as_a_job(team):
    job_id = team.ask(TOKEN, "POST", "/api/books", BOOK | {"name": "hers"}).json()["job"]
    team.ask(TOKEN, "POST", f"/api/jobs/{job_id}/cancel")
    offered = actions(team, TOKEN, job_id)
    assert (offered["controls"], offered["delete"]) == (["resume"], False)


def test_a_book_without_positions_has_no_downloads(team):
    job_id = team.submit(TOKEN, BOOK_JOB)
    assert actions(team, TOKEN, job_id)["downloads"] == []
    for file in team.ask(TOKEN, "GET", f"/api/jobs/{job_id}/downloads").json():
        if file["name"] != "probe.json":  # It says that the position is not in the book.
            path = f"/api/jobs/{job_id}/downloads/{file['name']}"
            assert "has no position" in team.ask(TOKEN, "GET", path).json()["error"]


def test_a_job_whose_players_book_is_gone_cannot_run_again(team):
    team.ask(TOKEN, "POST", "/api/books", BOOK | {"name": "hers", "rules": "official"})
    players = [it | {"book": "hers"} for it in TOURNAMENT["players"]]
    job_id = team.submit(TOKEN, TOURNAMENT, players=players)
    team.ask(TOKEN, "POST", f"/api/jobs/{job_id}/cancel")
    assert actions(team, TOKEN, job_id)["extend"]
    assert team.ask(TOKEN, "DELETE", "/api/books/hers").is_success
    offered = actions(team, TOKEN, job_id)
    assert offered["extend"] == offered["replay"] == []


@pytest.mark.parametrize(
    ("fields", "listed"),
    [
        ({"format": "knockout"}, []),
        ({"format": "swiss", "rounds": 1}, ["rounds"]),
        ({"format": "sprt", "sprt": {"elo0": 0, "elo1": 5}}, ["pairs", "without_hosts"]),
    ],
)
def test_a_format_is_extended_with_the_keys_that_it_lists(team, fields, listed):
    job_id = team.submit(TOKEN, TOURNAMENT | fields)
    team.ask(TOKEN, "POST", f"/api/jobs/{job_id}/cancel")
    assert actions(team, TOKEN, job_id)["extend"] == listed
    for key, value in {"pairs": 9, "rounds": 2, "add": [{"name": "c", "depth": 1}]}.items():
        response = team.ask(TOKEN, "POST", f"/api/jobs/{job_id}/extend", {key: value})
        assert response.is_success == (key in listed), response.text
