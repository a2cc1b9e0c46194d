"""Signing a browser in, so that the page never has to keep the token."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from plyworks.api.errors import Refusal
from plyworks.api.site import SiteOf
from plyworks_workers.host.release import RELEASE

_SESSION_SECONDS = 30 * 86_400

open_router = APIRouter(prefix="/api/session", tags=["session"])


class Session(BaseModel):
    release: str
    needs_token: bool
    admitted: bool = Field(description="Whether this request may use the whole API.")


class Credentials(BaseModel):
    token: str = Field(max_length=4096)


@open_router.get("")
async def read_session(request: Request, site: SiteOf) -> Session:
    return Session(release=RELEASE, needs_token=site.has_token, admitted=site.admits(request))


@open_router.post("", status_code=204)
async def sign_in(given: Credentials, request: Request, response: Response, site: SiteOf) -> None:
    """Exchanges the token, or the code in the address that `serve` printed, for a cookie."""
    if not (site.is_token(given.token) or site.is_sign_in_code(given.token)):
        raise Refusal(401, "that is not this server's token", {"WWW-Authenticate": "Bearer"})
    if site.has_token:
        response.set_cookie(
            site.session_cookie,
            site.session_secret,
            max_age=_SESSION_SECONDS,
            secure=request.headers.get("origin", "").startswith("https:"),
            httponly=True,
            samesite="strict",
        )


@open_router.delete("", status_code=204)
async def sign_out(response: Response, site: SiteOf) -> None:
    response.delete_cookie(site.session_cookie)
