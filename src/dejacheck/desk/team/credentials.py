"""The secrets that a request can bring: a person's session, or a program's named token.

Each is 256 random bits, so a plain hash is enough to keep it out of the file and its backups.
"""

import hashlib
import secrets
import time

from dejacheck.archive.store.personal.database import PersonalDatabase
from dejacheck.archive.store.personal.queries import column
from dejacheck.desk.team import users
from dejacheck.desk.team.users import Member
from dejacheck.errors import InputError

SESSION_SECONDS = 12 * 3600
"""A session lasts for a working day."""


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def _new_secret(kind: str) -> str:
    """The prefix lets a scanner of leaked secrets, and a person, tell what it is."""
    return f"dejacheck_{kind}_{secrets.token_urlsafe(32)}"


def are_in_use(file: PersonalDatabase) -> bool:
    """Whether there is any account or named token."""
    return look_up(file, "")[1]


def look_up(file: PersonalDatabase, secret: str) -> tuple[Member | None, bool]:
    """Whose secret it is, if anyone's, and whether there is any account or named token."""
    if not file.exists:
        return None, False
    select = """SELECT name, role FROM sessions JOIN users ON key = user
        WHERE digest = ?1 AND expires > ?2
        UNION ALL SELECT name, role FROM tokens WHERE digest = ?1"""
    with file.read() as connection:
        if found := connection.execute(select, (_digest(secret), time.time())).fetchone():
            return Member(*found), True
        return None, bool(column(connection, "SELECT 1 FROM users UNION SELECT 1 FROM tokens"))


def sign_in(file: PersonalDatabase, name: str, password: str) -> tuple[str, int] | None:
    """A new session's secret and its end, or None if the name or the password is wrong."""
    key, stored = users.key_of(name), users.hash_of(file, name)
    if not users.is_password(stored, password):
        return None
    secret, end = _new_secret("session"), int(time.time()) + SESSION_SECONDS
    # The password may have been changed while it was being checked.
    insert = """INSERT INTO sessions SELECT ?, key, ? FROM users WHERE key = ? AND password = ?
        RETURNING 1"""
    with file.write() as connection:
        connection.execute("DELETE FROM sessions WHERE expires <= ?", (time.time(),))
        is_made = column(connection, insert, _digest(secret), end, key, stored)
    return (secret, end) if is_made else None


def sign_out(file: PersonalDatabase, secret: str) -> None:
    if file.exists:
        with file.write() as connection:
            connection.execute("DELETE FROM sessions WHERE digest = ?", (_digest(secret),))


def end_sessions(file: PersonalDatabase, name: str) -> int:
    """Sign an account out everywhere, and return how many sessions it had."""
    with file.write() as connection:
        delete = "DELETE FROM sessions WHERE user = ? RETURNING expires > ?"
        return sum(column(connection, delete, users.existing(connection, name), time.time()))


def add_token(file: PersonalDatabase, name: str, role: str) -> str:
    """Returns the secret, which cannot be shown again. Raises `InputError`."""
    member, secret = users.checked(name, role), _new_secret("token")
    with file.write() as connection:
        users.check_name_is_free(connection, member.name)
        row = (users.key_of(name), member.name, member.role, _digest(secret), int(time.time()))
        connection.execute("INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", row)
    return secret


def remove_token(file: PersonalDatabase, name: str) -> None:
    with file.write() as connection:
        if not column(
            connection, "DELETE FROM tokens WHERE key = ? RETURNING 1", users.key_of(name)
        ):
            raise InputError(f"there is no token named {name}")


def tokens(file: PersonalDatabase) -> list[Member]:
    with file.read() as connection:
        return [
            Member(*row) for row in connection.execute("SELECT name, role FROM tokens ORDER BY key")
        ]
