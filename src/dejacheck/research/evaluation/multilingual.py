"""CheckThat! 2025's posts in 11 languages, each with its claim, as a set for retrieval.

It comes with no splits. They are cut here, with each claim and its twins on one side.
"""

import csv
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from dejacheck.errors import InputError, missing_extra
from dejacheck.formats.trec import Qrels
from dejacheck.records import FactCheck, Post
from dejacheck.research.evaluation import twins

NAME = "checkthat25-multilingual"
LANGUAGES = ("ara", "deu", "fra", "hi", "mr", "msa", "pa", "pol", "por", "ta", "tha")
LEFT_OUT = "pol"
"""Only the test split has this language."""
_TWENTIETHS = {"test": 4, "dev": 1, "train": 3, "tune": 12}


class _Row(NamedTuple):
    language: str
    post: str
    claim: str


def fact_checks(folder: Path) -> list[FactCheck]:
    """The distinct claims of all splits."""
    claims = dict.fromkeys(row.claim for row in _rows(folder))
    return [FactCheck(id=twins.digest(claim), claim=claim) for claim in claims]


def split(folder: Path, part: str) -> tuple[list[Post], Qrels]:
    """Any wording of a post's claim counts as its answer. Its `extra` has the labelled one."""
    if part not in _TWENTIETHS:
        raise InputError(f"{NAME} has no split {part}: use {', '.join(_TWENTIETHS)}")
    if not find_spec("sklearn"):
        raise missing_extra("train", f"splitting {NAME}")
    rows = list(zip(_rows(folder), *_groups(folder), strict=True))
    wordings: dict[int, set[str]] = {}
    for row, _, group in rows:
        wordings.setdefault(group, set()).add(twins.digest(row.claim))
    posts, qrels = {}, {}
    for row, its_part, group in rows:
        if its_part == part and (row.language != LEFT_OUT or part == "test"):
            id = twins.digest(row.post)
            posts[id] = Post(row.post, id=id, extra={"language": row.language, "claim": row.claim})
            qrels[id] = wordings[group]
    return list(posts.values()), qrels


@cache
def _rows(folder: Path) -> list[_Row]:
    rows = []
    for language in LANGUAGES:
        with (folder / f"train-{language}.csv").open(encoding="utf-8", newline="") as stream:
            rows += [
                _Row(language, row["post"], row["normalized claim"].strip())
                for row in csv.DictReader(stream)
                if row["post"].strip() and row["normalized claim"].strip()
            ]
    return rows


@cache
def _groups(folder: Path) -> tuple[list[str], list[int]]:
    """Each row's split, and a number that it shares with the rows of the same claim."""
    _, posts, claims = zip(*_rows(folder), strict=True)
    equal = twins.sharing(posts) + twins.sharing(claims)
    same = equal + twins.nearly_equal(claims, claims, twins.SAME)
    alike = [p for texts in (posts, claims) for p in twins.nearly_equal(texts, texts, twins.ALIKE)]
    return twins.parts_of(claims, same + alike, _TWENTIETHS), twins.groups(len(claims), same)
