"""Replacing one English word by its opposite, by another of its kind, or by a synonym.

Each gives the edited text, or None where the text has nothing to edit. Only a word that `other`
has too is replaced. Words are taken in their commonest sense, so some edits are clumsy.
"""

import random
import re
from collections import defaultdict
from functools import cache

from dejacheck.research.papers.simba.wordnet import reader

_WORD = re.compile(r"(?<![\w'-])[a-z]{3,}(?![\w'-])")
_AUXILIARY = re.compile(
    r"\b(is|are|was|were|will|would|can|could|should|must|(?:has|have|had)(?= \w+(?:ed|en)\b))\b"
    r"(?! not\b| no\b| never\b|')"
)
_NEGATION = re.compile(r"(?<=\w) (?:not|never)\b(?! only)|(?<=is|re|as|ld|ve)n't")
_LIGHT = {"have", "be", "do", "make", "get", "take", "say", "go", "come", "still", "just", "even"}
# The reader names WordNet's broad kinds by number: animals, artifacts, the body, food and people,
_THINGS = {f"file{number}" for number in (5, 6, 8, 13, 18)}
# and then natural objects, plants, substances, and verbs of contact, possession and social life.
_TANGIBLE = _THINGS | {f"file{number}" for number in (17, 20, 27, 35, 40, 41)}


@cache
def _commonest(word):
    """The lemma of its commonest sense, or None for a word that WordNet has seldom seen."""
    wordnet = reader()
    bases = {(wordnet.morphy(word, kind), kind) for kind in "nvar"}
    lemmas = [
        x for base, kind in sorted(bases, key=str) if base for x in wordnet.lemmas(base, kind)
    ]
    best = max(lemmas, key=lambda lemma: lemma.count(), default=None)
    return best if best and best.count() and best.name() not in _LIGHT else None


def _inflected(new, word, base):
    """`new` with the regular ending that `word` has after its `base`."""
    new = new.replace("_", " ")
    if word == base:
        return new
    if " " in new:
        return None
    if word.endswith("ing"):
        return re.sub("e$", "", new) + "ing"
    if word.endswith("s"):
        return re.sub("(?<=[^aeiou])y$", "ie", new) + ("es" if new.endswith(("s", "h")) else "s")
    if _commonest(word).synset().pos() == "v":
        return re.sub("e$", "", re.sub("(?<=[^aeiou])y$", "i", new)) + "ed"
    return None


@cache
def _opposites(word):
    lemma = _commonest(word)
    senses = reader().lemmas(lemma.name(), lemma.synset().pos().replace("s", "a"))[:2]
    found = [other for sense in (lemma, *senses) for other in sense.antonyms()]
    heads = [x for head in lemma.synset().similar_tos()[:1] for x in head.lemmas()]
    return [x.name() for x in found or [other for head in heads for other in head.antonyms()]]


@cache
def _siblings(word):
    own = _commonest(word).synset()
    if own.lexname() not in _THINGS:
        return []
    others = (kind for parent in own.hypernyms() for kind in parent.hyponyms() if kind != own)
    return sorted(x.name() for kind in others if (x := kind.lemmas()[0]).count() > 1)


@cache
def _synonyms(word):
    lemma = _commonest(word)
    others = (other for other in lemma.synset().lemmas() if other.name() != lemma.name())
    return [
        x.name() for x in others if (its := _commonest(x.name())) and its.synset() == x.synset()
    ]


def _replaced(text, other, choices, rng):
    found = [
        (word, new)
        for word in dict.fromkeys(_WORD.findall(text))
        if word in other and _commonest(word) and choices(word)
        if (new := _inflected(rng.choice(choices(word)), word, _commonest(word).name()))
        if new not in text
    ]
    if not found:
        return None
    word, new = rng.choice(found)
    return re.sub(rf"\b{word}\b", new, text)


def opposite(text, other, stock, rng):
    return _replaced(text, other, _opposites, rng)


def sibling(text, rng):
    return _replaced(text, text, _siblings, rng)


def words_by_kind(texts):
    """Their nouns and verbs under WordNet's broad kinds, such as food."""
    found = defaultdict(list)
    for word in sorted({word for text in texts for word in _WORD.findall(text)}):
        if (lemma := _commonest(word)) and lemma.synset().pos() in "nv":
            found[lemma.synset().lexname()].append(lemma)
    return found


def stranger(text, kinds, rng):
    """By a word of the same broad kind that is not near it in meaning."""

    def strangers(word):
        own = _commonest(word).synset()
        if own.lexname() not in _TANGIBLE:
            return []
        others = kinds[own.lexname()]
        drawn = random.Random(word + text).sample(others, min(4, len(others)))
        return [x.name() for x in drawn if (own.path_similarity(x.synset()) or 0) < 0.25]

    return _replaced(text, text, strangers, rng)


def synonym(text, rng):
    return _replaced(text, text, _synonyms, rng)


def negation(text, other, stock, rng):
    """A negation is taken out, or one is put before a verb."""
    if _NEGATION.search(text):
        return _NEGATION.sub("", text, count=1)
    spots = [(found.span(), f"{found[0]} not") for found in _AUXILIARY.finditer(text)]
    for found in _WORD.finditer(text):
        lemma, before = _commonest(found[0]), text[: found.start()].split()[-1:]
        is_past = lemma and lemma.synset().pos() == "v" and found[0].endswith("ed")
        if is_past and before and (before[0].istitle() or before[0] in {"he", "she", "they", "it"}):
            spots.append((found.span(), f"{rng.choice(['did not', 'didn`t'])} {lemma.name()}"))
    if not spots:
        return None
    (start, end), new = rng.choice(spots)
    return text[:start] + new.replace("`", "'") + text[end:]
