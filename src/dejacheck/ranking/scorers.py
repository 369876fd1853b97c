"""The last step: from features to a score, and from the best score to a probability."""

from typing import Any

import numpy as np

from dejacheck.errors import SetupError
from dejacheck.ranking.features import Candidates
from dejacheck.ranking.simba import classifier_scores, unsupervised_scores
from dejacheck.ranking.system import System
from dejacheck.store.postings import Floats

# Where the margins of the best candidate are measured. Copies of a fact-check crowd the first
# places, so the gap to the second says less than the gaps further down.
MARGIN_RANKS = (1, 3, 9)
_MARGIN_CAP = 10.0


def check_fitted(system: System) -> None:
    if system.recipe.scorer.kind == "classifier" and not system.fitted:
        raise SetupError(
            f"the system {system.recipe.name} is not fitted yet: run `dejacheck train ARCHIVE "
            "POSTS QRELS --out FOLDER`, then `dejacheck upgrade ARCHIVE --system FOLDER`"
        )


def score(system: System, found: Candidates) -> Floats:
    recipe = system.recipe
    if recipe.scorer.kind == "linear":
        weights = system.fitted.get("weights") or recipe.scorer.weights
        # Summed column by column, so that equal rows get exactly equal scores.
        terms = (weight * found[column] for column, weight in weights.items() if weight)
        return np.asarray(sum(terms, np.zeros(len(found.positions))))
    if recipe.scorer.kind == "simba":
        kinds = {name: part.kind for name, part in recipe.retrievers.items()}
        return unsupervised_scores({name: found[name] for name in recipe.scorer.features}, kinds)
    model = system.fitted["classifier"]
    mean_cosine = np.mean(
        [found[name] for name in recipe.dense] or [np.zeros(len(found.positions))], axis=0
    )
    return classifier_scores(model, found.matrix(model["columns"]), mean_cosine)


def calibration_inputs(features: list[float], scores: Floats) -> Floats:
    """From the best candidate's features and all the post's scores, best first."""
    margins = [
        min(scores[0] - scores[rank], _MARGIN_CAP) if rank < len(scores) else 0.0
        for rank in MARGIN_RANKS
    ]
    too_few = [float(rank >= len(scores)) for rank in MARGIN_RANKS]
    return np.array([scores[0], *margins, *too_few, *features])


def best_log_odds(calibration: dict[str, Any], inputs: Floats) -> Floats:
    """A linear term plus one layer of tanh units, on standardised inputs."""
    standard = (inputs - calibration["mean"]) / calibration["scale"]
    hidden = np.tanh(standard @ np.array(calibration["hidden"]) + calibration["hidden_bias"])
    return np.asarray(
        standard @ calibration["linear"] + hidden @ calibration["output"] + calibration["bias"]
    )


def probabilities(calibration: dict[str, Any], inputs: Floats, scores: Floats) -> Floats:
    """The others' odds fall from the best one's with their scores, so both give one order."""
    log_odds = best_log_odds(calibration, inputs) + calibration["slope"] * (scores - scores[0])
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 8))))
