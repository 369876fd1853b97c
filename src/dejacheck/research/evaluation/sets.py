"""The public benchmark sets: their sources, their folders, and loading one."""

import os
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path

from dejacheck.cache import cache_folder
from dejacheck.errors import InputError, SetupError
from dejacheck.formats.fact_checks import read_fact_checks
from dejacheck.formats.posts import read_posts
from dejacheck.formats.trec import Qrels, read_qrels
from dejacheck.records import FactCheck, Post
from dejacheck.research.evaluation import multilingual


@dataclass(frozen=True)
class Source:
    """A table of sets.toml, which explains the keys."""

    repository: str
    terms: str
    files: dict[str, str]
    revision: str = "HEAD"
    records: str = ""
    records_digest: str = ""
    left_out: list[str] = field(default_factory=list)
    splits: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class DataSet:
    """An archive's fact-checks, with the judged posts of one split."""

    fact_checks: list[FactCheck] = field(repr=False)
    posts: list[Post] = field(repr=False)
    qrels: Qrels = field(repr=False)
    terms: str


@cache
def sources() -> dict[str, Source]:
    listed = tomllib.loads(files(__package__).joinpath("sets.toml").read_text(encoding="utf-8"))
    return {name: Source(**table) for name, table in listed.items()}


def data_folder() -> Path:
    return Path(os.environ.get("DEJACHECK_DATA") or cache_folder() / "sets")


def fetched_folder(name: str) -> Path:
    """Raises `SetupError` if the set has not been downloaded."""
    if not (folder := data_folder() / name).is_dir():
        raise SetupError(f"there is no {folder}: run `dejacheck fetch {name}`")
    return folder


def fact_checks_path(name: str) -> Path:
    """As `fetch` writes them, or as a package of the publisher's own files."""
    folder = data_folder() / name
    package = folder / "vclaims.tar.xz"
    return package if package.exists() else folder / "articles.jsonl.gz"


def load_set(name: str, split: str = "dev") -> DataSet:
    """One split of a set that `dejacheck fetch` has downloaded, or that is in `DEJACHECK_DATA`.

    Raises `InputError` for an unknown set or split, and `SetupError` if its files are missing.
    """
    known = {key: source for key, source in sources().items() if source.splits}
    if name == multilingual.NAME:
        folder = fetched_folder(name)
        posts, qrels = multilingual.split(folder, split)
        return DataSet(multilingual.fact_checks(folder), posts, qrels, sources()[name].terms)
    if name not in known:
        raise InputError(f"there is no set {name}: use {', '.join([*known, multilingual.NAME])}")
    if split not in (splits := known[name].splits):
        raise InputError(f"{name} has no split {split}: use {', '.join(splits)}")
    judged = data_folder() / name / f"{split}.qrels"
    if not judged.exists():
        is_fetched = judged.name in known[name].files
        way = f"run `dejacheck fetch {name}`" if is_fetched else "its source does not publish it"
        raise SetupError(f"there is no {judged}: {way}")
    qrels = read_qrels(judged)
    # The sets are as their publishers left them, with a few empty rows.
    posts = read_posts(judged.with_name(splits[split]), on_problem=lambda problem: None)
    records = read_fact_checks(fact_checks_path(name), on_problem=lambda problem: None)
    return DataSet(list(records), [p for p in posts if p.id in qrels], qrels, known[name].terms)
