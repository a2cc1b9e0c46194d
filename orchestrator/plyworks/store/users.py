"""The cluster's users, with their roles, their limits and the digests of their tokens."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from difflib import get_close_matches
from typing import Any, Literal, get_args

from plyworks.store.durability import await_disk
from plyworks.store.errors import UnknownUserError
from plyworks.store.scripts import store_scripts
from plyworks_engine.errors import InputError
from plyworks_workers.host.approvals import Approvals, shipper_subject
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis

Role = Literal["viewer", "member", "admin", "worker"]
ROLES: tuple[Role, ...] = get_args(Role)
SUBMITTING_ROLES = ("member", "admin")

# What a member starts with. The other roles start without limits.
MEMBER_LIMITS = {"max_priority": 0, "max_open_jobs": 100, "max_storage_mb": 1_000}

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,39}")
# A token holds its user's name, so that one read of Redis finds and checks it.
_TOKEN = re.compile(rf"pw_({_NAME.pattern})_[0-9a-f]{{48}}")


@dataclass(frozen=True)
class User:
    """The record in Redis has these fields. The scripts read the limits, where None is no limit."""

    name: str
    role: Role
    may_ship_code: bool = False
    revoked: str = ""  # The cause.
    max_priority: int | None = None
    max_open_jobs: int | None = None
    max_storage_mb: int | None = None
    created: int = 0  # Seconds since 1970.
    digest: str = field(default="", repr=False)
    replaced_digest: str = field(default="", repr=False)  # So that its holder can be told why.

    def changed(self, changes: Mapping[str, Any]) -> "User":
        """A new role brings its own limits, except where somebody has set others."""
        role = changes.get("role", self.role)
        if role not in ROLES:
            raise InputError(f"unknown role {role!r:.60}: choose from {', '.join(ROLES)}")
        old, new = _usual_limits(self.role), _usual_limits(role)
        implied: dict[str, Any] = {it: new[it] for it in new if getattr(self, it) == old[it]}
        if role not in SUBMITTING_ROLES:
            implied["may_ship_code"] = False
        user = replace(self, **implied | dict(changes))
        if user.may_ship_code and role not in SUBMITTING_ROLES:
            raise InputError(f"a {role} submits no jobs, so only a member or an admin ships code")
        return user


def is_name(text: object) -> bool:
    return isinstance(text, str) and _NAME.fullmatch(text) is not None


def name_in(token: str) -> str | None:
    """Whose token this claims to be, if it has the form of a user's."""
    found = _TOKEN.fullmatch(token)
    return found[1] if found else None


class Users:
    """Names are found whatever their case, so that no two differ by case alone."""

    def __init__(self, redis: Redis, approvals: Approvals | None = None) -> None:
        self._approvals = approvals or Approvals(None)
        self._redis = redis
        self._scripts = store_scripts(redis)

    def add(self, name: str, role: str, **traits: Any) -> tuple[User, str]:
        """The new user and its token, which cannot be had again. `traits` are a `User`'s fields."""
        if not is_name(name):
            raise InputError(
                f"{name!r:.60} cannot be a user's name: use up to 40 ASCII letters, digits, "
                "'.', '-' and '_', and begin with a letter or a digit"
            ).at("name")
        token = _new_token(name)
        blank = User(name, "viewer", created=self._redis.time()[0], digest=_digest(token))
        user = blank.changed({"role": role, **traits})
        if not self._save(user, b""):
            raise InputError(
                f"there is already a user {name!r}: `plyworks user change {name}` changes its "
                f"role, and `plyworks user token {name}` gives it a new token",
                code="user_exists",
                user=name,
            ).at("name")
        return user, token

    def named(self, name: str) -> User | None:
        record = self._record(name)
        return self._read(record) if record else None

    def find(self, name: str) -> User:
        """Like `named`, but an unknown name is an error."""
        if user := self.named(name):
            return user
        raise self._unknown(name)

    def with_token(self, token: str) -> User | None:
        """Whose token this is or was. It is good only if that user's `revoked` is empty."""
        name = name_in(token)
        if not (name and (user := self.named(name))):
            return None
        digest = _digest(token)
        if hmac.compare_digest(digest, user.digest):
            return user
        if hmac.compare_digest(digest, user.replaced_digest):
            return replace(user, revoked="a newer token has replaced it")
        return None

    def all(self) -> list[User]:
        return [self._read(it) for _, it in sorted(self._redis.hgetall(keys.USERS).items())]

    def exist(self) -> bool:
        return bool(self._redis.exists(keys.USERS))

    def revoke(self, name: str, cause: str) -> User:
        """The first cause stands. The user's jobs stay as they are."""
        return self.update(
            name, lambda it: replace(it, revoked=it.revoked or cause or "no cause was given")
        )

    def replace_token(self, name: str, check: Callable[[User], None]) -> tuple[User, str]:
        """Also admits a revoked user again. `check` may refuse the user as it then is."""
        token = _new_token(self.find(name).name)

        def renewed(user: User) -> User:
            check(user)
            return replace(user, revoked="", digest=_digest(token), replaced_digest=user.digest)

        return self.update(name, renewed), token

    def update(self, name: str, change: Callable[[User], User]) -> User:
        """Starts again if another change came between, so that none undoes a revocation."""
        while record := self._record(name):
            if self._save(user := change(self._read(record)), record):
                return user
        raise self._unknown(name)

    def stored_bytes(self) -> dict[str, int]:
        """What each owner's jobs hold."""
        return {name.decode(): int(it) for name, it in self._redis.hgetall(keys.STORAGE).items()}

    def _record(self, name: str) -> bytes | None:
        record: bytes | None = self._redis.hget(keys.USERS, name.lower()) if is_name(name) else None
        return record

    def _read(self, record: bytes) -> User:
        """Where others can write to Redis, the right to ship code needs this machine's approval."""
        user = User(**records.unpack(record))
        subject = shipper_subject(user.name, user.digest)
        is_forged = user.may_ship_code and not self._approvals.allow(subject)
        return replace(user, may_ship_code=False) if is_forged else user

    def _save(self, user: User, before: bytes) -> bool:
        if not self._scripts.run(
            "save_user", user.name.lower(), before, records.pack(asdict(user))
        ):
            return False
        subject = shipper_subject(user.name, user.digest)
        self._approvals.withdraw(shipper_subject(user.name, user.replaced_digest))
        if user.may_ship_code and not user.revoked:
            self._approvals.grant([subject])
        else:
            self._approvals.withdraw(subject)
        await_disk(self._redis)
        return True

    def _unknown(self, name: str) -> UnknownUserError:
        close = get_close_matches(name[:60], [it.name for it in self.all()], n=1)
        hint = f"did you mean {close[0]!r}?" if close else "`plyworks user list` lists the users"
        return UnknownUserError(f"unknown user {name[:60]!r}: {hint}", user=name[:60])


def _usual_limits(role: str) -> Mapping[str, int | None]:
    return MEMBER_LIMITS if role == "member" else dict.fromkeys(MEMBER_LIMITS)


def _new_token(name: str) -> str:
    return f"pw_{name}_{secrets.token_hex(24)}"


def _digest(token: str) -> str:
    """A token has 192 random bits, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()
