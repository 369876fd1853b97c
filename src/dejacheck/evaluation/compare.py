"""How sure a figure is, and whether one run really beats another."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dejacheck.evaluation.metrics import per_post

_RESAMPLES = 5_000


@dataclass(frozen=True)
class Figure:
    """A mean with its 95% interval, and the p-value of its difference from the first run's."""

    value: float
    low: float
    high: float
    p_value: float | None


def bootstrap_interval(values: NDArray[np.float64]) -> tuple[float, float]:
    """The percentile interval of the mean over resampled posts."""
    distinct, counts = np.unique(values, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(values), counts / len(values), _RESAMPLES)
    low, high = np.percentile(draws @ distinct / len(values), [2.5, 97.5])
    return float(low), float(high)


def paired_p_value(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    """A two-sided randomisation test, which flips the sign of each post's difference."""
    differences = second - first
    sizes, counts = np.unique(np.abs(differences), return_counts=True)
    positive = np.random.default_rng(0).binomial(counts, 0.5, (_RESAMPLES, len(counts)))
    as_large = np.abs((2 * positive - counts) @ sizes) >= abs(differences.sum()) - 1e-9
    return float((as_large.sum() + 1) / (_RESAMPLES + 1))


def compare(
    runs: Sequence[Mapping[str, Sequence[str]]],
    qrels: Mapping[str, Collection[str]],
    metrics: Sequence[str],
) -> list[dict[str, Figure]]:
    figures: list[dict[str, Figure]] = [{} for _ in runs]
    for metric in metrics:
        values = [per_post(run, qrels, metric) for run in runs]
        for number, own in enumerate(values):
            p_value = paired_p_value(values[0], own) if number else None
            figures[number][metric] = Figure(float(own.mean()), *bootstrap_interval(own), p_value)
    return figures
