"""How a server is run, and its limits."""

import ipaddress
from dataclasses import dataclass

from dejacheck.errors import InputError, Remedy

JSON_LIMIT = 28_000_000
"""Bytes in a JSON request: enough for the largest image in base64."""
UPLOAD_LIMIT = 100_000_000
BATCH_LIMIT = 500
"""Posts, or fact-checks, in one JSON request."""
JOB_POST_LIMIT = 100_000
STALL_SECONDS = 20
"""How long a client may take for its headers, or pause in a body."""
SLOWEST_BYTES_A_SECOND = 5_000
"""Beyond that time, a body must come at this rate on average."""
_SHORTEST_TOKEN = 16


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`rate_limit` is in requests a minute for each client address."""

    host: str = "127.0.0.1"
    token: str = ""
    read_token: str = ""
    allowed_hosts: tuple[str, ...] = ()
    read_only: bool = False
    newsroom: str = ""
    rate_limit: int = 6_000
    refresh_minutes: int = 60
    allow_private_sources: bool = False

    def __post_init__(self) -> None:
        tokens = [token for token in (self.token, self.read_token) if token]
        if any(len(token) < _SHORTEST_TOKEN for token in tokens) or len(set(tokens)) < len(tokens):
            raise InputError(f"tokens must differ, and have at least {_SHORTEST_TOKEN} characters")

    @property
    def is_public(self) -> bool:
        """A proxy makes a loopback server public too."""
        return not all(map(is_loopback, (self.host, *self.allowed_hosts)))

    def check_it_is_guarded(self, *, has_team: bool) -> None:
        """`has_team` says that the archive has an account or a named token."""
        if self.is_public and not (self.token or self.read_token or has_team):
            raise InputError(
                "a server that others can reach needs a token or an account", Remedy.ADD_USER
            )
