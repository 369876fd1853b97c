"""The pictures and clips of tips."""

import hashlib
import json
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox.database import Inbox
from dejacheck.formats.media_files import has_media_extra
from dejacheck.media.table import Rows, packed, rows_of
from dejacheck.records import Media


def keep(connection: Connection, wording: int, media: Media) -> None:
    row = (wording, packed(media.frames), json.dumps(media.to_dict()))
    connection.execute("INSERT INTO media VALUES (?, ?, ?)", row)


def as_one(files: Sequence[Media]) -> Media | None:
    """An album, as one picture with the frames and the words of all its files."""
    files = list({each.digest: each for each in files}.values())
    if len(files) < 2:
        return next(iter(files), None)
    digests = " ".join(sorted(each.digest for each in files))
    return Media(
        words="\n".join(each.words for each in files if each.words),
        has_unread_text=any(each.has_unread_text for each in files),
        digest=hashlib.sha256(digests.encode()).hexdigest()[:32],
        frames=tuple(frame for each in files for frame in each.frames if frame.thumbnail),
    )


def media_of(connection: Connection, wording: int) -> Media | None:
    found = column(connection, "SELECT data FROM media WHERE wording = ?", wording)
    return Media.from_dict(json.loads(found[0])) if found else None


def thumbnail(connection: Connection, wording: int) -> str:
    return media.thumbnail if (media := media_of(connection, wording)) else ""


class Gallery:
    """All the tips' frames. They are read when first needed, and again once there are more."""

    def __init__(self, inbox: Inbox) -> None:
        self._inbox, self._last_wording = inbox, 0
        self._frames: tuple[NDArray[np.int64], Rows] = (np.zeros(0, np.int64), rows_of(b""))

    def _read(self) -> None:
        with self._inbox.read() as connection:
            if not column(
                connection, "SELECT 1 FROM media WHERE wording > ? LIMIT 1", self._last_wording
            ):
                return
            found = connection.execute("SELECT wording, frames FROM media").fetchall()
        sizes = [len(rows_of(frames)) for _, frames in found]
        owners = np.repeat(np.array([wording for wording, _ in found], np.int64), sizes)
        self._frames = owners, rows_of(b"".join(frames for _, frames in found))
        self._last_wording = max(wording for wording, _ in found)

    def showing(self, media: Media, *, before: int | None = None) -> Iterator[int]:
        """The wordings with this picture: all of them, or the likeliest few earlier ones.

        The earlier ones are for joining a story, which a part of a clip is not enough for.
        """
        if not (media.frames and has_media_extra()):
            return
        from dejacheck.media.finding import MOST_OWNERS, Finder

        def held(wording: int) -> Sequence[Media]:
            if before and wording >= before:
                return ()
            with self._inbox.read() as connection:
                return [found] if (found := media_of(connection, wording)) else ()

        self._read()
        most = MOST_OWNERS if before else len(self._frames[0])
        for wording, _, shared in Finder(media).among([self._frames], held, most):
            if not (before and shared.is_partial):
                yield wording
