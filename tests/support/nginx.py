"""A real nginx, with the settings that deploy/ has for it."""

import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.clusters import eventually
from tests.support.deployments import free_port

_SETTINGS = Path(__file__).parents[2] / "deploy" / "nginx" / "plyworks.conf"
_BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def nginx_before(upstream, folder, address="127.0.0.1", certificate=None):
    """Gives the port under whose /plyworks/ the server is. With a certificate, it speaks TLS."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or pytest.skip("needs nginx")
    port, tls = free_port(), ""
    if certificate:
        tls = f"ssl; ssl_certificate {certificate.path}; ssl_certificate_key {certificate.key_path}"
    location = _SETTINGS.read_text().replace("http://127.0.0.1:8000", upstream)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
        f"http {{ access_log off; {' '.join(f'{it}_temp_path {folder};' for it in _BUFFERS)}\n"
        f"server {{ listen {address}:{port} {tls};\n{location} }} }}"
    )

    def listens():
        assert process.poll() is None
        with suppress(ConnectionRefusedError), socket.create_connection((address, port)):
            return True

    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf"]) as process:
        try:
            eventually(listens, what="nginx")
            yield port
        finally:
            process.kill()
