"""Fetching and reading the picture or the recording of a bot's tip."""

import logging
from collections.abc import Callable

import httpx

from dejacheck.enrich.media import read_media
from dejacheck.errors import DejacheckError, InputError
from dejacheck.formats.media_files import has_media_extra
from dejacheck.records import Media

_LIMIT = 20_000_000
"""Telegram's for bots. WhatsApp's own, for pictures and recordings, is lower."""


def attachment(
    client: httpx.Client, link: Callable[[], str], headers: dict[str, str] | None = None
) -> Media | None:
    """After any failure the tip is still stored, with its caption alone."""
    if not has_media_extra():
        return None
    try:
        with client.stream("GET", link(), headers=headers) as reply:
            data = bytearray()
            for chunk in reply.raise_for_status().iter_bytes():
                data += chunk
                if len(data) > _LIMIT:
                    raise InputError("it is too large")
        return read_media(Media(bytes(data)))
    except (httpx.HTTPError, httpx.InvalidURL, DejacheckError, ValueError, KeyError) as error:
        # The HTTP library's messages have the link, which may hold a token.
        cause = error if isinstance(error, DejacheckError) else type(error).__name__
        logging.getLogger("dejacheck").warning("A tip is kept without its file: %s", cause)
        return None
