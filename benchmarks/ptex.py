"""Whether PTEX's gain from fine-tuning depends on our training loop: `python -m benchmarks.ptex`.

On the multilingual set, it trains one encoder on few pairs and on all of them, and then with
sentence-transformers' own loss, with dropout and with the word embeddings learning too.
"""

import random

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss
from transformers import get_linear_schedule_with_warmup

from benchmarks import datasets
from benchmarks.archives import markdown, progress
from dejacheck import load_set
from dejacheck.research.evaluation.runs import set_archive
from dejacheck.research.papers.ptex import reproduction
from dejacheck.research.papers.ptex.experiment import system_of
from dejacheck.research.papers.ptex.text import clean_for_ptex
from dejacheck.research.training.tuning import tune_encoders

STUDY = reproduction.MULTILINGUAL
FEW = 400


def tuned_by_the_library(pairs, settings, folder):
    """The steps of `SentenceTransformer.fit`, with its default optimiser and clipping."""
    torch.manual_seed(0)
    model = SentenceTransformer(STUDY.encoder, device="cpu").train()
    loss = MultipleNegativesRankingLoss(model)
    texts = [(clean_for_ptex(post.text), clean_for_ptex(record.claim)) for post, record in pairs]
    batches = [texts[at : at + settings.batch] for at in range(0, len(texts), settings.batch)]
    optimiser = torch.optim.AdamW(model.parameters(), settings.learning_rate, fused=True)
    schedule = get_linear_schedule_with_warmup(
        optimiser, int(settings.warmup * len(batches)), len(batches)
    )
    for step, batch in enumerate(batches, 1):
        loss([model.preprocess(list(side)) for side in zip(*batch, strict=True)], None).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        progress("training", step, len(batches))
    model.save(str(folder), create_model_card=False)
    return system_of("ptex", str(folder), STUDY.text)


def main():
    work, test = datasets.work_folder() / "ptex", load_set(STUDY.name, "test")
    pairs = reproduction.pairs_of(load_set(STUDY.name, STUDY.training_split))
    shuffled = random.Random(0).sample(pairs, len(pairs))
    archive = set_archive(work / "archive", test.fact_checks, progress)
    plain = system_of("ptex", STUDY.encoder, STUDY.text)

    def ours(some):
        (folder := work / f"ours-{len(some)}").mkdir(exist_ok=True)
        return tune_encoders(plain, some, folder, 0, progress)[0]

    systems = {
        "Not fine-tuned": plain,
        f"Our loop, {FEW} pairs": ours(shuffled[:FEW]),
        f"Our loop, {len(pairs):,} pairs": ours(pairs),
        "The library's loss": tuned_by_the_library(
            shuffled, plain.recipe.training, work / "theirs"
        ),
    }
    runs = {n: reproduction.run_with(archive, s, test, "cpu", progress) for n, s in systems.items()}
    rows = ([cell or "" for cell in row] for row in reproduction.rows_with_gains(runs, test.qrels))
    print(markdown(["Each gain is over the row above", *reproduction.FIGURES], rows))


if __name__ == "__main__":
    main()
