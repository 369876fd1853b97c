"""Reading Google's Fact Check API page by page, and going on from where that stopped."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx

from dejacheck.errors import InputError
from dejacheck.formats import files, json_items
from dejacheck.formats.claimreview import has_next_page
from dejacheck.ingest.fetching import Fetched, HttpError
from dejacheck.text.credentials import without_credentials

Fetch = Callable[[str], Fetched]
PAUSES = (2.0, 10.0)  # Seconds before a page is asked for again.
_PAGE_SIZE = "200"  # Google's own default is 10.
_TRY_AGAIN = {408, 429, 500, 502, 503, 504}


def is_search(url: str) -> bool:
    return httpx.URL(url).path.endswith("claims:search")


def has_more(path: Path) -> bool:
    """Whether a download is the first of several pages, as from a server that mimics the API."""
    is_small_json = path.suffix == ".json" and path.stat().st_size < json_items.STREAM_FROM
    return is_small_json and has_next_page(_json(path))


def all_pages(fetch: Fetch, url: str, folder: Path, token: str, seconds: float) -> Fetched:
    """The pages from `token` on, as one file. After the first, a failure loses none of them."""
    deadline, seen = time.monotonic() + seconds, {token}
    try:
        page = _page(fetch, url, token)
    except HttpError as error:
        if not token or error.status != httpx.codes.BAD_REQUEST:
            raise
        return all_pages(fetch, url, folder, "", seconds)  # The token has expired.
    path, is_whole, failure = folder / "pages.jsonl", not token, None
    with path.open("w", encoding="utf-8") as stream:
        while True:
            if page.get("claims"):
                stream.write(json.dumps({"claims": page["claims"]}) + "\n")
            token = str(page.get("nextPageToken") or "")
            token = "" if token in seen else token
            if not token or time.monotonic() > deadline or stream.tell() > files.SIZE_LIMIT // 2:
                break
            seen.add(token)
            try:
                page = _page(fetch, url, token)
            except InputError as error:
                failure = error
                break
    found = path if path.stat().st_size else None
    return Fetched(found, resume=token, is_whole=is_whole and not token, failure=failure)


def _page(fetch: Fetch, url: str, token: str) -> dict[str, Any]:
    link = httpx.URL(url)
    if is_search(url) and "pageSize" not in link.params:
        link = link.copy_set_param("pageSize", _PAGE_SIZE)
    if token:
        link = link.copy_remove_param("offset").copy_set_param("pageToken", token)
    path = _with_retries(fetch, str(link)).path
    if not (path and isinstance(page := _json(path), dict)):
        raise InputError(f"{without_credentials(url)} did not answer with a list of claims")
    return page


def _with_retries(fetch: Fetch, link: str) -> Fetched:
    for pause in PAUSES:
        try:
            return fetch(link)
        except HttpError as error:
            if error.status not in _TRY_AGAIN:
                raise
        except InputError as error:
            if not isinstance(error.__context__, httpx.TransportError):
                raise
        time.sleep(pause)
    return fetch(link)


def _json(path: Path) -> Any:
    with suppress(ValueError):
        return json.loads(path.read_bytes())
    return None
