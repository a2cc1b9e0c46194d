"""Every user of a machine can read a command line."""

import psutil
import pytest

from tests.support.specifications import ENDLESS


@pytest.mark.parametrize("place", [0, 2])
def test_a_command_that_waits_does_not_show_the_password_of_its_redis(cluster, place):
    job, address = cluster.client.submit(ENDLESS), cluster.home.redis_address()
    job.pause()
    arguments = ["wait", job.id]
    arguments[place:place] = "--redis", address.secret_url()
    overridden = cluster.environment | {"PLYWORKS_SERVER_URL": "not a URL"}
    with cluster.start(*arguments, env=overridden) as waiting:
        try:
            assert "paused" in waiting.stderr.readline().lower()
            assert address.password not in " ".join(psutil.Process(waiting.pid).cmdline())
        finally:
            waiting.kill()


def test_up_still_refuses_a_redis_that_has_a_password(own_cluster):
    refused = own_cluster.run("--redis", "unix://:secret@/nowhere", "up", status=2)
    assert "takes no --redis" in refused.stderr
