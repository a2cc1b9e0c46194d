"""A shared server, and pages in a real browser."""

import os
import shutil

import pytest

from tests.support.servers import TOKEN, serving

_BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]
_PATIENCE_MILLISECONDS = 90_000  # Only keeps a broken test from hanging.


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
    from playwright.sync_api import expect, sync_playwright

    path = os.environ.get("PLYWORKS_TEST_BROWSER") or next(
        filter(None, map(shutil.which, _BROWSERS)), None
    )
    if path is None:
        pytest.skip("needs Chromium on PATH, or its path in PLYWORKS_TEST_BROWSER")
    expect.set_options(timeout=_PATIENCE_MILLISECONDS)
    # No name resolves, so that neither the page nor the browser can depend on another host.
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server", offline]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def open_page(browser, request):
    """Opens a page in a context of its own. A script error or a policy violation fails the test."""
    contexts, faults = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(url=None, **options):
        url = url or request.getfixturevalue("server").url
        contexts.append(browser.new_context(base_url=url, **options))
        contexts[-1].set_default_timeout(_PATIENCE_MILLISECONDS)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.on("console", note)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(server, open_page):
    return open_page(server.url)
