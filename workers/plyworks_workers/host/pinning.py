"""Trusts one certificate, which a URL names by its digest: `SCHEME://HOST:PORT#sha256=HEX`.

The pin is checked as the last step of the handshake, so nothing is ever sent to another server.
It stands in for the authority, the host's name and the dates.
"""

import hashlib
import re
import ssl
from functools import cache
from typing import Any

from plyworks_engine.errors import InputError

_PIN_IN_URL = re.compile(r"#sha-?256(?:=|%3d)([^#]*)$", re.IGNORECASE)
_ANOTHER = "it shows another certificate than the one that the URL pins"


class WrongPin(ssl.SSLCertVerificationError):
    pass


def pin_of(certificate: bytes) -> str:
    """Of a certificate in DER. `openssl x509 -fingerprint -sha256` and browsers show the same."""
    return hashlib.sha256(certificate).hexdigest()


def with_pin(url: str, pin: str) -> str:
    return f"{url}#sha256={pin}" if pin else url


def split_pin(url: str) -> tuple[str, str]:
    """The URL without its pin, and the pin or "". No error quotes the URL."""
    if not (found := _PIN_IN_URL.search(url)):
        return url, ""
    pin = found[1].lower().replace(":", "").rstrip(".,")  # As copied from a sentence.
    if not re.fullmatch(r"[0-9a-f]{64}", pin):
        raise InputError("the pin after #sha256= must be 64 hexadecimal digits: copy the whole URL")
    return url[: found.start()], pin


@cache
def pinned_context(pin: str) -> ssl.SSLContext:
    def check(certificate: bytes | None) -> None:
        if pin_of(certificate or b"") != pin:
            raise WrongPin(ssl.SSL_ERROR_SSL, _ANOTHER)

    class Socket(ssl.SSLSocket):
        def do_handshake(self, *arguments: Any) -> None:
            super().do_handshake(*arguments)
            check(self.getpeercert(binary_form=True))

    class InMemory(ssl.SSLObject):  # For asyncio, and for TLS inside a proxy's TLS.
        def do_handshake(self) -> None:
            super().do_handshake()
            check(self.getpeercert(binary_form=True))

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.sslsocket_class, context.sslobject_class = Socket, InMemory
    return context


def is_wrong_pin(error: BaseException) -> bool:
    """By its text, which is all that some libraries keep of an error."""
    return _ANOTHER in str(error)
