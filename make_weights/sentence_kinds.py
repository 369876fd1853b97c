"""The examples that teach the verifier which sentences make no claim, and which are lures."""

import random
from functools import cache

from benchmarks import datasets, pair_sets, translations
from dejacheck.research.evaluation import twins
from dejacheck.text.clean import clean
from dejacheck.text.facts import split_signature
from dejacheck.text.passages import sentences
from make_weights import dressing, edits, made_pairs, public_pairs

_SHARES = {"train": 17, "dev": 3}


def _claims(rng):
    """Texts that state something, in many languages."""
    split = datasets.split("multilingual", "tune")
    found = [post.extra["claim"] for post in rng.sample(split.posts, 1200)]
    found += rng.sample([row["claim"] for row in pair_sets.poynter() if row["part"] == "tune"], 700)
    found += [post.text for post in datasets.split("2b", "train").posts]
    found += [row["a"] for row in rng.sample(public_pairs.usable("stsb-multi"), 400)]
    news = [text for r in translations.parallel() if r.part == "tune" for text in r.texts.values()]
    found += rng.sample(news, 500)
    found += [fullest for fullest, _ in _sentences_of_posts()]
    found += [claim for claim, *_ in made_pairs.written_blocks()]
    return [text for text in map(clean, found) if len(text) > 15]


@cache
def _sentences_of_posts():
    """Of real posts: the sentence with most of its claim's words, and others with none of them."""
    rng, found = random.Random(0), []
    for name, part in (("multilingual", "tune"), ("2a", "train")):
        split, records = datasets.split(name, part), {r.id: r for r in datasets.fact_checks(name)}
        for post in rng.sample(split.posts, min(1800, len(split.posts))):
            own = [records[id].claim for id in sorted(split.qrels[post.id]) if id in records]
            wanted = {word for word in " ".join(own[:1]).lower().split() if len(word) > 3}
            parts = sentences(split_signature(clean(post.text))[0]) or [""]
            ranked = sorted({(len(wanted & set(x.lower().split())), x[:300]) for x in parts})
            others = [text for shared, text in ranked if not shared and len(text.split()) > 3]
            if ranked[-1][0] >= 2:
                found.append((ranked[-1][1], rng.sample(others, min(3, len(others)))))
    return found


def sentence_examples():
    """Each is a text, its mark in written_sentences.txt, and its part.

    A real claim's mark is -, and that of another sentence of its post is `beside`.
    """
    rng, found = random.Random(0), []
    for mark, lines in dressing.written_sentences().items():
        for line in lines:
            parts = {text: twins.part_of(text, _SHARES) for text in line}
            for text, part in parts.items():
                texts = {text, text.rstrip(".!?").lower(), edits.retyped(text, rng)}
                others = [other for other, its in parts.items() if its == part and other != text]
                if mark == "0" and others:
                    for joint in (", ", " and " if text.isascii() else " "):
                        texts.add(f"{text.rstrip('.!?')}{joint}{rng.choice(others)}")
                found += [(clean(each), mark, part) for each in sorted(texts)]
                if mark == "$":
                    found += [(each, "$ part", part) for each in sentences(text)]
    for text in dressing.denials():
        found.append((text, "+", twins.part_of(text, _SHARES)))
    for fullest, others in _sentences_of_posts():
        found += [(text, "beside", twins.part_of(clean(fullest), _SHARES)) for text in others]
    fillers = [text for text, mark, part in found if (mark, part) == ("0", "train")]
    for claim in _claims(rng):
        found.append((claim, "-", twins.part_of(claim, _SHARES)))
        # A plea to share and a short claim are often typed as one sentence.
        if len(claim) < 70 and rng.random() < 0.6:
            both = rng.sample([claim.rstrip("."), rng.choice(fillers).rstrip(".!?")], 2)
            found.append((rng.choice([", ", ": ", " "]).join(both), "-", found[-1][2]))
    return found
