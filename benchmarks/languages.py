"""Ranking within and across languages: `python -m benchmarks.languages [PART...]`."""

import sys
from statistics import fmean

from benchmarks import archives, datasets, translations
from benchmarks.archives import markdown, run_of, whole
from dejacheck import evaluate
from dejacheck.research.evaluation import multilingual, twins
from dejacheck.search.recipes.choosing import load_system
from dejacheck.search.recipes.files import BUILT_IN


def success(run, qrels, k=10):
    return evaluate(run, qrels, [f"success@{k}"])[f"success@{k}"]


def encoder_alone(tuned):
    spec = load_system("fast").recipe.dense["multilingual"].encoder
    adapter = f"adapter = '{BUILT_IN / spec.adapter}'" * tuned
    return archives.recipe(
        "tuned" if tuned else "untuned",
        f"""scorer.weights.cosine = 1.0
        retrievers.cosine.kind = "dense"
        [retrievers.cosine.encoder]
        model = "{spec.model}"
        revision = "{spec.revision}"
        max_tokens = {spec.max_tokens}
        {adapter}""",
    )


def within():
    split = datasets.split("multilingual", "test")
    systems = {
        "`bm25`": "bm25",
        "Encoder alone, untuned": encoder_alone(False),
        "Encoder alone, tuned": encoder_alone(True),
        "`fast`": "fast",
    }
    runs = [run_of(whole("multilingual", system), split.posts) for system in systems.values()]
    rows = []
    for language in multilingual.LANGUAGES:
        qrels = {p.id: split.qrels[p.id] for p in split.posts if p.extra["language"] == language}
        label = language + " (left out of training)" * (language == multilingual.LEFT_OUT)
        rows.append([label, len(qrels), *(success(run, qrels) for run in runs)])
    rows.append(["Mean", "", *map(fmean, list(zip(*rows, strict=True))[2:])])
    return markdown(["Success@10", "Posts", *systems], rows)


def passages():
    """No twin of an answer was trained on. Some have one in the archive, in the post's language."""
    split, articles = datasets.split("crosslingual", "test"), datasets.fact_checks("tweets")
    by_slug = {}
    for article in articles:
        by_slug.setdefault(twins.slug_of(article.url) or article.id, set()).add(article.id)
    versions = {id: ids for ids in by_slug.values() for id in ids}
    either = {post: set().union(*map(versions.get, ids)) for post, ids in split.qrels.items()}
    ways = {
        "All": split.qrels,
        "Those with no twin in the archive": {
            p: a for p, a in split.qrels.items() if a == either[p]
        },
        "All, if a twin counts too": either,
    }
    run = run_of(whole("tweets", "fast"), split.posts)
    rows = ([name, len(qrels), success(run, qrels)] for name, qrels in ways.items())
    return markdown(["Hindi passages, English articles", "Posts", "Success@10"], rows)


def _first(archive, asked):
    """Success@1 for each language, of rows that are each asked in one."""
    run = run_of(archive, [row.post(language) for row, language in asked], 1)
    qrels = {}
    for row, language in asked:
        qrels.setdefault(language, {})[row.post(language).id] = row.copies
    return {language: success(run, own, 1) for language, own in qrels.items()}


def directions(rows, languages, beside=()):
    """To English among all rows and `beside`; from it among the held-out rows; and mixed."""
    tests = [row for row in rows if row.part == "test"]
    asked = [(row, language) for row in tests for language in languages if language in row.texts]
    english = archives.build("to", [*beside, *(row.fact_check("en") for row in rows)], "fast")
    into, out_of = _first(english, asked), {}
    for language in languages:
        held = [r.fact_check(language) for r in rows if r.part != "tune" and language in r.texts]
        own = [(row, "en") for row, its in asked if its == language]
        out_of[language] = _first(archives.build("from", held, "fast"), own)["en"]
    mixed = archives.build("mixed", (row.fact_check(row.stored_in) for row in rows), "fast")
    among = _first(mixed, [(row, its) for row, its in asked if its != row.stored_in])
    table = [[name, into[name], out_of[name], among[name]] for name in languages]
    table.append(["Mean", *map(fmean, list(zip(*table, strict=True))[1:])])
    return markdown([f"Success@1, {len(tests)} rows", "To English", "From English", "Mixed"], table)


def xclaim():
    articles = datasets.fact_checks("tweets")
    return directions(translations.xclaim(), translations.XCLAIM_LANGUAGES, articles)


def parallel():
    return directions(translations.parallel(), translations.UNCOVERED_LANGUAGES)


if __name__ == "__main__":
    for part in (within, passages, xclaim, parallel):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            print(part(), flush=True)
