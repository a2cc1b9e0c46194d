"""What a guest refuses of its server, and what it keeps to itself."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks_engine.errors import InputError
from plyworks_workers.backends.guest.link import GuestLease
from plyworks_workers.backends.guest.server import Server
from plyworks_workers.backends.guest.store import GuestStore
from plyworks_workers.backends.guest.vetting import Unwelcome
from plyworks_workers.protocol import records
from plyworks_workers.protocol.guests import one_line
from plyworks_workers.queue.leases import TaskName

_SHIPPED = {"name": "x", "kind": "bot", "source": "0" * 64, "command": ["./bot"], "protocol": "ugi"}


def store_of(entries, asked=None):
    def fetch(job_id, part, names):
        if asked is not None:
            asked.extend(names)
        return [records.pack(entries[it]) if it in entries else None for it in names]

    return GuestStore("a server", fetch)


@pytest.mark.parametrize(
    "name, task",
    [
        *(("j:1", {"type": it, "job": "j"}) for it in ("kind", "member", "outside_searches")),
        *(("j:1", {"type": "searches", "mode": it, "job": "j"}) for it in ("solve", "prove")),
        ("j:1", {"type": "games", "job": "../j"}),
        ("../j:1", {"type": "games", "job": "../j"}),
    ],
)
def test_a_guest_hands_back_any_task_but_games_and_scored_searches(name, task):
    lease = GuestLease(TaskName.parse(name), task, 300)
    assert lease.claim() is None and lease.cause.startswith("a guest runs")


@pytest.mark.parametrize(
    "player, cause",
    [
        ({"name": "x", "kind": "bot", "command": ["true"]}, "does not travel"),
        ({"name": "x", "kind": "other", "command": ["true"]}, "does not travel"),
        ({"name": "x", "kind": "bot", "source": "0", "address": "8888"}, "does not travel"),
        (_SHIPPED | {"bot": "listed"}, "does not travel"),
        (_SHIPPED | {"address": "bot.invalid:8888"}, "network"),
        (_SHIPPED | {"isolated": False}, "network"),
        (_SHIPPED | {"build_network": True}, "network"),
        (_SHIPPED | {"cwd": "/"}, "outside its own files"),
        (_SHIPPED | {"cwd": "a/../../.."}, "outside its own files"),
        (_SHIPPED | {"env": {"A": "b\0c"}}, "NUL"),
        (_SHIPPED | {"env": {"A\0": "b"}}, "NUL"),
        (_SHIPPED | {"kind": "engine", "env": {"A": b"b\0c"}}, "NUL"),
    ],
)
def test_a_guest_plays_no_job_with_a_bot_that_could_leave_the_sandbox(player, cause):
    store = store_of({"setup": {"players": [_SHIPPED, player]}})
    for _ in range(2):  # The refused setup is not cached.
        with pytest.raises(Unwelcome, match=cause):
            store.read("j", "input", ["setup"])


def test_inputs_are_fetched_once_and_only_drawn_openings_are_added():
    asked, setup = [], {"players": [_SHIPPED, {"name": "e", "kind": "engine"}]}
    store = store_of({"setup": setup}, asked)
    store.add_input("j", {"drawn::0:0": b"mine", "bench:x": b"mine"})
    names = ["setup", "drawn::0:0", "drawn::0:1", "bench:x"]
    for _ in range(2):
        assert store.read("j", "input", names) == [records.pack(setup), b"mine", None, None]
    assert asked == ["setup", "bench:x", "bench:x"]
    assert store.read("another", "input", ["drawn::0:0"]) == [None]


def test_a_job_counts_as_active_until_a_heartbeat_says_otherwise():
    store = store_of({})
    assert store.presence(["j"]) == ["active"]
    assert store.jobs_to_ask_after() == ["j"]
    store.note_presence(["j"], ["deleted"])
    assert store.presence(["j"]) == ["deleted"]


@pytest.mark.parametrize("url", ["http://server.invalid:8000", "server.invalid"])
def test_a_token_travels_unencrypted_only_on_loopback(url):
    with pytest.raises(InputError, match="unencrypted: use https://"):
        Server(url, "token")  # This makes no request.


@settings(derandomize=True, max_examples=50)
@given(st.text(st.characters(), max_size=400))
def test_the_other_sides_text_is_one_printable_line(text):
    line = one_line(text)
    assert line.isprintable() and len(line) <= 300
    assert line == text[:300] or not text.isprintable()
