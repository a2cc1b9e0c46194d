"""A PI2C bot's address, as people write it."""

import re
from typing import NamedTuple

from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError

LOOPBACK = "127.0.0.1"
RUNNER_PORT = 3000  # Where PI2C bots expect to subscribe.

_LABEL = r"[a-z0-9_-]{1,63}"
_ADDRESS = re.compile(
    rf"(?:tcp://)?(?:(?:\[([0-9a-f:.]{{2,45}})\]|((?:{_LABEL}\.){{0,20}}{_LABEL}))?:)?([0-9]{{1,5}})"
)


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        return self.host in ("localhost", "::1") or self.host.startswith("127.")

    @classmethod
    def parse(cls, text: str) -> "Address":
        """`HOST:PORT`, or a port alone for this machine."""
        found = _ADDRESS.fullmatch(text.strip().lower())
        if found is None or not 0 < int(found[3]) < 2**16:
            raise InputError(
                f"cannot read the address {excerpt(text, 60)}: write HOST:PORT, as in "
                "127.0.0.1:8888, with a port from 1 to 65535"
            )
        return cls(found[1] or found[2] or LOOPBACK, int(found[3]))
