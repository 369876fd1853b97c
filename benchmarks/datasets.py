"""The public data sets, and the splits that benchmarks and fitting share.

A split is `train`, `dev`, `devtest` or `test`. The two sets that come with no splits are cut by a
digest of the answer, so that no fact-check is on two sides: `tune` trains the adapter, `train`
fits scorers, `dev` chooses settings, and `test` is only reported.
"""

import csv
import hashlib
import os
import sys
import tarfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import platformdirs

from dejacheck import FactCheck, Post, read_fact_checks, read_posts, read_qrels

LANGUAGES = ("ara", "deu", "fra", "hi", "mr", "msa", "pa", "pol", "por", "ta", "tha")
LEFT_OUT = "pol"
"""Neither the adapter nor the scorers see this language."""
FOLDERS = {
    "2a": "checkthat22-2a",
    "2b": "checkthat22-2b",
    "tweets": "factcheck-tweets",
    "multilingual": "checkthat25-multilingual",
}


@dataclass(frozen=True)
class Split:
    archive: str
    posts: list[Post]
    qrels: dict[str, set[str]]


def data_folder() -> Path:
    if "DEJACHECK_DATA" not in os.environ:
        sys.exit("Set DEJACHECK_DATA to the folder of data sets: see docs/benchmarks.md.")
    return Path(os.environ["DEJACHECK_DATA"])


def work_folder() -> Path:
    """Where archives, vectors and runs are kept between commands."""
    cache_folder = os.environ.get("DEJACHECK_CACHE") or platformdirs.user_cache_dir("dejacheck")
    folder = Path(cache_folder) / "benchmarks"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def source_of(archive: str) -> Path:
    folder = data_folder() / FOLDERS[archive]
    if archive == "tweets":
        return folder / "articles.jsonl.gz"
    unpacked = work_folder() / f"{archive}-files"
    if not unpacked.is_dir():
        with tarfile.open(folder / "vclaims.tar.xz") as packed:
            packed.extractall(unpacked.with_suffix(".part"), filter="data")
        unpacked.with_suffix(".part").rename(unpacked)
    return unpacked


@cache
def fact_checks(archive: str) -> list[FactCheck]:
    if archive == "multilingual":
        claims = dict.fromkeys(claim for _, _, claim in _multilingual_rows())
        return [FactCheck(id=_digest(claim), claim=claim) for claim in claims]
    return list(read_fact_checks(source_of(archive), on_problem=lambda problem: None))


def split(name: str, part: str) -> Split:
    """`name` is an archive's, or `crosslingual`, whose posts are looked up in `tweets`."""
    if name == "multilingual":
        return _multilingual(part)
    folder = data_folder() / FOLDERS.get(name, FOLDERS["tweets"])
    stem = "crosslingual" if name == "crosslingual" else part
    queries = "train-dev" if name in {"2a", "2b"} and part in {"train", "dev"} else stem
    posts = read_posts(folder / f"{queries}.queries.tsv", on_problem=lambda problem: None)
    qrels = read_qrels(folder / f"{stem}.qrels")
    if name == "crosslingual":
        qrels = _crosslingual_part(qrels, part)
    judged = [post for post in posts if post.id in qrels]
    return Split("tweets" if name == "crosslingual" else name, judged, qrels)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _part_of(key: str, shares: dict[str, int]) -> str:
    return [part for part, share in shares.items() for _ in range(share)][
        int(_digest(key), 16) % 20
    ]


def _crosslingual_part(qrels: dict[str, set[str]], part: str) -> dict[str, set[str]]:
    """Articles that share a post go to the same side."""
    group = {article: {article} for articles in qrels.values() for article in articles}
    for articles in qrels.values():
        merged = set().union(*(group[article] for article in articles))
        group.update(dict.fromkeys(merged, merged))
    shares = {"test": 10, "train": 7, "dev": 3}
    return {
        post: articles
        for post, articles in qrels.items()
        if _part_of(min(group[min(articles)]), shares) == part
    }


@cache
def _multilingual_rows() -> list[tuple[str, str, str]]:
    rows = []
    for language in LANGUAGES:
        path = data_folder() / FOLDERS["multilingual"] / f"train-{language}.csv"
        with path.open(encoding="utf-8", newline="") as stream:
            rows += [
                (language, row["post"], row["normalized claim"].strip())
                for row in csv.DictReader(stream)
                if row["post"].strip() and row["normalized claim"].strip()
            ]
    return rows


def _multilingual(part: str) -> Split:
    shares = {"test": 4, "dev": 1, "train": 3, "tune": 12}
    answers: dict[str, set[str]] = {}
    languages = {}
    for language, text, claim in _multilingual_rows():
        answers.setdefault(text, set()).add(claim)
        languages[text] = language
    posts, qrels = [], {}
    for text, claims in answers.items():
        parts = {_part_of(claim, shares) for claim in claims}
        if parts == {part} and (languages[text] != LEFT_OUT or part == "test"):
            post = Post(text, id=_digest(text))
            posts.append(replace(post, extra={"language": languages[text]}))
            qrels[post.id] = set(map(_digest, claims))
    return Split("multilingual", posts, qrels)
