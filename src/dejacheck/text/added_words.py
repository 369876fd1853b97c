"""Which words one reading of a picture or a recording has, that another lacks."""

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from dejacheck.text.tokens import fold, words

_MISREAD, _SHORT = 0.75, 5


def added_words(text: str, known: str) -> list[str]:
    """A long word may be misread by a letter, or joined to the next. A number must be exact."""
    theirs = [fold(word) for word in words(known)]
    exact, joined = set(theirs), "".join(theirs)

    def is_known(word: str) -> bool:
        if word in exact or len(word) < _SHORT or any(map(str.isdigit, word)):
            return word in exact
        scorer = Levenshtein.normalized_similarity
        return word in joined or bool(
            process.extractOne(word, theirs, scorer=scorer, score_cutoff=_MISREAD)
        )

    return [word for word in words(text) if not is_known(fold(word))]
