"""Telling a tip that is imported again from a new one with the same words.

A tip's key is a digest of its id or time, its text and its sender. Keys are kept after their tips
are erased, so that no file brings a forgotten tip back. The way they are made must not change.

If a tip has a file, its key has two halves: a digest of its row alone, and one that includes the
file. The first finds the tip when the file is missing. Inbox format 1 has only the second.
"""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.formats.times import latest_possible
from dejacheck.records import Media

SheetRow = tuple[bytes, str, bytes]
_KEY_BYTES = 16
_FEWEST_OF_A_WHOLE_FILE = 2
"""A file continues an earlier one if it has all of its rows, with this many different texts."""
_FEWEST_OF_AN_EDITED_FILE = 5
_SHARE_OF_AN_EDITED_FILE = 0.8
"""Or if it has this share of them, as after a few rows were corrected."""
_BEFORE_SHEETS = ""
"""The sheet of the rows that were stored in inbox format 1, which did not tell files apart."""


@dataclass(frozen=True, kw_only=True)
class Tip:
    """A tip to be stored.

    `name` is its preferred id. `mark` tells it from other tips with the same content, and if that
    is only a row number, `file_name` names the file. `time` defaults to when it is stored.
    A bot's tip has its `chat`, its id in the app as `message`, and its sender's as `person`.
    `senders` are other names for its sender, kept as digests. `media` is the contents of its file,
    whose words are not in `text` yet. Otherwise `unread` says why the file was not read.
    `lacks_file` says that its row names a file that was not read, even if its text is enough.
    """

    text: str
    name: str = ""
    mark: str = ""
    file_name: str = ""
    time: int | None = None
    channel: str = ""
    address: str = field(default="", repr=False)
    senders: tuple[str, ...] = field(default=(), repr=False)
    chat: int | None = None
    message: str = ""
    person: str = field(default="", repr=False)
    media: Media | None = None
    unread: str = ""
    lacks_file: bool = False

    @property
    def possible_time(self) -> int | None:
        """None for a time in the future. That stays in the key, so that the key never changes."""
        return None if self.time is None or self.time > latest_possible() else self.time


def plain_address(address: str) -> str:
    """A reply address in the normal form that is stored, and that goes into a tip's key."""
    address = address.strip().casefold()
    if re.fullmatch(r"\+?[\d ().\u2011\xa0-]{7,}", address) and not address.startswith("-"):
        return re.sub(r"\D", "", address).removeprefix("00")
    return found[1] if (found := re.search(r"<([^<>]+@[^<>]+)>", address)) else address


def keys_of(
    connection: Connection, tips: Sequence[Tip]
) -> tuple[list[tuple[bytes, bytes | None]], list[SheetRow]]:
    """For each tip, its key, and the key under which it is stored or forgotten already, if any.

    The second list is for `note_sheet_rows`, when the tips are stored.
    """
    rows = {_key(tip, 0, _BEFORE_SHEETS): tip for tip in tips if tip.file_name}
    sheet = _sheet_of(connection, rows) if rows else _BEFORE_SHEETS
    in_sheet = rows if sheet != _BEFORE_SHEETS else {}
    sheet_rows = [(row, sheet, _key(tip, 0, sheet)) for row, tip in in_sheet.items()]
    return _keys_in_sheet(connection, tips, sheet), sheet_rows


def note_sheet_rows(connection: Connection, rows: Iterable[SheetRow]) -> None:
    connection.executemany("INSERT OR IGNORE INTO sheet_rows VALUES (?, ?, ?)", rows)


def _keys_in_sheet(
    connection: Connection, tips: Sequence[Tip], sheet: str
) -> list[tuple[bytes, bytes | None]]:
    rows = [_key(tip, 0, sheet) for tip in tips]
    seen: Counter[tuple[bytes, str]] = Counter()
    keys = []
    for tip, row in zip(tips, rows, strict=True):
        file = tip.media.digest if tip.media and not tip.message else None
        if not tip.mark:  # Two people may send the same text in the same minute.
            seen[row, file or ""] += 1
        key = _key(tip, seen[row, file or ""], sheet, file)
        keys.append(key if file is None else row + key)
    # Each earlier tip stands for one row only, since a chat may have many pictures in one minute.
    whole = [key for tip, key in zip(tips, keys, strict=True) if not tip.lacks_file]
    taken = {*whole, *(key[-_KEY_BYTES:] for key in whole)}
    candidates: dict[tuple[bytes, bool], Iterator[bytes]] = {}
    alike, found = Counter(rows), []
    for tip, row, key in zip(tips, rows, keys, strict=True):
        earlier = None if tip.lacks_file else _known(connection, [key, key[-_KEY_BYTES:]])
        if not earlier and (tip.lacks_file or len(key) > _KEY_BYTES):
            repeats = [0] if tip.mark else range(1, alike[row] + 1)
            others = _other_keys(connection, tip, sheet, repeats)
            others = others if tip.mark else candidates.setdefault((row, tip.lacks_file), others)
            earlier = _known(connection, (other for other in others if other not in taken))
            if tip.lacks_file and not earlier and key in taken:
                free = (_key(tip, repeat, sheet) for repeat in repeats)
                key = next((other for other in free if other not in taken), key)
            if not tip.mark:
                taken.add(earlier or key)
        found.append((key, earlier))
    return found


def _other_keys(
    connection: Connection, tip: Tip, sheet: str, repeats: Sequence[int]
) -> Iterator[bytes]:
    """The keys that it may have had with the file that it now lacks, and then without a file."""
    if tip.lacks_file:
        yield from _keys_with_a_file(connection, tip, sheet, repeats)
    yield from (_key(tip, repeat, sheet) for repeat in repeats)


def _keys_with_a_file(
    connection: Connection, tip: Tip, sheet: str, repeats: Sequence[int]
) -> Iterator[bytes]:
    row = _key(tip, 0, sheet)
    for table in ("tips", "forgotten"):
        select = f"SELECT key FROM {table} WHERE key > ? AND key <= ?"
        yield from column(connection, select, row, row + b"\xff" * _KEY_BYTES)
    # A key of inbox format 1 does not start with its row's, so it is made from the stored picture.
    select = f"""SELECT json_extract(data, '$.digest') FROM tips JOIN media USING (wording)
        WHERE (time = ?1 OR id = ?2 OR id BETWEEN ?2 || '-' AND ?2 || '.')
        AND length(key) = {_KEY_BYTES}"""
    for file in column(connection, select, tip.time, tip.name):
        yield from (_key(tip, repeat, sheet, file) for repeat in repeats)


def _known(connection: Connection, keys: Iterable[bytes]) -> bytes | None:
    """The first of the keys that a stored or forgotten tip has."""
    select = "SELECT 1 FROM tips WHERE key = ?1 UNION ALL SELECT 1 FROM forgotten WHERE key = ?1"
    return next((key for key in keys if column(connection, select, key)), None)


def _key(tip: Tip, repeat: int, sheet: str, file: str | None = None) -> bytes:
    mark = f"{sheet} {tip.mark}" if sheet and tip.file_name else tip.mark
    parts = [mark, tip.text, tip.time, plain_address(tip.address)]
    content = json.dumps(parts if file is None else [*parts, file])
    return hashlib.sha256(f"{repeat}{content}".encode()).digest()[:_KEY_BYTES]


def _sheet_of(connection: Connection, rows: dict[bytes, Tip]) -> str:
    """The id of the file that these undated rows are from: a known one that they continue, or new.

    A viral text can be on the same row of many days' files, so a few shared rows prove nothing.
    """
    shared: defaultdict[str, list[Tip]] = defaultdict(list)
    for row, tip in rows.items():
        for sheet in column(connection, "SELECT sheet FROM sheet_rows WHERE row = ?", row):
            shared[sheet].append(tip)
    for sheet, tips in sorted(shared.items(), key=lambda item: -len(item[1])):
        (size,) = column(connection, "SELECT count(*) FROM sheet_rows WHERE sheet = ?", sheet)
        if _continues(tips, size):
            return sheet
    if _was_stored_before_sheets(connection, list(rows.values())):
        return _BEFORE_SHEETS
    name = next(iter(rows.values())).file_name
    return hashlib.sha256(name.encode(errors="replace") + b"".join(rows)).hexdigest()[:16]


def _continues(shared: list[Tip], earlier_size: int) -> bool:
    texts = len({tip.text or tip.media for tip in shared})
    if len(shared) == earlier_size:
        return texts >= _FEWEST_OF_A_WHOLE_FILE
    is_most = len(shared) >= _SHARE_OF_AN_EDITED_FILE * earlier_size
    return is_most and texts >= _FEWEST_OF_AN_EDITED_FILE


def _was_stored_before_sheets(connection: Connection, tips: list[Tip]) -> bool:
    """The size of such a file is not known, so it is taken to end at the last known row."""
    keys = _keys_in_sheet(connection, tips, _BEFORE_SHEETS)
    places = [place for place, (_, earlier) in enumerate(keys) if earlier]
    if len(places) == len(tips):
        return True
    return bool(places) and _continues([tips[place] for place in places], places[-1] + 1)
