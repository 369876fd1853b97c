"""Routes for signing in, and for accounts and named tokens."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Request
from pydantic import Field

from dejacheck.desk.inbox.database import moment
from dejacheck.desk.team import credentials, users
from dejacheck.errors import InputError
from dejacheck.server import schemas
from dejacheck.server.access import secret_of
from dejacheck.server.schemas import Label
from dejacheck.server.service import ADMINS, Served, Service

router = APIRouter(tags=["Team"])
Role = Literal["admin", "editor", "reader"]
Password = Annotated[str, Field(max_length=users.LONGEST_PASSWORD)]


class SignIn(schemas.Request):
    name: Label
    password: Password


class NewPassword(SignIn):
    new_password: Password


class NewUser(SignIn):
    role: Role | None = Field(None, description="By default admin for the first, and then editor.")


class UserChange(schemas.Request):
    role: Role | None = None
    password: Password | None = None


class NewToken(schemas.Request):
    name: Label
    role: Role = "reader"


def _session(service: Service, request: Request, body: SignIn) -> tuple[str, int]:
    address = request.client.host if request.client else ""
    # A new password has had no wrong guesses.
    account = f"{users.key_of(body.name)} {users.hash_of(service.inbox.file, body.name)}"
    with service.attempts.attempt(account, address):
        if not (session := credentials.sign_in(service.inbox.file, body.name, body.password)):
            raise HTTPException(401, "the name or the password is wrong")
    return session


@router.get("/sessions")
def ways_in(service: Served) -> dict[str, bool]:
    """Whether the server has accounts to sign in to. It needs no token."""
    return {"accounts": bool(users.everyone(service.inbox.file))}


@router.post("/sessions", status_code=201)
def sign_in(service: Served, request: Request, body: SignIn) -> dict[str, str]:
    """Sign in. Send the `token` as any other, until it `expires`."""
    secret, end = _session(service, request, body)
    return {"token": secret, "expires": moment(end)}


@router.delete("/sessions/current", status_code=204)
def sign_out(service: Served, request: Request) -> None:
    """End the session whose token this request has."""
    credentials.sign_out(service.inbox.file, secret_of(request))


@router.post("/sessions/password", status_code=204)
def change_own_password(service: Served, request: Request, body: NewPassword) -> None:
    """Change an account's password by giving its present one. All its sessions end."""
    try:
        secret, _ = _session(service, request, body)
    except HTTPException as error:
        if error.status_code != 401:
            raise
        raise InputError("the present password is wrong") from None
    credentials.sign_out(service.inbox.file, secret)
    users.change(service.inbox.file, body.name, password=body.new_password)


@router.get("/users", dependencies=ADMINS)
def list_users(service: Served) -> dict[str, Any]:
    """The accounts, each with the number of its open sessions."""
    return {"users": users.everyone(service.inbox.file)}


@router.post("/users", status_code=201, dependencies=ADMINS)
def add_user(service: Served, body: NewUser) -> dict[str, str]:
    """Make an account. From the first one on, everyone must sign in."""
    return asdict(users.add(service.inbox.file, body.name, body.password, body.role))


@router.patch("/users/{name}", status_code=204, dependencies=ADMINS)
def change_user(service: Served, name: str, body: UserChange) -> None:
    """Give an account another role or password."""
    users.change(service.inbox.file, name, role=body.role, password=body.password)


@router.delete("/users/{name}", status_code=204, dependencies=ADMINS)
def remove_user(service: Served, name: str) -> None:
    """Remove an account. The last admin cannot be removed."""
    users.remove(service.inbox.file, name)


@router.delete("/users/{name}/sessions", dependencies=ADMINS)
def end_sessions(service: Served, name: str) -> dict[str, int]:
    """Sign an account out everywhere."""
    return {"ended": credentials.end_sessions(service.inbox.file, name)}


@router.get("/tokens", dependencies=ADMINS)
def list_tokens(service: Served) -> dict[str, Any]:
    """The named tokens, without their secrets."""
    return {"tokens": list(map(asdict, credentials.tokens(service.inbox.file)))}


@router.post("/tokens", status_code=201, dependencies=ADMINS)
def add_token(service: Served, request: Request, body: NewToken) -> dict[str, str]:
    """Make a token for a program. Its secret is shown only now."""
    if not request.state.visitor.name:
        raise InputError("a token closes the server to all who have none, so make an account first")
    return {"token": credentials.add_token(service.inbox.file, body.name, body.role)}


@router.delete("/tokens/{name}", status_code=204, dependencies=ADMINS)
def remove_token(service: Served, name: str) -> None:
    """Revoke a named token."""
    credentials.remove_token(service.inbox.file, name)
