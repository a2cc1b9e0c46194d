"""`last` is the job that this user last submitted, by every way in."""

from random import Random

import pytest

from plyworks import Client, InputError, UnknownJobError
from plyworks.store.jobs import JobStore, Submission
from plyworks_workers.queue import keys
from tests.support.clusters import cluster_in
from tests.support.servers import serving
from tests.support.specifications import BRIEF


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    """Without workers, every job stays unfinished."""
    with cluster_in(tmp_path_factory.mktemp("idle")) as cluster:
        cluster.up(workers=0)
        yield cluster


@pytest.fixture(scope="module", params=["redis", "server"])
def way_in(request, idle):
    if request.param == "redis":
        yield {"redis": idle.home.redis_address().secret_url()}
    else:
        with serving(idle) as server:
            yield {"server": server.url}


def test_delete_last_after_a_resubmission_deletes_that_job_and_then_none(idle):
    keyed = ["analyse", "kamisado", "--depth", 2, "--key", "again", "--detach"]
    first = idle.json(*keyed)["id"]
    other = idle.client.submit(BRIEF)
    assert idle.json(*keyed)["id"] == first
    assert idle.json("delete", "last")["id"] == first
    for command in ("delete", "cancel"):
        assert "has been deleted" in idle.run(command, "last", status=2).stderr
    assert other.status()["state"] in ("queued", "running")


def test_each_user_of_a_shared_cluster_has_their_own(way_in, tmp_path):
    anna, ben, carl = (Client(home=tmp_path / it, **way_in) for it in ("anna", "ben", "carl"))
    annas, bens = anna.submit(BRIEF), ben.submit(BRIEF)
    assert (anna.job("last").id, ben.job("last").id) == (annas.id, bens.id)
    with pytest.raises(UnknownJobError, match="submitted none"):
        carl.job("last")


def test_it_is_the_same_by_redis_and_by_a_server(idle, way_in):
    job = Client(home=idle.home.path, **way_in).submit(BRIEF)
    assert idle.client.job("last").id == job.id


def test_an_extension_counts(cluster):
    first = cluster.client.submit(BRIEF)
    first.wait()
    deeper = first.extend(depth=3)
    assert cluster.client.job("last").id == deeper.id


def test_a_client_whose_data_folder_cannot_be_made_still_submits(way_in, tmp_path):
    (tmp_path / "file").touch()
    client = Client(home=tmp_path / "file" / "home", **way_in)
    assert client.submit(BRIEF).id == client.job("last").id


def test_it_follows_any_order_of_submissions_and_deletions(idle):
    redis, random = idle.redis(), Random(1)
    redis.connection_pool.connection_kwargs["db"] = 1  # No orchestrator looks there.
    stores = [JobStore(redis, name) for name in "abc"]
    expected = dict.fromkeys(stores)
    for _ in range(80):
        store = random.choice(stores)
        if random.random() < 0.3 and (jobs := store.newest(100)):
            store.delete(gone := random.choice(jobs).id)
            expected = {who: None if it == gone else it for who, it in expected.items()}
        else:
            job = Submission("analyse", "", 1, {"variety": random.randrange(2)}, {})
            try:
                expected[store] = store.submit(job, 0, random.choice([None, "x", "y"]))
            except InputError as refusal:
                assert "different job" in str(refusal)
        for store, job_id in expected.items():
            if job_id:
                assert store.read("last").id == job_id
            else:
                with pytest.raises(UnknownJobError):
                    store.read("last")
    for job in store.newest(100):
        store.delete(job.id)
    assert not redis.exists(keys.PREFIX + "last")
