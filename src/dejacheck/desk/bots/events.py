"""What passes between the conversation and the apps, in no app's own terms."""

from dataclasses import dataclass, field, fields
from typing import NamedTuple, Protocol

from dejacheck.desk.replies import shortened

ON_THE_TEMPLATE = "template"
"""The `button` of a press on WhatsApp's template."""
ANY_ALBUM = "any"
"""The `album` of a picture in an app that does not say which pictures were sent together."""


@dataclass(frozen=True, kw_only=True)
class Message:
    """What a person sent. One that `is_unreadable` is something such as a sticker or a contact.

    `address` is where a reply goes. `person` is the app's own id for the sender, if it gives one
    besides, and `phone` their number. `language` is that of their app, and `country` that of their
    number. `file` is an id to fetch. `button` is the id of one that they pressed. The `quoted`
    fields are those of the message that this one replies to, and `edits` is the id of one that it
    replaces. In a group, one that `is_only_a_reply` to the bot has no command and no mention.
    """

    id: str
    address: str = field(repr=False)
    person: str = field(default="", repr=False)
    phone: str = field(default="", repr=False)
    is_group: bool = False
    time: int | None = None
    language: str = ""
    country: str = ""
    text: str = field(default="", repr=False)
    is_forwarded: bool = False
    file: str = ""
    has_too_large_a_file: bool = False
    album: str = ""
    button: str = ""
    quoted_id: str = ""
    quoted_text: str = field(default="", repr=False)
    quoted_file: str = ""
    edits: str = ""
    is_only_a_reply: bool = False
    is_unreadable: bool = False

    def __post_init__(self) -> None:
        texts = (getattr(self, each.name) for each in fields(self) if each.type is str)
        if not (self.id and self.address and all(isinstance(text, str) for text in texts)):
            raise TypeError("a message lacks its id or its sender, or a part of it is not text")


@dataclass(frozen=True, kw_only=True)
class Status:
    """What became of the reply that `token` or `remote` names. `state` is as in `Outcome`."""

    state: str
    token: str = ""
    remote: str = ""
    cause: str = ""


@dataclass(frozen=True, kw_only=True)
class Moved:
    """A person has changed their number, or a group has a new id."""

    old: str = field(repr=False)
    new: str = field(repr=False)


Event = Message | Status | Moved


class Button(NamedTuple):
    id: str
    label: str

    def cut_to(self, length: int) -> str:
        return shortened(self.label, length)


@dataclass(frozen=True, kw_only=True)
class Reply:
    """A message to send. One that `is_nudge` has no text: the app sends the desk's template.

    `menu` labels the list of its `buttons`, where an app cannot show them all at once.
    """

    address: str = field(repr=False)
    text: str
    token: str
    quotes: str = ""
    language: str = ""
    buttons: tuple[Button, ...] = ()
    menu: str = ""
    is_nudge: bool = False


class Outcome(NamedTuple):
    """What became of a try. `remote` is the app's id of the reply.

    `state` is `sent`, `failed`, `queued` if it surely did not arrive and may be tried again,
    `sending` if it may have arrived, or `expired` if its sender must write first. `wait` is the
    seconds for which the app will take no other reply.
    """

    state: str
    cause: str = ""
    remote: str = ""
    wait: float = 0


class App(Protocol):
    """`window` is the seconds after a person's last message in which they may be written to."""

    channel: str
    window: float | None
    can_nudge: bool

    def send(self, reply: Reply) -> Outcome: ...

    def fetch(self, file: str) -> bytes: ...
