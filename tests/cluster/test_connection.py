"""Redis URLs, and what a process finds out about its machine."""

import socket
import threading

import pytest
import redis
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks import InputError
from plyworks_engine.system.cores import cpu_limits
from plyworks_workers.backends.celery import create_app
from plyworks_workers.queue import connection
from plyworks_workers.queue.connection import RedisAddress

texts = st.text(st.characters(codec="utf-8"), max_size=12)
addresses = st.builds(
    RedisAddress,
    host=st.sampled_from(["localhost", "127.0.0.1", "::1"]),
    port=st.integers(1, 65535),
    database=st.integers(0, 15),
    tls=st.sampled_from([None, {}, {"ssl_cert_reqs": "none"}]),
    username=texts,
    password=texts,
) | st.builds(RedisAddress, socket_path=texts.map("/run/{}".format), password=texts)


@given(addresses)
@settings(derandomize=True, deadline=None, max_examples=60)
def test_an_address_reaches_a_child_process_and_celery_unchanged(address):
    assert RedisAddress.parse(address.secret_url()) == address
    if address.host:
        broker = create_app(address).connection_for_write()
        assert (broker.userid or "", broker.password or "") == (address.username, address.password)


def test_sentinels_reach_a_child_process_and_their_password_is_never_shown():
    url = "rediss+sentinel://me:a%40b@one,[::1]:7/my%20primary/2?sentinel_password=Sesame"
    address = RedisAddress.parse(url)
    assert (address.sentinels, address.password) == ((("one", 26379), ("::1", 7)), "a@b")
    assert RedisAddress.parse(address.secret_url()) == address
    assert str(address) == "rediss+sentinel://one:26379,[::1]:7/my%20primary/2"
    assert "Sesame" not in repr(address)


@pytest.mark.parametrize(
    "url",
    [
        "redis+sentinel://:Sesame@localhost",
        "redis+sentinel://:Sesame@localhost,/primary",
        "redis+sentinel://:Se/same@localhost/primary",
        "redis://localhost?sentinel_password=Sesame",
        "redis://:Se/same@localhost",
        "redis://:Se#same@localhost",
        "redis://:Se?same@localhost",
        "redis://me:12/same@localhost",
        "redis://:Sesame@localhost:port",
        "redis://:Sesame@",
        "http://:Sesame@localhost",
        ":Sesame@localhost:6379",
        "redis://:Sesame@localhost?timeout=3",
        "redis://:Sesame@localhost?ssl_cert_reqs=none",
        "rediss://:Sesame@localhost?ssl_cert_reqs=never",
        "rediss://:Sesame@localhost?ssl_ca_certs=missing.pem",
    ],
)
def test_a_wrong_url_is_refused_without_a_piece_of_its_password(url):
    with pytest.raises(InputError, match="Redis URL") as refusal:
        RedisAddress.parse(url)
    assert "same" not in str(refusal.value)


@pytest.mark.parametrize("url", ["redis://me:Sesame@localhost", "unix:///r.sock?password=Sesame"])
def test_an_address_never_shows_its_password(url):
    address = RedisAddress.parse(url)
    assert address.password == "Sesame"
    assert "Sesame" not in f"{address} {address!r}"


def test_a_name_server_that_never_answers_is_given_up(monkeypatch):
    given_up = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: given_up.wait() and [])
    monkeypatch.setattr(connection, "REPLY_SECONDS", 0.05)
    with pytest.raises(redis.TimeoutError):
        RedisAddress("localhost").connect().ping()
    given_up.set()


@pytest.mark.parametrize(
    ("files", "limits"),
    [
        ({"cpu.max": "max 100000"}, []),
        ({"cpu.max": "50000 100000"}, [1]),
        ({"pod/cpu.max": "400000 100000", "pod/ours/cpu.max": "250000 100000"}, [2, 4]),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, [3]),
    ],
)
def test_a_containers_cpu_limit_is_read_in_whole_cores(tmp_path, files, limits):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(cpu_limits(tmp_path, "pod/ours")) == limits
