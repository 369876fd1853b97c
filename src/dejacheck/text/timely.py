"""Whether a claim is tied to the day on which it is made, as "Schools are closed tomorrow" is."""

import re

from dejacheck.text.lexicon import folded_phrase, phrase_list

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
# For how many days a fact-check answers a claim about "tomorrow", and one about "Monday".
_DAYS = {"day": 2, "week": 7}


def days_it_holds(claim: str, language: str) -> int | None:
    """None for a timeless claim, or one that gives its year."""
    if _YEAR.search(claim):
        return None
    folded = folded_phrase(claim)
    for phrase in phrase_list("timely", "not_timely"):
        folded = folded.replace(phrase, " ")
    if any(word in folded for word in phrase_list("timely", "by_language", language)):
        return _DAYS["day"]
    for span, days in _DAYS.items():
        if any(phrase in folded for phrase in phrase_list("timely", span)):
            return days
    return None
