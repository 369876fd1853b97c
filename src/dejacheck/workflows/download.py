"""Fetching a page or feed that the user names."""

import time
from pathlib import Path, PurePosixPath

import httpx

from dejacheck import __version__
from dejacheck.errors import InputError
from dejacheck.formats import files
from dejacheck.records import Progress
from dejacheck.text.credentials import without_credentials

TIMEOUT_SECONDS, TOTAL_SECONDS = 30.0, 1800.0
_SUFFIXES = {
    "html": ".html", "ndjson": ".jsonl", "jsonl": ".jsonl", "json": ".json", "csv": ".csv",
    "tab-separated": ".tsv", "spreadsheetml": ".xlsx",
}  # fmt: skip
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def download(
    url: str, folder: Path, conditions: dict[str, str], progress: Progress
) -> tuple[Path | None, dict[str, str]]:
    """The file, or None if it is unchanged, and the conditions to send next time."""
    headers = {"User-Agent": f"dejacheck/{__version__}", "Accept-Encoding": "gzip", **conditions}
    shown = without_credentials(url)
    deadline = time.monotonic() + TOTAL_SECONDS
    try:
        with httpx.stream(
            "GET", url, headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=True
        ) as reply:
            if reply.status_code == httpx.codes.NOT_MODIFIED:
                return None, conditions
            if not reply.is_success:
                raise InputError(
                    f"{shown} answered {reply.status_code} {reply.reason_phrase}: check the link"
                )
            total = int(reply.headers.get("content-length", 0))
            if total > files.SIZE_LIMIT:
                raise files.too_large(shown)
            path = folder / _file_name(reply)
            with path.open("wb") as stream:
                for chunk in reply.iter_bytes():
                    stream.write(chunk)
                    if stream.tell() > files.SIZE_LIMIT:
                        raise files.too_large(shown)
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("too slow")
                    progress("downloading", reply.num_bytes_downloaded, total)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        reason = "it timed out" if isinstance(error, httpx.TimeoutException) else str(error)
        raise InputError(
            f"cannot download {shown} ({without_credentials(reason)}): "
            "check the link and your connection"
        ) from None
    return path, {
        ask: reply.headers[got] for got, ask in _CONDITIONS.items() if got in reply.headers
    }


def _file_name(reply: httpx.Response) -> str:
    """A name whose ending tells the format: the link's own if it has one, else the media type's."""
    name = PurePosixPath(reply.url.path.lower()).name
    packed = ".gz" if name.endswith(".gz") and "content-encoding" not in reply.headers else ""
    suffix = PurePosixPath(name.removesuffix(".gz")).suffix
    if suffix not in {*_SUFFIXES.values(), ".jsonld", ".ndjson"}:
        media_type = reply.headers.get("content-type", "")
        suffix = next((end for word, end in _SUFFIXES.items() if word in media_type), ".csv")
    return f"download{suffix}{packed}"
