"""Users' tokens: making, storing, replacing and revoking them."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from plyworks import ClusterError, InputError
from plyworks.store.errors import UnknownUserError
from plyworks.store.users import Users
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from tests.support.servers import TOKEN
from tests.users.team import CODE_TOKEN, JOB, refusal


@pytest.fixture(params=["on Redis", "through a server"])
def admin(request, team):
    return team.direct if request.param == "on Redis" else team.client(CODE_TOKEN)


def test_a_user_is_added_changed_revoked_and_admitted_again(team, admin):
    ann = admin.add_user("Ann", "member", max_open_jobs=7)
    assert (ann["name"], ann["role"], ann["may_ship_code"]) == ("Ann", "member", False)
    assert (ann["max_priority"], ann["max_open_jobs"], ann["max_storage_mb"]) == (0, 7, 1_000)
    client = team.client(ann.pop("token"))
    assert admin.users() == [ann]
    job = client.submit(JOB)

    promoted = admin.change_user("ann", role="admin")
    assert (promoted["max_priority"], promoted["max_open_jobs"]) == (None, 7)
    assert client.users()[0]["open_jobs"] == 1
    assert admin.change_user("ann", role="member", max_open_jobs=None)["max_priority"] == 0
    with pytest.raises(ClusterError, match=r"needs the role admin, and Ann's token has .* member"):
        client.users()

    assert admin.revoke_user("ANN", cause="she has left")["revoked"] == "she has left"
    assert admin.revoke_user("ann")["revoked"] == "she has left"
    with pytest.raises(ClusterError, match="Ann's token was revoked: she has left"):
        client.jobs()
    assert team.client(admin.replace_token("ann")["token"]).job("last").id == job.id
    with pytest.raises(ClusterError, match="a newer token has replaced it"):
        client.jobs()


@pytest.mark.parametrize(
    ("name", "traits", "cause"),
    [
        ("ANN", {}, "already a user"),
        *((it, {}, "cannot be a user's name") for it in ("", "a b", "a/b", "..", "é", "a\n")),
        ("a" * 41, {}, "up to 40"),
        (7, {}, "name must"),
        ("bob", {"role": "boss"}, "role must be 'viewer', 'member', 'admin' or 'worker'"),
        ("bob", {"role": "worker", "may_ship_code": True}, "only a member or an admin"),
        ("bob", {"max_priority": 101}, "max_priority must"),
        ("bob", {"max_storage": 1}, "did you mean 'max_storage_mb'"),
        ("bob", {"digest": "0"}, "unknown key 'digest'"),
    ],
)
def test_a_wrong_user_is_refused_with_the_cause(team, admin, name, traits, cause):
    team.add("ann")
    before = team.everything()
    with pytest.raises(InputError, match=cause):
        admin.add_user(name, **traits)
    assert team.everything() == before


def test_an_unknown_user_is_named(team, admin):
    team.add("annie")
    for act in (admin.revoke_user, admin.replace_token, admin.change_user):
        with pytest.raises(UnknownUserError, match="did you mean 'annie'"):
            act("anie")
        with pytest.raises(UnknownUserError):
            act("../jobs")


def test_redis_holds_no_token_and_the_record_has_a_version(team):
    token = team.add("ann")
    team.submit(token)
    record = team.redis.hget(keys.USERS, "ann")
    assert records.is_current(record) and token[-20:].encode() not in record
    assert Users(team.redis).named("ann").digest not in json.dumps(team.direct.users())
    team.redis.hset(keys.USERS, "ann", record[:1] + bytes([records.FORMAT + 1]) + record[2:])
    with pytest.raises(ClusterError, match="upgrade Plyworks"):
        team.direct.users()


def test_no_token_but_the_right_one_finds_a_user(team):
    users, rng = Users(team.redis), random.Random(1)
    token, other = team.add("a_b"), team.add("a")
    assert [users.with_token(it).name for it in (token, other)] == ["a_b", "a"]
    assert users.with_token(f"pw_a_b_{other[-48:]}") is None
    assert users.with_token(f"pw_a_{users.named('a').digest[:48]}") is None
    for _ in range(300):
        at = rng.randrange(len(token))
        typo = token[:at] + rng.choice(["", "A", "0", "_", "é", "\n"]) + token[at + 1 :]
        assert typo == token or users.with_token(typo) is None


def test_no_other_change_undoes_a_revocation(team):
    users, _ = Users(team.redis), team.add("ann")

    def overtaken(user):
        if not user.revoked:
            users.revoke("ann", "just now")
        return user.changed({"max_priority": 3})

    ann = users.update("ann", overtaken)
    assert (ann.revoked, ann.max_priority) == ("just now", 3)


def test_of_many_who_add_one_name_only_one_gets_a_token(team):
    with ThreadPoolExecutor(8) as threads:
        asked = threads.map(
            lambda _: team.ask(TOKEN, "POST", "/api/users", {"name": "a"}), range(8)
        )
    assert sorted(it.status_code for it in asked) == [201] + [422] * 7


def test_a_browser_has_its_users_rights_on_every_server_until_the_token_ends(team):
    cookie = team.cookie(team.add("ann.b", may_ship_code=True))

    def ask(path, **options):
        return team.ask(None, "GET", path, headers=cookie, **options)

    for public in (False, True):
        session = ask("/api/session", public=public).json()
        assert (session["user"], session["role"], session["public"]) == ("ann.b", "member", public)
        assert session["rights"] == ["view", "inspect", "play", "submit"]
        assert session["has_users"] and not session["may_ship_code"]

    team.add("boss", "admin")
    renamed = {"Cookie": cookie["Cookie"].replace("ann.b", "boss")}
    assert team.ask(None, "GET", "/api/users", headers=renamed).status_code == 401

    team.direct.revoke_user("ann.b", cause="she has left")
    assert (
        refusal(ask("/api/jobs"))
        == refusal(ask("/api/jobs", public=True))
        == (401, "revoked_token")
    )
    answer = ask("/api/session")
    assert not answer.json()["admitted"] and "she has left" in answer.json()["refused"]
    assert "Max-Age=0" in answer.headers["set-cookie"]
    team.direct.replace_token("ann.b")
    assert ask("/api/jobs").status_code == 401


def test_signing_in_is_refused_with_the_cause(team):
    worker, gone = team.add("laptop", "worker"), team.add("gone")
    team.direct.revoke_user("gone")
    for token, expected in [
        (worker, (403, "role_too_weak")),
        (gone, (401, "revoked_token")),
        (gone[:-1], (401, "wrong_token")),
    ]:
        response = team.ask(None, "POST", "/api/session", {"token": token})
        assert refusal(response) == expected and "set-cookie" not in response.headers


@pytest.mark.parametrize("has_news", [True, False])
def test_revoking_ends_an_open_stream_before_it_tells_anything_more(team, has_news):
    token = team.add("ann", "viewer")
    job = team.direct.submit(JOB)
    url, headers = f"{team.url}/api/jobs/{job.id}/events", {"Authorization": f"Bearer {token}"}
    with team.http.stream("GET", url, headers=headers) as response:
        lines = (it for it in response.iter_lines() if it and not it.startswith(":"))
        assert job.id in next(lines)
        team.direct.revoke_user("ann")
        if has_news:
            job.cancel()
        name, data = lines
    assert (name, json.loads(data.removeprefix("data: "))["code"]) == (
        "event: problem",
        "revoked_token",
    )


def test_the_commands_manage_users_through_a_server(team, cluster, tmp_path):
    def run(*arguments, token=TOKEN, **options):
        env = cluster.environment | {"PLYWORKS_SERVER_URL": team.url, "PLYWORKS_TOKEN": token}
        return cluster.run(*arguments, env=env, **options)

    token = run("user", "add", "ann", "--role", "Member", "--max-open-jobs", "none").stdout.strip()
    job = team.submit(token)
    team.direct.submit(JOB)
    listed = run("jobs", "--owner", "ann", "--state", "open", token=token).stdout.splitlines()
    assert "Owner" in listed[0] and listed[-1].split()[:2] == [job, "ann"]
    assert "1 open job" in run("user", "revoke", "ann").stdout
    assert "revoked: an admin withdrew it" in run("user", "list").stdout
    assert "token was revoked" in run("jobs", token=token, status=3).stderr
