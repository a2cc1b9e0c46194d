import pytest

from tests.support.clusters import BACKENDS
from tests.support.deployments import SECRET_WORD, deployment_in
from tests.support.networks import can_make_hosts, network_in


@pytest.fixture(params=BACKENDS)
def backend(request):
    return request.param


@pytest.fixture
def deployment(tmp_path):
    """Nothing is started yet. Every test with it also shows that no log holds the password."""
    with deployment_in(tmp_path) as deployment:
        yield deployment
        logs = "".join(service.log() for service in deployment.services)
        print(deployment.logs())
    assert SECRET_WORD not in logs
    assert "Traceback" not in logs


@pytest.fixture
def network(tmp_path):
    if not can_make_hosts():
        pytest.skip("network namespaces need root, util-linux and iproute2")
    with network_in(tmp_path) as network:
        yield network
