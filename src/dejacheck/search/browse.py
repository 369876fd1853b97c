"""Listing fact-checks by their words and fields, with no ranking."""

import numpy as np

from dejacheck.index.reader import Index, Mask
from dejacheck.index.terms import hashed
from dejacheck.search.lexical import holders
from dejacheck.store.postings import Positions
from dejacheck.text.clean import clean
from dejacheck.text.spelling import one_spelling
from dejacheck.text.tokens import stem, words

_WORD_LIMIT, _LANGUAGES = 12, 12


def containing(index: Index, text: str) -> Mask:
    """The fact-checks whose claim, title or summary has every word of the text."""
    names = {
        p.index
        for p in index.system.recipe.lexical.values()
        if p.terms == "stems" and "claim" in p.fields
    }
    text = one_spelling(clean(text)) if index.system.recipe.prepare.spelling else clean(text)
    found = list(dict.fromkeys(words(text)))[:_WORD_LIMIT]
    mask = np.full(len(index.rows), bool(found and index.size))
    for word in found if mask.any() else ():
        forms = hashed(
            {stem(word, language) for language in list(index.languages)[:_LANGUAGES]}
            | {stem(word, ""), stem(word, "en")}
        )
        has = np.zeros(len(index.rows), bool)
        for name in names:
            has[holders(index, name, forms)] = True
        mask &= has
    return mask


def newest_first(index: Index, among: Mask) -> Positions:
    positions = np.flatnonzero(among)[::-1]
    return positions[np.argsort(-index.column("date")[positions], kind="stable")]
