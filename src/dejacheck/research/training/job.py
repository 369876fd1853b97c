"""`dejacheck train`: a system fitted to a user's pairs, and measured on held-out ones."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from dejacheck import __version__
from dejacheck.archive.archive import Archive
from dejacheck.drafts import scratch_in
from dejacheck.errors import InputError
from dejacheck.extensions import SCORER_TRAINERS
from dejacheck.records import Progress
from dejacheck.research.evaluation.metrics import means
from dejacheck.research.evaluation.runs import run_of
from dejacheck.research.training import linear, tuning, verifier
from dejacheck.research.training.examples import collect, encode_posts
from dejacheck.research.training.labels import Labelled, hold_out
from dejacheck.search.recipes.files import TRAINING_FILE
from dejacheck.search.recipes.system import System

FEWEST_POSTS = 20
METRICS = ("map@5", "success@10")
_HELD_OUT_SHARE = 0.2  # Of all posts. They only measure the result.
_SCORER_SHARE = 0.35  # Of the training posts, if an encoder is tuned on the rest.
_WEIGHT_PENALTY = 20.0  # The L2 penalty on moving the scorer's weights from their old values.


@dataclass(frozen=True)
class Outcome:
    """`before` is None for a system that could not rank until it was fitted.

    `brier` is the Brier score before and after calibration, if the verifier was calibrated.
    """

    parts: tuple[str, ...]
    trained_on: int
    held_out: int
    before: dict[str, float] | None
    after: dict[str, float]
    brier: tuple[float, float] | None = None

    @property
    def is_worse(self) -> bool:
        if self.brier and not self.after:
            return self.brier[1] > self.brier[0]
        return self.before is not None and self.after[METRICS[0]] < self.before[METRICS[0]]


def parts_to_train(system: System, wanted: str | None) -> tuple[str, ...]:
    scorer = system.recipe.scorer
    has_scorer = scorer.kind == "classifier" or (scorer.kind == "linear" and bool(scorer.features))
    wanted = wanted or ("scorer" if has_scorer or not system.recipe.dense else "encoder")
    if wanted not in {"encoder", "scorer", "both"}:
        raise InputError(f"--part {wanted}: use encoder, scorer, both or calibration")
    parts = ("encoder", "scorer") if wanted == "both" else (wanted,)
    if "scorer" in parts and scorer.kind == "simba":
        raise InputError("SimBa's unsupervised score has nothing to fit: use --part encoder")
    if "encoder" in parts:
        tuning.tunable(system)
    if scorer.kind in SCORER_TRAINERS:
        SCORER_TRAINERS[scorer.kind].check_available()
    # A scorer must be fitted again after its encoders change.
    return ("encoder", "scorer") if has_scorer and "encoder" in parts else parts


def train(
    archive: Archive,
    labelled: Sequence[Labelled],
    out: Path,
    part: str | None,
    seed: int,
    progress: Progress,
) -> Outcome:
    archive.embed(progress=progress)
    start = system = archive.system
    answered = [item for item in labelled if item.answers]
    can_calibrate = bool(system.recipe.verifier) and verifier.has_enough(labelled)
    if part == "calibration" or (can_calibrate and not part and len(answered) < FEWEST_POSTS):
        _check_unused(out)
        fit = verifier.recalibrate(archive, system, labelled, progress)
        outcome = Outcome(("calibration",), len(labelled), 0, None, {}, (fit.before, fit.after))
        out.mkdir(parents=True, exist_ok=True)
        _save(out, fit.system, system, labelled, asdict(outcome))
        return outcome
    if len(answered) < FEWEST_POSTS:
        raise InputError(
            f"training needs {FEWEST_POSTS} posts with a known fact-check, "
            f"and there are {len(answered)}"
        )
    parts = parts_to_train(system, part)
    _check_unused(out)
    training, held_out = hold_out(answered, _HELD_OUT_SHARE, seed)
    for_encoder = for_scorer = training
    if parts == ("encoder", "scorer"):
        # The scorer would trust an encoder too much on the pairs that it was tuned on.
        for_encoder, for_scorer = hold_out(training, _SCORER_SHARE, seed)
    out.mkdir(parents=True, exist_ok=True)
    before = _measure(archive, held_out, progress) if system.can_rank else None
    old_weights = system.weights
    histories: dict[str, tuning.History] = {}
    with scratch_in(out) as scratch:
        trial = archive.backup(scratch / "archive", inbox=False)
        if "encoder" in parts:
            pairs = [
                (item.post, record)
                for item in for_encoder
                for id in sorted(item.answers)
                if (record := archive.get(id))
            ]
            system, histories = tuning.tune_encoders(system, pairs, out, seed, progress)
            trial.use_system(system, progress=progress)
            archive.take_vectors_of(trial)
        if "scorer" in parts:
            fitted = fit_scorer(trial, for_scorer, old_weights, seed, progress)
            system = system.with_fitted(fitted)
            trial.use_system(system, progress=progress)
        after = _measure(trial, held_out, progress)
    outcome = Outcome(parts, len(training), len(held_out), before, after)
    if can_calibrate:
        fit = verifier.recalibrate(archive, system, labelled, progress)
        system = fit.system
        outcome = replace(outcome, parts=(*parts, "calibration"), brier=(fit.before, fit.after))
    _save(out, system, start, labelled, asdict(outcome) | {"seed": seed, "history": histories})
    return outcome


def _check_unused(out: Path) -> None:
    if out.is_file() or any(not p.name.startswith((".", "encoder-")) for p in out.glob("*")):
        raise InputError(f"{out} is in use: name a new folder with --out")


def fit_scorer(
    archive: Archive,
    labelled: Sequence[Labelled],
    old_weights: dict[str, float],
    seed: int,
    progress: Progress,
) -> dict[str, Any]:
    scorer = archive.system.recipe.scorer
    columns = list(scorer.features or scorer.weights)
    encoded = encode_posts(archive, [item.post for item in labelled], progress)
    pairs = list(zip(encoded, (item.answers for item in labelled), strict=True))
    examples = collect(archive, pairs, columns, progress)
    if scorer.kind in SCORER_TRAINERS:
        return dict(SCORER_TRAINERS[scorer.kind].train(examples, scorer, seed))
    weights = linear.fit_weights(examples, columns, prior=old_weights, penalty=_WEIGHT_PENALTY)
    return {"weights": weights}


def _measure(archive: Archive, posts: Sequence[Labelled], progress: Progress) -> dict[str, float]:
    """Stored feedback is ignored, since it holds the answers."""
    run = run_of(archive, [item.post for item in posts], progress)
    return means(run, {item.post.id: item.answers for item in posts}, METRICS)


def _save(
    out: Path, system: System, start: System, labelled: Sequence[Labelled], facts: dict[str, Any]
) -> None:
    data = sorted((item.post.text, sorted(item.answers)) for item in labelled)
    record = {
        "dejacheck": __version__,
        "started_from": start.recipe.to_dict(),
        "data": {
            "posts": len(data),
            "sha256": hashlib.sha256(json.dumps(data).encode()).hexdigest(),
        },
    }
    name = f"{start.recipe.name.removesuffix('-trained')}-trained"
    system.with_recipe(name=name).save(out)
    (out / TRAINING_FILE).write_text(json.dumps(record | facts, indent=1), encoding="utf-8")
    for checkpoint in out.glob("*.checkpoint"):
        checkpoint.unlink()
