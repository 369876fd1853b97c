"""Posts with their known fact-checks: gathering them, and holding some out."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dejacheck.archive.archive import Archive
from dejacheck.errors import InputError
from dejacheck.formats.files import OnProblem
from dejacheck.formats.trec import read_pairs
from dejacheck.records import Post, Problem
from dejacheck.search.grouping import makes_no_claim
from dejacheck.search.post_text import with_all_text
from dejacheck.text.about_files import without_file


@dataclass(frozen=True)
class Labelled:
    """A post with the ids of the fact-checks that cover it, and of those said not to."""

    post: Post
    answers: set[str] = field(default_factory=set)
    rejected: set[str] = field(default_factory=set)


def from_files(
    archive: Archive, posts: Sequence[Post], pairs: Path, on_problem: OnProblem
) -> list[Labelled]:
    return from_pairs(archive, posts, read_pairs(pairs, on_problem), on_problem)


def from_pairs(
    archive: Archive,
    posts: Iterable[Post],
    pairs: Iterable[tuple[str, str, str, float]],
    on_problem: OnProblem,
) -> list[Labelled]:
    by_id = {post.id: post for post in posts}
    found: dict[str, Labelled] = {}
    for place, post, answer, relevant in pairs:
        try:
            if post not in by_id:
                raise InputError(f"no post has the id {post}")
            if archive.get(answer) is None:
                raise InputError(f"no fact-check in the archive has the id {answer}")
            if relevant:
                found[post] = found.get(post) or Labelled(with_all_text(by_id[post]))
                found[post].answers.add(answer)
        except InputError as error:
            on_problem(Problem(place, str(error)))
    return list(found.values())


def from_feedback(archive: Archive) -> list[Labelled]:
    """A post only ever marked "not the same" has no answers. Calibration still uses it.

    A post with a file is left out where its picture, and not its words, may be what was judged.
    """
    found: dict[str, Labelled] = {}
    for item in archive.feedback():
        text, record = without_file(item.post), archive.get(item.fact_check_id)
        if text and record and (text == item.post or not (record.media or makes_no_claim(text))):
            labelled = found.setdefault(text, Labelled(Post(text, id=f"feedback-{item.id}")))
            (labelled.answers if item.same else labelled.rejected).add(item.fact_check_id)
    return list(found.values())


def hold_out(
    labelled: Sequence[Labelled], share: float, seed: int
) -> tuple[list[Labelled], list[Labelled]]:
    """The rest and about `share` of the posts, with no fact-check on both sides."""
    # Posts that share a fact-check form a group, and a post with several joins their groups.
    groups: dict[str, list[Labelled]] = {}
    for item in labelled:
        joined = {
            id(group): group for answer in sorted(item.answers) if (group := groups.get(answer))
        }
        merged = [member for group in joined.values() for member in group] + [item]
        groups.update({answer: merged for member in merged for answer in member.answers})
    distinct = list({id(group): group for _, group in sorted(groups.items())}.values())
    if len(distinct) < 3:
        raise InputError("the posts must cover at least three different fact-checks")
    random.Random(seed).shuffle(distinct)
    held_out: list[Labelled] = []
    while len(held_out) < share * len(labelled) and len(distinct) > 2:
        held_out += distinct.pop()
    return [item for group in distinct for item in group], held_out
