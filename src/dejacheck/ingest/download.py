"""Downloading a file that the user names, with all of its pages."""

from pathlib import Path

import httpx

from dejacheck.ingest import google
from dejacheck.ingest.fetching import TOTAL_SECONDS, Fetched, explained, fetch
from dejacheck.records import Progress


def download(
    client: httpx.Client,
    url: str,
    folder: Path,
    conditions: dict[str, str],
    progress: Progress,
    *,
    resume: str = "",
    seconds: float = TOTAL_SECONDS,
) -> Fetched:
    """`conditions` and `resume` are from the last download. Paging stops after `seconds`."""

    def get(link: str, asked: dict[str, str] | None = None) -> Fetched:
        with explained(link):
            return fetch(client, link, folder, asked or {}, progress, TOTAL_SECONDS)

    with explained(url):
        is_paged = bool(resume) or google.is_search(url)
    if not is_paged:
        fetched = get(url, conditions)
        if not (fetched.path and google.has_more(fetched.path)):
            return fetched
    return google.all_pages(get, url, folder, resume, seconds)
