"""Who a bot is talking to: where to reach them, in which language, and whether they said STOP."""

from dataclasses import dataclass, field

from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection

LANGUAGE = "iif(chats.language != '', chats.language, chats.likely_language)"
"""In SQL, the language to write to a chat in."""


@dataclass(frozen=True)
class Chat:
    """`language` is what their own messages showed. `likely_language` is a guess until then."""

    id: int
    channel: str
    address: str = field(repr=False)
    person: str = field(repr=False)
    is_group: bool
    language: str
    likely_language: str
    last_heard: int
    is_greeted: bool
    is_stopped: bool
    album: str
    album_has_caption: bool
    nudged: int

    @property
    def sender(self) -> str:
        """The same in a group as in that person's own chat."""
        return self.person if self.is_group and self.person else self.address


def get(connection: Connection, id: int) -> Chat:
    select = f"SELECT {', '.join(Chat.__annotations__)} FROM chats WHERE id = ?"
    return Chat(*connection.execute(select, (id,)).fetchone())


def find(
    connection: Connection, channel: str, address: str, person: str, *, is_group: bool
) -> Chat | None:
    """WhatsApp may give a person's number with one message and only their id with the next."""
    if is_group:
        where = "address = ?2 AND person = ?3"
    else:
        where = "NOT is_group AND (address = ?2 OR (person = ?3 AND ?3 != ''))"
    select = f"SELECT id FROM chats WHERE channel = ?1 AND {where} ORDER BY person = ?3 DESC"
    found = column(connection, select, channel, address, person)
    return get(connection, found[0]) if found else None


def add(connection: Connection, channel: str, address: str, person: str, *, is_group: bool) -> Chat:
    insert = """INSERT INTO chats (channel, address, person, is_group, last_heard)
        VALUES (?, ?, ?, ?, 0) RETURNING id"""
    return get(connection, column(connection, insert, channel, address, person, is_group)[0])


def is_greeted(connection: Connection, chat: Chat) -> bool:
    """A group is greeted once, and not once for each of its members."""
    select = "SELECT 1 FROM chats WHERE address = ? AND channel = ? AND is_greeted"
    return bool(column(connection, select, chat.address, chat.channel))


def change(connection: Connection, id: int, **values: object) -> None:
    settings = ", ".join(f"{name} = ?" for name in values)
    connection.execute(f"UPDATE chats SET {settings} WHERE id = ?", (*values.values(), id))


def of_same_sender(connection: Connection, chat: Chat) -> list[int]:
    """Their own chat, and their part in any groups."""
    select = """SELECT id FROM chats WHERE id = ?3 OR (channel = ?1
        AND ((address = ?2 AND NOT is_group) OR person = ?2))"""
    return column(connection, select, chat.channel, chat.sender, chat.id)


def move(connection: Connection, channel: str, old: str, new: str) -> None:
    """After a change of number, the old one may soon be somebody else's."""
    update = "UPDATE chats SET address = ? WHERE channel = ? AND address = ?"
    connection.execute(update, (new, channel, old))
