"""Real posts beside the fact-checks that are ranked first for them, for the verifier to learn from.

No test split is read. The cross-encoder learns from `tune`, and in its last pass from `train` too.
The feature model learns from `train`, and `dev` chooses settings.
"""

import json
import random
from dataclasses import dataclass
from functools import cache

from benchmarks import archives, datasets, pair_sets
from dejacheck import FactCheck, Post
from dejacheck.research.evaluation import twins
from dejacheck.text.clean import clean
from dejacheck.text.frames import is_rebuttal
from dejacheck.text.language import LATIN, main_script

RANKER, DEPTH = "fast", 12
# For each set and its split: the part that it serves as, and the most posts.
_SPLITS = {
    ("2a", "train"): ("tune", 997), ("2a", "dev"): ("train", 199), ("2a", "devtest"): ("dev", 202),
    ("2b", "train"): ("", 472), ("2b", "dev"): ("dev", 119),
    ("multilingual", "tune"): ("tune", 3000), ("multilingual", "train"): ("train", 937),
    ("multilingual", "dev"): ("dev", 283),
    ("crosslingual", "train"): ("", 190), ("crosslingual", "dev"): ("dev", 87),
    ("tweets", "train"): ("", 400), ("quotes", "tune"): ("", 2400),
    ("forwards", "tune"): ("tune", 800), ("forwards", "train"): ("train", 150),
    ("forwards", "dev"): ("dev", 80),
}  # fmt: skip
_SHARES = {"tune": 16, "train": 4}
"""How a split that serves as both is cut."""
_TITLES = 1500
_ARCHIVES = {"crosslingual": "tweets", "quotes": "tweets"}
# Nobody labelled the quotes, so one counts only if its own fact-check is ranked this high.
_LOWEST_PLACE = {"quotes": 2, "forwards": DEPTH}


@dataclass(frozen=True)
class Ranked:
    """A post with its `answer`, and the `others` that were ranked for it, best first."""

    post: str
    answer: FactCheck
    others: list[FactCheck]
    is_found: bool
    source: str
    part: str


@cache
def held_out_articles():
    """The ids of the articles that answer a dev or test post, and of their twins."""
    splits = [datasets.split("crosslingual", part) for part in ("dev", "test")]
    splits.append(datasets.split("tweets", "dev"))
    ids = {id for split in splits for answers in split.qrels.values() for id in answers}
    articles = datasets.fact_checks("tweets")
    slugs = {twins.slug_of(record.url) for record in articles if record.id in ids} - {""}
    ids |= {pair_sets.article_of(row) for row in pair_sets.poynter() if row["part"] != "tune"}
    return ids | {record.id for record in articles if twins.slug_of(record.url) in slugs}


def _quotes(rng):
    """The first quote of an article. Those in Indian scripts are scarce, and so come first."""
    posts = [
        Post(own[0], id=id)
        for id, own in pair_sets.quotes().items()
        if own and id not in held_out_articles() and len(own[0].split()) >= 8
    ]
    rng.shuffle(posts)
    other_scripts = [post for post in posts if main_script(clean(post.text)) != LATIN]
    return [*other_scripts[:900], *(p for p in posts[:3000] if p not in other_scripts[:900])]


def _posts_and_qrels(name, split, rng):
    if name in _LOWEST_PLACE:
        posts = _quotes(rng) if name == "quotes" else pair_sets.forwards(split, 8)
        posts = [post for post in posts if not is_rebuttal(clean(post.text))]
        return posts, {post.id: {post.id} for post in posts}
    found = datasets.tweets_for("scorer") if name == "tweets" else datasets.split(name, split)
    return rng.sample(found.posts, len(found.posts)), found.qrels


@cache
def _records(name):
    if name == "forwards":
        return list(map(pair_sets.with_rebuttal, pair_sets.poynter()))
    return datasets.fact_checks(_ARCHIVES.get(name, name))


@cache
def _archive(name):
    if name == "forwards":
        return archives.build("forwards", _records(name), RANKER)
    return archives.whole(_ARCHIVES.get(name, name), RANKER)


def _rankings(name, split, posts):
    """The ids of each post's best candidates. They are kept between runs."""
    path = datasets.work_folder() / f"ranked-{name}-{split}-{len(posts)}.json"
    if not path.exists():
        results = archives.results_of(_archive(name), (Post(post.text) for post in posts), DEPTH)
        path.write_text(json.dumps([[m.fact_check.id for m in r.matches] for r in results]))
    return json.loads(path.read_text())


def _never_read(name):
    """The answers of the test split, which are not even read as wrong candidates."""
    if name == "forwards":
        return {row["id"] for row in pair_sets.poynter() if row["part"] == "test"}
    if _ARCHIVES.get(name, name) == "tweets":
        return held_out_articles()
    return {id for ids in datasets.split(name, "test").qrels.values() for id in ids}


def ranked_posts():
    for (name, split), (part, size) in _SPLITS.items():
        posts, qrels = _posts_and_qrels(name, split, random.Random(0))
        posts, by_id = posts[:size], {record.id: record for record in _records(name)}
        never_read = _never_read(name)
        for post, ranked in zip(posts, _rankings(name, split, posts), strict=True):
            answers = qrels[post.id] & by_id.keys()
            found = [id for id in ranked[: _LOWEST_PLACE.get(name)] if id in answers]
            if found or (answers and part == "dev"):
                answer = by_id[(found or sorted(answers))[0]]
                others = [by_id[id] for id in ranked if id not in answers and id not in never_read]
                its_part = part or twins.part_of(answer.id, _SHARES)
                yield Ranked(post.text, answer, others, bool(found), name, its_part)


def more_against_snopes():
    """2A has few posts, so more are put beside its fact-checks: their titles, and other tweets.

    A tweet's `answer` is the article that shows it, unless 2A has that article with its claim.
    """
    rng, never_read = random.Random(0), _never_read("2a")
    splits = (datasets.split("2a", part) for part in ("dev", "devtest", "test"))
    held = {id for split in splits for ids in split.qrels.values() for id in ids}
    by_id = {record.id: record for record in _records("2a")}
    by_title = {clean(record.title): record for record in by_id.values() if record.claim}
    articles, tweets = {r.id: r for r in _records("tweets")}, datasets.split("tweets", "train")
    found = []
    for post in tweets.posts:
        for id in sorted(tweets.qrels[post.id] & articles.keys() - held_out_articles())[:1]:
            found.append((post.text, by_title.get(clean(articles[id].title), articles[id])))
    titles = [(t, r) for t, r in by_title.items() if len(t.split()) >= 7 and not is_rebuttal(t)]
    found = [pair for pair in (*found, *rng.sample(titles, _TITLES)) if pair[1].id not in held]
    rankings = _rankings("2a", "more", [Post(text) for text, _ in found])
    for (text, answer), ranked in zip(found, rankings, strict=True):
        others = [by_id[id] for id in ranked if id != answer.id and id not in never_read]
        yield Ranked(text, answer, others[:2], answer.id in ranked[:3], "2a", "tune")
