"""Pairs that share nearly all their words, where it takes their meaning to tell the label."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

from dejacheck.text import frames
from dejacheck.text.language import language_of
from dejacheck.text.passages import sentences
from make_weights import dressing, wordnet_edits
from make_weights.verifier_examples import Example

_COUNTRIES = "Angola Belgium Cuba Denmark Egypt Fiji Georgia India Jordan Laos Mexico Oman Zambia"
_FILLERS = {
    "A": _COUNTRIES.split(),
    "FOLK": "students,tourists,pensioners,lorry drivers,farmers,nurses,hikers,traders".split(","),  # noqa: SIM905
    "THING": "tractors,laptops,vaccines,drones,blankets,solar panels,boats,phones".split(","),  # noqa: SIM905
    "FEE": "fee,surcharge,levy,deposit,daily rate,tax".split(","),  # noqa: SIM905
    "SUM": ["50 euros", "$2,000", "300 pounds", "8 million dollars", "900 rupees"],
    "SHARE": ["8%", "15 percent", "22%", "30 per cent", "60%"],
}
_NAMES = "Alder Brook Corvo Dalen Espa Fenwick Gorsk Hale Imber Jarrow Lund Moss Nerva Oster"
_PLACES = "airport market hospital bridge university museum port stadium park station"
_TIMES = ["", "", " from next year", " this summer", " in March", " from Monday"]
_QUESTIONS = [
    "Is it true that {}?", "Is it true that {}?", "is it true {}", "Is it really true that {}?",
    "Can you confirm that {}?", "True or false: {}?", "I heard that {}, is that right?",
    "¿Es verdad que {}?", "É verdade que {}?", "Est-il vrai que {} ?", "Stimmt es, dass {}?",
    "क्या यह सच है कि {}?", "هل صحيح أن {}؟", "Apakah benar {}?", "Правда ли, что {}?",
]  # fmt: skip
_FILLINGS, _SWAPS, _WORDINGS, _ASKED = 36, 1500, 4, 700


def _filled(lines, rng):
    words = {slot: rng.choice(choices) for slot, choices in _FILLERS.items()}
    words["B"] = rng.choice([name for name in _FILLERS["A"] if name != words["A"]])
    words["PLACE"] = f"the {rng.choice(_NAMES.split())} {rng.choice(_PLACES.split())}"
    time = rng.choice(_TIMES) if " will " in lines[0] else ""
    for line in lines:
        text = re.sub(r"\b[A-Z]+\b", lambda slot: words[slot[0]], line[2:])
        yield line[0], dressing.as_sentence(text[0].upper() + text[1:] + time)


def converses(rng):
    """Who pays whom can be said from either side, and a small word may change a sum's sense."""
    text = Path(__file__).with_name("written_converses.txt").read_text(encoding="utf-8")
    for block, _ in product(text.strip().split("\n\n")[1:], range(_FILLINGS)):
        found = defaultdict(list)
        for mark, line in _filled(block.split("\n"), rng):
            found[mark].append(line)
        first, second, third = rng.sample(found["="], 3)
        yield Example(first, second, "same", "converses", "tune")
        yield Example(third, first, "same", "converses", "tune")
        yield Example(
            *rng.sample([second, rng.choice(found["~"])], 2), "not same", "converses", "tune"
        )


def _is_plain_english(claim):
    """In a frame or a second sentence, a changed word would change nothing."""
    is_framed = re.search(r"\bthat [A-Z]", claim) or frames.framed_claims(claim)
    return language_of(claim) == "en" and len(sentences(claim)) == 1 and not is_framed


def swaps(examples, rng):
    """A claim with any other word of the kind in one place, and the same claim with a synonym."""
    claims = {x.claim for x in examples if not x.is_title and 30 < len(x.claim) < 110}
    claims = sorted(claim for claim in claims if _is_plain_english(claim))
    kinds = wordnet_edits.words_by_kind(claims)
    for claim in rng.sample(claims, _SWAPS):
        sibling = rng.random() < 0.35 and wordnet_edits.sibling(claim, rng)
        if other := sibling or wordnet_edits.stranger(claim, kinds, rng):
            same = wordnet_edits.synonym(claim, rng) or dressing.with_time(claim, rng)
            for text, label in ((other, "not same"), (same, "same")):
                yield Example(*rng.sample([text, claim], 2), label, "swaps", "tune")


def scopes(rng):
    """Words that narrow a claim make another one, whichever side has them. Other words do not."""
    text = Path(__file__).with_name("written_scopes.txt").read_text(encoding="utf-8")

    def worded(line, *, is_narrow):
        line = re.sub(r"\((.*?)\)", lambda found: found[1] * (rng.random() < 0.5), line)
        line = " ".join(re.sub(r"\[(.*?)\]", r"\1" * is_narrow, line).split()).replace(" .", ".")
        return line[0].upper() + line[1:].removesuffix("." * (rng.random() < 0.5))

    for line, _ in product(text.splitlines()[2:], range(_WORDINGS)):
        for ours, theirs in product((True, False), repeat=2):
            post, claim = worded(line, is_narrow=ours), worded(line, is_narrow=theirs)
            yield Example(post, claim, "same" if ours == theirs else "not same", "scopes", "tune")


def asked(examples, rng):
    """To ask about a claim is to make it, and so is to put another claim beside it."""
    plain = [x for x in examples if x.source == "written" and len(x.post) < 110]
    plain = [x for x in plain if x.label in {"same", "related"} and not x.is_title]
    plain = [x for x in plain if len(sentences(x.post)) == 1 and "?" not in x.post]
    for example in rng.sample(plain, _ASKED):
        question = rng.choice(_QUESTIONS[:7] if language_of(example.post) == "en" else _QUESTIONS)
        yield replace(example, post=question.format(example.post.rstrip(".!।")))
    for example, other in zip(*(rng.sample(plain, _ASKED // 2) for _ in range(2)), strict=True):
        own = example.group if example.label == "same" and rng.random() < 0.5 else example.post
        both = map(dressing.as_sentence, rng.sample([own, other.post], 2))
        yield replace(example, post=" ".join(both))
