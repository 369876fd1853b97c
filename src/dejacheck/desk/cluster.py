"""Grouping posts by their claim, and finding the large groups that have no fact-check yet."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from dejacheck.archive.archive import Archive
from dejacheck.errors import InputError
from dejacheck.formats import output, tables
from dejacheck.formats.files import OnProblem, Unread, refuse
from dejacheck.formats.looks import Styled, styled
from dejacheck.formats.post_rows import Sheet
from dejacheck.formats.result_rows import warnings_of
from dejacheck.formats.sheets import Link, write_sheet
from dejacheck.records import (
    POST_LIMIT,
    Evidence,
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
OwnCells = Mapping[str, Mapping[str, Styled]]
"""The cells of a workbook that have a hyperlink or a number format, by post and column."""
_BLOCK = 512  # Posts that are embedded or compared at a time.


@dataclass(frozen=True)
class Cluster:
    """Posts that make the same claim, the most typical first.

    `status` and `best` are the first post's. In a group with `match`, every post matches that
    fact-check. Posts that make no claim form one group with the status `no_text`. Those whose file
    could not be read form another, which is also `unread`.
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
    copies = [*by_text.values(), *by_links.values()]
    looked_up = _looked_up(archive, copies, filters, on_problem, progress)
    checked: dict[str, list[Cluster]] = {}
    open_claims: list[tuple[Cluster, str]] = []
    found = []
    for place, (own, new_claim) in enumerate(looked_up):
        if own.best and own.status == "match":
            checked.setdefault(own.best.fact_check.id, []).append(own)
        elif place < len(by_text):
            text = new_claim or _within_limit(own.posts[0]).text
            open_claims.append((own, compared_text(text)))
        else:
            found.append(own)
    lowest_cosine = grouping.POST_COSINE if threshold is None else threshold
    texts, sizes = [text for _, text in open_claims], [len(own.posts) for own, _ in open_claims]
    members = _by_claim(verifier, texts, sizes, lowest_cosine, progress) if texts else []
    found = [
        *(_joined(sorted(own, key=_sureness, reverse=True)) for own in checked.values()),
        *(_joined([open_claims[at][0] for at in group]) for group in members),
        *found,
    ]
    found.sort(key=lambda group: len(group.posts), reverse=True)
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
    archive: Archive,
    copies: list[list[Post]],
    filters: Filters | None,
    on_problem: OnProblem,
    progress: Progress,
) -> Iterator[tuple[Cluster, str]]:
    """Each wording's own answer, since a group's must not call an unchecked post checked.

    A post that adds a new claim to a checked one comes with that claim, and counts as unchecked.
    """
    results = archive.match([_within_limit(same[0]) for same in copies], 1, filters=filters)
    for number, (same, result) in enumerate(zip(copies, results, strict=True), 1):
        if result.error:
            on_problem(Unread(f"post {result.post.id}", result.error))
        if result.status in {"match", "possible"} and not result.unchecked:
            yield Cluster(tuple(same), result.status, result.matches[0]), ""
        else:
            # A post that is only an unknown link has no text to search by, but may make a claim.
            yield Cluster(tuple(same), "none"), next(iter(result.unchecked), "")
        progress("matching", number, len(copies))


def _sureness(own: Cluster) -> float:
    return (own.best and own.best.probability) or 0.0


def _joined(parts: list[Cluster]) -> Cluster:
    """With the first one's answer."""
    return replace(parts[0], posts=tuple(post for part in parts for post in part.posts))


def unchecked(clusters: Sequence[Cluster]) -> list[Cluster]:
    """The groups that make a claim and match no fact-check."""
    return [found for found in clusters if found.status not in {"match", "no_text"}]


def fact_check_cells(record: FactCheck | None) -> list[Any]:
    """A sheet's cells under claim, title, rating and link."""
    return [record.claim, record.title, record.rating, Link(record.url)] if record else [""] * 4


def _warnings(found: Cluster, post: Post) -> str:
    """The evidence is about the first post's words, and the ratings about every post."""
    if not found.best:
        return ""
    is_first = post.text == found.posts[0].text
    return warnings_of(found.best if is_first else replace(found.best, evidence=Evidence()))


def styled_cells(sheets: Iterable[Sheet], shown_id: Callable[[str], str] = str) -> OwnCells:
    found = {}
    for sheet in sheets:
        names = tables.column_names(list(map(tables.cell_text, sheet.header)))
        for row in (row for row in sheet.rows if row.looks):
            cells = zip(names, styled(row.cells, row.looks), strict=False)
            if row.post:
                found[shown_id(row.post.id)] = {n: c for n, c in cells if isinstance(c, Styled)}
    return found


def write_clusters(
    path: Path, clusters: Sequence[Cluster], on_problem: OnProblem, own_cells: OwnCells
) -> None:
    """JSON Lines with a row for each group, or a sheet with a row for each post."""
    if output.check_name(path, OUTPUTS) == ".jsonl":
        output.write_lines(path, (found.to_dict() for found in clusters))
        return
    columns = list(dict.fromkeys(name for c in clusters for post in c.posts for name in post.extra))
    rows = []
    for number, found in enumerate(clusters, 1):
        checked = fact_check_cells(found.best.fact_check if found.best else None)
        start = [number, len(found.posts), "unread" if found.unread else found.status]
        for post in found.posts:
            warnings = _warnings(found, post)
            yours = map({**post.extra, **own_cells.get(post.id, {})}.get, columns)
            rows.append([*start, post.id, post.text, *checked, warnings, *yours])
    ours = ["group", "size", "status", "post_id", "post"]
    ours += ["claim", "title", "rating", "link", "warnings"]
    header = [*ours, *(f"{name} (yours)" if name in ours else name for name in columns)]
    write_sheet(path, header, rows, on_problem)
