"""Named accounts. They are personal data, so they are kept in inbox.sqlite."""

import threading
import time
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from dejacheck.archive.store.personal.database import PersonalDatabase
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.errors import ConflictError, InputError

if TYPE_CHECKING:
    from argon2 import PasswordHasher

ROLES = ("admin", "editor", "reader")
COMMAND_LINE, SERVERS_TOKEN = _NOT_PEOPLE = ("the command line", "the server's token")
"""The names in a story's history for what is done with no account."""
SHORTEST_PASSWORD = 10
LONGEST_PASSWORD = 1000
_LONGEST_NAME = 60
_FEWEST_CHARACTERS = 5  # Different ones in a password.
_HASHING = threading.Semaphore(2)  # Each hash takes 64 MB.


@dataclass(frozen=True)
class Member:
    """A person or a program, and what they may do."""

    name: str
    role: str


def key_of(name: str) -> str:
    """Names that differ only in case or spaces are one."""
    return " ".join(
        unicodedata.normalize("NFKC", name.encode(errors="replace").decode()).split()
    ).casefold()


def checked(name: str, role: str) -> Member:
    name = " ".join(name.split())
    if (
        not 0 < len(name) <= _LONGEST_NAME
        or not name.isprintable()
        or "/" in name
        or not name.strip(".")
    ):
        raise InputError(f"a name has 1 to {_LONGEST_NAME} characters, and no slash", field="name")
    if role not in ROLES:
        raise InputError(f"{role} is not one of {', '.join(ROLES)}", field="role")
    return Member(name, role)


def check_name_is_free(connection: Connection, name: str) -> None:
    """People and programs share one set of names, so that a story's history is unambiguous."""
    select = "SELECT name FROM users WHERE key = ?1 UNION SELECT name FROM tokens WHERE key = ?1"
    taken = column(connection, select, key_of(name))
    if taken := taken or [each for each in _NOT_PEOPLE if each == key_of(name)]:
        raise ConflictError(f"the name {taken[0]} is taken")


@cache
def _hasher() -> "PasswordHasher":
    """Its defaults are argon2id with the parameters that RFC 9106 gives for limited memory."""
    from argon2 import PasswordHasher

    return PasswordHasher()


def _typed(password: str) -> bytes:
    """Keyboards differ in how they compose a letter with an accent."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


def _hashed(password: str, name: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters")
    if len(set(password)) < _FEWEST_CHARACTERS or key_of(password) == key_of(name):
        raise InputError("that password is too easy to guess")
    with _HASHING:
        return _hasher().hash(_typed(password))


@cache
def _hash_of_nobody() -> str:
    return _hasher().hash("")


def is_password(stored: str | None, password: str) -> bool:
    """With no stored hash it takes as long, so that the time does not tell which names exist."""
    from argon2.exceptions import VerificationError

    try:
        with _HASHING:
            return _hasher().verify(stored or _hash_of_nobody(), _typed(password)) and bool(stored)
    except VerificationError:
        return False


def hash_of(file: PersonalDatabase, name: str) -> str | None:
    with file.read() as connection:
        found = column(connection, "SELECT password FROM users WHERE key = ?", key_of(name))
    return found[0] if found else None


def add(file: PersonalDatabase, name: str, password: str, role: str | None = None) -> Member:
    """The first account is an admin, and by default the others are editors. Raises `InputError`."""
    hashed = _hashed(password, checked(name, role or "editor").name)
    with file.write() as connection:
        is_first = not column(connection, "SELECT 1 FROM users")
        member = checked(name, role or ("admin" if is_first else "editor"))
        if is_first and member.role != "admin":
            raise InputError("the first account must be an admin, who can then add the others")
        check_name_is_free(connection, member.name)
        row = (key_of(name), member.name, member.role, hashed, int(time.time()))
        connection.execute("INSERT INTO users VALUES (?, ?, ?, ?, ?)", row)
    return member


def change(
    file: PersonalDatabase, name: str, *, role: str | None = None, password: str | None = None
) -> None:
    """A new password ends the account's sessions. Raises `InputError`."""
    hashed = None if password is None else _hashed(password, name)
    with file.write() as connection:
        key = existing(connection, name)
        if role is not None:
            checked(name, role)
            connection.execute("UPDATE users SET role = ? WHERE key = ?", (role, key))
            _check_an_admin_is_left(connection)
        if hashed:
            connection.execute("UPDATE users SET password = ? WHERE key = ?", (hashed, key))
            connection.execute("DELETE FROM sessions WHERE user = ?", (key,))


def remove(file: PersonalDatabase, name: str, *, may_be_last: bool = False) -> None:
    """Their name stays in the stories' histories, and their stories are assigned to nobody."""
    with file.write() as connection:
        key = existing(connection, name)
        (shown,) = column(connection, "DELETE FROM users WHERE key = ? RETURNING name", key)
        connection.execute("DELETE FROM sessions WHERE user = ?", (key,))
        connection.execute("UPDATE stories SET assignee = '' WHERE assignee = ?", (shown,))
        if not may_be_last or column(connection, "SELECT 1 FROM users"):
            _check_an_admin_is_left(connection)


def existing(connection: Connection, name: str) -> str:
    """The account's key. Raises `InputError` if there is none of this name."""
    if not column(connection, "SELECT 1 FROM users WHERE key = ?", key_of(name)):
        raise InputError(f"there is no account named {name}")
    return key_of(name)


def _check_an_admin_is_left(connection: Connection) -> None:
    if not column(connection, "SELECT 1 FROM users WHERE role = 'admin'"):
        raise InputError("that is the only admin, so make another one first")


def everyone(file: PersonalDatabase) -> list[dict[str, object]]:
    select = """SELECT name, role,
        (SELECT count(*) FROM sessions WHERE user = key AND expires > ?) FROM users ORDER BY key"""
    with file.read() as connection:
        rows = connection.execute(select, (time.time(),)).fetchall()
    return [{"name": name, "role": role, "sessions": count} for name, role, count in rows]


def assignable(connection: Connection) -> list[str]:
    return column(connection, "SELECT name FROM users WHERE role != 'reader' ORDER BY key")


def name_to_assign(connection: Connection, name: str) -> str:
    """As the account spells it. A desk with no accounts can give any name."""
    if not (names := assignable(connection)):
        return checked(name, "editor").name
    if found := [each for each in names if key_of(each) == key_of(name)]:
        return found[0]
    raise InputError(f"no editor is named {name}: choose from {', '.join(names)}")
