"""Standing books under the real scheduler and scripts, with the test deciding every event."""

import socket
from dataclasses import replace
from random import Random

import pytest

import plyworks
from plyworks import Client, InputError, UnknownJobError
from plyworks.books.verification import verify
from plyworks.kinds.book.stored import StoredBook
from plyworks.store.books import Shelf
from plyworks.store.errors import FullBookError, UnknownBookError
from plyworks.submitting.bot_checks import check_tournament_bots
from plyworks_workers.books.in_cluster import PINNED, PinnedBook, read_records
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.leases import TaskName
from plyworks_workers.queue.members import Members
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tournaments.schedule import SETUP
from tests.jobs.rig import Rig
from tests.players.company import free_port
from tests.support.clusters import eventually

CHEAP = {"depth": 1, "proof_nodes": 1}


@pytest.fixture
def client(cluster, rig):
    """Of the rig's database."""
    return Client(replace(cluster.home.redis_address(), database=1).secret_url())


def keep(client, name="main", **options):
    return client.keep_book(name, "kamisado", **CHEAP | options)


def state(book):
    return book.info()["standing"]


def grow(rig, book, size):
    rig.step()
    while len(book) < size:
        rig.work()


def running(rig):
    """The jobs of the tasks that are open, one for each."""
    return sorted(it.id for it in rig.store.open_jobs() for _ in tasks_of(rig, it.id))


def tasks_of(rig, job_id):
    return rig.redis.hkeys(keys.job(job_id, "tasks"))


def random_line(random, plies):
    position, moves = plyworks.position("kamisado"), []
    while len(moves) < plies:
        move = random.choice(position.legal_moves)
        if position.after(move).outcome is None:
            position, moves = position.after(move), [*moves, move]
        elif all(position.after(it).outcome for it in position.legal_moves):
            break
    return " ".join(moves)


def tournament(book, **more):
    players = [{"name": "a", "depth": 1, "book": book}, {"name": "b", "depth": 1}]
    return {"game": "kamisado", "pairs": 1, "players": players, **more}


def test_a_book_stops_at_its_bound_and_goes_on_when_that_is_raised(rig, client):
    book = keep(client, positions=20)
    rig.drain()
    assert (len(book), state(book)["state"]) == (20, "full")
    with pytest.raises(FullBookError, match=r"bound of 20 positions.*book keep main --positions"):
        book.queue(moves=random_line(Random(1), 6))
    assert book.queue()["in_book"] == 1

    client.keep_book("MAIN", positions=25)
    with pytest.raises(FullBookError, match="room for 5 of these 6"):
        book.queue(positions=[random_line(Random(it), 6) for it in range(6)])
    assert state(book)["queued"] == 0
    rig.drain()
    keep(client, positions=30)
    rig.drain()
    assert len(book) == 30
    with rig.book(book.job.id) as file:
        assert (verify(file)["ok"], file.about.positions) == (True, 30)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"depth": 2}, "not begun with this depth"),
        ({"game": "specdescent"}, "not begun with this game"),
        ({"positions": 3}, "needs 5 positions already"),
        ({"memory_mb": 2**20}, "three quarters of Redis's own limit"),
        ({"position": 3}, "position must"),
        ({"positons": 9}, "did you mean 'positions'"),
    ],
)
def test_only_the_bounds_of_a_book_can_change(rig, client, options, cause):
    book = keep(client, positions=5)
    rig.drain()
    with pytest.raises(InputError, match=cause):
        client.keep_book("main", **options)
    assert state(book)["max_positions"] == 5


def test_a_bound_is_not_lowered_below_what_has_been_queued(rig, client):
    book = keep(client, positions=10)
    book.queue(moves="d1d5")
    book.queue(moves="g1g7 h8h5")
    with pytest.raises(InputError, match="needs 3 positions already, more than 2"):
        client.keep_book("main", positions=2)
    client.keep_book("main", positions=3)
    rig.drain()
    assert (len(book), state(book)["queued"]) == (3, 0)
    assert state(keep(client, positions=3))["state"] == "full"


def test_a_queued_position_with_other_seats_does_not_change_the_seats_of_a_job(rig, client):
    book = client.keep_book("main", "specdescent", armies="R2RN1/M3NS3", positions=2, **CHEAP)
    book.queue(armies="RN/MS/RN")
    rig.drain()
    assert book.info()["roots"]["count"] == 2
    for given, seats in ((None, 2), (2, 2), (3, 3)):
        job = client.selfplay("specdescent", games=50, depth=1, openings="main", seats=given)
        assert rig.store.read_part(job.id, "input", SETUP)["schedule"][0] == seats


def test_the_bots_of_a_tournament_that_names_a_book_are_checked_without_a_cluster(tmp_path):
    path, notes = tmp_path / "t.toml", []
    players = '[[players]]\nname = "a"\nrandom = true\n[[players]]\nname = "b"\nbot = "absent"\n'
    path.write_text(f'game = "kamisado"\ntime = 1\nopenings = "main"\nopening_plies = 2\n{players}')
    assert list(check_tournament_bots(path, {}, notes.append)) == ["b"]
    assert "main is no file" in notes[0]


def test_a_book_is_checked_before_bots_subscribe(rig, client):
    keep(client, rules="official", positions=3)
    keep(client, "other", positions=1)
    rig.drain()
    players = [{"name": it, "depth": 1} for it in "ab"]
    table = {"bots": 1, "port": free_port(), "wait": 0.1}
    fields = {"game": "kamisado", "rules": "official", "players": players, "subscription": table}
    job = client.tournament(fields, openings="main")
    assert job.snapshot()["result"]["books"][0]["name"] == "main"
    with socket.create_server(("127.0.0.1", 0)) as taken:  # A later check would meet this first.
        table["port"] = taken.getsockname()[1]
        for name, cause in (("mian", "did you mean 'main'"), ("other", "ladder rules, and not")):
            with pytest.raises(InputError, match=cause):
                client.tournament(fields, openings=name)


def test_its_memory_is_bounded_and_counted_about_as_redis_counts_it(rig, client):
    book = keep(client, memory_mb=1)
    rig.drain()
    kept = state(book)
    assert kept["state"] == "full" and "1 MB of memory" in kept["note"]
    assert 0.95 * 2**20 < kept["bytes"] < 1.02 * 2**20
    used = rig.redis.memory_usage(keys.job(kept["job"], "output"), samples=0)
    assert 0.7 * kept["bytes"] < used < 1.1 * kept["bytes"]


def test_a_queued_position_comes_next_and_is_a_root_unless_the_book_has_its_parent(rig, client):
    book = keep(client, positions=1000)
    grow(rig, book, 10)
    outside = next(it["move"] for it in book.probe()["moves"] if not it["in_book"])
    reply = plyworks.position("kamisado", moves=outside).legal_moves[0]
    lines = [outside, f"{outside} {reply}", random_line(Random(2), 6)]
    assert book.queue(positions=[*lines, lines[0]])["added"] == 3
    for _ in range(5):  # Two tasks were open, and one position must wait for its parent.
        rig.work()
    assert all(book.probe(moves=it)["in_book"] for it in lines)
    assert (state(book)["queued"], book.info()["roots"]["count"]) == (0, 2)


@pytest.mark.parametrize("seed", range(4))
def test_no_order_of_events_loses_a_queued_position_or_passes_the_bound(rig, client, seed):
    random, accepted, bound = Random(seed), [], 12
    book = keep(client, positions=bound, random_setups=seed or None)
    job = book.job
    for _ in range(60):
        event = random.choice(["work"] * 4 + ["queue"] * 3 + ["lead", "raise", "cancel", "pause"])
        if event == "work" and rig.mailbox.messages:
            lease, task = rig.claim()
            if task:
                rig.commit(lease, task)
        elif event == "queue":
            line = random_line(random, random.randrange(1, 5))
            try:
                book.queue(moves=line)
                accepted.append(line)
            except FullBookError:
                assert len(book) + state(book)["queued"] >= bound
        elif event == "lead":
            rig.lead()
        elif event == "raise":
            client.keep_book("main", positions=(bound := bound + random.randrange(8)))
        elif event in ("cancel", "pause"):
            getattr(job, event)()
            rig.step()
            job.resume()
        if random.random() < 0.7:
            rig.step()
        assert len(book) <= bound
    rig.lead()
    rig.drain()
    assert (len(book), state(book)["queued"]) == (bound, 0)
    assert all(book.probe(moves=it)["in_book"] for it in accepted)
    with rig.book(job.id) as file:
        assert (verify(file)["ok"], file.about.positions) == (True, bound)


def test_a_bound_that_is_raised_just_as_the_book_fills_up_is_not_missed(rig, client):
    book = keep(client, positions=1, depth=1)
    rig.step()
    while len(tasks_of(rig, book.job.id)) > 1 or "valued" not in (held := rig.claim())[1]:
        if len(tasks_of(rig, book.job.id)) > 1:
            rig.work()
        else:
            rig.commit(*held)
            rig.step()
    rig.commit(*held)
    rig.session.handle([book.job.id])
    client.keep_book("main", positions=3)
    rig.session.dispatch()
    rig.drain()
    assert len(book) == 3


def test_a_book_gives_its_workers_to_a_job_of_any_priority_and_takes_them_back(rig, client):
    book = keep(client, positions=1000)
    grow(rig, book, 10)
    assert running(rig) == [book.job.id] * 2
    assert rig.mailbox.wanted == 2  # It asks for no more hosts.
    other = rig.submit(positions=2, priority=-100)
    rig.mailbox.messages.clear()
    rig.step()
    assert running(rig) == [other] * 2
    for _ in range(2):
        Rig.commit(rig, *rig.claim())
    eventually(lambda: rig.step() or running(rig) == [book.job.id] * 2)
    assert rig.store.read(other).state == "done"
    grow(rig, book, 20)


def test_a_book_starts_no_task_beside_games_against_the_clock(rig, client):
    book = keep(client, positions=1000)
    grow(rig, book, 3)
    players = [{"name": it, "time": 0.01} for it in "ab"]
    timed = client.tournament({"game": "kamisado", "pairs": 5, "players": players})
    for task in tasks_of(rig, book.job.id):
        rig.commit(*rig.claim(TaskName(book.job.id, task.decode())))
    Members(rig.redis).heartbeat("worker", "worker")
    rig.step()
    assert running(rig) == [timed.id]  # Only one of the two workers has a core.


def test_a_book_is_lost_neither_to_retention_nor_to_deleting_its_job(rig, client):
    book = keep(client, positions=2)
    rig.drain()
    job = book.job
    assert job.status()["state"] == "done"
    assert rig.store.counts().ended_jobs == 0
    with pytest.raises(InputError, match="plyworks book drop main"):
        job.delete()
    book.drop()
    assert client.books() == [] and not rig.redis.keys(keys.job(job.id) + "*")
    with pytest.raises(UnknownJobError):
        job.status()


def test_each_job_sees_the_book_as_it_was_at_its_submission(rig, client):
    book, tasks = keep(client, positions=1000), RedisTaskStore(rig.redis)
    book_id, seen = book.job.id, {}
    for size in (3, 12, 25, 40):
        grow(rig, book, size)
        job = client.tournament(tournament("main"))
        job.cancel()
        seen[job] = rig.redis.hgetall(keys.job(book_id, "output"))
    second = list(seen)[1]
    del seen[second]
    second.delete()
    grow(rig, book, 60)
    names = [it.decode() for it in rig.redis.hkeys(keys.job(book_id, "output"))]
    now = StoredBook(rig.redis, book_id, rig.store.read(book_id).settings)
    for job, outputs in seen.items():
        [used] = job.status()["result"]["books"]
        then = read_records(tasks, book_id, names, used["version"], in_input=False)
        assert then == [outputs.get(it.encode()) for it in names]
        pinned = PinnedBook(tasks, job.id, PINNED + "main")
        assert len(pinned.entries_at(it.key for it in now.entries())) == used["positions"] < 60

    with_history = state(book)["bytes"]
    for job in seen:
        job.delete()
    assert state(book)["bytes"] < with_history
    assert not rig.redis.exists(keys.job(book_id, "history"))


def test_a_book_stays_while_a_job_plays_from_it(rig, client):
    built = client.build_book("kamisado", positions=2, **CHEAP)
    rig.drain()
    job = client.tournament(tournament(built.id))
    assert rig.store.counts().ended_jobs == 0
    with pytest.raises(InputError, match=f"job {job.id} plays from the book"):
        built.delete()
    job.delete()
    assert rig.redis.zrange(keys.ENDED, 0, -1) == [built.id.encode()]


def test_a_key_gives_the_same_job_after_the_book_has_grown(rig, client):
    book = keep(client, positions=1000)
    grow(rig, book, 3)
    job = client.tournament(tournament("main", openings="main"), key="once")
    job.cancel()
    grow(rig, book, 20)
    assert client.tournament(tournament("main", openings="main"), key="once").id == job.id
    with pytest.raises(InputError, match="different job"):
        client.tournament(tournament("main"), key="once")
    assert Shelf(rig.store).readers(book.job.id, 10) == [job.id]


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        (lambda it: it.book("mian"), "unknown book 'mian': did you mean 'main'"),
        (lambda it: it.book("a/b"), "cannot be a book's name"),
        (lambda it: it.keep_book("new"), "give its game"),
        (lambda it: it.keep_book("0" * 12, "kamisado"), "would stand for a job"),
        (lambda it: it.keep_book("Start", "kamisado"), "word for `openings`"),
        (lambda it: it.keep_book("new", "kamisado", proof=True), "proof does not grow"),
        (lambda it: it.book("main").probe(rules="official"), "ladder rules, and not for"),
        (lambda it: it.book("main").queue(rules="official"), "ladder rules, and not for"),
        (lambda it: it.book("main").queue("x y"), "the book 'main' is for kamisado"),
        (
            lambda it: it.book("main").queue(
                plyworks.position("specdescent", armies="R2RN1/M3NS3")
            ),
            "and not for specdescent",
        ),
        (lambda it: it.book("main").queue(positions="d1d5\nd1d9\n"), "line 2"),
        (lambda it: it.book("main").queue(positions="# none\n"), "no position in the list"),
        (lambda it: it.book("main").queue(positions=["d1d5"] * 10_001), "at most 10,000"),
        (lambda it: it.tournament(tournament("mian")), "no file mian.*did you mean 'main'"),
        (lambda it: it.tournament(tournament("main", rules="official")), "player 'a'.*ladder"),
        (lambda it: it.selfplay("kamisado", games=1, openings="mian"), "did you mean 'main'"),
        (lambda it: it.submit({"game": "kamisado", "openings": "main"}), "no position to make"),
    ],
)
def test_bad_input_gets_its_cause_and_changes_nothing(rig, client, use, cause):
    book = keep(client)
    with pytest.raises(InputError, match=cause):
        use(client)
    assert len(client.jobs()) == 1 and state(book)["queued"] == 0
    assert not Shelf(rig.store).readers(book.job.id, 1)


def test_after_a_change_of_fingerprint_a_book_takes_no_values_until_it_is_kept_anew(
    rig, client, tmp_path
):
    book = keep(client, positions=1000)
    grow(rig, book, 5)
    job, size = rig.store.read(book.job.id), len(book)
    rules = job.settings["fingerprint"].partition("-")[0]
    settings = job.settings | {"fingerprint": f"{rules}-{'1' * 12}"}
    rig.redis.hset(keys.job(job.id), "settings", records.pack(settings))
    rig.lead()
    rig.drain()
    assert (len(book), state(book)["state"]) == (size, "outdated")
    assert book.probe()["fingerprint"] == settings["fingerprint"]
    for change in (lambda: book.queue(moves="d1d5"), lambda: client.keep_book("main")):
        with pytest.raises(InputError, match=r"takes no new values.*--from main\.book"):
            change()

    book.save(tmp_path / "main.book")
    book.drop()
    with pytest.raises(UnknownBookError):
        book.probe()
    client.keep_book("main", base=tmp_path / "main.book", positions=size)
    rig.drain()
    assert (len(book), book.probe()["fingerprint"]) == (size, job.settings["fingerprint"])
