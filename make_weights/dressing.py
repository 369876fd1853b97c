"""What may stand around a claim or a post without changing what it claims."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from dejacheck.text.language import language_of

# Frames that text/frames.py leaves in place, and some that it would take away.
_FRAMES = (
    "A viral message claims that {}|A widely forwarded note wrongly says that {}|"
    "The claim is that {}|Rumours are going around that {}|According to a chain message, {}|"
    "People are being told that {}|A clip doing the rounds among parents alleges that {}|"
    "Several readers asked us about a warning that {}|Claim: {}|It is being said that {}|"
    "This fact-check is about a hoax which says that {}|"
    "A fake notice in local groups states that {}|"
    "A screenshot of a news bulletin is shared with the claim that {}|{} That is what a post says.|"
    "There is a false belief that {}|A doctored circular gives the impression that {}"
)
_REBUTTALS = (
    "Officials said that this never happened.|Experts say otherwise.|It is not so.|"
    "The ministry called the message bogus.|Nothing of the kind has been announced.|"
    "Police asked people not to forward it.|Doctors disagree, and studies do not support it.|"
    "The same text went around years ago.|A spokesperson rejected the report.|"
    "We found nothing to back it up.|The pictures are old and from another country.|"
    "The authorities have issued no order of this kind and warned against rumours."
)
_TIMES = {
    "en": "today|this morning|just now|yesterday|last night|right now|this week|again|now",
    "es": "hoy|esta mañana|ayer|ahora mismo",
    "pt": "hoje|agora|ontem|nesta manhã",
    "fr": "aujourd'hui|ce matin|hier",
    "de": "heute|gerade eben|gestern",
    "id": "hari ini|kemarin|baru saja",
    "hi": "आज|अभी|कल रात",
    "ar": "اليوم|الآن|أمس",
}


@cache
def written_sentences():
    """The sentences of written_sentences.txt, as a list for each line, by the line's mark."""
    text = Path(__file__).with_name("written_sentences.txt").read_text(encoding="utf-8")
    found = defaultdict(list)
    for line in text.splitlines():
        if line and line[0] != "#":
            found[line[0]].append(line[2:].split("|"))
    return found


@cache
def _fillers():
    by_language = defaultdict(list)
    for line in written_sentences()["0"]:
        by_language[language_of(" ".join(line))] += map(as_sentence, line)
    return by_language


def as_sentence(text):
    return text if text.rstrip("\"'")[-1:] in ".!?।。" else f"{text}."


def wrapper(text, rng):
    """A chain letter's sentences in the text's language, with `{}` where the claim goes."""
    own = _fillers().get(language_of(text)) or _fillers()["en"]
    parts = rng.sample(own, min(len(own), rng.randint(1, 5)))
    parts.insert(rng.randint(0, len(parts)), "{}")
    return " ".join(parts)


def framed(claim, rng):
    first, _, rest = claim.partition(" ")
    start = first.lower() if first in {"A", "An", "The", "There", "This"} else first
    return rng.choice(_FRAMES.split("|")).format(as_sentence(f"{start} {rest}"))


def rebutted(claim, rebuttal, rng):
    """With its own `rebuttal`, or with one that would fit any claim."""
    return f"{as_sentence(claim)} {rebuttal or rng.choice(_REBUTTALS.split('|'))}"


def with_time(text, rng):
    word = rng.choice(_TIMES.get(language_of(text), _TIMES["en"]).split("|"))
    return f"{word.capitalize()}: {text}" if rng.random() < 0.3 else f"{text.rstrip('.!')} {word}"


@cache
def _stances():
    text = Path(__file__).with_name("written_stances.txt").read_text(encoding="utf-8")
    found = defaultdict(list)
    for line in text.splitlines():
        if line[0] != "#":
            found[line[0], line[2:4]] += line[5:].split("|")
    return found


def denials():
    """The sentences that deny whatever stands before them."""
    templates = [each for (mark, _), own in _stances().items() if mark == "-" for each in own]
    return [each.removeprefix("{} ") for each in templates if each.startswith("{} ")]


def with_stance(post, rng, *, believes):
    """With words that deny it, or that only sound as if they did."""
    mark = "=" if believes else "-"
    template = rng.choice(_stances().get((mark, language_of(post))) or _stances()[mark, "en"])
    goes_on = re.search(r"\{\}(,| [a-z])", template)
    return template.format(post.rstrip(".!") if goes_on else as_sentence(post))


def fronted(claim):
    """ "In Lima, prices rose" for "Prices rose in Lima". None if it has no such ending."""
    found = re.fullmatch(r"([^.,]+) ((?:in|during|after|because of|due to) [^.,]{3,35})\.?", claim)
    return found and f"{found[2][0].upper()}{found[2][1:]}, {found[1]}"
