"""A publisher's rating as words that the public can read."""

import re

# PolitiFact's pages and feeds still have the codes of its former names.
_CODES = {"pants fire": "Pants on fire", "barely true": "Mostly false"}


def rating_in_words(rating: str) -> str:
    """`mostly-true` and `MOSTLY_TRUE` give "Mostly true". A bare number has no words."""
    rating = rating.strip()
    if not re.search(r"[^\W\d_]", rating) or "://" in rating:
        return ""
    if not re.fullmatch(r"[A-Za-z]+(?:[_-][A-Za-z]+)*", rating):
        return rating
    words = re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", rating).lower()
    return _CODES.get(words, words.capitalize())
