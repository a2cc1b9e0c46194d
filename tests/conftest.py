"""Clusters that tests share, and an environment in which no test can touch the user's own."""

import os
import signal

import pytest

# As the command does. BLAS's threads would spin while other tests hold the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from plyworks_engine.compiler.loading import compile_kernels
from plyworks_engine.games import installed, is_built_in
from tests.support.clusters import BACKENDS, cluster_in


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Count a skipped test as a failure.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Ray is slow to start, so a test that runs on both back ends is quick only on Celery."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if "ray" in (parameters.get("any_cluster"), parameters.get("backend")):
            item.add_marker(pytest.mark.extended)


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and session.config.getoption("--no-skips"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    for name in list(os.environ):
        if name == "FORCE_COLOR" or (name.startswith("PLYWORKS_") and name != "PLYWORKS_CACHE"):
            del os.environ[name]
    os.environ["PLYWORKS_HOME"] = str(tmp_path_factory.mktemp("unused-home"))
    # Tests start Redis themselves too, and it exits if the user's locale is not installed.
    os.environ.pop("LC_ALL", None)
    os.environ["LC_COLLATE"] = "C"
    # A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _compiled_games(request):
    """In a whole run, no test's patience is spent on compiling. A few tests get just their part."""
    if request.config.args_source != pytest.Config.ArgsSource.ARGS:
        for game in filter(is_built_in, installed()):
            compile_kernels(game)


@pytest.fixture(scope="session")
def shared_clusters(tmp_path_factory):
    """Gives the running cluster of a back end, with two workers. Tests must not break it."""
    with (
        cluster_in(tmp_path_factory.mktemp("celery")) as celery,
        cluster_in(tmp_path_factory.mktemp("ray")) as ray,
    ):
        started = set()

        def running(backend):
            cluster = {"celery": celery, "ray": ray}[backend]
            if backend not in started:
                cluster.up(backend)
                started.add(backend)
            return cluster

        yield running


def _cancelling_leftovers(cluster):
    yield cluster
    for job in cluster.client.jobs(20):
        if job["state"] in ("queued", "running", "paused"):
            cluster.client.job(job["id"]).cancel()


@pytest.fixture
def cluster(shared_clusters):
    """A shared Celery cluster, for what does not depend on the back end."""
    yield from _cancelling_leftovers(shared_clusters("celery"))


@pytest.fixture(params=BACKENDS)
def any_cluster(request, shared_clusters):
    """A shared cluster on each back end in turn."""
    yield from _cancelling_leftovers(shared_clusters(request.param))


@pytest.fixture
def own_cluster(tmp_path):
    """A cluster that has not been started, for one test to do with as it likes."""
    with cluster_in(tmp_path / "home") as cluster:
        yield cluster
