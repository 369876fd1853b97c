"""An editor's decision on the pages that may not be fact-checks."""

from collections.abc import Collection
from typing import Any

from dejacheck.archive.archive import Archive
from dejacheck.errors import InputError

_SHOWN_CHARACTERS = 300


def shown(archive: Archive, limit: int = -1) -> list[dict[str, Any]]:
    """The oldest first."""
    return [
        {
            "id": id,
            "url": record.url,
            "title": record.title,
            "text": (record.summary or record.body)[:_SHOWN_CHARACTERS],
            "doubt": doubt,
        }
        for id, (_, doubt, record) in archive.feeds.waiting(limit=limit).items()
    ]


def decide(archive: Archive, ids: Collection[int], *, accept: bool) -> None:
    """Store these pages, but do not embed them, or else never ask about them again.

    Raises `InputError` if one is not waiting, and then decides none.
    """
    pages = archive.feeds.waiting(ids=ids)
    if missing := set(ids) - pages.keys():
        raise InputError(f"no page is waiting with the id {min(missing)}")
    if accept:
        records = {page.link: [page.record] for page in pages.values()}
        archive.add(records, on_conflict="keep", embed=False)
    archive.feeds.end_waiting(ids, is_rejected=not accept)
