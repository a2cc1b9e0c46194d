"""Redis, its Sentinels and a server over TLS, with self-made certificates."""

import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import quote

import pytest

from plyworks import Client, ClusterError
from plyworks.cluster.home import Home
from plyworks.cluster.redis_server import choose_server
from plyworks_workers.backends.celery import create_app
from plyworks_workers.queue.connection import RedisAddress
from tests.support.clusters import eventually
from tests.support.deployments import PASSWORD, free_port

pytestmark = pytest.mark.extended  # It needs openssl, and a server that was built with TLS.

LOGIN = f":{quote(PASSWORD, safe='')}@"


def certify(folder, name, *options):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    files = ["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.pem"]
    command = [*request.split(), "-subj", f"/CN={name}", *files, *options]
    subprocess.run(command, check=True, capture_output=True)
    return folder / f"{name}.pem"


@pytest.fixture
def authority(tmp_path):
    """It states no key usage."""
    return certify(tmp_path, "authority")


@pytest.fixture(autouse=True)
def strict_as_python_3_13(monkeypatch):
    create = ssl.create_default_context

    def create_strict(**options):
        context = create(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    monkeypatch.setattr(ssl, "create_default_context", create_strict)


def sign(authority, name, port):
    signer = ["-CA", authority, "-CAkey", authority.with_suffix(".key")]
    names = ["-addext", f"subjectAltName=DNS:{name}", "-addext", "basicConstraints=CA:FALSE"]
    return certify(authority.parent, f"server-{port}", *signer, *names)


def tls_settings(authority, name, port):
    own = sign(authority, name, port)
    return [
        f'port 0\ntls-port {port}\ntls-auth-clients no\ntls-ca-cert-file "{authority}"',
        f'tls-cert-file "{own}"\ntls-key-file "{own.with_suffix(".key")}"\ntls-replication yes',
    ]


def start_behind_a_sentinel(deployment, authority, primarys_name="localhost", users=()):
    """Returns the URL. The Sentinel knows the primary by its IP address, as is the default."""
    primary, port = free_port(), free_port()
    deployment.start_redis(settings=tls_settings(authority, primarys_name, primary))
    lines = [
        "bind 127.0.0.1",
        *tls_settings(authority, "localhost", port),
        f'sentinel monitor main 127.0.0.1 {primary} 1\nsentinel auth-pass main "{PASSWORD}"',
        *users,
    ]
    configuration = deployment.folder / "sentinel.conf"
    configuration.write_text("\n".join(lines) + "\n", encoding="utf-8")
    server = choose_server(Home(deployment.folder)).path
    sentinel = deployment.start("sentinel", [server, configuration, "--sentinel"])
    eventually(lambda: "+monitor" in sentinel.log(), 30, "the Sentinel")
    return f"rediss+sentinel://{LOGIN}localhost:{port}/main?ssl_ca_certs={authority}"


def check_client_and_broker(url):
    assert Client(url).jobs() == []
    address = RedisAddress.parse(RedisAddress.parse(url).secret_url())
    with create_app(address).connection_for_write() as broker:
        assert broker.default_channel.client.ping()


def test_a_plain_authority_is_trusted_and_each_refusal_has_its_own_remedy(deployment, authority):
    port = free_port()
    deployment.start_redis(settings=tls_settings(authority, "localhost", port))
    server, stranger = f"rediss://{LOGIN}localhost:{port}", certify(authority.parent, "stranger")
    check_client_and_broker(url := f"{server}?ssl_ca_certs={authority}")
    for wrong, remedy in [
        (server, r"give its authority as \?ssl_ca_certs=FILE in the URL, or keep the #sha256="),
        (f"{server}?ssl_ca_certs={stranger}", r"stranger\.pem holds the authority"),
        (url.replace("localhost", "127.0.0.1"), "use a name that it was made for$"),
    ]:
        with pytest.raises(ClusterError, match=remedy):
            Client(wrong).jobs()


def test_the_primary_may_be_certified_by_the_name_of_a_sentinel(deployment, authority):
    check_client_and_broker(start_behind_a_sentinel(deployment, authority))


def test_a_primary_of_another_name_is_refused_unless_names_go_unchecked(deployment, authority):
    url = start_behind_a_sentinel(deployment, authority, "another.invalid")
    with pytest.raises(ClusterError, match=r"is not trusted.*announce-hostnames"):
        Client(url).jobs()
    check_client_and_broker(unchecked := f"{url}&ssl_check_hostname=false")
    stranger = certify(authority.parent, "stranger")
    with pytest.raises(ClusterError, match="is not trusted"):
        Client(unchecked.replace(str(authority), str(stranger))).jobs()


def test_a_plain_authority_is_trusted_for_a_servers_proxy_too(authority, monkeypatch):
    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n")
            self.wfile.write(b'{"backend": "ray"}')

    with HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        own = sign(authority, "localhost", proxy.server_port)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(own, own.with_suffix(".key"))
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True)
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        client = Client(server=f"https://localhost:{proxy.server_port}")
        assert client.cluster()["backend"] == "ray"


def test_sentinels_may_have_their_own_user(deployment, authority):
    users = [
        "user default off",
        "user finder on >Open +sentinel|get-master-addr-by-name",
        "user idler on >Open +ping",
    ]
    url = start_behind_a_sentinel(deployment, authority, users=users)
    check_client_and_broker(f"{url}&sentinel_username=finder&sentinel_password=Open")
    for wrong in (
        "",
        "&sentinel_username=finder",
        "&sentinel_username=idler&sentinel_password=Open",
    ):
        with pytest.raises(ClusterError, match=r"a Sentinel .* refused .* sentinel_username"):
            Client(url + wrong).jobs()
