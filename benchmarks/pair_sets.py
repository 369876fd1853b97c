"""The sets of labelled pairs, the quotes from fact-check articles, and Poynter's records."""

import gzip
import json
import re
from functools import cache

from benchmarks import datasets
from dejacheck import FactCheck, Post
from dejacheck.research.evaluation import twins
from dejacheck.text.clean import clean

LONG_FORWARD = 25
"""The fewest words of a forward that is tested."""
_POYNTER_SHARES = {"test": 6, "dev": 1, "train": 2, "tune": 11}


def _lines(path):
    with gzip.open(datasets.data_folder() / path, "rt", encoding="utf-8") as stream:
        return list(map(json.loads, stream))


@cache
def rows(name):
    """Each has the post as `a`, the claim as `b`, and a `label`, `split` and `group`."""
    return _lines(f"pairs/{name}.jsonl.gz")


@cache
def quotes():
    """By article: its quotes that stand near a word such as "post" or "caption", in order."""
    found = _lines("factcheck-tweets/passages.jsonl.gz")
    return {row["id"]: [text for text, is_flagged in row["quotes"] if is_flagged] for row in found}


@cache
def poynter():
    """Each row, with an `id` and a `part`. Nearly equal claims are in one part."""
    found = list({row["url"]: row for row in rows("poynter-covid") if row["claim"]}.values())
    ids, claims = [twins.digest(row["url"]) for row in found], [row["claim"] for row in found]
    parts = twins.parts_of(ids, twins.nearly_equal(claims, claims, twins.SAME), _POYNTER_SHARES)
    return [row | {"id": id, "part": part} for row, id, part in zip(found, ids, parts, strict=True)]


def with_rebuttal(row):
    """A Poynter record whose claim field goes on with the fact-checker's answer."""
    claim = clean(row["claim"])
    stop = "" if claim.rstrip("\"'")[-1:] in ".!?" else "."
    return FactCheck(id=row["id"], claim=f"{claim}{stop} {clean(row['explanation'] or '')}".strip())


@cache
def _articles_by_link():
    return {_link(record.url): record.id for record in datasets.fact_checks("tweets")}


def _link(url):
    return re.sub(r"^https?://(www\.)?|/*([?#].*)?$", "", url.lower())


def article_of(row):
    """The id that a Poynter record has among the articles, or None."""
    return _articles_by_link().get(_link(row["url"]))


def forwards(part, fewest_words):
    """The first quote of this length in each Poynter record's article, under the record's id.

    Most are the post that was checked, and the others are a source or a rebuttal.
    """
    found = []
    for row in poynter():
        own = quotes().get(article_of(row), []) if row["part"] == part else []
        if long := [text for text in own if len(text.split()) >= fewest_words]:
            found.append(Post(long[0], id=row["id"]))
    return found
