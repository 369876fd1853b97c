"""The public data sets, and the splits that benchmarks and fitting share.

A split is `train`, `dev`, `devtest` or `test`. Sets that come with no splits are cut here, with
each claim and its twins on one side: `tune` trains the encoder, `train` fits scorers, `dev`
chooses settings, and `test` is only reported.
"""

import os
import sys
import tarfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import platformdirs

from dejacheck import FactCheck, Post, read_fact_checks, read_posts, read_qrels
from dejacheck.research.evaluation import multilingual, sets, twins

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
    if not sets.data_folder().is_dir():
        sys.exit("Run `dejacheck fetch`, or set DEJACHECK_DATA: see docs/benchmarks.md.")
    return sets.data_folder()


def work_folder() -> Path:
    """Where archives, vectors and runs are kept between commands."""
    cache_folder = os.environ.get("DEJACHECK_CACHE") or platformdirs.user_cache_dir("dejacheck")
    folder = Path(cache_folder) / "benchmarks"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def source_of(archive: str) -> Path:
    folder = data_folder() / FOLDERS[archive]
    if (folder / "articles.jsonl.gz").exists():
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
        return multilingual.fact_checks(data_folder() / multilingual.NAME)
    return list(read_fact_checks(source_of(archive), on_problem=lambda problem: None))


def split(name: str, part: str) -> Split:
    """`name` is an archive's, or `crosslingual`, whose posts are looked up in `tweets`."""
    if name == "multilingual":
        return Split(name, *multilingual.split(data_folder() / multilingual.NAME, part))
    folder = data_folder() / FOLDERS.get(name, FOLDERS["tweets"])
    stem = "crosslingual" if name == "crosslingual" else part
    queries = "train-dev" if name in {"2a", "2b"} and part in {"train", "dev"} else stem
    posts = read_posts(folder / f"{queries}.queries.tsv", on_problem=lambda problem: None)
    qrels = read_qrels(folder / f"{stem}.qrels")
    if name == "crosslingual":
        qrels = {post: ids for post, ids in qrels.items() if _crosslingual_parts()[post] == part}
    judged = [post for post in posts if post.id in qrels]
    return Split("tweets" if name == "crosslingual" else name, judged, qrels)


def split_or_dev(name: str, part: str) -> Split:
    """2B's test labels are not published, so a fetched copy has only its dev split."""
    if name in FOLDERS and not (data_folder() / FOLDERS[name] / f"{part}.qrels").exists():
        print(
            f"{name} has no {part} labels here, so its figures are those of dev.", file=sys.stderr
        )
        part = "dev"
    return split(name, part)


def tweets_for(learner: str) -> Split:
    """The train tweets, of which the `scorer` gets a third and the `encoder` the rest."""
    whole = split("tweets", "train")
    shares = {"scorer": 7, "encoder": 13}
    posts = [
        post for post in whole.posts if twins.part_of(min(whole.qrels[post.id]), shares) == learner
    ]
    return Split(whole.archive, posts, whole.qrels)


@cache
def _crosslingual_parts() -> dict[str, str]:
    """By post. Posts go together if they, their articles or the articles' links are alike."""
    folder, articles = data_folder() / FOLDERS["tweets"], {r.id: r for r in fact_checks("tweets")}
    posts = {post.id: post.text for post in read_posts(folder / "crosslingual.queries.tsv")}
    qrels = read_qrels(folder / "crosslingual.qrels")
    pairs = [(post, articles[id]) for post in sorted(qrels) for id in sorted(qrels[post])]
    joined = twins.sharing(post for post, _ in pairs)
    joined += twins.sharing(article.id for _, article in pairs)
    joined += twins.sharing(twins.slug_of(article.url) for _, article in pairs)
    for texts in ([posts[post] for post, _ in pairs], [article.title for _, article in pairs]):
        joined += twins.nearly_equal(texts, texts, twins.ALIKE)
    parts = twins.parts_of([a.id for _, a in pairs], joined, {"test": 10, "train": 7, "dev": 3})
    return {post: part for (post, _), part in zip(pairs, parts, strict=True)}
