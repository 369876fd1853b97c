"""Grouping posts by their claim, and finding the large groups that have no fact-check yet."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dejacheck.archive import Archive, store_of
from dejacheck.encoders.base import Encoder, Vectors
from dejacheck.enrich.posts import with_all_text
from dejacheck.errors import InputError
from dejacheck.formats import output
from dejacheck.formats.files import OnProblem, refuse
from dejacheck.formats.sheets import Link, write_sheet
from dejacheck.records import Match, Post, Problem, Progress, Status, no_progress
from dejacheck.systems.system import load_system
from dejacheck.text.clean import clean, for_encoder
from dejacheck.text.facts import Wording, split_signature, substitutions
from dejacheck.text.language import language_of, same_language
from dejacheck.text.lexicon import is_chatter
from dejacheck.text.passages import drop_repeats

OUTPUTS = (".jsonl", ".csv", ".xlsx")
_ACROSS_LANGUAGES = 0.05
_SINGLE_LOOKUPS = 5_000
_BLOCK, _COMPARED = 512, 600


@dataclass(frozen=True)
class Cluster:
    """Posts that make one claim, the most typical first. `status` is None if not looked up."""

    posts: tuple[Post, ...]
    status: Status | None = None
    best: Match | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "size": len(self.posts),
            "text": self.posts[0].text,
            "post_ids": [post.id for post in self.posts],
            "status": self.status,
            "match": self.best.to_dict() if self.best else None,
        }


def forward_key(text: str) -> str:
    """Equal for repeated forwards of one message."""
    return " ".join(text.casefold().split())


def cluster(
    archive: Archive,
    posts: Sequence[Post],
    *,
    threshold: float | None = None,
    on_problem: OnProblem = refuse,
    progress: Progress = no_progress,
) -> list[Cluster]:
    """The groups, largest first. Greetings and posts with no words are in none.

    `threshold` is the cosine from which two posts make one claim: by default, the encoder's own.
    """
    if not archive.info().calibrated:
        raise InputError("clustering needs probabilities: use a calibrated system, such as default")
    copies: dict[str, list[Post]] = {}
    languages: dict[str, str] = {}
    for post in posts:
        try:
            whole = with_all_text(post)
        except InputError as error:
            on_problem(Problem(f"post {post.id}", str(error)))
            continue
        text = split_signature(drop_repeats(clean(whole.text)))[0].strip()[:_COMPARED]
        if any(map(str.isalnum, text)) and not is_chatter(
            text, languages.setdefault(text, language_of(text))
        ):
            copies.setdefault(text, []).append(Post(whole.text, id=post.id, extra=post.extra))
    texts = list(copies)
    if not texts:
        return []
    sizes = np.array([len(copies[text]) for text in texts])
    system = store_of(archive).current_system()
    system = system if system.recipe.tuned else load_system("default")
    name = system.recipe.tuned or ""
    vectors = _vectors(system.encoder(name), texts, progress)
    level = threshold or system.recipe.dense[name].same_claim
    members = _gather(texts, languages, vectors, sizes, level, progress)
    groups = sorted(
        ([post for i in group for post in copies[texts[i]]] for group in members),
        key=len,
        reverse=True,
    )
    return _looked_up(archive, groups, progress)


def _vectors(encoder: Encoder, texts: list[str], progress: Progress) -> Vectors:
    parts = []
    for start in range(0, len(texts), _BLOCK):
        parts.append(
            encoder.encode([for_encoder(t) for t in texts[start : start + _BLOCK]], "query")
        )
        progress("embedding posts", min(start + _BLOCK, len(texts)), len(texts))
    return np.concatenate(parts)


def _gather(
    texts: list[str],
    languages: dict[str, str],
    vectors: Vectors,
    sizes: np.ndarray,
    threshold: float,
    progress: Progress,
) -> list[list[int]]:
    """Posts with the most neighbours lead, and each takes the free posts that are close to it.

    Nothing joins through a third post, so one vague post cannot chain two claims together.
    """
    crowd = np.zeros(len(texts))
    for start in range(0, len(texts), _BLOCK):
        rows, columns = np.nonzero(
            vectors[start : start + _BLOCK] @ vectors.T >= threshold - _ACROSS_LANGUAGES
        )
        crowd += np.bincount(start + rows, sizes[columns], len(texts))
        progress("comparing", min(start + _BLOCK, len(texts)), len(texts))
    order, free, groups = np.argsort(-crowd, kind="stable"), np.ones(len(texts), bool), []
    for start in range(0, len(texts), _BLOCK):
        leaders = [i for i in order[start : start + _BLOCK].tolist() if free[i]]
        for leader, cosines in zip(leaders, vectors[leaders] @ vectors.T, strict=True):
            if not free[leader]:
                continue
            free[leader] = False
            lead = Wording(texts[leader], languages[texts[leader]])
            near = np.flatnonzero(free & (cosines >= threshold - _ACROSS_LANGUAGES)).tolist()
            joined = [
                i
                for i in near
                if _joins(Wording(texts[i], languages[texts[i]]), lead, cosines[i] >= threshold)
            ]
            free[joined] = False
            groups.append([leader, *joined])
    return groups


def _joins(post: Wording, leader: Wording, is_close: bool) -> bool:
    """A translation may be a little further away. Another name or number keeps a post out."""
    if not same_language(post.language, leader.language):
        return True
    return is_close and not substitutions(post, leader, leader.stem_set)


def _looked_up(archive: Archive, groups: list[list[Post]], progress: Progress) -> list[Cluster]:
    """Groups that match the same fact-check become one."""
    asked = [group for n, group in enumerate(groups) if len(group) > 1 or n < _SINGLE_LOOKUPS]
    merged: dict[object, Cluster] = {}
    for number, (group, result) in enumerate(
        zip(asked, archive.match((g[0] for g in asked), 1), strict=True)
    ):
        best = result.matches[0] if result.status in {"match", "possible"} else None
        key = best.fact_check.id if best and result.status == "match" else number
        earlier = merged.get(key, Cluster((), result.status, best))
        merged[key] = Cluster((*earlier.posts, *group), earlier.status, earlier.best)
        progress("matching", number + 1, len(asked))
    clusters = [*merged.values(), *(Cluster(tuple(group)) for group in groups[len(asked) :])]
    return sorted(clusters, key=lambda found: len(found.posts), reverse=True)


def unchecked(clusters: Sequence[Cluster]) -> list[Cluster]:
    return [found for found in clusters if found.status in {"none", "possible"}]


def write_clusters(path: Path, clusters: Sequence[Cluster], on_problem: OnProblem) -> None:
    """JSON Lines with a row for each group, or a sheet with a row for each post."""
    if output.check_name(path, OUTPUTS) == ".jsonl":
        output.write_lines(path, (found.to_dict() for found in clusters))
        return
    rows = []
    for number, found in enumerate(clusters, 1):
        record = found.best.fact_check if found.best else None
        checked = [record.claim, record.title, record.rating, Link(record.url)] if record else []
        rows += [
            [number, len(found.posts), found.status, p.id, p.text, *checked] for p in found.posts
        ]
    header = ["group", "size", "status", "post_id", "post", "claim", "title", "rating", "link"]
    write_sheet(path, header, (row + [""] * (len(header) - len(row)) for row in rows), on_problem)
