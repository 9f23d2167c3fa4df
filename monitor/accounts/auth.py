"""Who is asking, and whether they may."""

from collections.abc import Callable, Mapping
from functools import wraps
from io import BytesIO
from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.views import redirect_to_login
from django.contrib.sessions.backends.db import SessionStore
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponse
from ninja.errors import AuthenticationError, HttpError
from ninja.security import HttpBearer, SessionAuth

from monitor.accounts.models import Principal, Token, User
from monitor.fleet.models import Drone

Rule = Callable[[Principal], bool]


class ApiRequest(HttpRequest):
    auth: Principal


class UserRequest(HttpRequest):
    auth: User


class DroneRequest(HttpRequest):
    auth: Drone


def principal_of(request: HttpRequest) -> Principal | None:
    """A token wins over a cookie, and a wrong token never falls back to one."""
    if header := request.headers.get("Authorization"):
        scheme, _, secret = header.partition(" ")
        if scheme.lower() == "bearer":
            return Token.owner_of(secret.strip())
    user = auth.get_user(request)
    return user if isinstance(user, User) else None


def request_from(scope: Mapping[str, Any]) -> HttpRequest:
    """The headers and session of an ASGI connection, for code that runs before Django or beside it."""
    request = ASGIRequest({"method": "GET", **scope}, BytesIO())
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    return request


def why_unauthenticated(authorization: str) -> str:
    if authorization.lower().startswith("bearer"):
        return "The token is wrong or has been revoked."
    return "Sign in, or send a token as `Authorization: Bearer TOKEN`."


def signed_in_or_token(view: Callable[..., HttpResponse]) -> Any:
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return view(request, **kwargs) if principal_of(request) else redirect_to_login(request.get_full_path())

    return guarded


def _allowing(rule: Rule, refusal: str) -> list[HttpBearer | SessionAuth]:
    def admit(principal: Principal) -> Principal:
        if not rule(principal):
            raise HttpError(403, refusal)
        return principal

    class BearerToken(HttpBearer):
        def authenticate(self, request: HttpRequest, token: str) -> Principal:
            if not (principal := principal_of(request)):
                raise AuthenticationError
            return admit(principal)

    class LoginCookie(SessionAuth):
        def __call__(self, request: HttpRequest) -> Principal | None:
            # Looks at the login before the CSRF token, so that a caller with neither hears about the login.
            if not (principal := principal_of(request)):
                return None
            super().__call__(request)
            return admit(principal)

    return [BearerToken(), LoginCookie()]


VIEWERS = _allowing(lambda who: isinstance(who, User), "A drone's token can only send and check its own uploads.")
OPERATORS = _allowing(lambda who: isinstance(who, User) and who.can_operate, "This needs the operator role.")
SENDERS = _allowing(lambda who: not isinstance(who, User) or who.can_operate, "Uploading needs the operator role.")
DRONES = _allowing(lambda who: isinstance(who, Drone), "This needs a drone's token.")
ANYONE = _allowing(lambda _: True, "")
