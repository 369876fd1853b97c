"""Ranking metrics, as the CheckThat! and SemEval scorers define them."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dejacheck.errors import InputError

CUTS = (1, 3, 5, 10)
DEFAULT_METRICS = (
    *(f"map@{k}" for k in CUTS),
    "mrr",
    *(f"{name}@{k}" for name in ("p", "success", "recall") for k in CUTS),
)


def metric_of(name: str, ranked: Sequence[str], relevant: Collection[str]) -> float:
    """One post's value. With r the ranks of its relevant hits within the cut k:

    map = sum(i / r_i) / all relevant; mrr = 1 / r_1; p = hits / k; success = any hit;
    recall = hits / all relevant.
    """
    parsed = re.fullmatch(r"(map|mrr|p|success|recall)(?:@([1-9]\d*))?", name.lower())
    if not parsed or (parsed[1] == "p" and not parsed[2]):
        raise InputError(
            f"there is no metric {name}: use map, mrr, p, success or recall, as in map@5"
        )
    kind, cut = parsed[1], int(parsed[2] or len(ranked))
    ranks = [rank for rank, id in enumerate(list(dict.fromkeys(ranked))[:cut], 1) if id in relevant]
    if not ranks:
        return 0.0
    return {
        "map": sum(hits / rank for hits, rank in enumerate(ranks, 1)) / len(relevant),
        "mrr": 1 / ranks[0],
        "p": len(ranks) / cut,
        "success": 1.0,
        "recall": len(ranks) / len(relevant),
    }[kind]


def per_post(
    run: Mapping[str, Sequence[str]], qrels: Mapping[str, Collection[str]], metric: str
) -> NDArray[np.float64]:
    """A value for each judged post. One that the run lacks scores 0."""
    if not qrels:
        raise InputError("there are no judged posts to evaluate")
    return np.array([metric_of(metric, run.get(post, ()), ids) for post, ids in qrels.items()])


def evaluate(
    run: Mapping[str, Sequence[str]],
    qrels: Mapping[str, Collection[str]],
    metrics: Sequence[str] = DEFAULT_METRICS,
) -> dict[str, float]:
    """Each metric's mean over the judged posts. A run lists fact-check ids by post, best first."""
    return {metric: float(per_post(run, qrels, metric).mean()) for metric in metrics}
