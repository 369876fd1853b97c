"""Pairs that share nearly all their words, where it takes their meaning to tell the label."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

from dejacheck.text import frames
from dejacheck.text.language import language_of
from dejacheck.text.passages import sentences
from make_weights import dressing, edits, wordnet_edits
from make_weights.verifier_examples import Example

_COUNTRIES = "Angola,Belgium,Cuba,Denmark,Egypt,Fiji,Georgia,India,Jordan,Laos,Mexico,Oman,Zambia"
_NAMES = "Alder Brook Corvo Dalen Espa Fenwick Gorsk Hale Imber Jarrow Lund Moss Nerva Oster"


def _named(pattern, kinds):
    return ",".join(pattern.format(*each) for each in product(_NAMES.split(), kinds.split()))


# A comma parts the values of a slot, and a slash the wordings of one value.
_FILLERS = {
    "A": _COUNTRIES,
    "PLACE": _named("the {} {}", "airport market hospital bridge university museum port stadium"),
    "ASSET": _named("{} {}", "mine refinery railway island pipeline shipyard forest airfield"),
    "PERSON": _named("{1} {0}", "Senator Minister Governor Mayor Judge"),
    "FOLK": "students,tourists,pensioners,lorry drivers,farmers,nurses,hikers,traders",
    "THING": "tractors,laptops,vaccines,drones,blankets,solar panels,boats,phones",
    "FEE": "fee,surcharge,levy,deposit,daily rate,tax",
    "SUM": "50 euros/€50,$2000/2000 dollars,300 pounds/£300,900 rupees/Rs 900,"
    "8 million dollars/$8 million/$8m,45 million euros/€45 million,"
    "2 billion dollars/$2 billion/$2bn",
    "SHARE": "8%/8 percent,15%/15 percent,22%/22 per cent,30%/30 per cent,60%,3.4%/3.4 percent,"
    "7.9%/7.9 per cent",
    "PART": "half/50%,a quarter/25%/one in four,a third/one in three,a fifth/20%/one in five,"
    "three quarters/75%,a tenth/10%/one in ten",
    "RATE": "unemployment/joblessness/the jobless rate,inflation/the rate of inflation,"
    "poverty/the poverty rate,illiteracy/the illiteracy rate,turnout/voter participation,"
    "obesity/the obesity rate,growth/economic growth/GDP growth,youth unemployment",
    "YEAR": "2009,2014,2018,2021,2023,2024",
    "SPAN": "10 years/a decade/ten years,20 years/two decades,50 years/half a century,40 years",
    "BILL": "the pension bill/the bill on pensions,the smoking ban/the ban on smoking,"
    "the sugar tax/the tax on sugar,aid for veterans/help for veterans,the budget,"
    "a higher minimum wage/raising the minimum wage",
}
_TIMES = ["", "", " from next year", " this summer", " in March", " from Monday"]
_QUESTIONS = [
    "Is it true that {}?", "Is it true that {}?", "is it true {}", "Is it really true that {}?",
    "Can you confirm that {}?", "True or false: {}?", "I heard that {}, is that right?",
    "¿Es verdad que {}?", "É verdade que {}?", "Est-il vrai que {} ?", "Stimmt es, dass {}?",
    "क्या यह सच है कि {}?", "هل صحيح أن {}؟", "Apakah benar {}?", "Правда ли, что {}?",
]  # fmt: skip
_FILLINGS, _SWAPS, _WORDINGS, _ASKED = 26, 1500, 4, 700


def _values(rng):
    values = {}
    for slot, choices in _FILLERS.items():
        values[slot], values[f"{slot}2"], last = rng.sample(choices.split(","), 3)
        if slot == "A":
            values["B"] = last
    return values


def _blocks():
    text = Path(__file__).with_name("written_converses.txt").read_text(encoding="utf-8")
    return [block.split("\n") for block in text.strip().split("\n\n")[1:]]


def _filled(lines, values, rng):
    """A block's lines under their marks."""
    found = defaultdict(list)
    time = rng.choice(_TIMES) if " will " in lines[0] else ""

    def wording(slot):
        return rng.choice(values.get(slot[0], slot[0]).split("/"))

    for line in lines:
        text = re.sub(r"\b[A-Z]+2?\b", wording, line[2:])
        found[line[0]].append(dressing.as_sentence(text[0].upper() + text[1:] + time))
    return found


def converses(rng, having=""):
    """Who pays whom can be said from either side, and a small word may change a sum's sense.

    Only the blocks whose first line is `having` this word are filled.
    """
    for block, _ in product((x for x in _blocks() if having in x[0]), range(_FILLINGS)):
        found = _filled(block, _values(rng), rng)
        first, second, third = rng.sample(found["="], 3)
        pairs = [(first, second, "same"), (third, first, "same")]
        pairs.append((*rng.sample([second, rng.choice(found["~"])], 2), "not same"))
        if len(found["~"]) > 2:
            pairs.append((*rng.sample([third, rng.choice(found["~"])], 2), "not same"))
        if found["-"]:
            pairs.append((rng.choice(found["-"]), first, "denies"))
        yield from (Example(*pair, "converses", "tune") for pair in pairs)


def side_by_side(rng):
    """A second claim about the same place or person neither denies the first nor changes it."""
    blocks = _blocks()
    for block, _ in product(blocks, range(_FILLINGS // 2)):
        values = _values(rng)
        slot = re.search(r"\b(A|PLACE|PERSON)\b", block[0])[0]
        other = rng.choice([x for x in blocks if x != block and re.search(rf"\b{slot}\b", x[0])])
        beside = _filled(other, _values(rng) | {slot: values[slot]}, rng)
        found = _filled(block, values, rng)
        claim = rng.choice(found["="])
        for own, label in ((claim, "same"), (rng.choice(found["="]), "same"), (None, "not same")):
            both = [own or rng.choice(found["~"]), rng.choice(beside["="])]
            yield Example(" ".join(rng.sample(both, 2)), claim, label, "converses", "tune")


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


def swaps_across(examples, rng):
    """The same for a claim beside its translation, where no word is shared."""
    found = [x for x in examples if x.source in {"written", "translated"} and x.label == "same"]
    found = [x for x in found if not x.is_title and len(x.claim) < 130 and len(x.post) < 200]
    found = [x for x in found if _is_plain_english(x.claim) and language_of(x.post) != "en"]
    for example in rng.sample(found, min(len(found), _SWAPS)):
        number = edits.number(example.claim, example.post, [], rng)
        if other := number or wordnet_edits.sibling(example.claim, rng):
            same = wordnet_edits.synonym(example.claim, rng) or example.claim
            for text, label in ((other, "not same"), (same, "same")):
                yield Example(example.post, text, label, "swaps", "tune")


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
