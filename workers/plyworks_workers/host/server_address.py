"""Where `plyworks serve` is, how httpx reaches it, and what a failure to reach it means."""

import os
import re
import ssl
from typing import Any, NamedTuple

import httpx

from plyworks_engine.errors import InputError
from plyworks_workers.host.loopback import is_loopback
from plyworks_workers.host.pinning import is_wrong_pin, pinned_context, split_pin

_SPEAKS_NO_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "record layer failure")


class Failure(NamedTuple):
    message: str
    is_lasting: bool  # Whether it is of no use to try again.


class ServerAddress(NamedTuple):
    url: httpx.URL
    pin: str = ""

    @classmethod
    def parse(cls, text: str) -> "ServerAddress":
        """A malformed URL is never quoted, since it may hold the token."""
        text, pin = split_pin(text.strip())
        try:
            url = httpx.URL(text if "://" in text else f"{'https' if pin else 'http'}://{text}")
            is_sound = url.scheme in ("http", "https") and (url.port or 0) < 2**16
            is_sound = is_sound and re.fullmatch(r"[\w.:-]+", url.host) is not None
        except (httpx.InvalidURL, ValueError):
            is_sound = False
        # A link copied from the web page has a fragment too, which begins with a slash.
        if not is_sound or url.userinfo or url.query or url.fragment[:1] not in ("", "/"):
            raise InputError(
                "cannot read the server's URL: write it as http://HOST:PORT, https://HOST or "
                "https://HOST:PORT#sha256=HEX, and give any token in PLYWORKS_TOKEN"
            )
        if pin and url.scheme != "https":
            raise InputError("only an https:// URL can pin a certificate")
        return cls(url.copy_with(fragment=None), pin)

    def __str__(self) -> str:
        return str(self.url).rstrip("/")

    @property
    def is_encrypted(self) -> bool:
        return self.url.scheme == "https"

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.url.host)

    def client_options(self) -> dict[str, Any]:
        """The keywords for `httpx.Client` or `httpx.AsyncClient`."""
        return {
            "base_url": self.url,
            "verify": pinned_context(self.pin) if self.pin else self._trust_in_authorities(),
            "mounts": {"all://": None} if self.is_loopback else None,  # A proxy's is not ours.
            "trust_env": self.is_encrypted or not self.is_loopback,
        }

    def failure(self, error: httpx.RequestError) -> Failure:
        text, server = str(error), f"the server at {self}"
        if is_wrong_pin(error):
            return Failure(
                f"{server} shows another certificate than the one that the URL pins, so nothing "
                "was sent to it. Ask its owner for the address that `plyworks serve` printed",
                is_lasting=True,
            )
        if "CERTIFICATE_VERIFY_FAILED" in text:
            cause = text.partition("verify failed: ")[2].partition(" (_ssl")[0].rstrip(".")
            return Failure(
                f"the certificate of {server} is not trusted ({cause}): use the address with "
                "#sha256= that `plyworks serve` printed, in quotes, or name the certificate's "
                "authority in SSL_CERT_FILE",
                is_lasting=True,
            )
        if any(it in text for it in _SPEAKS_NO_TLS):
            return Failure(
                f"{server} does not speak TLS: start it with --self-signed or --certificate, or "
                "write http://",
                is_lasting=True,
            )
        hung_up = isinstance(error, httpx.RemoteProtocolError | httpx.ReadError)
        hint = ". If it uses TLS, write https://" if hung_up and not self.is_encrypted else ""
        return Failure(f"cannot reach {server}: {text.rstrip('.')}{hint}", is_lasting=False)

    def _trust_in_authorities(self) -> ssl.SSLContext:
        """The system's, or those in SSL_CERT_FILE or SSL_CERT_DIR."""
        try:
            trust = httpx.create_ssl_context(trust_env=self.is_encrypted)
        except OSError as error:
            cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise InputError(f"cannot use the file in SSL_CERT_FILE: {cause}") from None
        if self.is_encrypted and not {"SSL_CERT_FILE", "SSL_CERT_DIR"} & os.environ.keys():
            trust.load_default_certs()
        # From 3.13, Python would refuse a self-made authority that curl accepts.
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return trust
