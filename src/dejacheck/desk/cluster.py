"""Grouping posts by their claim, and finding the large groups that have no fact-check yet."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from dejacheck.archive.archive import Archive
from dejacheck.errors import InputError
from dejacheck.formats import output
from dejacheck.formats.files import OnProblem, refuse
from dejacheck.formats.sheets import Link, write_sheet
from dejacheck.records import (
    POST_LIMIT,
    FactCheck,
    Filters,
    Match,
    Post,
    Problem,
    Progress,
    Status,
    no_progress,
)
from dejacheck.search import grouping
from dejacheck.search.grouping import compared_text
from dejacheck.search.post_text import with_all_text
from dejacheck.search.verifier.verdicts import Verifier
from dejacheck.text.links import canonical_link, find_links
from dejacheck.text.variants import variant_key

OUTPUTS = (".jsonl", ".csv", ".xlsx")
_BLOCK = 512  # Posts that are embedded or compared at a time.


@dataclass(frozen=True)
class Cluster:
    """Posts that make the same claim, the most typical first.

    `status` and `best` come from looking the group up in the archive. Posts that make no claim form
    one group with the status `no_text`. Those whose file could not be read form another, which is
    also `unread`.
    """

    posts: tuple[Post, ...]
    status: Status | None = None
    best: Match | None = None
    unread: bool = False

    def to_dict(self) -> dict[str, Any]:
        return {
            "size": len(self.posts),
            "text": self.posts[0].text,
            "post_ids": [post.id for post in self.posts],
            "posts": [{"id": p.id, "text": p.text, "extra": dict(p.extra)} for p in self.posts],
            "status": self.status,
            "unread": self.unread,
            "match": self.best.to_dict() if self.best else None,
        }


def cluster(
    archive: Archive,
    posts: Sequence[Post],
    *,
    threshold: float | None = None,
    filters: Filters | None = None,
    unread_ids: Collection[str] = (),
    on_problem: OnProblem = refuse,
    progress: Progress = no_progress,
) -> list[Cluster]:
    """Group the posts. The largest groups come first, and the posts with no claim last.

    `threshold` is the lowest cosine at which two posts may make the same claim.
    `filters` limit the fact-checks that the groups are matched against.
    `unread_ids` name the posts whose attached file was missing.
    """
    archive.system.check_verifier("clustering")
    verifier = Verifier(archive.system)
    by_text: dict[str, list[Post]] = {}
    by_links: dict[tuple[str, ...], list[Post]] = {}
    claimless: list[Post] = []
    unread: list[Post] = []
    for post, is_unread in (_readable(post, on_problem) for post in posts):
        start = _within_limit(post).text
        text = compared_text(start)
        links = tuple(sorted({canonical_link(link) for link in find_links(start)} - {""}))
        if not grouping.makes_no_claim(start, verifier):
            by_text.setdefault(variant_key(text), []).append(post)
        elif links:
            by_links.setdefault(links, []).append(post)
        else:
            (unread if is_unread or post.id in unread_ids else claimless).append(post)
    copies, groups = list(by_text.values()), list(by_links.values())
    if copies:
        texts = [compared_text(_within_limit(same[0]).text) for same in copies]
        lowest_cosine = grouping.POST_COSINE if threshold is None else threshold
        sizes = list(map(len, copies))
        members = _by_claim(verifier, texts, sizes, lowest_cosine, progress)
        groups = [[post for at in group for post in copies[at]] for group in members] + groups
    found = _looked_up(archive, sorted(groups, key=len, reverse=True), filters, progress)
    rest = (Cluster(tuple(unread), "no_text", unread=True), Cluster(tuple(claimless), "no_text"))
    return found + [group for group in rest if group.posts]


def _by_claim(
    verifier: Verifier, texts: list[str], sizes: list[int], lowest_cosine: float, progress: Progress
) -> list[list[int]]:
    """The indices of the texts in each group. Texts with many similar posts become leaders."""
    claims: list[grouping.Claim] = []
    for start in range(0, len(texts), _BLOCK):
        records = list(map(grouping.as_record, texts[start : start + _BLOCK]))
        claims += grouping.claims_of(verifier, records, lowest_cosine)
        progress("embedding posts", len(claims), len(texts))
    vectors = np.array([claim.vector for claim in claims], np.float32)
    density = np.zeros(len(texts))
    for start in range(0, len(texts), _BLOCK):
        cosines = vectors[start : start + _BLOCK] @ vectors.T
        # A stored vector's length is only nearly 1, and that must not decide which of two leads.
        np.fill_diagonal(cosines[:, start:], 1)
        similarity = np.maximum(cosines - lowest_cosine, 0)
        density[start : start + _BLOCK] = similarity @ np.array(sizes, np.float32)
        progress("comparing", min(start + _BLOCK, len(texts)), len(texts))
    order = np.argsort(-density.round(4), kind="stable").tolist()
    numbers = grouping.group(verifier, [claims[place] for place in order], progress)
    members: dict[int, list[int]] = {}
    for place, number in zip(order, numbers, strict=True):
        members.setdefault(number, []).append(place)
    return list(members.values())


def _readable(post: Post, on_problem: OnProblem) -> tuple[Post, bool]:
    """The post with its file's words added, and whether that file could not be read."""
    has_file, is_unread = bool(post.image or post.media), False
    try:
        text = with_all_text(post).text if has_file or post.text.strip() else ""
    except InputError as error:
        on_problem(Problem(f"post {post.id}", error.message, skipped=False))
        text, is_unread = post.text, has_file
    return replace(post, text=text, image=None, media=None), is_unread


def _within_limit(post: Post) -> Post:
    """The start of a post, up to the length limit. `_readable` has reported longer posts."""
    return replace(post, text=post.text[: POST_LIMIT - 1], english=post.english[: POST_LIMIT - 1])


def _looked_up(
    archive: Archive, groups: list[list[Post]], filters: Filters | None, progress: Progress
) -> list[Cluster]:
    """Match each group's first post, and merge the groups that match the same fact-check."""
    results = archive.match((_within_limit(group[0]) for group in groups), 1, filters=filters)
    merged: dict[object, Cluster] = {}
    for number, (group, result) in enumerate(zip(groups, results, strict=True)):
        best = result.matches[0] if result.status in {"match", "possible"} else None
        key = best.fact_check.id if best and result.status == "match" else number
        # A post that is only an unknown link has no text to search by, but may well make a claim.
        status = result.status if best else "none"
        earlier = merged.get(key, Cluster((), status, best))
        merged[key] = replace(earlier, posts=(*earlier.posts, *group))
        progress("matching", number + 1, len(groups))
    return sorted(merged.values(), key=lambda found: len(found.posts), reverse=True)


def unchecked(clusters: Sequence[Cluster]) -> list[Cluster]:
    """The groups that make a claim and match no fact-check."""
    return [found for found in clusters if found.status not in {"match", "no_text"}]


def fact_check_cells(record: FactCheck | None) -> list[Any]:
    """A sheet's cells under claim, title, rating and link."""
    return [record.claim, record.title, record.rating, Link(record.url)] if record else [""] * 4


def write_clusters(path: Path, clusters: Sequence[Cluster], on_problem: OnProblem) -> None:
    """JSON Lines with a row for each group, or a sheet with a row for each post."""
    if output.check_name(path, OUTPUTS) == ".jsonl":
        output.write_lines(path, (found.to_dict() for found in clusters))
        return
    columns = list(dict.fromkeys(name for c in clusters for post in c.posts for name in post.extra))
    rows = []
    for number, found in enumerate(clusters, 1):
        checked = fact_check_cells(found.best.fact_check if found.best else None)
        start = [number, len(found.posts), "unread" if found.unread else found.status]
        checked.append(output.warnings_of(found.best) if found.best else "")
        rows += [[*start, p.id, p.text, *checked, *map(p.extra.get, columns)] for p in found.posts]
    ours = ["group", "size", "status", "post_id", "post"]
    ours += ["claim", "title", "rating", "link", "warnings"]
    header = [*ours, *(f"{name} (yours)" if name in ours else name for name in columns)]
    write_sheet(path, header, rows, on_problem)
