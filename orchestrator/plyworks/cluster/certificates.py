"""A server's certificate: the user's own, once it is checked, or one kept in the data folder."""

import ipaddress
import socket
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding

from plyworks.cluster.home import Home
from plyworks_engine.errors import InputError
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.environment import expanded
from plyworks_workers.host.pinning import pin_of

_LIFETIME = timedelta(days=3650)
_MAX_FILE_BYTES = 2**20


class Certificate(NamedTuple):
    path: Path
    key_path: Path
    pin: str
    is_self_signed: bool  # No authority vouches for it then, so its clients need the pin.


def read_certificate(path: str | Path, key_path: str | Path | None) -> Certificate:
    """Without `key_path`, the key is in the certificate's file."""
    path, key_path = expanded(path), expanded(key_path or path)
    content, key_content = _read(path), _read(key_path)
    try:
        first = x509.load_pem_x509_certificates(content)[0]
    except ValueError:
        raise InputError(
            f"{path} holds no certificate in PEM, which begins with -----BEGIN CERTIFICATE-----"
        ) from None
    try:
        key = serialization.load_pem_private_key(key_content, password=None)
    except TypeError:
        raise InputError(
            f"the key in {key_path} has a passphrase: remove it with `openssl pkey`"
        ) from None
    except (ValueError, UnsupportedAlgorithm):
        remedy = ": name the key's file with --key" if key_path == path else ""
        raise InputError(f"{key_path} holds no private key in PEM{remedy}") from None
    if key.public_key() != first.public_key():
        raise InputError(f"the key in {key_path} is not that of the first certificate in {path}")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path, key_path)
    except ssl.SSLError as error:
        cause = (error.reason or "unreadable").lower().replace("_", " ")
        raise InputError(f"OpenSSL refuses the certificate in {path}: {cause}") from None
    pin, is_self_signed = pin_of(first.public_bytes(Encoding.DER)), first.issuer == first.subject
    start, end = first.not_valid_before_utc, first.not_valid_after_utc
    if not (is_self_signed or start <= datetime.now(UTC) <= end):
        raise InputError(
            f"the certificate in {path} is valid only from {start:%Y-%m-%d} to {end:%Y-%m-%d}: "
            "renew it, or correct this machine's clock"
        )
    return Certificate(path, key_path, pin, is_self_signed)


def kept_certificate(home: Home, name: str, host: str) -> Certificate:
    """Made when it is first wanted, and never again, so that its pin stays true."""
    path, key_path = home.certificates / f"{name}.crt", home.certificates / f"{name}.key"
    home.create()
    try:
        home.certificates.mkdir(mode=0o700, exist_ok=True)
        with home.locked("certificates"):
            if not path.exists():
                certificate, key = _self_signed(host)
                home.write_private(key_path, key)
                home.write_private(path, certificate)
        return read_certificate(path, key_path)
    except OSError as error:
        raise ClusterError(f"cannot write {path}: {error.strerror}") from None
    except InputError as error:
        raise ClusterError(f"{error}. Remove {path} to get a new one, with a new pin") from None


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_MAX_FILE_BYTES)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _self_signed(host: str) -> tuple[str, str]:
    """A certificate and its key, in PEM. Its names are for clients that cannot pin."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    serial = x509.random_serial_number()
    subject = x509.Name.from_rfc4514_string(f"CN=Plyworks {serial % 16**8:08x}")
    names: list[x509.GeneralName] = []
    for name in dict.fromkeys((host, socket.gethostname(), "localhost", "127.0.0.1", "::1")):
        try:
            names.append(x509.IPAddress(ipaddress.ip_address(name)))
        except ValueError:
            with suppress(ValueError):
                names.append(x509.DNSName(name))
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), serial)
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        # Whoever trusts it must not thereby trust its key for other sites.
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    unencrypted = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    key_text = key.private_bytes(Encoding.PEM, *unencrypted).decode()
    return certificate.public_bytes(Encoding.PEM).decode(), key_text
