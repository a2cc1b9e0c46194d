"""The Redis user as which other machines join a local cluster, and what it may do."""

from hashlib import sha256
from pathlib import Path

import plyworks_workers
from plyworks.cluster.home import Home
from plyworks.cluster.layout import LocalLayout
from plyworks_workers.host.approvals import Approvals
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis, RedisAddress
from plyworks_workers.queue.scripts import Scripts

USER = "joined"

# It reads and writes our keys, and runs our scripts. Its own Lua would reach an interpreter inside
# Redis's process, from which there have been several escapes.
_DATA = ("string", "hash", "list", "set", "sortedset", "keyspace", "pubsub")
_RIGHTS = (
    *(f"~{keys.PREFIX}*", "&*", "-@all"),
    *(f"+@{it}" for it in (*_DATA, "transaction", "connection")),
    *("-@dangerous", "-@admin", "-@scripting", "+info", "+time", "+evalsha"),
)
_ADMITTED = "other machines are admitted"  # Approved once all that was stored earlier is.


def joining_address(home: Home, layout: LocalLayout, host: str) -> RedisAddress:
    assert layout.listen
    pin = ""
    if layout.tls:
        from plyworks.cluster.certificates import kept_certificate

        pin = kept_certificate(home, "redis", layout.listen).pin
    tls: dict[str, str] | None = {} if layout.tls else None
    return RedisAddress(
        host, layout.port, tls=tls, pin=pin, username=USER, password=_password(home)
    )


def configuration_lines(home: Home) -> list[str]:
    """None at first, since what is stored must be approved before anybody else can write."""
    approvals = Approvals(home.path)
    is_admitted = approvals.are_needed and approvals.allow(_ADMITTED)
    return [" ".join(["user", USER, *_rules(home)]) + "\n"] if is_admitted else []


def admit_other_machines(home: Home, redis: Redis) -> None:
    approvals = Approvals(home.path)
    approvals.start_needing()
    if not approvals.allow(_ADMITTED):
        from plyworks.cluster.approving import approve_what_is_stored

        approve_what_is_stored(approvals, redis)
        approvals.grant([_ADMITTED])
    for package in (Path(__file__).parents[1], Path(plyworks_workers.__file__).parent):
        for folder in {it.parent for it in package.rglob("*.lua")}:
            Scripts(redis, folder).load_all()
    redis.execute_command("ACL", "SETUSER", USER, "reset", *_rules(home))


def _rules(home: Home) -> list[str]:
    return ["on", f"#{sha256(_password(home).encode()).hexdigest()}", *_RIGHTS]


def _password(home: Home) -> str:
    home.ensure_secret(home.join_password_file)
    return home.join_password_file.read_text().strip()
