"""One request for a page or a file, with its limits and its errors in plain words."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from pathlib import Path
from typing import Any
from urllib.request import getproxies

import httpx
import webencodings
from socksio import SOCKSError

from dejacheck import __version__
from dejacheck.errors import InputError
from dejacheck.formats import files, packed
from dejacheck.formats.fact_checks import SUFFIXES
from dejacheck.records import Progress
from dejacheck.text.credentials import without_credentials

TIMEOUT_SECONDS = 30.0  # For connecting, and for each read.
TOTAL_SECONDS = 1800.0  # For a whole download.
_MEDIA_TYPES = {
    "html": ".html", "ndjson": ".jsonl", "jsonl": ".jsonl", "json": ".json", "csv": ".csv",
    "tab-separated": ".tsv", "spreadsheetml": ".xlsx", "opendocument.spreadsheet": ".ods",
    "/zip": ".zip",
}  # fmt: skip
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_SERVERS_DEFAULTS = {"utf-8", "iso-8859-1", "us-ascii"}
_START = 2_000  # Bytes that show what a download is.
_PAGE_START = re.compile(rb"<(?:!doctype html|html|head|body)\b")
_BINARY_START = re.compile(rb"\x1f\x8b|pk\x03\x04|\xd0\xcf\x11\xe0|\xff\xd8|[^\0]*\0")
_LONGEST_ERROR = 10_000  # Bytes that are read of a reply that is no success.
_SHORTEST_KEY = 8  # Characters.


class HttpError(InputError):
    """A server answered with this `status`, which is not a success."""

    def __init__(self, url: str, reply: httpx.Response, remark: str = "") -> None:
        self.status = reply.status_code
        answer = f"{self.status} {reply.reason_phrase}"
        super().__init__(
            f"{url} answered {answer}, and said: {remark}"
            if remark
            else f"{url} answered {answer}: check the link"
        )


@dataclass(frozen=True)
class Fetched:
    """`path` is None if there is nothing new. `conditions` and `resume` are for the next time.

    `url` is where any redirects ended.
    One that lacks its first or last pages is not whole, and `failure` is what stopped it.
    """

    path: Path | None
    conditions: dict[str, str] = field(default_factory=dict)
    resume: str = ""
    is_whole: bool = True
    failure: InputError | None = None
    url: str = ""


def new_client(**settings: Any) -> httpx.Client:
    headers = {"User-Agent": f"dejacheck/{__version__}", "Accept-Encoding": "gzip"}
    try:
        return httpx.Client(
            headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=True, **settings
        )
    except (ValueError, httpx.InvalidURL):
        raise InputError(
            "the proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used: "
            "it must start with http://, https://, socks5:// or socks5h://"
        ) from None


@contextmanager
def explained(url: str) -> Iterator[None]:
    """Turns the HTTP library's errors into `InputError`, with no credentials in the message."""
    try:
        yield
    except (httpx.HTTPError, httpx.InvalidURL, SOCKSError) as error:
        reason = "it timed out" if isinstance(error, httpx.TimeoutException) else str(error)
        proxy = ", and the proxy that is set" if getproxies().keys() - {"no"} else ""
        raise InputError(
            f"cannot download {without_credentials(url)} ({without_credentials(reason)}): "
            f"check the link and your connection{proxy}"
        ) from None


def fetch(
    client: httpx.Client,
    url: str,
    folder: Path,
    conditions: dict[str, str],
    progress: Progress,
    seconds: float,
    limit: int | None = None,
) -> Fetched:
    """Download into `folder`. A text in the charset that the server names is saved as UTF-8.

    `conditions` are headers such as If-None-Match. The `seconds` start when the server answers, so
    a polite wait is not counted. Raises `HttpError`, `TooLarge` past `limit` bytes, and httpx's own
    errors.
    """
    shown, limit = without_credentials(url), limit or files.SIZE_LIMIT
    too_large = files.TooLarge(shown, limit)
    with client.stream("GET", url, headers=conditions) as reply:
        if reply.status_code == httpx.codes.NOT_MODIFIED:
            return Fetched(None, conditions)
        if not reply.is_success:
            raise HttpError(shown, reply, _remark_of(reply))
        deadline = time.monotonic() + seconds
        total = int(reply.headers.get("content-length", 0))
        if total > limit:
            raise too_large
        path = folder / f"download{_extension(reply)}"
        with path.open("wb") as stream:
            for chunk in reply.iter_bytes():
                stream.write(chunk)
                if stream.tell() > limit:
                    raise too_large
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("too slow")
                progress("downloading", reply.num_bytes_downloaded, total)
    _recode(path, reply)
    asked = {ask: reply.headers[got] for got, ask in _CONDITIONS.items() if got in reply.headers}
    return Fetched(path, asked, url=str(reply.url))


def _remark_of(reply: httpx.Response) -> str:
    """The message in an error of Google's form. It may repeat the key, which is taken out."""
    with suppress(ValueError, LookupError, TypeError, StopIteration, httpx.HTTPError):
        remark = str(json.loads(next(reply.iter_bytes(_LONGEST_ERROR)))["error"]["message"])
        shown = without_credentials(str(reply.url))
        for value in reply.url.params.values():
            if len(value) >= _SHORTEST_KEY and value not in shown:
                remark = remark.replace(value, "***")
        return without_credentials(" ".join(remark.split()))[:300]
    return ""


def _recode(path: Path, reply: httpx.Response) -> None:
    """It gets a byte-order mark, which overrides any charset that the text itself declares.

    Servers name a default unasked. That counts only for a page, and Latin-1 only if it is alone.
    """
    label, kind = (reply.charset_encoding or "").lower(), reply.headers.get("content-type", "")
    if not (encoding := webencodings.lookup(label)):
        return
    with path.open("rb") as stream:
        start = stream.read(_START).lower()
    is_page = "html" in kind and _PAGE_START.search(start)
    if is_page and label in _SERVERS_DEFAULTS - {"utf-8"} and b"charset" in start:
        return
    if is_page or not (label in _SERVERS_DEFAULTS or _BINARY_START.match(start)):
        path.write_text(
            webencodings.decode(path.read_bytes(), encoding)[0], "utf-8-sig", newline=""
        )


def _extension(reply: httpx.Response) -> str:
    """From the name that the server gives, else any link on the way, else the media type."""
    header = Message()
    header["content-disposition"] = reply.headers.get("content-disposition", "")
    names = [header.get_filename(""), *(r.url.path for r in (reply, *reversed(reply.history)))]
    known = [end + packing for end in SUFFIXES for packing in ("", ".gz", ".xz", ".bz2")]
    is_decoded = "content-encoding" in reply.headers  # httpx has already undone it.
    for name in map(str.lower, names):
        if found := [end for end in (*known, *packed.ENDINGS) if name.endswith(end)]:
            extension = max(found, key=len)
            return extension.removesuffix(".gz") if is_decoded else extension
    media_type = reply.headers.get("content-type", "")
    extension = next((end for word, end in _MEDIA_TYPES.items() if word in media_type), ".csv")
    return f"{extension}.gz" if names[1].endswith(".gz") and not is_decoded else extension
