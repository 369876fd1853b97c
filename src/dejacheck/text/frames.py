"""Finding the claims in a fact-checker's words: "A post falsely claims that X. Officials deny it."

The words before X are its frame, and the sentences that answer it are its rebuttal.
"""

from functools import cache
from itertools import takewhile

import regex

from dejacheck.text.lexicon import folded_phrase, negations, phrase_list, word_list
from dejacheck.text.passages import sentences
from dejacheck.text.tokens import fold, words

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_LABEL = regex.compile(r"(?:the )?(?:fact|truth|verdict|rating|reality)s? ?:", regex.IGNORECASE)
_CLOSING_VERDICT = regex.compile(
    r",? (?:is|are|was|has been) (?:\w+ly )?"
    r"(?:false|fake|untrue|not true|misleading|incorrect|baseless|a hoax|debunked)\W*$"
)
_JUDGING = regex.compile(
    r"\b(?:falsely|wrongly|incorrectly|misleadingly|falsamente|erroneamente|à tort|faussement"
    r"|fälschlich(?:erweise)?) ",
    regex.IGNORECASE,
)
# What is left of a sentence without its frame must have this many words.
_FEWEST_WORDS = 3
_CONTINUING = {"it", "they"}
# What follows "claims" in "claims to show" or "the claim is old" is not the claim.
_NOT_A_CLAUSE = {
    "about", "against", "are", "by", "for", "from", "has", "have", "in", "is", "made", "of", "on",
    "to", "was", "were", "de", "sobre", "es", "é", "est",
}  # fmt: skip


def framed_claims(text: str) -> list[str]:
    """The claims that a cleaned text reports as someone else's, without their frames.

    Its other sentences are the fact-checker's own, and so is all from its rebuttal on.
    """
    found: list[str] = []
    for place, sentence in enumerate(_outside_quotes(sentences(text))):
        if found and is_rebuttal(sentence):
            break
        if claim := _without_frame(sentence, is_first=not found):
            found.append(claim)
        elif place == 0 and _reports_a_claim(sentence):
            found.append(_without_judgement(sentence))
    return found


def opens_with_its_claim(text: str) -> bool:
    """Whether a claim field starts with the bare claim, and not with a frame or a correction.

    A text that later says "falsely claims" is about the claim, and may start with the truth.
    """
    first, *_ = _outside_quotes(sentences(text)) or [""]
    if _without_frame(first, is_first=True) or _reports_a_claim(first):
        return False
    if not framed_claims(text):
        return True
    is_negated = not negations("en").isdisjoint(map(fold, words(first)))
    return not (is_negated or is_rebuttal(first) or _without_judgement(text) != text)


def before_rebuttal(text: str) -> list[str]:
    """The first sentence of a cleaned text, and those up to one that answers it."""
    first, *others = _outside_quotes(sentences(text)) or [""]
    return [first, *takewhile(lambda sentence: not is_rebuttal(sentence), others)]


def is_rebuttal(sentence: str) -> bool:
    """Whether it has words with which a claim is answered, such as "no evidence"."""
    folded = folded_phrase(sentence)
    has_cue = any(cue in folded for cue in phrase_list("frames", "rebutting"))
    return has_cue or bool(_LABEL.match(sentence))


def _outside_quotes(parts: list[str]) -> list[str]:
    """A quotation of several sentences stays in one piece, if it is ever closed."""
    joined: list[str] = []
    for place, part in enumerate(parts):
        is_open = bool(joined) and joined[-1].count('"') % 2 == 1
        if is_open and any('"' in later for later in parts[place:]):
            joined[-1] += f" {part}"
        else:
            joined.append(part)
    return joined


def _frame_words(*names: str) -> frozenset[str]:
    return frozenset().union(*(word_list("frames", name) for name in names))


@cache
def _all_frame_words() -> frozenset[str]:
    return _frame_words("carriers", "claiming", "saying", "conjunctions", "others")


def _without_frame(sentence: str, *, is_first: bool) -> str:
    """Empty if it has no frame. A frame names nobody, since who said it may be the claim."""
    tokens = list(_WORD.finditer(sentence))
    folded = (fold(token[0]) for token in tokens)
    head = list(takewhile(lambda word: word.isdigit() or word in _all_frame_words(), folded))
    verbs = _frame_words("claiming", "saying")
    places = [place for place, word in enumerate(head) if word in verbs]
    if not places:
        return ""
    conjunctions = word_list("frames", "conjunctions")
    after = [at for at in range(places[0], len(head)) if head[at] in conjunctions]
    end = after[0] if after else places[0]
    while end + 1 < len(head) and head[end + 1] in verbs:  # "A claim that says"
        end += 1
    rest = sentence[tokens[end].end() :]
    is_introduced = bool(after) or rest.lstrip().startswith(":")
    has_subject = (
        not word_list("frames", "carriers").isdisjoint(head[: places[0]])
        or (is_introduced and head[places[0]] in word_list("frames", "claiming"))
        or (not is_first and head[0] in _CONTINUING)
    )
    rest = _CLOSING_VERDICT.sub("", rest.lstrip(" ,:'"))
    if not has_subject or len(words(rest)) < _FEWEST_WORDS:
        return ""
    if not is_introduced and rest.partition(" ")[0] in _NOT_A_CLAUSE:
        return ""
    return str(rest[0].upper() + rest[1:])


def _reports_a_claim(sentence: str) -> bool:
    """As "A video of a crowd is shared with the claim that it is in Lima" does."""
    folded = set(map(fold, words(sentence)))
    return all(folded & word_list("frames", name) for name in ("carriers", "claiming"))


def _without_judgement(sentence: str) -> str:
    return str(_JUDGING.sub("", sentence))
