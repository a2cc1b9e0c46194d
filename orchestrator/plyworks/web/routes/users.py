"""The cluster's users, for admins."""

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from plyworks.api.callers import Right, needs
from plyworks.api.site import ServiceOf
from plyworks.gateway.user_service import NewUser, Revocation, UserChange
from plyworks.results import RevokedUser, UserSummary, UserWithToken
from plyworks.web.schemas import UserList, described

router = APIRouter(prefix="/api/users", tags=["users"], dependencies=[needs(Right.ADMINISTER)])


@router.get("", **described(UserList))
def list_users(service: ServiceOf) -> Response:
    """By name, the revoked ones too."""
    return JSONResponse({"users": service.users()})


@router.post("", **described(UserWithToken, 201))
def add_user(user: NewUser, service: ServiceOf) -> Response:
    """Its `token` is given only here."""
    return JSONResponse(service.add_user(user.model_dump(exclude_unset=True)), 201)


@router.patch("/{name}", **described(UserSummary))
def change_user(name: str, change: UserChange, service: ServiceOf) -> Response:
    return JSONResponse(service.change_user(name, change.model_dump(exclude_unset=True)))


@router.post("/{name}/token", **described(UserWithToken))
def replace_token(name: str, service: ServiceOf) -> Response:
    """The old token stops working. A revoked user is admitted again."""
    return JSONResponse(service.replace_token(name))


@router.post("/{name}/revoke", **described(RevokedUser))
def revoke_user(name: str, service: ServiceOf, wish: Revocation | None = None) -> Response:
    """Ends the token, with its browser sessions and streams, on every server. Its jobs stay."""
    return JSONResponse(service.revoke_user(name, wish.model_dump() if wish else {}))
