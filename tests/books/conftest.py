"""Books that several tests read, each built once on the shared cluster."""

from dataclasses import replace

import pytest

from tests.books.helpers import RULE_SETS, BookRig, build


@pytest.fixture(scope="session")
def proofs(shared_clusters, tmp_path_factory):
    """The start position's proof under each rule set."""
    cluster, folder = shared_clusters("celery"), tmp_path_factory.mktemp("proofs")
    for rules in RULE_SETS:
        build(cluster, folder / rules, "kamisado", rules=rules, proof=True)
    return {rules: folder / rules for rules in RULE_SETS}


@pytest.fixture(scope="session")
def grown(shared_clusters, tmp_path_factory):
    """A ladder book of 300 positions."""
    path = tmp_path_factory.mktemp("grown") / "grown.book"
    build(shared_clusters("celery"), path, "kamisado", positions=300, nodes=500)
    return path


@pytest.fixture
def rig(cluster):
    """On another database of the shared cluster's Redis, which no orchestrator watches."""
    rig = BookRig(replace(cluster.home.redis_address(), database=1).connect())
    yield rig
    rig.remove_everything()
