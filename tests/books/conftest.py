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
    """A ladder book of 300 positions. It is built apart from any proofs of other tests."""
    path = tmp_path_factory.mktemp("grown") / "grown.book"
    rig = BookRig(replace(shared_clusters("celery").home.redis_address(), database=1).connect())
    job_id = rig.start("kamisado", positions=300, nodes=500)
    rig.drain()
    path.write_bytes(rig.book_file(job_id))
    rig.remove_everything()
    return path


@pytest.fixture
def rig(cluster):
    """On another database of the shared cluster's Redis, which no orchestrator watches."""
    rig = BookRig(replace(cluster.home.redis_address(), database=1).connect())
    yield rig
    rig.remove_everything()
