"""A real server's routes for guests, on a database in which the test decides every offer."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import pytest

from plyworks import kinds
from plyworks.store.guests import GuestProxy, GuestWorker
from plyworks.store.users import Users
from plyworks_engine.values.findings import Finding
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.protocol import records
from plyworks_workers.protocol.guest_results import MOST_RESULT_BYTES
from plyworks_workers.protocol.guests import MOST_WORKERS, RELEASE_HEADER
from plyworks_workers.queue import keys
from plyworks_workers.queue.members import Members
from plyworks_workers.tasks.searches import Answer
from tests.jobs.rig import Rig
from tests.support.clusters import contents, eventually
from tests.support.servers import TOKEN, serving

_NEVER = 2**60  # As the time of a heartbeat, which then does not expire.
_PLAYERS = [{"name": "one", "depth": 1}, {"name": "other", "depth": 2}]


@pytest.fixture(scope="module")
def spare(shared_clusters):
    cluster = shared_clusters("celery")
    address = replace(cluster.home.redis_address(), database=7)
    with serving(cluster, token=TOKEN, PLYWORKS_REDIS_URL=address.secret_url()) as server:
        yield server, address.connect()


@pytest.fixture
def rig(spare):
    rig = Rig(spare[1], slots=1)
    yield rig
    rig.remove_everything()


class Caller:
    """One worker of a guest, whose every request the test makes."""

    def __init__(self, server, rig, name, role="worker", own_id=None):
        self.server, self.rig = server, rig
        self.token = Users(rig.redis).add(name, role)[1]
        self.worker = GuestWorker(name, own_id or secrets.token_hex(8))

    def post(self, path, body=None, release=COMPATIBILITY, **query):
        headers = {"Authorization": f"Bearer {self.token}", RELEASE_HEADER: release}
        content = {"content": body} if isinstance(body, bytes) else {"json": body}
        path = f"/api/guest/workers/{self.worker.own_id}/{path}"
        return self.server.http.post(path, headers=headers, params=query, **content)

    def ask(self, path, body=None, **query):
        response = self.post(path, body, **query)
        assert response.status_code == 200, response.text
        return records.unpack(response.content)

    def be_offered(self):
        """The next task that the scheduler opens, granted as its script does it."""
        self.rig.step()
        self.name = name = self.rig.mailbox.messages.pop()
        member, redis = self.worker.member_id, self.rig.redis
        redis.hset(keys.HOLDERS, str(name), f"{member} offer")
        redis.zadd(f"{keys.PREFIX}leases", {str(name): (redis.time()[0] + 600) * 1000})
        redis.hset(keys.OFFERS, member, str(name))
        redis.publish(keys.OFFERS, member)

    def take_task(self):
        self.be_offered()
        self.task = self.ask("next")["task"]

    def read(self, part, name, job=None):
        wanted = {"job": job or self.name.job, "part": part, "names": [name]}
        return self.post(f"tasks/{self.name}/read", wanted)


@pytest.fixture
def new_caller(spare, rig):
    return lambda *arguments, **keywords: Caller(spare[0], rig, *arguments, **keywords)


@pytest.fixture
def ada(new_caller):
    return new_caller("ada")


def result_of(task, **claims):
    finding = Finding(3, ("a8a7",), 1, None, None, 20, True)
    answers = [Answer(it["number"], finding, 0.01, False)._asdict() for it in task["searches"]]
    return records.pack({"nodes": 20 * len(answers), "answers": answers, "seconds": 0.1} | claims)


def submit_games(rig):
    fields = {"game": "kamisado", "players": _PLAYERS, "pairs": 2, "openings": "start"}
    return rig.store.submit(kinds.prepare("tournament", fields), 0, None)


def assert_refused(response, status, cause):
    assert response.status_code == status, response.text
    assert cause in response.json()["error"]


def test_a_result_is_committed_once_and_its_task_is_not_given_again(rig, ada):
    job = rig.submit()
    ada.take_task()
    assert ada.ask("next")["task"] == ada.task  # As after a lost reply.
    assert ada.ask("beat", {"cores": 2, "task": str(ada.name)})["is_wanted"]
    assert ada.ask(f"tasks/{ada.name}/result", result_of(ada.task)) is None
    assert not ada.ask("beat", {"cores": 2, "task": str(ada.name)})["is_wanted"]
    assert_refused(ada.post(f"tasks/{ada.name}/result", result_of(ada.task)), 409, "does not hold")
    assert rig.redis.hkeys(keys.job(job, "results")) == [ada.name.task.encode()]
    assert rig.redis.hget(keys.job(job), "nodes") == b"20"


def test_a_waiting_request_gets_its_offer(rig, ada):
    rig.submit()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(ada.ask, "next", wait=20)
        eventually(lambda: rig.redis.pubsub_numsub(keys.OFFERS)[0][1], what="the subscription")
        assert not waiting.done()
        ada.be_offered()
        assert waiting.result()["name"] == str(ada.name)


def test_nobody_acts_on_somebody_elses_task_even_with_its_workers_id(rig, ada, new_caller):
    rig.submit()
    ada.take_task()
    bob = new_caller("bob", own_id=ada.worker.own_id)
    bob.name = ada.name
    before = contents(rig.redis)
    task = f"tasks/{ada.name}"
    assert_refused(bob.post(f"{task}/result", result_of(ada.task)), 409, "somebody else's")
    assert_refused(bob.post(f"{task}/give-up", {"cause": "x"}, cpu_seconds=1), 409, "does not hold")
    assert_refused(bob.read("input", "setup"), 409, "does not hold")
    assert bob.ask("next") is None
    assert contents(rig.redis) == before
    assert not bob.ask("beat", {"cores": 1, "task": str(ada.name)})["is_wanted"]
    bob.ask("leave", {"cause": "it died"})
    assert ada.ask("beat", {"cores": 1, "task": str(ada.name)})["is_wanted"]


@pytest.mark.parametrize("cause", ["", "it raised an error"])
def test_a_lease_that_has_ended_cannot_be_taken_up_again(rig, ada, cause):
    rig.submit()
    ada.take_task()
    assert ada.ask(f"tasks/{ada.name}/give-up", {"cause": cause}) is None
    before = contents(rig.redis)
    assert ada.ask("next") is None
    assert_refused(ada.post(f"tasks/{ada.name}/result", result_of(ada.task)), 409, "does not hold")
    # The scripts decide too, since a lease may end between the server's check and its write.
    lease = GuestProxy(rig.redis)._lease(ada.worker, ada.name)
    assert not (lease.claim() or lease.renew() or lease.commit({"nodes": 5}, 1))
    lease.give_up("again", 1, 5)
    assert contents(rig.redis) == before


def test_a_bad_result_is_refused_with_its_cause_and_changes_nothing(rig, ada):
    rig.submit()
    ada.take_task()
    before, path = contents(rig.redis), f"tasks/{ada.name}/result"
    good = result_of(ada.task)
    for body in (
        b"",
        b"\xc1",
        good[:-1],
        good + b"x",
        records.pack([]),
        records.pack({"nodes": 1}),
    ):
        assert_refused(ada.post(path, body), 422, "result")
    for claims in ({"nodes": -1}, {"nodes": "many"}, {"seconds": float("nan")}, {"answers": 3}):
        assert_refused(ada.post(path, result_of(ada.task, **claims)), 422, "result")
    for seconds in (-1, "nan", "inf"):
        assert_refused(ada.post(path, good, cpu_seconds=seconds), 422, "cpu_seconds")
    assert_refused(ada.post(path, bytes(MOST_RESULT_BYTES + 1)), 413, f"{MOST_RESULT_BYTES:,}")
    assert contents(rig.redis) == before
    ada.ask(path, good)


def test_claimed_time_is_cut_down_to_the_age_of_the_lease(rig, ada):
    job = rig.submit()
    began = rig.redis.time()[0]
    ada.take_task()
    ada.ask(f"tasks/{ada.name}/result", result_of(ada.task, seconds=50_000.0), cpu_seconds=1e30)
    most = rig.redis.time()[0] - began + 2
    assert 1e6 <= int(rig.redis.hget(keys.job(job), "cpu_microseconds")) <= most * 1e6
    stored = rig.redis.hget(keys.job(job, "results"), ada.name.task).partition(b" ")[2]
    assert records.unpack(stored)["seconds"] <= most


def test_a_guest_reads_only_what_its_task_needs(rig, ada):
    job = submit_games(rig)
    ada.take_task()
    other, book = rig.submit(), rig.submit()
    for name in ("inherited:0", "specification", "lenders"):
        rig.redis.hset(keys.job(job, "input"), name, records.pack({}))
    rig.redis.sadd(keys.job(job, "books"), book)
    for holder in (other, book):
        rig.redis.hset(keys.job(holder, "output"), "p:-5", b"entry")

    names = {it.decode() for it in rig.redis.hkeys(keys.job(job, "input"))}
    readable = {it for it in names if ada.read("input", it).is_success}
    assert readable == {"setup", "openings:0"} and len(names) > 3
    assert records.unpack(ada.read("input", "setup").content) == [
        rig.redis.hget(keys.job(job, "input"), "setup")
    ]
    assert records.unpack(ada.read("output", "p:-5", book).content) == [b"entry"]
    for part in ("output", "plan", "tables", "history"):
        assert_refused(ada.read(part, "setup"), 403, "has no use for 'setup'")
    assert_refused(ada.read("input", "setup", book), 403, "has no use for")
    assert_refused(ada.read("output", "p:-5", other), 403, "neither this task's job nor a book")
    ada.ask(f"tasks/{ada.name}/give-up", {})
    assert_refused(ada.read("input", "setup"), 409, "does not hold")


def test_a_task_that_is_not_for_guests_is_never_shown_to_one(rig, ada):
    fields = {"game": "kamisado", "positions": ["d1d5"], "solve": True}
    rig.store.submit(kinds.prepare("analyse", fields), 0, None)
    ada.be_offered()
    assert ada.ask("next") is None


def test_a_heartbeat_is_bounded_and_names_nobody_else(spare, rig, ada):
    for field, value in [
        *(("cores", it) for it in (0, 10**9, "8")),
        ("note", "x" * 301),
        ("games", {f"game{it}": "1" for it in range(101)}),
        ("games", {"x" * 101: "1"}),
        ("game_code", {"chess": "x" * 101}),
        ("shipped_code", "allow"),
        ("task", "../x:1"),
        ("jobs", ["a"] * 51),
        ("host", "the first machine"),
        ("guest", "bob"),
    ]:
        assert_refused(ada.post("beat", {"cores": 1, field: value}), 422, field)
    assert Members(rig.redis).guests() == []

    ada.ask("beat", {"cores": 4, "note": "a\x1b[2J\nb", "games": {"go\x07": "\u202e1"}})
    rig.redis.zadd(keys.GUESTS_ALIVE, {ada.worker.member_id: _NEVER}, xx=True)
    [member] = Members(rig.redis).guests()
    assert (member.guest, member.host, member.cores) == ("ada", "guest:ada", 4)
    cluster = spare[0].http.get("/api/cluster").json()
    [row] = cluster["guests"]
    assert (row["name"], row["note"], row["games"]) == ("ada", "a [2J b", {"go ": " 1"})
    assert cluster["workers"] == cluster["waiting_workers"] == []
    assert 'plyworks_guest_workers{state="idle"} 1.0' in spare[0].http.get("/metrics").text
    ada.ask("leave", {})
    assert Members(rig.redis).guests() == []


def test_one_token_has_only_so_many_workers(rig, ada, new_caller):
    proxy, workers = GuestProxy(rig.redis), keys.guests("ada")
    ada.ask("beat", {"cores": 1})
    never_expiring = {f"other-{it}": _NEVER for it in range(MOST_WORKERS - 1)}
    rig.redis.zadd(workers, never_expiring | {ada.worker.member_id: _NEVER})
    first, ada.worker = ada.worker, GuestWorker("ada", "0" * 16)
    assert_refused(ada.post("beat", {"cores": 1}), 429, f"limit of {MOST_WORKERS} workers")
    new_caller("bob").ask("beat", {"cores": 1})
    proxy.leave(first, "")
    ada.ask("beat", {"cores": 1})


def test_a_weak_or_revoked_token_or_another_release_changes_nothing(rig, ada, new_caller):
    rig.submit()
    ada.take_task()
    path, result = f"tasks/{ada.name}/result", result_of(ada.task)
    admin = new_caller("root", "admin")
    before = contents(rig.redis)
    assert_refused(admin.post("beat", {"cores": 1}), 403, "needs the role worker")
    assert_refused(ada.post(path, result, release="0.1.0/1"), 426, "version is 0.1.0/1")
    assert contents(rig.redis) == before
    Users(rig.redis).revoke("ada", "the laptop was lost")
    before = contents(rig.redis)
    assert_refused(ada.post(path, result), 401, "the laptop was lost")
    assert contents(rig.redis) == before


def test_a_token_that_is_revoked_while_its_result_arrives_commits_nothing(spare, rig, ada):
    job = rig.submit()
    ada.take_task()
    result = result_of(ada.task)

    def slowly():
        yield result[:5]
        ada.ask("beat", {"cores": 1})  # By now the server has admitted the first request.
        Users(rig.redis).revoke("ada", "it cheats")
        yield result[5:]

    url = f"{spare[0].url}/api/guest/workers/{ada.worker.own_id}/tasks/{ada.name}/result"
    headers = {"Authorization": f"Bearer {ada.token}", RELEASE_HEADER: COMPATIBILITY}
    response = httpx.post(url, content=slowly(), headers=headers, trust_env=False, timeout=120)
    assert_refused(response, 401, "it cheats")
    assert not rig.redis.exists(keys.job(job, "results"))
