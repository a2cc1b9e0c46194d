"""Who asks something of a cluster, and what they may do."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVarTuple

from plyworks.store.errors import ForbiddenError, TokenError
from plyworks.store.users import Role, User
from plyworks_engine.errors import InputError

_Arguments = TypeVarTuple("_Arguments")

REFUSALS = (InputError, ForbiddenError, TokenError)


class Right(StrEnum):
    NONE = "none"  # The route is open, or checks a secret of its own.
    VIEW = "view"
    INSPECT = "inspect"  # What the public must not see, such as hosts and specifications.
    PLAY = "play"  # Whatever has the server's own engine think, or stores a game.
    SUBMIT = "submit"
    ADMINISTER = "administer"
    WORK = "work"


_VIEWER = (Right.VIEW, Right.INSPECT)
_MEMBER = (*_VIEWER, Right.PLAY, Right.SUBMIT)
RIGHTS: dict[Role, tuple[Right, ...]] = {
    "viewer": _VIEWER,
    "member": _MEMBER,
    "admin": (*_MEMBER, Right.ADMINISTER),
    "worker": (Right.WORK,),
}


@dataclass(frozen=True)
class Caller:
    name: str = ""  # Only a user has one.
    role: Role | None = None  # Whoever shows no token has none.
    may_ship_code: bool = False
    is_public: bool = False  # Has no role, but may view.

    @classmethod
    def of(cls, user: User) -> "Caller":
        return cls(user.name, user.role, user.may_ship_code)

    @property
    def rights(self) -> tuple[Right, ...]:
        if self.role:
            return RIGHTS[self.role]
        return (Right.VIEW,) if self.is_public else ()

    def may(self, right: Right) -> bool:
        return right is Right.NONE or right in self.rights

    def require(self, right: Right) -> None:
        if self.may(right):
            return
        if self.role is None:
            raise TokenError(
                "this needs a token, in the header `Authorization: Bearer TOKEN`",
                code="unauthorized",
            )
        roles = " or ".join(role for role, rights in RIGHTS.items() if right in rights)
        holder = f"{self.name}'s" if self.name else "the cluster's own"
        remedy = f"an admin can change that with `plyworks user change {self.name} --role ROLE`"
        if right is Right.WORK:
            remedy = "`plyworks user add NAME --role worker` makes a worker's token"
        elif self.role == "worker":
            remedy = "a worker's token is only for `plyworks worker --server`"
        raise ForbiddenError(
            f"this needs the role {roles}, and {holder} token has the role {self.role}: {remedy}",
            code="role_too_weak",
            right=right.value,
            role=self.role,
        )

    def require_owner(self, owner: str, thing: str) -> None:
        """Only its owner or an admin changes a thing, which is named as in "job 1f3a"."""
        self.require(Right.SUBMIT)
        if owner != self.name and not self.may(Right.ADMINISTER):
            whose, who = (owner, f"{owner} or an admin") if owner else ("the cluster", "an admin")
            raise ForbiddenError(
                f"{thing} belongs to {whose}, so only {who} may act on it",
                code="not_owner",
                owner=owner,
            )

    def require_code_right(self, subject: str) -> None:
        if not self.may_ship_code:
            raise lacks_code_right(subject)


def passes(check: Callable[[*_Arguments], object], *arguments: *_Arguments) -> bool:
    """Whether a check that guards a request would let it through."""
    try:
        check(*arguments)
    except REFUSALS:
        return False
    return True


def lacks_code_right(subject: str) -> ForbiddenError:
    return ForbiddenError(
        f"{subject} needs the right to ship code. The token of `plyworks serve --code-token-file` "
        "has it, and so has a user's after `plyworks user change NAME --may-ship-code`. A "
        "browser's session never has it",
        code="may_not_ship_code",
    )


# Whoever reaches Redis itself can do anything there.
DIRECT = Caller(role="admin", may_ship_code=True)
