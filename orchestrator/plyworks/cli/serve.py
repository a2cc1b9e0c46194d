"""`plyworks serve`."""

from typing import Annotated, Any

import typer

from plyworks.gateway.limits import Limits
from plyworks.terminal import options
from plyworks.terminal.commands import JSON, REDIS, add_commands
from plyworks.terminal.output import print_json, say
from plyworks_engine.errors import InputError

_USUAL = Limits()


def _limit(text: str, most: int = 10**9) -> Any:
    return typer.Option(min=1, max=most, metavar="N", help=text, rich_help_panel="Limits")


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65_535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to listen on.")
    ] = "127.0.0.1",
    token_file: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Holds the token that clients must show. Or set $PLYWORKS_TOKEN. By default, one "
            "is made and kept in the data folder.",
        ),
    ] = None,
    no_token: Annotated[
        bool,
        typer.Option("--no-token", help="Admit every user of this machine. For loopback only."),
    ] = False,
    public: Annotated[
        bool,
        typer.Option("--public", help="Let anybody view jobs, books and games without a token."),
    ] = False,
    code_token_file: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Holds a second token, which may also ship bots' code."),
    ] = None,
    certificate: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Serve HTTPS with this certificate and chain, in PEM."),
    ] = None,
    key: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Its private key, unless that is in the same file."),
    ] = None,
    self_signed: Annotated[
        bool,
        typer.Option(
            "--self-signed",
            help="Serve HTTPS with a certificate that is kept in the data folder, and that the "
            "printed address pins.",
        ),
    ] = False,
    job_megabytes: Annotated[
        int, _limit("The largest job specification, with its files.", most=512)
    ] = _USUAL.job_bytes // 2**20,
    requests_per_second: Annotated[
        int, _limit("For each user, from one address.")
    ] = _USUAL.requests_per_second,
    jobs_per_minute: Annotated[
        int, _limit("For each user, from one address.")
    ] = _USUAL.jobs_per_minute,
) -> None:
    """Run the HTTP API and the web page, where you can watch jobs, study positions and play."""
    from plyworks.cluster.access import Access
    from plyworks.cluster.certificates import kept_certificate, read_certificate
    from plyworks.cluster.home import Home
    from plyworks.gateway.tokens import find_token

    invocation = options.invocation
    if invocation.server:
        raise InputError("`serve` works straight on the cluster's Redis, so it takes no --server")
    if no_token and public:
        raise InputError(
            "--no-token already admits everybody on this machine to everything: leave out one of "
            "--public and --no-token"
        )
    if self_signed and (certificate or key):
        raise InputError("give either --self-signed or --certificate with --key, not both")
    if key and not certificate:
        raise InputError("--key goes with --certificate")
    shown = None if certificate is None else read_certificate(certificate, key)
    if self_signed:
        shown = kept_certificate(Home(), "serve", host)
    token_file = token_file or invocation.token_file
    if no_token and token_file:
        raise InputError("give either --token-file or --no-token, not both")
    token, token_home = None if no_token else find_token(None, token_file), None
    if token is None and not no_token:
        token_home = Home()
        token_home.ensure_secret(token_home.token_file)
        token = find_token(None, token_home.token_file)
    code_token = find_token(None, code_token_file) if code_token_file else None

    from plyworks.api.site import SIGN_IN_MINUTES
    from plyworks.web import server

    def announce(url: str, sign_in_url: str | None) -> None:
        if token_home:
            say(f"Serving {sign_in_url}")
            say(
                f"For {SIGN_IN_MINUTES} minutes, that address signs a browser in. After that, the "
                f"page asks for the token in {token_home.token_file}. Ctrl-C stops the server."
            )
        else:
            say(f"Serving {url}{', with a token' if token else ''}. Ctrl-C stops it.")
        if token_home and "#" in url:
            say(f"Commands and guests reach it with --server '{url}'")
        if invocation.json:
            print_json({"url": url, "sign_in_url": sign_in_url})

    limits = Limits(job_megabytes * 2**20, requests_per_second, jobs_per_minute)
    access = Access(invocation.redis, invocation.password_file)
    server.serve(access, host, port, token, limits, announce, code_token, token_home, shown, public)


def register(app: typer.Typer) -> None:
    add_commands(app, "The cluster", serve, shared=JSON + REDIS)
