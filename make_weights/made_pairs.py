"""The verifier's made examples: written by a model, or edited by rule.

Each kind of dressing is put on pairs of every label, so that it tells nothing of the label.
"""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from benchmarks import altered, pair_sets, translations
from dejacheck.research.evaluation import twins
from dejacheck.text import frames
from dejacheck.text.clean import clean
from dejacheck.text.facts import split_signature
from dejacheck.text.language import language_of
from dejacheck.text.passages import sentences
from make_weights import dressing, edits, public_pairs, wordnet_edits
from make_weights.verifier_examples import Example

_RELATIONS = {"=": "same", "~": "related", "-": "denies"}
_WRITTEN_SHARES = {"tune": 16, "train": 2, "dev": 2}
# Each kind of edit, with the label that it gives and how often it is tried first.
_EDITS = [
    (edits.entity, "edited", 3), (edits.number, "edited", 4), (edits.date, "edited", 2),
    (edits.roles, "edited", 1), (edits.predicate, "related", 0.5),
]  # fmt: skip
_ENGLISH_EDITS = [
    (wordnet_edits.opposite, "contradicts", 3),
    (wordnet_edits.negation, "contradicts", 1.5),
]


def changed(text, other, stock, rng):
    """The text with one edit that `other` does not survive, and its label. None if none applies."""
    language = language_of(text)
    kinds = _EDITS + _ENGLISH_EDITS * (language == "en")
    if len(sentences(text)) > 1:  # A negation might land in a sentence beside the claim.
        kinds = [kind for kind in kinds if kind[0] is not wordnet_edits.negation]
    for edit, label, _ in sorted(kinds, key=lambda kind: rng.expovariate(kind[2])):
        if (new := edit(text, other, stock[language] or [text], rng)) and new != text:
            return new, label
    return None


def dressed(example, rng, rebuttal=""):
    """With one thing around the post, and perhaps one around the claim."""
    post, claim, kind = example.post, example.claim, rng.randrange(7)
    if kind == 0:
        post = dressing.wrapper(post, rng).format(dressing.as_sentence(post))
    elif kind == 1:
        post = dressing.with_time(post, rng)
    elif kind == 2 and example.label not in {"denies", "rebuts"}:
        post = dressing.with_stance(post, rng, believes=True)
    elif kind == 3 and example.label not in {"denies", "rebuts"}:
        post = edits.with_chatter(post, rng)
    if not example.is_title and language_of(claim) == "en":
        if rng.random() < 0.06:
            claim = dressing.with_time(claim, rng)
        if rng.random() < 0.3:
            claim = dressing.framed(claim, rng)
        if rng.random() < 0.35:
            claim = dressing.rebutted(claim, rebuttal * (rng.random() < 0.7), rng)
    return replace(example, post=edits.retyped(post, rng), claim=claim)


def written_blocks():
    text = Path(__file__).with_name("written_pairs.txt").read_text(encoding="utf-8")
    return [block.split("\n") for block in text.strip().split("\n\n")[1:]]


def written(rng):
    """Each block of written_pairs.txt, with its lines on both sides."""
    for claim, *lines, title in written_blocks():
        part = twins.part_of(claim, _WRITTEN_SHARES)
        posts = [(line[2:], _RELATIONS[line[0]]) for line in lines]
        same, denials = ([post for post, its in posts if its == x] for x in ("same", "denies"))
        plain = [Example(post, claim, label, "written", part, group=claim) for post, label in posts]
        first = plain[0]
        yield from plain
        rebuttal = dressing.as_sentence(denials[0]) if denials else ""
        yield from (dressed(example, rng, rebuttal) for example in plain)
        for example in rng.sample([x for x in plain if x.label != "denies"], 3):
            yield replace(example, post=claim, claim=example.post)
        for example in rng.sample([x for x in plain if x.post != same[-1]], 3):
            yield replace(example, claim=same[-1])
        # A near miss is as often the claim as the post, and both may be in any language.
        for example in rng.sample([x for x in plain if x.label != "denies"], 3):
            if others := [post for post in same if post != example.post]:
                yield replace(example, post=rng.choice(others), claim=example.post)
        for example in rng.sample([replace(first, post=claim, label="same"), *plain], 5):
            yield replace(example, claim=title[2:], is_title=True)
        yield replace(first, post=title[2:], label="denies")
        yield replace(first, post=edits.denied(rng.choice(same), rng), label="denies")
        # A claim may be worded as a denial, and the rumour then denies it.
        yield from (replace(first, post=claim, claim=x, label="rebuts") for x in denials[:1])


def _stock(texts):
    found = defaultdict(list)
    for text in texts:
        found[language_of(text)].append(text)
    return found


def edited_real(real, rng):
    """Real posts against edits of their claims, and the reverse, and dressed up."""
    right = [example for example in real if example.label == "right"]
    stock = _stock(example.claim for example in right)
    for example in rng.sample(right, 2300):
        own = replace(example, source="real, edited", group="")
        post = split_signature(own.post)[0]
        if rng.random() < 0.12:
            yield replace(own, post=edits.denied(post, rng), label="denies")
        elif not own.is_title and rng.random() < 0.7:
            if found := changed(own.claim, post, stock, rng):
                yield replace(own, claim=found[0], label=found[1])
        elif found := changed(post, own.claim, stock, rng):
            yield replace(own, post=found[0] + own.post[len(post) :], label=found[1])
    for example in rng.sample([each for each in real if len(each.post) < 250], 600):
        yield replace(dressed(example, rng), source="real, dressed", group="")


def claims(real, rng):
    """Real claims in any language against themselves: reworded, edited, denied or cut short."""
    rows = [row for row in pair_sets.poynter() if row["part"] != "test"]
    found = [(clean(row["claim"]), row["part"], clean(row["explanation"] or "")) for row in rows]
    found = rng.sample([each for each in found if 30 < len(each[0]) < 150], 800)
    others = [x for x in real if x.label == "right" and not x.is_title and 30 < len(x.claim) < 150]
    found += [(example.claim, example.part, "") for example in rng.sample(others, 600)]
    stock = _stock(claim for claim, _, _ in found)
    for claim, part, explanation in found:
        post, is_english = (frames.framed_claims(claim) or [claim])[0], language_of(claim) == "en"
        reworded = (is_english and wordnet_edits.synonym(post, rng)) or post
        rebuttal = next((x for x in sentences(explanation) if "claim" not in x.lower()), "")[:200]
        posts = [(reworded, "same"), changed(reworded, claim, stock, rng)]
        posts += [(edits.denied(post, rng), "denies")] * (rng.random() < 0.25)
        start = " ".join(post.split()[: len(post.split()) // 3])
        fragment = rng.choice([start, altered.fragment(post, rng)])
        posts += [(fragment, "wrong")] * (rng.random() < 0.1)
        for text, label in filter(None, posts):
            if text:
                yield dressed(Example(text, claim, label, "claims", part), rng, rebuttal)
        if rebuttal and rng.random() < 0.6:
            field = dressing.rebutted(claim, rebuttal, rng) if rng.random() < 0.6 else claim
            yield Example(rebuttal, field, "rebuts", "rebuttals", part)
    for (claim, part, _), (other, its_part, _) in pairwise(found[:300]):
        if part == its_part:
            yield _in_one_wrapper(claim, other, part, rng)


def _in_one_wrapper(claim, other, part, rng):
    wrapper = dressing.wrapper(claim, rng)
    claim, other = map(dressing.as_sentence, (claim, other))
    post, field, label = rng.choice([
        (wrapper.format(other), wrapper.format(claim), "wrong"),
        (wrapper.format(""), wrapper.format(claim), "wrong"),
        (claim, wrapper.format(claim), "same"),
        (" ".join(rng.sample([claim, other], 2)), claim, "same"),
    ])  # fmt: skip
    return Example(post, field, label, "wrappers", part)


def stances(examples, rng):
    """Pairs that make one claim: denied, believed in doubting words, or in another order."""
    same = [x for x in examples if x.label in {"same", "right"} and len(x.post) < 140]
    same = [x for x in same if x.source in {"written", "multilingual", "emergent", "translated"}]
    for example in rng.sample(same, 1100):
        post = example.claim if rng.random() < 0.35 and not example.is_title else example.post
        for label in ("same", "denies"):
            worded = dressing.with_stance(post, rng, believes=label == "same")
            yield replace(example, post=worded, label=label, source="stances", group="")
    plain = {x.claim: x for x in examples if not x.is_title and dressing.fronted(x.claim)}
    for example in rng.sample(list(plain.values()), 400):
        post = dressing.fronted(example.claim)
        yield replace(example, post=post, label="same", source="stances", group="")


def translated(rng):
    """A text in another language against its English, as it is and edited."""
    found = []
    news = [row for row in translations.parallel() if 40 < len(row.texts["en"]) < 200]
    posts = [row for row in translations.xclaim() if 40 < len(row.texts["en"]) < 130]
    for row in [*news, *rng.sample(news, len(news) // 2), *rng.sample(posts, 450)]:
        if row.part != "test" and (languages := sorted(row.texts.keys() - {"en", "pl"})):
            english = clean(row.texts["en"])
            found.append((clean(row.texts[rng.choice(languages)]), english, english, row.part))
    rows = [row for row in public_pairs.usable("stsb-multi") if row["score"] >= 4.6]
    originals = {row["group"]: row["a"] for row in rows if row["lang_a"] == "en"}
    for row in rng.sample([row for row in rows if row["group"] in originals], 500):
        part = twins.part_of(row["group"], public_pairs.SHARES)
        found.append((clean(row["a"]), clean(row["b"]), originals[row["group"]], part))
    stock = _stock(english for _, english, _, _ in found)
    for other, english, original, part in found:
        # A synonym on both sides keeps a clumsy word from being the sign of an edit.
        english = (rng.random() < 0.4 and wordnet_edits.synonym(english, rng)) or english
        if edit := changed(english, original, stock, rng):
            is_post = rng.random() < 0.65
            for text, label in ((english, "same"), edit):
                texts = (other, text) if is_post else (text, other)
                yield Example(*texts, label, "translated", part)


def between_posts(ranked_posts, real, rng):
    """For grouping: a post against a shorter one, about its own claim or a near one."""
    texts = {example.group: example.post for example in real if example.label == "right"}
    ranked_posts = [r for r in ranked_posts if r.post in texts and r.source != "forwards"]
    posts, found = defaultdict(list), {"right": {}, "wrong": {}}
    for ranked in ranked_posts:
        posts[ranked.answer.id, ranked.part].append(texts[ranked.post])
    for ranked in ranked_posts:
        own = texts[ranked.post]
        near = [(record, "wrong") for record in ranked.others[1:4]]
        for record, label in [(ranked.answer, "right"), *near]:
            others = [post for post in posts[record.id, ranked.part] if _key(post) != _key(own)]
            if others:
                short, long = sorted((own, rng.choice(others)), key=lambda text: (len(text), text))
                found[label][short] = Example(long, short, label, "posts", ranked.part)
    for pairs in found.values():
        yield from rng.sample(list(pairs.values()), min(len(pairs), 450))


def _key(text):
    return re.sub(r"\W", "", text.casefold())[:60]
