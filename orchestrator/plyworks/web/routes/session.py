"""Signing a browser in, so that the page never has to keep a token."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from plyworks.api.callers import Caller, Right, needs
from plyworks.api.site import SiteOf
from plyworks.store.errors import TokenError
from plyworks.store.users import Role
from plyworks_workers.host.release import RELEASE

_SESSION_SECONDS = 30 * 86_400

router = APIRouter(prefix="/api/session", tags=["session"], dependencies=[needs(Right.NONE)])


class Session(BaseModel):
    release: str
    needs_token: bool
    public: bool = Field(description="Whether anybody may view.")
    pin: str | None = Field(description="The SHA-256 of its certificate, if that is self-signed.")
    admitted: bool = Field(description="Whether this request may at least view.")
    user: str | None = Field(description="Null for the cluster's own token, and for none.")
    role: Role | None = Field(description="Null without a token.")
    rights: list[Right]
    may_ship_code: bool
    has_users: bool = Field(description="Whether the cluster has any, for those who may view.")
    refused: str | None = Field(description="Why the token or the session that was shown is void.")


class Credentials(BaseModel):
    token: str = Field(max_length=4096)


@router.get("")
async def read_session(request: Request, response: Response, site: SiteOf) -> Session:
    """Who is asking, and with which rights. A revoked user's browser is signed out."""
    try:
        caller, refused = await site.caller(request), None
    except TokenError as refusal:
        has_token = "authorization" in request.headers
        caller, refused = Caller(is_public=site.is_public and not has_token), str(refusal)
        if not has_token:
            response.delete_cookie(site.session_cookie)
    return Session(
        release=RELEASE,
        needs_token=site.has_token,
        public=site.is_public,
        pin=site.pin,
        admitted=caller.may(Right.VIEW),
        user=caller.name or None,
        role=caller.role,
        rights=list(caller.rights),
        may_ship_code=caller.may_ship_code,
        has_users=caller.may(Right.VIEW) and await run_in_threadpool(site.has_users),
        refused=refused,
    )


@router.post("", status_code=204)
def sign_in(given: Credentials, request: Request, response: Response, site: SiteOf) -> None:
    """Exchanges a token, or the code in the address that `serve` printed, for a cookie."""
    token, user = given.token.strip(), None
    if not (site.is_token(token) or site.is_sign_in_code(token)):
        Caller.of(user := site.user_with(token)).require(Right.VIEW)
    if site.has_token:
        is_secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(
            site.session_cookie,
            site.session_secret(user),
            max_age=_SESSION_SECONDS,
            secure=is_secure or request.url.scheme == "https",
            httponly=True,
            samesite="strict",
        )


@router.delete("", status_code=204)
async def sign_out(response: Response, site: SiteOf) -> None:
    response.delete_cookie(site.session_cookie)
