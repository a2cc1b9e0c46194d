"""A shared server, and pages in a real browser."""

import pytest

from tests.cluster.conftest import deployment, network  # noqa: F401
from tests.support.browsers import chromium, driver, watched_pages
from tests.support.servers import TOKEN, serving


@pytest.fixture(scope="session")
def shared_server(shared_clusters):
    with serving(shared_clusters("celery")) as server:
        yield server


@pytest.fixture
def server(shared_server, cluster):
    """`plyworks serve` on the shared cluster, without a token."""
    return shared_server


@pytest.fixture(scope="session")
def locked_server(shared_clusters):
    """Another server on the shared cluster, which has a token."""
    with serving(shared_clusters("celery"), token=TOKEN) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    """For a module only, since Playwright occupies the thread's event loop while it runs."""
    with driver() as playwright, chromium(playwright) as browser:
        yield browser


@pytest.fixture
def open_page(browser, request):
    """Opens a page in a context of its own. A script error or a policy violation fails the test."""

    def open_page(url=None, **options):
        return open_at(url or request.getfixturevalue("server").url, **options)

    with watched_pages(browser) as open_at:
        yield open_page


@pytest.fixture
def page(server, open_page):
    return open_page(server.url)
