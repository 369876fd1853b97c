"""Looking up a file of tips, in which one message is often forwarded many times."""

from collections.abc import Sequence
from dataclasses import replace

from dejacheck.archive import Archive
from dejacheck.records import Filters, Post, Progress, Result
from dejacheck.text.variants import variant_key

_SHOWN = 3


def match_distinct(
    archive: Archive, posts: Sequence[Post], filters: Filters, progress: Progress
) -> list[Result]:
    """One result for each distinct message, whose row gains the number and ids of its copies."""
    copies: dict[str, list[Post]] = {}
    for post in posts:
        copies.setdefault(variant_key(post.text), []).append(post)
    distinct = [
        replace(
            group[0],
            extra={
                **group[0].extra,
                "copies": len(group),
                "copy ids": " ".join(p.id for p in group),
            },
        )
        for group in copies.values()
    ]
    results = []
    for result in archive.match(distinct, _SHOWN, filters=filters):
        results.append(result)
        progress("matching", len(results), len(distinct))
    return results
