"""`plyworks serve` with a certificate, and the clients that pin it."""

import asyncio
import json
import socket
import ssl
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks import Client, ClusterError, InputError
from plyworks.cluster.certificates import kept_certificate, read_certificate
from plyworks.cluster.home import Home
from plyworks_workers.errors import UnreachableError
from plyworks_workers.host.server_address import ServerAddress
from plyworks_workers.queue.connection import RedisAddress
from tests.support.servers import TOKEN
from tests.support.specifications import BRIEF

PEM, PKCS8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
OTHER_PIN = "ab" * 32


@pytest.fixture(scope="module")
def served(shared_clusters):
    cluster = shared_clusters("celery")
    with cluster.start("serve", "--self-signed", "--port", 0, "--json") as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            token = cluster.home.token_file.read_text().strip()
            yield SimpleNamespace(url=url, bare=url.partition("#")[0], token=token, cluster=cluster)
        finally:
            process.terminate()


def test_a_client_elsewhere_runs_a_job_with_the_printed_address(served, tmp_path):
    client = Client(server=served.url, token=served.token, home=tmp_path)
    assert client.submit(BRIEF).wait()["state"] == "done"


def test_a_kept_connection_does_not_hold_up_the_shutdown(served):
    command = "serve", "--self-signed", "--port", 0, "--json"
    with served.cluster.start(*command, stderr=subprocess.PIPE) as process:
        try:
            address = ServerAddress.parse(json.loads(process.stdout.readline())["url"])
            with httpx.Client(**address.client_options()) as http:
                http.get("/").raise_for_status()
                process.terminate()
                log = process.stderr.read()
        finally:
            process.kill()
    assert "graceful shutdown exceeded" not in log


def test_the_pin_is_that_of_a_private_certificate_which_is_kept(served):
    kept = kept_certificate(served.cluster.home, "serve", "another.example")
    fingerprint = x509.load_pem_x509_certificate(kept.path.read_bytes()).fingerprint(
        hashes.SHA256()
    )
    assert served.url == f"{served.bare}#sha256={fingerprint.hex()}"
    assert stat.S_IMODE(kept.key_path.stat().st_mode) == 0o600


@pytest.mark.parametrize("form", ["https://127.0.0.1:{}", "localhost:{}"])
def test_the_same_data_folder_needs_neither_pin_nor_token(served, form):
    url = form.format(httpx.URL(served.bare).port)
    assert Client(server=url, home=served.cluster.home.path).cluster()["backend"] == "celery"


def test_even_the_same_data_folder_heeds_a_wrong_pin(served):
    with pytest.raises(ClusterError, match="another certificate"):
        Client(server=f"{served.bare}#sha256={OTHER_PIN}", home=served.cluster.home.path).cluster()


def test_without_a_pin_only_an_authority_is_trusted(served, tmp_path, monkeypatch):
    def ask():
        return Client(server=served.bare, token=served.token, home=tmp_path).cluster()

    with pytest.raises(ClusterError, match=r"not trusted.*#sha256=.*SSL_CERT_FILE") as refusal:
        ask()
    assert not isinstance(refusal.value, UnreachableError)
    monkeypatch.setenv("SSL_CERT_FILE", str(served.cluster.home.certificates / "serve.crt"))
    assert ask()["backend"] == "celery"


def test_the_wrong_scheme_is_named(served, locked_server, tmp_path):
    with pytest.raises(ClusterError, match="If it uses TLS, write https://"):
        Client(server=served.bare.replace("https", "http"), token=TOKEN, home=tmp_path).cluster()
    with pytest.raises(ClusterError, match="does not speak TLS"):
        Client(server=locked_server.url.replace("http", "https"), token=TOKEN).cluster()


def test_the_session_cookie_is_secure_only_under_tls(served, locked_server):
    with httpx.Client(**ServerAddress.parse(served.url).client_options()) as http:
        cookie = http.post("/api/session", json={"token": served.token}).headers["set-cookie"]
    assert "; Secure" in cookie
    plain = locked_server.http.post("/api/session", json={"token": TOKEN})
    locked_server.http.cookies.clear()
    assert "Secure" not in plain.headers["set-cookie"]


def _ask_as_a_command(place):
    Client(server=f"https://{place}", token=TOKEN).cluster()


def _ask_with_asyncio(place):
    async def ask():
        async with httpx.AsyncClient(**ServerAddress.parse(place).client_options()) as http:
            await http.get("/", headers={"Authorization": TOKEN})

    asyncio.run(ask())


def _ask_redis(place):
    Client(f"rediss://:{TOKEN}@{place}").cluster()


@pytest.mark.parametrize("ask", [_ask_as_a_command, _ask_with_asyncio, _ask_redis])
@pytest.mark.parametrize("is_right", [True, False])
def test_a_secret_goes_only_to_the_pinned_certificate(tmp_path, ask, is_right):
    certificate = kept_certificate(Home(tmp_path), "serve", "127.0.0.1")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate.path, certificate.key_path)
    heard = []

    def listen():
        with suppress(OSError):  # Until the listener is shut down.
            while True:
                connection, _ = listener.accept()
                with suppress(OSError), context.wrap_socket(connection, server_side=True) as tls:
                    heard.append(tls.recv(4096))

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as threads:
        threads.submit(listen)
        pin = certificate.pin if is_right else OTHER_PIN
        try:
            with pytest.raises((ClusterError, httpx.RequestError)) as failure:
                ask(f"127.0.0.1:{listener.getsockname()[1]}#sha256={pin}")
        finally:
            listener.shutdown(socket.SHUT_RDWR)
    assert ("another certificate" in str(failure.value)) != is_right
    assert TOKEN.encode() in b"".join(heard) if is_right else not any(heard)


@settings(derandomize=True, max_examples=30, database=None)
@given(st.binary(min_size=32, max_size=32), st.booleans(), st.booleans())
def test_a_pin_is_read_as_openssl_and_browsers_write_it(digest, has_colons, is_upper):
    text = digest.hex(":") if has_colons else digest.hex()
    fragment = f"#sha256={text.upper() if is_upper else text}"
    server = ServerAddress.parse(f" https://host:8443/{fragment}\n")
    assert (str(server), server.pin) == ("https://host:8443", digest.hex())
    address = RedisAddress.parse(f"rediss://joined:pass%23word@host:6380{fragment}")
    assert (address.pin, address.password) == (digest.hex(), "pass#word")
    assert RedisAddress.parse(address.secret_url()) == address


@pytest.mark.parametrize(
    ("parse", "url", "cause"),
    [
        (ServerAddress.parse, f"https://host#sha256={OTHER_PIN[:-1]}", "64 hexadecimal digits"),
        (ServerAddress.parse, "https://host#sha256=", "64 hexadecimal digits"),
        (ServerAddress.parse, f"https://host#sha265={OTHER_PIN}", "cannot read the server's URL"),
        (ServerAddress.parse, f"http://host#sha256={OTHER_PIN}", "only an https://"),
        (RedisAddress.parse, f"redis://host#sha256={OTHER_PIN}", "only a rediss://"),
        (RedisAddress.parse, f"rediss+sentinel://a/main#sha256={OTHER_PIN}", "only a rediss://"),
    ],
)
def test_a_pin_that_would_not_hold_is_refused(parse, url, cause):
    with pytest.raises(InputError, match=cause):
        parse(url)


@pytest.fixture
def files(tmp_path):
    """An authority's certificates, and keys, as users may have them."""
    key, other = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    names = [x509.Name.from_rfc4514_string(it) for it in ("CN=authority", "CN=host")]

    def certificate(days):
        start = datetime.now(UTC) - timedelta(days=9)
        dates = start, start + timedelta(days=days)
        builder = x509.CertificateBuilder(*names, key.public_key(), 1, *dates)
        return builder.sign(other, hashes.SHA256())

    plain, good = serialization.NoEncryption(), certificate(90)
    contents = {
        "good": good.public_bytes(PEM),
        "der": good.public_bytes(serialization.Encoding.DER),
        "expired": certificate(1).public_bytes(PEM),
        "key": key.private_bytes(PEM, PKCS8, plain),
        "other": other.private_bytes(PEM, PKCS8, plain),
        "locked": key.private_bytes(PEM, PKCS8, serialization.BestAvailableEncryption(b"word")),
    }
    contents["windows"] = b"\xef\xbb\xbf" + (contents["good"] + contents["key"]).replace(
        b"\n", b"\r\n"
    )
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


@pytest.mark.parametrize(
    ("certificate", "key", "cause"),
    [
        ("missing", "key", "cannot read .*missing"),
        ("der", "key", "der holds no certificate in PEM"),
        ("key", "good", "key holds no certificate"),
        ("good", None, "good holds no private key in PEM: .* --key"),
        ("good", "other", "is not that of the first certificate"),
        ("good", "locked", "has a passphrase"),
        ("expired", "key", "valid only from"),
    ],
)
def test_a_bad_certificate_or_key_is_refused_with_the_cause(files, certificate, key, cause):
    with pytest.raises(InputError, match=cause):
        read_certificate(files / certificate, key and files / key)


def test_an_authoritys_certificate_is_served_without_a_pin(files, cluster):
    pin = read_certificate(files / "good", files / "key").pin
    arguments = "serve", "--certificate", files / "windows", "--port", 0, "--json"
    with cluster.start(*arguments, env=cluster.environment | {"PLYWORKS_TOKEN": TOKEN}) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert url.startswith("https://") and "#" not in url
            assert Client(server=f"{url}#sha256={pin}", token=TOKEN).cluster()["workers"]
        finally:
            process.terminate()
