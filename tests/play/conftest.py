"""A real engine and a real Redis, and the server and browser fixtures of the page's own tests."""

import pytest

from plyworks.play.engines import new_engine
from plyworks.play.store import SessionStore
from tests.web.conftest import browser, locked_server, open_page, page, server, shared_server

__all__ = ["browser", "locked_server", "open_page", "page", "server", "shared_server"]


@pytest.fixture(scope="session")
def engine():
    return new_engine()


@pytest.fixture
def sessions(cluster):
    """A store in a database of its own, where no server's referee touches the games."""
    address = cluster.home.redis_address()
    redis = type(address)(**vars(address) | {"database": 7}).connect()
    yield SessionStore(redis, most=3)
    for key in redis.scan_iter("plyworks:play:*"):
        redis.delete(key)
