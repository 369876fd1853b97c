"""Train the multilingual encoder's adapter: `python -m fitting.adapter`."""

import argparse
import random
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks import datasets
from dejacheck.encoders.base import EncoderSpec
from dejacheck.encoders.load import load_encoder
from dejacheck.text.clean import clean, for_encoder
from dejacheck.text.language import LATIN, language_code, main_script
from dejacheck.text.links import slug_words
from dejacheck.text.passages import drop_repeats
from dejacheck.training.contrastive import Schedule, Trainer
from dejacheck.training.pairs import Pair, mined_batches

BASE = EncoderSpec(
    model="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    max_tokens=96,
)
SCHEDULE = Schedule(learning_rate=1.2e-3, warmup=0.06, rank=48, both_ways=True)
BATCH = 48
TARGET = Path(__file__).parents[1] / "src/dejacheck/systems/built_in/multilingual.safetensors"


def pair(query, document, source):
    return Pair(for_encoder(drop_repeats(clean(query))), for_encoder(clean(document)), source)


def labelled_pairs():
    """Posts and their claims, from the `tune` part of CheckThat! 2025."""
    claims = {record.id: record.claim for record in datasets.fact_checks("multilingual")}
    part = datasets.split("multilingual", "tune")
    return [
        pair(post.text, claims[answer], post.extra["language"])
        for post in part.posts
        for answer in sorted(part.qrels[post.id])
    ]


def slug_pairs():
    """Titles in other scripts with the English words of their links: cross-lingual, and free."""
    return [
        pair(record.title, slug, f"slug {script}")
        for record in datasets.fact_checks("tweets")
        if (script := main_script(record.title)) != LATIN
        and script != "CYRILLIC"  # Those slugs are transliterations.
        and (slug := slug_words(record.url))
    ]


def summary_pairs(rng):
    """Summaries with their titles, so that the languages of the articles are not forgotten."""
    by_language = defaultdict(list)
    for record in datasets.fact_checks("tweets"):
        if len(record.summary) > 60 and record.title[:25] not in record.summary:
            by_language[record.language].append(record)
    by_language.pop(language_code(datasets.LEFT_OUT))
    return [
        pair(record.summary, record.title, f"summary {language}")
        for language, size in {"en": 480, "es": 240, "pt": 144, "ar": 144, "de": 96}.items()
        for record in rng.sample(by_language[language], size)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=TARGET)
    out = parser.parse_args().out
    rng = random.Random(SCHEDULE.seed)
    labelled, slugs = labelled_pairs(), slug_pairs()
    first = labelled + slugs + summary_pairs(rng)
    second = labelled + [p for p in slugs if p.source == "slug DEVANAGARI" or rng.random() < 0.3]
    miner = load_encoder(BASE)
    texts = list(dict.fromkeys(text for p in first for text in (p.query, p.document)))
    vectors, row = miner.encode(texts, "query"), {text: i for i, text in enumerate(texts)}
    batches = []
    for pairs in (first, second):
        queries = vectors[[row[p.query] for p in pairs]]
        documents = vectors[[row[p.document] for p in pairs]]
        mined = mined_batches(pairs, queries, documents, BATCH, rng)
        batches += [batch for batch in mined if len(batch) >= BATCH // 4]
    trainer = Trainer(BASE, None, SCHEDULE)
    losses = trainer.fit(
        batches,
        datasets.work_folder() / "adapter.checkpoint",
        lambda stage, done, total: print(f"{stage} {done}/{total}", file=sys.stderr),
    )
    out.write_bytes(trainer.adapter())
    print(f"{len(first):,} pairs; loss {sum(losses[:20]) / 20:.3f} -> {sum(losses[-20:]) / 20:.3f}")


if __name__ == "__main__":
    main()
