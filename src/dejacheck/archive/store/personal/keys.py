"""The digests by which the inbox knows a wording and a sender. A change needs a migration."""

import hmac
import secrets
from collections.abc import Iterable, Sequence

from dejacheck.archive.store.personal.queries import remember, setting
from dejacheck.archive.store.sqlite import Connection
from dejacheck.text.addresses import Address, addresses_in
from dejacheck.text.clean import repair
from dejacheck.text.tokens import strip_accents
from dejacheck.text.variants import variant_digest

TEXT_DIGEST = "substr(key, 1, 64)"
"""In SQL, the part of a wording's key that feedback also has."""


def unread_wording(tip_key: bytes) -> str:
    """Nobody knows what such a tip says, so no other tip has its wording."""
    return f"unread {tip_key.hex()}"


def searchable(text: str) -> str:
    """A text as editors' searches compare it: without case or accents."""
    return " ".join(strip_accents(repair(text).casefold()).split())


class Keys:
    """Digests under the inbox's own secret, so that they mean nothing anywhere else."""

    def __init__(self, connection: Connection) -> None:
        """An inbox gets its secret at first use, and the connection must then be writing."""
        if not (secret := setting(connection, "secret")):
            remember(connection, "secret", secret := secrets.token_hex(32))
        self._secret = bytes.fromhex(secret)

    def _digest(self, *parts: str) -> bytes:
        return hmac.digest(self._secret, " ".join(parts).encode(errors="replace"), "sha256")[:12]

    def wording(self, masked_text: str, picture: str, hidden: Sequence[str]) -> str:
        """`hidden` is what masking took out. Posts that give two numbers make two claims."""
        values = ["".join(filter(str.isalnum, value)).casefold() for value in hidden]
        masked_part = self._digest("masked", *values).hex() if values else ""
        return " ".join(filter(None, (variant_digest(masked_text), picture, masked_part)))

    def message(self, channel: str, address: str, id: str) -> bytes:
        """Telegram numbers the messages of each chat anew. WhatsApp's ids hold a phone number."""
        return self._digest("message", channel, address if id.isdecimal() else "", id)

    def person(self, channel: str, id: str) -> bytes:
        """By this, reports tell one sender of a bot from another."""
        return self._digest("person", channel, id)

    def of_sender(self, fields: Iterable[str]) -> list[tuple[bytes, bytes | None]]:
        """The digests to store for a tip, each with that of the one sender it names, if known."""
        addresses = [address for field in fields for address in addresses_in(field)]
        sure = [address.whole for address in addresses if address.whole and address.is_sure]
        found: dict[bytes, bytes | None] = {}
        for address in addresses:
            whole = address.whole if address.whole in sure else next(iter(sure), "")
            owner = self._digest("whole", whole) if whole else None
            spellings = [("whole", address.whole), ("local", address.local)]
            spellings += [("national", each) for each in address.national]
            found |= {self._digest(kind, text): owner for kind, text in spellings if text}
        return list(found.items())

    def surely(self, address: Address) -> list[bytes]:
        """The stored digests that name this sender, who was given in whole."""
        if not address.whole:
            return []
        local = [address.whole.removeprefix("+"), *address.national]
        return [self._digest("whole", address.whole), *(self._digest("local", n) for n in local)]

    def perhaps(self, address: Address) -> list[bytes]:
        """The stored digests of a name or a national number, which several senders may have."""
        kinds = ("local", "national") if address.local else ()
        return [self._digest(kind, address.local) for kind in kinds]
