"""Runs the app until it is told to stop."""

import asyncio
import resource
import signal
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from types import FrameType

import uvicorn

from plyworks.api.site import Site
from plyworks.cluster.access import Access
from plyworks.cluster.certificates import Certificate
from plyworks.cluster.home import Home
from plyworks.gateway import tokens
from plyworks.gateway.limits import Limits
from plyworks.gateway.tokens import SHORTEST_TOKEN
from plyworks.web.app import create_app
from plyworks_engine.errors import InputError
from plyworks_workers.host.logs import log_to_stderr
from plyworks_workers.host.loopback import is_loopback
from plyworks_workers.host.pinning import with_pin


def serve(
    access: Access,
    host: str,
    port: int,
    token: str | None,
    limits: Limits,
    announce: Callable[[str, str | None], None],
    code_token: str | None = None,
    token_home: Home | None = None,
    certificate: Certificate | None = None,
    is_public: bool = False,
) -> None:
    """Once the server answers, calls `announce` with its URL and any address that signs in.

    `token_home` is the data folder that keeps the token, if the user gave none.
    """
    if any(it is not None and len(it) < SHORTEST_TOKEN for it in (token, code_token)):
        raise InputError(f"the token is too short: it needs {SHORTEST_TOKEN} characters or more")
    log_to_stderr()
    _allow_many_connections()
    pin = certificate.pin if certificate else ""
    with _bind(host, port, has_token=token is not None) as listener, ExitStack() as stack:
        if token_home:
            stack.enter_context(tokens.listed(token_home, *_place(listener), pin))
        listener.listen(2048)
        stack.enter_context(access.attached())
        site = Site(access, token, limits, code_token, is_public)
        # An authority's certificate gets no pin, which its next renewal would break.
        site.pin = pin if certificate and certificate.is_self_signed else None
        url = _url(listener, bool(certificate))

        def on_ready() -> None:
            announce(
                with_pin(url, site.pin or ""),
                f"{url}/#/?sign-in={site.new_sign_in_code()}" if token_home else None,
            )

        config = uvicorn.Config(
            create_app(site),
            log_config=None,
            access_log=False,  # Pages and clients poll several times a second.
            server_header=False,
            proxy_headers=token is not None,
            ssl_certfile=certificate.path if certificate else None,
            ssl_keyfile=certificate.key_path if certificate else None,
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=2,
        )
        # Uvicorn raises the signal again after its shutdown, which has done all that is needed.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        # Uvicorn closes its copy early, and the port must stay ours for as long as it is listed.
        _Server(config, site, on_ready).run([listener.dup()])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, site: Site, on_ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._site = site
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        hanging_up = asyncio.create_task(self._hang_up())
        try:
            await super().shutdown(sockets)
        finally:
            hanging_up.cancel()

    async def _hang_up(self) -> None:
        """TLS waits for the client's own goodbye, and an idle client never reads ours."""
        while True:
            for transport in [it.transport for it in self.server_state.connections]:
                if transport.is_closing():
                    # Asyncio raises AttributeError for a TLS transport that was closed twice.
                    with suppress(OSError, AttributeError):
                        transport.get_extra_info("socket").shutdown(socket.SHUT_RD)
            await asyncio.sleep(0.05)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._site.stopping.set()
        super().handle_exit(sig, frame)


def _allow_many_connections() -> None:
    """Each guest's process keeps two, and the usual limit is 1,024 open files."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # macOS reports no limit, and refuses to set none.
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def _bind(host: str, port: int, has_token: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host.strip().strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"cannot listen on {host!r}: it is no address or known name") from None
    family, kind, protocol, _, address = min(found, key=lambda it: it[0] != socket.AF_INET)
    if not (has_token or is_loopback(str(address[0]))):
        raise InputError(
            f"other machines can reach {host}, so the server needs a token: leave out --no-token"
        )
    try:
        # With its protocol named, asyncio turns Nagle's delay off for each connection.
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Choose another with --host "
            "or --port"
        ) from None
    return listener


def _place(listener: socket.socket) -> tuple[str, int]:
    host, port, *_ = listener.getsockname()
    return host, port


def _url(listener: socket.socket, is_encrypted: bool) -> str:
    (host, port), scheme = _place(listener), "https" if is_encrypted else "http"
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"
