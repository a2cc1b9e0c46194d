"""What an admin can ask about users. Nobody hands out the right to ship code without having it."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import Field

from plyworks.gateway.caller import Caller, Right
from plyworks.jobs.specification import Specification, option
from plyworks.results import UserSummary
from plyworks.store.documents import Document
from plyworks.store.jobs import JobStore
from plyworks.store.users import Role, User, Users
from plyworks_engine.errors import InputError
from plyworks_workers.host.approvals import token_subject


class UserChange(Specification):
    """What is left out stays as it is, and a limit of null is no limit."""

    role: Role = option("What the user may do.", "member")
    may_ship_code: bool = option("Whether the user may send a bot's code.", False)
    max_priority: Annotated[int, Field(ge=0, le=100)] | None = option("For a job.")
    max_open_jobs: Annotated[int, Field(ge=1, le=10_000)] | None = option(
        "Jobs that have not ended."
    )
    max_storage_mb: Annotated[int, Field(ge=1, le=2**20)] | None = option(
        "For all the user's jobs."
    )


class NewUser(UserChange):
    """A limit that is left out is the role's usual one, and null is no limit."""

    name: str = option("Up to 40 ASCII letters, digits, '.', '-' and '_'.", ...)


class Revocation(Specification):
    cause: Annotated[str, Field(max_length=200)] | None = option("What the token's holder is told.")
    replace_results: bool = option("Compute again all that this guest has contributed.", False)


class UserService:
    def __init__(self, store: JobStore, caller: Caller) -> None:
        caller.require(Right.ADMINISTER)
        self._store = store
        self._caller = caller
        self._approvals = store.approvals
        self._users = Users(store.redis, store.approvals)

    def listed(self) -> list[Document]:
        return self._summaries(*self._users.all())

    def add(self, fields: Mapping[str, Any]) -> Document:
        wish = NewUser.check(fields)
        if wish.may_ship_code:
            self._caller.require_code_right("making a user who may ship code")
        traits = wish.model_dump(exclude_unset=True, exclude={"name", "role"})
        user, token = self._users.add(wish.name, wish.role, **traits)
        return self._issued(user, token)

    def change(self, name: str, fields: Mapping[str, Any]) -> Document:
        changes = UserChange.check(fields).model_dump(exclude_unset=True)

        def changed(before: User) -> User:
            after = before.changed(changes)
            if after.may_ship_code and not before.may_ship_code:
                self._caller.require_code_right("letting a user ship code")
                if not self._approvals.allow(token_subject(before.name, before.digest)):
                    raise InputError(
                        f"{before.name}'s token was not made on this machine by somebody who may "
                        "ship code, so any machine that has joined could have made it: first "
                        f"replace it with `plyworks user token {before.name}`"
                    )
            return after

        return self._summaries(self._users.update(name, changed))[0]

    def replace_token(self, name: str) -> Document:
        def check(user: User) -> None:
            if user.may_ship_code:
                self._caller.require_code_right(f"a new token for {user.name}, who may ship code,")

        user, token = self._users.replace_token(name, check)
        return self._issued(user, token)

    def revoke(self, name: str, fields: Mapping[str, Any]) -> Document:
        """The token goes first, so that no new result can follow those that are replaced."""
        from plyworks.store.guest_results import replace_results

        wish = Revocation.check(fields)
        usual = f"{self._caller.name or 'an admin'} withdrew it"
        user = self._users.revoke(name, " ".join((wish.cause or "").split()) or usual)
        jobs = replace_results(self._store.redis, user.name) if wish.replace_results else []
        return self._summaries(user)[0] | {"replaced_jobs": jobs}

    def _issued(self, user: User, token: str) -> Document:
        if self._caller.may_ship_code:
            self._approvals.grant([token_subject(user.name, user.digest)])
        return self._summaries(user)[0] | {"token": token}

    def _summaries(self, *users: User) -> list[Document]:
        open_jobs = Counter(job.owner for job in self._store.open_jobs())
        stored = self._users.stored_bytes()
        return [dict(_summary(it, open_jobs[it.name], stored.get(it.name, 0))) for it in users]


def _summary(user: User, open_jobs: int, stored_bytes: int) -> UserSummary:
    return {
        "name": user.name,
        "role": user.role,
        "may_ship_code": user.may_ship_code,
        "revoked": user.revoked or None,
        "created": datetime.fromtimestamp(user.created, UTC).isoformat(),
        "max_priority": user.max_priority,
        "max_open_jobs": user.max_open_jobs,
        "max_storage_mb": user.max_storage_mb,
        "open_jobs": open_jobs,
        "storage_mb": round(stored_bytes / 2**20, 3),
    }
