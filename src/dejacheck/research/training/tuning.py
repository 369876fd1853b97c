"""Fine-tuning all the encoders of a system on labelled posts."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dejacheck.errors import InputError
from dejacheck.extensions import ENCODER_TRAINERS
from dejacheck.models.base import EncoderSpec
from dejacheck.models.load import check_available, load_encoder, pin
from dejacheck.models.transformer import require_torch
from dejacheck.records import FactCheck, Post, Progress
from dejacheck.research.training.pairs import Pair, mined_batches, random_batches
from dejacheck.search.index.documents import Document
from dejacheck.search.prepare import prepare_post
from dejacheck.search.recipes.recipe import Training
from dejacheck.search.recipes.system import System

History = dict[str, list[float]]
_FROZEN = {"infersent", "use", "plugin"}  # The backends that cannot be fine-tuned.


def tunable(system: System) -> list[str]:
    """The retrievers whose encoders can be tuned. Raises `SetupError` for a missing extra."""
    names = [n for n, part in system.recipe.dense.items() if part.encoder.backend not in _FROZEN]
    if not names:
        raise InputError(f"the system {system.recipe.name} has no encoder that can be fine-tuned")
    for name in names:
        spec = system.recipe.dense[name].encoder
        if spec.backend in ENCODER_TRAINERS:
            check_available(spec)
        else:
            require_torch("fine-tuning an encoder")
    return names


def tune_encoders(
    system: System,
    labelled: Sequence[tuple[Post, FactCheck]],
    out: Path,
    seed: int,
    progress: Progress,
) -> tuple[System, dict[str, History]]:
    """The system with its tuned encoders, which are saved under `out`, and their losses."""
    preparation = system.recipe.prepare
    prepared = [
        (prepare_post(post, preparation), Document(record, preparation))
        for post, record in labelled
    ]
    histories: dict[str, History] = {}

    def tune(spec: EncoderSpec, adapter: bytes | None, pairs: list[Pair], name: str) -> EncoderSpec:
        if spec.members:
            members = (tune(m, None, pairs, f"{name}-{n}") for n, m in enumerate(spec.members, 1))
            return replace(spec, members=tuple(members))
        folder = (out / f"encoder-{name}").resolve()
        histories[name] = _tune(
            spec, adapter, pairs, system.recipe.training, seed, folder, progress
        )
        # A model that was trained in PyTorch is saved with its pooling.
        pooling = spec.pooling if spec.backend in ENCODER_TRAINERS else None
        return pin(replace(spec, model=str(folder), adapter=None, pooling=pooling))

    specs = {}
    for name in tunable(system):
        dense = system.recipe.dense[name]
        texts = [
            (query.passages[0].for_encoder(dense), document.for_encoder(dense))
            for query, document in prepared
            if query.passages
        ]
        pairs = [Pair(post, claim) for post, claim in dict.fromkeys(texts) if post and claim]
        if len(pairs) >= 2:
            specs[name] = tune(dense.encoder, system.adapter(name), pairs, name)
    return system.with_encoders(specs), histories


def _tune(
    spec: EncoderSpec,
    adapter: bytes | None,
    pairs: list[Pair],
    settings: Training,
    seed: int,
    folder: Path,
    progress: Progress,
) -> History:
    if spec.backend in ENCODER_TRAINERS:
        train = ENCODER_TRAINERS[spec.backend]
        return dict(train(spec, pairs, settings, seed, folder, progress))
    from dejacheck.research.training.contrastive import Schedule, Trainer

    rng, batches = random.Random(seed), []
    if settings.hard_negatives:
        miner = load_encoder(spec, adapter)
        queries = miner.encode([pair.query for pair in pairs], "query")
        documents = miner.encode([pair.document for pair in pairs], "document")
    for _ in range(settings.epochs):
        if settings.hard_negatives:
            batches += mined_batches(pairs, queries, documents, settings.batch, rng)
        else:
            batches += random_batches(pairs, settings.batch, rng)
    schedule = Schedule(learning_rate=settings.learning_rate, warmup=settings.warmup, seed=seed)
    trainer = Trainer(spec, adapter, schedule)
    losses = trainer.fit(batches, folder.with_suffix(".checkpoint"), progress)
    trainer.save_model(folder)
    return {"loss": losses}
