"""Downloading and reading the pictures and recordings that come with a bot's tips."""

import logging

import httpx

from dejacheck.desk.bots.events import App
from dejacheck.desk.inbox import downloads
from dejacheck.desk.inbox.database import Inbox
from dejacheck.errors import InputError, SetupError
from dejacheck.formats.media_files import NEEDS_EXTRA, has_media_extra
from dejacheck.media.contents import read_media
from dejacheck.records import Media, Progress, no_progress

NOT_FETCHED = "its file is still to be fetched"
LIMIT = 20_000_000
"""The most bytes that Telegram lets a bot download. WhatsApp's limit is lower."""
TOO_LARGE = f"its file is over {LIMIT // 10**6} MB"


def fetch_due(inbox: Inbox, app: App, progress: Progress = no_progress) -> None:
    """Download and read the files that are due. A failure is recorded on its tip, not raised.

    A tip is stored before its files are fetched, so a bad file cannot lose it.
    """
    while due := downloads.take(inbox, app.channel):
        tip, files = due
        read: dict[str, Media] = {}
        failures: dict[str, tuple[str, bool]] = {}
        for file in files:
            progress("reading tips' files", 0, 0)
            try:
                if not has_media_extra():
                    raise SetupError(NEEDS_EXTRA)
                read[file] = read_media(Media(app.fetch(file)))
            except (InputError, SetupError) as error:
                failures[file] = error.message.cause, isinstance(error, SetupError)
            except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
                failures[file] = f"the download failed ({without_its_link(error)})", True
        downloads.finish(inbox, tip, read)
        for file, (cause, is_temporary) in failures.items():
            logging.getLogger("dejacheck").warning("A tip's file was not read: %s", cause)
            downloads.failed(inbox, tip, file, cause, is_temporary=is_temporary)


def without_its_link(error: Exception) -> str:
    """Describe an error without httpx's message, whose URL may contain a token."""
    if isinstance(error, httpx.HTTPStatusError):
        return str(error.response.status_code)
    return type(error).__name__


def download(client: httpx.Client, link: str, headers: dict[str, str] | None = None) -> bytes:
    with client.stream("GET", link, headers=headers) as reply:
        data = bytearray()
        for chunk in reply.raise_for_status().iter_bytes():
            data += chunk
            if len(data) > LIMIT:
                raise InputError(TOO_LARGE)
    return bytes(data)
