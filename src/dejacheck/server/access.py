"""Who a request is from, and what they may do."""

import secrets
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from dejacheck.archive.store.personal.database import PersonalDatabase
from dejacheck.desk.team import credentials, users
from dejacheck.errors import Message, Remedy
from dejacheck.server.errors import GOOGLE_PREFIX, refusal
from dejacheck.server.forwarding import sign_of_forwarding
from dejacheck.server.peers import is_another_account
from dejacheck.server.settings import Settings

_WANTS_TOKEN = {"WWW-Authenticate": "Bearer"}


@dataclass(frozen=True)
class Visitor:
    """`role` is an account's, or `guest` for one who may only look things up.

    `name` is empty on a server that needs no sign-in. `why_read_only` is None if they may write.
    """

    name: str
    role: str
    why_read_only: str | None = None


def secret_of(request: Request) -> str:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    given = given if scheme.lower() == "bearer" else ""
    if request.scope["path"].startswith(GOOGLE_PREFIX):
        return request.query_params.get("key") or request.headers.get("x-goog-api-key") or given
    return given


class Access:
    def __init__(self, settings: Settings, file: PersonalDatabase) -> None:
        self._settings, self._file = settings, file
        # Once it has asked for a sign-in, a running server never opens up again.
        self._is_closed = bool(settings.token or settings.read_token) or settings.is_public

    async def visitor(self, request: Request) -> Visitor:
        """Raises a 401 for one who may not even read."""
        name, role = await self._identify(request)
        if role == "guest" and not name:
            cause = "another account on this machine may only look things up"
            return Visitor(name, role, Message(cause, Remedy.SET_TOKEN))
        if role == "reader":
            return Visitor(name, role, "a reader may only look things up, and read reports")
        if role == "guest" or self._settings.read_only:
            return Visitor(name, role, "this token or server is read-only")
        return Visitor(name, role)

    async def _identify(self, request: Request) -> tuple[str, str]:
        settings, given = self._settings, secret_of(request)
        for token, name, role in (
            (settings.token, users.SERVERS_TOKEN, "admin"),
            (settings.read_token, "the read token", "guest"),
        ):
            if token and secrets.compare_digest(token.encode(), given.encode(errors="replace")):
                return name, role
        member, has_team = await run_in_threadpool(credentials.look_up, self._file, given)
        self._is_closed |= has_team
        if member:
            return member.name, member.role
        if self._is_closed:
            raise refusal(401, "Authorization", "send `Bearer TOKEN`", _WANTS_TOKEN)
        if sign := sign_of_forwarding(request):
            cause = Message(f"this request was forwarded ({sign})", Remedy.SET_TOKEN)
            raise refusal(401, "Authorization", cause, _WANTS_TOKEN)
        is_other = is_another_account(request.scope.get("client"), request.scope.get("server"))
        return "", "guest" if is_other else "admin"
