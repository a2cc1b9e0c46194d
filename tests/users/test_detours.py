"""No right is gained by a detour, and the public sees no secret."""

import pytest

from plyworks import ClusterError, JobFailedError
from plyworks.gateway.tokens import USER_HEADER
from plyworks.web.public import public_cluster
from plyworks_workers.queue import keys
from tests.players.company import EXAMPLES
from tests.support.servers import TOKEN, serving
from tests.users.team import (
    BOOK,
    CODE_TOKEN,
    JOB,
    REOPENING,
    SECRET,
    finish,
    refusal,
    reopen,
    shipped_tournament,
)

LACKS_RIGHT = (403, "may_not_ship_code")


def test_only_who_may_ship_code_hands_that_right_out(team):
    plain, trusted = team.add("plain", "admin"), team.add("trusted", "admin", may_ship_code=True)
    team.add("dev", may_ship_code=True)
    requests = [
        ("POST", "/api/users", {"name": "new", "may_ship_code": True}),
        ("PATCH", "/api/users/plain", {"may_ship_code": True}),
        ("POST", "/api/users/dev/token"),
    ]
    before = team.everything()
    for request in requests:
        assert refusal(team.ask(plain, *request)) == LACKS_RIGHT
        assert refusal(team.ask(TOKEN, *request)) == LACKS_RIGHT
        assert refusal(team.ask(None, *request, headers=team.cookie(trusted))) == LACKS_RIGHT
    assert team.everything() == before
    for token, request in zip((CODE_TOKEN, trusted, trusted), requests, strict=True):
        assert team.ask(token, *request).is_success


def test_a_token_that_was_made_without_the_right_does_not_get_it_back_with_the_role(team):
    team.add("dev", may_ship_code=True)
    admin = team.client(TOKEN)
    assert not admin.change_user("dev", role="viewer")["may_ship_code"]
    admin.replace_token("dev")
    assert not admin.change_user("dev", role="member")["may_ship_code"]


def test_shipped_code_runs_again_only_for_its_owner_who_still_has_the_right(team):
    dev, rival = (team.add(it, may_ship_code=True) for it in ("dev", "rival"))
    for token in (team.add("member"), team.add("admin", "admin")):
        assert refusal(team.ask(token, "POST", "/api/jobs", shipped_tournament())) == LACKS_RIGHT
    job = team.submit(dev, shipped_tournament())
    team.redis.hset(keys.job(job), mapping={"state": "failed", "resumable": 1})
    team.redis.hdel(keys.ACTIVE, job)
    team.direct.change_user("dev", may_ship_code=False)
    for action, body in (("extend", {"pairs": 2}), ("resume", None)):
        request = "POST", f"/api/jobs/{job}/{action}", body
        assert refusal(team.ask(rival, *request)) == (403, "not_owner")
        assert refusal(team.ask(dev, *request)) == refusal(team.ask(TOKEN, *request)) == LACKS_RIGHT
    team.direct.change_user("dev", may_ship_code=True)
    assert team.ask(dev, "POST", f"/api/jobs/{job}/resume").json()["state"] == "queued"


@pytest.mark.parametrize("way", REOPENING, ids=lambda it: it[0])
def test_a_book_of_a_shipped_engine_opens_again_only_with_the_right(team, way):
    engine = {"source": EXAMPLES, "command": "python ugi_bot.py"}
    job = team.direct.keep_book("hers", game="kamisado", depth=1, engine=engine).job.id
    finish(team, job)
    before = team.everything()
    assert refusal(reopen(team, TOKEN, job, way)) == LACKS_RIGHT
    assert team.everything() == before
    assert reopen(team, CODE_TOKEN, job, way).is_success


@pytest.mark.extended
def test_a_replay_over_http_runs_nobodys_shipped_code(cluster):
    shipped = {"name": "mine", "source": EXAMPLES, "command": "python ugi_bot.py", "depth": 1}
    players = [shipped, {"name": "r", "random": True}]
    job = cluster.client.tournament({"game": "kamisado", "pairs": 1, "players": players})
    job.result()
    with pytest.raises(JobFailedError, match="which HTTP cannot use"):
        cluster.client.replay(job, 0).result()  # As over HTTP, which refuses the key `command`.


def test_nobody_reads_back_what_came_with_shipped_code(team):
    dev = team.add("dev", may_ship_code=True)
    job = f"/api/jobs/{team.submit(dev, shipped_tournament())}"
    downloads = [
        f"/downloads/{it['name']}" for it in team.ask(dev, "GET", f"{job}/downloads").json()
    ]
    for part in ("?result=partial", "/blocks", "/specification", *downloads):
        assert SECRET[-10:].encode() not in team.ask(dev, "GET", job + part).content
    assert team.ask(dev, "GET", f"/api/jobs/{team.submit(dev)}/specification").json() == JOB


def test_last_is_a_users_own_whatever_the_header_says(team):
    ann, bob = team.add("ann"), team.add("bob")
    job = team.submit(ann)
    for claim in ("ann", "user:ann", "127.0.0.1"):
        header = {USER_HEADER: claim}
        assert team.ask(TOKEN, "POST", "/api/jobs", JOB, headers=header).json()["owner"] is None
        assert team.ask(bob, "DELETE", "/api/jobs/last", headers=header).status_code == 404
        assert team.ask(ann, "GET", "/api/jobs/last", headers=header).json()["id"] == job
    assert team.ask(bob, "POST", "/api/jobs", JOB | {"owner": "ann"}).status_code == 422


def test_each_user_has_keys_of_their_own(team):
    tokens = [team.add("ann"), team.add("bob"), TOKEN]
    jobs = [team.submit(it, key="nightly") for it in tokens]
    assert len(set(jobs)) == 3
    assert [team.submit(it, key="nightly") for it in tokens] == jobs
    team.direct.job(jobs[0]).delete()
    assert team.submit(tokens[1], key="nightly") == jobs[1]


def test_the_clusters_own_jobs_and_anothers_books_are_closed_to_a_member(team):
    ann, bob = team.client(team.add("ann")), team.client(team.add("bob"))
    with pytest.raises(ClusterError, match="belongs to the cluster, so only an admin"):
        ann.job(team.direct.submit(JOB).id).cancel()
    book = ann.keep_book("hers", **BOOK)
    assert [it["owner"] for it in bob.books()] == ["ann"]
    for act in (bob.job(book.job.id).pause, bob.book(book.job.id).drop):
        with pytest.raises(ClusterError, match="the book 'hers' belongs to ann"):
            act()


def test_an_admins_extension_is_the_admins_and_stays_closed_to_guests(team):
    admin = team.client(team.add("boss", "admin"))
    job = admin.job(team.submit(team.add("ann"), guests=False))
    extended = job.extend(depth=2).status()
    assert (extended["owner"], extended["guests"]) == ("boss", False)
    assert job.extend(depth=2, guests=True).status()["guests"]
    assert admin.submit(JOB).status()["guests"]


def test_only_a_member_gets_a_tables_invitation(team):
    member, viewer = team.add("ann"), team.add("vic", "viewer")
    table = team.ask(member, "POST", "/api/tables", {"name": "a"}).json()
    path = f"/api/tables/{table['id']}"
    seen = [team.ask(it, "GET", path, public=True).json() for it in (member, viewer, None)]
    assert [it["invitation"] for it in seen] == [table["invitation"], None, None]


def test_the_public_sees_no_address_host_or_log(team, cluster):
    whole = cluster.client.cluster()
    shown = public_cluster(whole)
    assert [(it["host"], it["pid"]) for it in shown["workers"]] == [("host 1", 0)] * 2
    assert shown.keys() == whole.keys() and "unix" not in str(shown)
    assert team.ask(None, "GET", "/api/cluster", public=True).json()["redis"]["url"] == ""

    job = f"/api/jobs/{team.submit(CODE_TOKEN, shipped_tournament())}"
    notes = [team.ask(it, "GET", job, public=True).json()["note"] for it in (None, TOKEN)]
    assert "cannot run jobs" in notes[0] and "no workers" in notes[1]
    assert team.ask(None, "GET", f"{job}/downloads/logs.jsonl", public=True).status_code == 401
    team.direct.keep_book("open", **BOOK)
    assert (
        team.ask(None, "GET", "/api/books/open/downloads/logs.jsonl", public=True).status_code
        == 401
    )


@pytest.mark.extended
def test_a_full_redis_still_revokes_and_an_absent_one_is_not_named(own_cluster):
    own_cluster.up(workers=1)
    token = own_cluster.client.add_user("ann")["token"]
    with serving(own_cluster, "--public", token=TOKEN) as server:
        own_cluster.redis().config_set("maxmemory", 1)
        server.client.revoke_user("ann")
        refused = server.http.get("/api/jobs", headers={"Authorization": f"Bearer {token}"})
        assert refusal(refused) == (401, "revoked_token")
        own_cluster.down()
        for header in ("", f"Bearer {token}"):
            response = server.http.get("/api/jobs", headers={"Authorization": header})
            assert response.status_code == 503 and "unix" not in response.text
        assert "plyworks_redis_up 0" in server.http.get("/metrics").text
