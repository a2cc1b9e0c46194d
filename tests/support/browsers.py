"""Chromium and a stock Firefox under Playwright, each kept from every host but the test's own."""

import os
import shlex
import shutil
import socket
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.networks import THIS_HOST

PATIENCE_MILLISECONDS = 90_000  # Only keeps a broken test from hanging.

_CHROMIUMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]
# Playwright itself turns off updates, experiments, safe browsing and the connectivity check.
_QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # No DNS over HTTPS either.
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    "extensions.systemAddon.update.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.network.url": "",
}


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


@contextmanager
def driver():
    """There can be one at a time, since it occupies the thread's event loop."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright


@contextmanager
def chromium(playwright, *flags, host=THIS_HOST, known=(), **options):
    """It resolves only loopback and the `known` names, so no page can depend on another host."""
    path = os.environ.get("PLYWORKS_TEST_BROWSER") or _program(*_CHROMIUMS)
    allowed = "".join(f", EXCLUDE {it}" for it in ("127.0.0.1", "localhost", *known))
    offline = ["--no-proxy-server", f"--host-resolver-rules=MAP * ~NOTFOUND{allowed}"]
    with tempfile.TemporaryDirectory() as folder:
        if host.prefix:
            command, path = shlex.join([*host.prefix, path]), Path(folder, "chromium")
            path.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            path.chmod(0o700)
        flags = ["--disable-gpu", "--disable-quic", *offline, *flags]
        with playwright.chromium.launch(executable_path=path, args=flags, **options) as browser:
            yield browser


def firefox(playwright, **options):
    """Over WebDriver BiDi. Start the driver on a lone host, since settings alone are no fence."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=_program("firefox-esr", "firefox"),
        firefox_user_prefs=_QUIET_FIREFOX,
        # Without this, a release ignores the setting of its remote settings' server.
        env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
        **options,
    )


@contextmanager
def watched_pages(browser):
    """Opens pages, each in a context of its own. A script error or a policy violation fails."""
    contexts, faults = [], []

    def note(message):
        # Firefox reports these as errors of the page.
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(url, **options):
        contexts.append(browser.new_context(base_url=url, **options))
        contexts[-1].set_default_timeout(PATIENCE_MILLISECONDS)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(f"{error.message}\n{error.stack}"))
        page.on("console", note)
        return page

    try:
        yield open_page
    finally:
        for context in contexts:
            context.close()
    assert not faults, "\n".join(faults)
