"""A team's servers, on a database that no orchestrator watches, so that only requests change it."""

from dataclasses import replace

import httpx
import pytest

from plyworks import Client
from tests.support.servers import TOKEN, serving
from tests.users.team import CODE_TOKEN, Team


@pytest.fixture(scope="session")
def team_servers(shared_clusters, tmp_path_factory):
    cluster = shared_clusters("celery")
    address = replace(cluster.home.redis_address(), database=7)
    (code_token := tmp_path_factory.mktemp("team") / "token").write_text(CODE_TOKEN)
    options = ["--code-token-file", code_token, "--requests-per-second", 10**6]
    options += ["--jobs-per-minute", 10**6]
    on_it = {"token": TOKEN, "PLYWORKS_REDIS_URL": address.secret_url()}
    with (
        serving(cluster, *options, **on_it) as private,
        serving(cluster, *options, "--public", **on_it) as public,
        httpx.Client(timeout=120, trust_env=False) as http,
    ):
        yield Team(address.connect(), Client(address.secret_url()), private.url, public.url, http)


@pytest.fixture
def team(team_servers):
    """It starts without users and jobs."""
    yield team_servers
    team_servers.http.cookies.clear()
    redis = team_servers.redis
    if names := set(redis.keys("plyworks:*")) - {b"plyworks:format"}:
        redis.delete(*names)
