"""What single words mean for matching: stop words, negations, chatter and ratings."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from dejacheck.text.passages import sentences
from dejacheck.text.spelling import one_spelling
from dejacheck.text.tokens import fold, words

COMMON_RATINGS = ("false", "misleading", "true", "other")
_RATING_LABEL = re.compile(
    r"^\W*(?:(?:our )?(?:rating|verdict|ruling)|conclusion|result|fact[ -]?check|veredi[c]?to|"
    r"kesimpulan|निष्कर्ष) ?: ?",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[:：.。।!;|(\[\])\n]| [-–—/] |[–—]")
_SHOUTED = re.compile(r"[A-ZÀ-ÞİĞŞŁ ]{4,}(?= [A-ZÀ-Þ]?[a-zß-ÿ ])")


@cache
def _lexicon() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))


def _folded(text: str) -> frozenset[str]:
    return frozenset(map(fold, text.split()))


@cache
def word_list(table: str, name: str) -> frozenset[str]:
    """The folded words of a list in lexicon.toml."""
    return _folded(_lexicon()[table][name])


@cache
def phrase_list(*path: str) -> frozenset[str]:
    """The entries of a list that is split at commas, each as `folded_phrase` gives it."""
    found = _lexicon()
    for name in path[:-1]:
        found = found[name]
    return frozenset(map(folded_phrase, filter(None, found.get(path[-1], "").split(","))))


def folded_phrase(text: str) -> str:
    """Its folded words, with a space around each, so that `in` finds only whole words."""
    return f" {' '.join(map(fold, words(text)))} "


def _spelled(found: frozenset[str], spelling: bool) -> frozenset[str]:
    return frozenset(map(one_spelling, found)) if spelling else found


@cache
def stop_words(language: str, spelling: bool = False) -> frozenset[str]:
    """A language's folded stop words. With `spelling`, they are in `one_spelling`."""
    import stopwordsiso

    # The English list also has numbers, which are evidence here.
    found = frozenset(fold(w) for w in stopwordsiso.stopwords(language) if not w.isdigit())
    return _spelled(found | hindi_in_latin() if language == "hi" else found, spelling)


@cache
def hindi_in_latin() -> frozenset[str]:
    return _folded(_lexicon()["hindi_in_latin"])


@cache
def negations(language: str, spelling: bool = False) -> frozenset[str]:
    others = _folded(_lexicon()["not_negations"].get(language, ""))
    return _spelled(_folded(_lexicon()["negations"]) - others, spelling)


@cache
def _chatter(*lists: str) -> frozenset[str]:
    """The words in these lists of lexicon.toml's table `chatter`."""
    return _folded(" ".join(_lexicon()["chatter"][name] for name in lists))


def is_chatter(text: str, language: str) -> bool:
    """Whether a cleaned text is nothing but greetings or the words of a login wall."""
    signs, harmless = _chatter("signs"), _chatter("signs", "also")
    found = set(map(fold, words(text)))
    return bool(found & signs) and not found - harmless - stop_words(language) - stop_words("en")


def has_no_claim(text: str, language: str) -> bool:
    """Whether a cleaned text is chatter, or only asks for a check, as "is this true?" does."""
    own = set(map(fold, words(text))) - _chatter("asking") - stop_words(language) - stop_words("en")
    signs, harmless = _chatter("signs"), _chatter("signs", "also")
    return not own or (bool(own & signs) and own <= harmless) or is_chatter(text, language)


def points_back(text: str) -> bool:
    """Whether a sentence has a word such as "he" or "that" among its first few."""
    return not word_list("reference", "words").isdisjoint(
        fold(word).partition("'")[0] for word in words(text)[:5]
    )


def announces_more(text: str) -> bool:
    """Whether a sentence starts with "and", or has a word such as "also"."""
    own = list(map(fold, words(text)))
    is_joined = not word_list("reference", "joining").isdisjoint(own[:1])
    return is_joined or not word_list("reference", "adding").isdisjoint(own)


def without_chatter(text: str, language: str) -> str:
    parts = sentences(text)
    kept = [part for part in parts if not is_chatter(part, language)]
    return text if len(kept) == len(parts) else "\n".join(kept)


def rating_key(rating: str) -> str:
    """A rating in a form that is the same whatever its case, accents and separators."""
    return " ".join(one_spelling(fold(word)) for word in words(re.sub("[_-]", " ", rating)))


@cache
def _ratings() -> dict[str, str]:
    wordings = _lexicon()["ratings"].items()
    return {rating_key(wording): common for common, text in wordings for wording in text.split(",")}


@lru_cache(maxsize=4096)
def common_rating(rating: str) -> str:
    """`false`, `misleading` or `true` for a known wording, `other` for the rest, empty for none.

    A wording may open a sentence, as in "FALSO: the scenes are from a film".
    """
    if not rating.strip():
        return ""
    known, rating = _ratings(), _RATING_LABEL.sub("", rating[:300])
    clause, shouted = _CLAUSE_END.split(rating.strip(' [("“«'))[0], _SHOUTED.match(rating)
    for wording in (rating, clause, shouted[0] if shouted else ""):
        if found := known.get(rating_key(wording)):
            return found
    # "False, since ..." is false, but "True, but ..." is not simply true.
    found = known.get(rating_key(re.split("[,،，]", clause)[0]), "other")
    return "other" if found == "true" else found
