"""Commands for the accounts and the named tokens of a server."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.errors import InputError

if TYPE_CHECKING:
    from dejacheck.archive.store.personal.database import PersonalDatabase

commands = typer.Typer()
_users = typer.Typer(name="users", no_args_is_help=True)
_tokens = typer.Typer(name="tokens", no_args_is_help=True)
commands.add_typer(_users)
commands.add_typer(_tokens)
Name = Annotated[str, typer.Argument(metavar="NAME", help="As the stories' histories show it.")]
_ROLES = "admin|editor|reader"


@_users.callback()
def _users_help() -> None:
    """Manage who can sign in to the server.

    \b
    Example:
      dejacheck users add my-archive ana --role admin
    """


@_tokens.callback()
def _tokens_help() -> None:
    """Manage the named tokens of programs.

    \b
    Example:
      dejacheck tokens add my-archive prometheus --role reader
    """


def _file(folder: Path) -> "PersonalDatabase":
    return opt.opened(folder).personal_data


def _new_password() -> str:
    """It is never an argument, which other users of the machine could see."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


@_users.command("add")
def add_user(
    archive: opt.ArchivePath,
    name: Name,
    role: Annotated[
        str | None, typer.Option(metavar=_ROLES, help="The first is an admin, and others editors.")
    ] = None,
) -> None:
    """Make an account. It asks for the password, or reads it from standard input.

    A new folder becomes an empty archive.

    \b
    Example:
      dejacheck users add my-archive ana --role editor
    """
    from dejacheck.desk.team import credentials, users

    users.checked(name, role or "editor")
    password = _new_password()
    if opt.is_new(archive):
        opt.make_empty(archive)
    was_open = not credentials.are_in_use(file := _file(archive))
    member = users.add(file, name, password, role)
    console.say(f"{member.name} can sign in, as {member.role}.")
    if was_open:
        console.note("From now on, everyone must sign in to this archive's server.")


@_users.command("list")
def list_users(archive: opt.ArchivePath, as_json: opt.AsJson = False) -> None:
    """List the accounts.

    \b
    Example:
      dejacheck users list my-archive
    """
    from dejacheck.desk.team import users

    found = users.everyone(_file(archive))
    if as_json:
        console.show_json({"users": found})
        return
    for each in found:
        console.say(f"{each['name']}: {each['role']}, {each['sessions']} open session(s)")
    if not found:
        console.say("There are no accounts.")


@_users.command("edit")
def edit_user(
    archive: opt.ArchivePath,
    name: Name,
    role: Annotated[str | None, typer.Option(metavar=_ROLES, help="Their new role.")] = None,
    password: Annotated[bool, typer.Option("--password", help="Ask for a new one.")] = False,
    sign_out: Annotated[bool, typer.Option("--sign-out", help="End their sessions.")] = False,
) -> None:
    """Change an account's role or password, or sign it out everywhere.

    \b
    Example:
      dejacheck users edit my-archive ana --password
    """
    from dejacheck.desk.team import credentials, users

    if not (role or password or sign_out):
        raise InputError("give --role, --password or --sign-out")
    file = _file(archive)
    users.change(file, name, role=role, password=_new_password() if password else None)
    if sign_out:
        console.say(f"{credentials.end_sessions(file, name):,} session(s) ended.")
    if role or password:
        console.say(f"The account {name} is changed.")


@_users.command("remove")
def remove_user(archive: opt.ArchivePath, name: Name) -> None:
    """Remove an account.

    \b
    Example:
      dejacheck users remove my-archive ana
    """
    from dejacheck.desk.team import credentials, users

    users.remove(file := _file(archive), name, may_be_last=True)
    console.say(f"The account {name} is removed, and its stories are assigned to nobody.")
    if not credentials.are_in_use(file):
        console.note("That was the last one. After a restart, the server asks for no sign-in.")


@_tokens.command("add")
def add_token(
    archive: opt.ArchivePath,
    name: Name,
    role: Annotated[str, typer.Option(metavar=_ROLES, help="What it may do.")] = "reader",
) -> None:
    """Make a token for a program, and print it. It cannot be shown again.

    \b
    Example:
      dejacheck tokens add my-archive web-form --role editor
    """
    from dejacheck.desk.team import credentials

    was_open = not credentials.are_in_use(file := _file(archive))
    console.say(credentials.add_token(file, name, role))
    if was_open:
        console.note("From now on, everyone needs a token or an account on this archive's server.")


@_tokens.command("list")
def list_tokens(archive: opt.ArchivePath, as_json: opt.AsJson = False) -> None:
    """List the named tokens.

    \b
    Example:
      dejacheck tokens list my-archive
    """
    from dejacheck.desk.team import credentials

    found = credentials.tokens(_file(archive))
    if as_json:
        console.show_json({"tokens": list(map(asdict, found))})
        return
    for each in found:
        console.say(f"{each.name}: {each.role}")
    if not found:
        console.say("There are no named tokens.")


@_tokens.command("remove")
def remove_token(archive: opt.ArchivePath, name: Name) -> None:
    """Revoke a token.

    \b
    Example:
      dejacheck tokens remove my-archive web-form
    """
    from dejacheck.desk.team import credentials

    credentials.remove_token(_file(archive), name)
    console.say(f"The token {name} is revoked.")
