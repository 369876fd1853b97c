"""The Python functions that do what the commands `verify`, `scan`, `cluster` and `train` do."""

import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from dejacheck.archive.archive import Archive
from dejacheck.desk import cluster as clustering
from dejacheck.desk import scan as scanning
from dejacheck.errors import InputError
from dejacheck.formats import files, frames, given, result_rows, tables, trec
from dejacheck.formats.files import OnProblem
from dejacheck.plugins import Plugins
from dejacheck.records import Filters, PairResult, Post, Problem, Progress, Result, no_progress
from dejacheck.research.evaluation.shapes import as_grades, as_run
from dejacheck.research.training import job, labels
from dejacheck.search import verifying


def verify(
    post: Any,
    fact_checks: Any = None,
    *,
    system: str | os.PathLike[str] = "default",
    plugins: Plugins | None = None,
) -> list[PairResult]:
    """Judge a post against each of some fact-checks, with no archive. The results are in order.

    A post is a text, a `Post` or a dict. A fact-check is its claim, a `FactCheck` or a dict, and
    several may be a frame. With no `fact_checks`, the first argument is many pairs: tuples of a
    post and a fact-check, or rows with the columns `post` and `claim`.

    A pair that cannot be used gets an `error`. Raises `InputError` for a single post that is blank
    or too long, or if `system` has no verifier, and `SetupError` if a model cannot be had.
    """
    chosen = verifying.system_named(os.fspath(system), plugins)
    if fact_checks is not None:
        return verifying.of_one_post(chosen, chosen.thresholds, post, fact_checks)
    if isinstance(post, str | Post):
        raise InputError("give the fact-checks after the post: verify(post, [claim, ...])")
    return list(verifying.of_pairs(chosen, chosen.thresholds, post))


def to_frame(results: Iterable[Result], like: Any = "pandas", *, all_matches: bool = False) -> Any:
    """A frame with a row for each result and its best match, or with `all_matches` for each match.

    `like` is `pandas`, `polars` or `pyarrow`, or the frame that the posts came from. The new one
    is then of its library, and has its pandas index. Raises `InputError` if their rows differ.
    """
    found = [results] if isinstance(results, Result) else list(results)
    if not all(isinstance(result, Result) for result in found):
        raise InputError("to_frame takes the results of search, match or verify")
    if (frame := frames.as_frame(like)) is not None:
        given.check_same_rows(frame, [r.post for r in found if not isinstance(r, PairResult)])
    each = [list(result_rows.frame_rows(result))[: None if all_matches else 1] for result in found]
    rows = [row for own in each for row in own]
    return frames.new_frame(result_rows.FRAME_COLUMNS, rows, like, list(map(len, each)))


def write_run(path: str | os.PathLike[str], run: Any, tag: str = "dejacheck") -> None:
    """Write a TREC run, from `{post: [ids]}`, `{post: {id: score}}` or `Result`s.

    `Result`s keep their scores. Raises `InputError` for another shape, or if `path` cannot be
    written.
    """
    run = list(run) if isinstance(run, Iterator) else run
    results = [r for r in run if isinstance(r, Result)] if isinstance(run, list) else []
    scores = {(r.post.id, m.fact_check.id): m.score for r in results for m in r.matches}
    ranked = (
        (post, [(id, scores.get((post, id), len(ids) - at)) for at, id in enumerate(ids)])
        for post, ids in as_run(run).items()
    )
    trec.write_ranked(Path(path), ranked, tag, lambda p: warnings.warn(str(p), stacklevel=4))


def scan(
    archive: Archive,
    transcript: str | os.PathLike[str] | Iterable[str],
    *,
    threshold: float = scanning.THRESHOLD,
    filters: Filters | None = None,
) -> Iterator[scanning.Finding]:
    """A finding for each sentence, with its matches whose probability is at least `threshold`.

    `transcript` is the text itself, a `Path` to a file or a recording, or lines. With an iterator
    of lines, each finding comes as soon as its sentence has ended. The system must have a verifier.
    """
    if isinstance(transcript, os.PathLike):
        transcript = scanning.lines_of(Path(transcript), None, lambda problem: None)
    lines = tables.split_lines(transcript) if isinstance(transcript, str) else transcript
    live = isinstance(lines, Iterator)
    return scanning.scan(archive, lines, threshold=threshold, filters=filters, live=live)


def cluster(
    archive: Archive,
    posts: Any,
    *,
    filters: Filters | None = None,
    on_problem: OnProblem = files.refuse,
    progress: Progress = no_progress,
) -> list[clustering.Cluster]:
    """Group posts by claim, largest group first, and look each group up.

    They are given as to `Archive.match`, and strings get ids from 1. Raises `InputError` if the
    system has no verifier, or `posts` is a single string.
    """
    if isinstance(posts, str):
        raise InputError("cluster takes several posts")
    found = []
    for number, item in enumerate(given.posts_of(posts), 1):
        if isinstance(item, Result):
            on_problem(Problem(f"post {number}", item.error or ""))
        else:
            found.append(item if item.id else replace(item, id=str(number)))
    return clustering.cluster(
        archive, found, filters=filters, on_problem=on_problem, progress=progress
    )


def train(
    archive: Archive,
    posts: Iterable[Post] = (),
    qrels: Any = None,
    *,
    out: str | os.PathLike[str],
    part: str | None = None,
    seed: int = 0,
    on_problem: OnProblem = files.refuse,
    progress: Progress = no_progress,
) -> job.Outcome:
    """Train the archive's system on these pairs and the stored feedback, and write it to `out`.

    `qrels` is `{post id: fact-check ids}`. `part` is `encoder`, `scorer`, `both` or `calibration`.
    The archive keeps its system until `archive.upgrade(out)`. Raises `InputError` if there are too
    few pairs, or `out` is in use.
    """
    posts = list(posts)
    judged = as_grades(qrels) if posts or qrels is not None else {}
    pairs = ((f"post {post}", post, id, 1.0) for post, ids in judged.items() for id in ids)
    labelled = labels.from_feedback(archive) + labels.from_pairs(archive, posts, pairs, on_problem)
    return job.train(archive, labelled, Path(out), part, seed, progress)
