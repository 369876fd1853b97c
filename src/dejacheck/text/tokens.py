"""Words and stems in any script."""

import re
import threading
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain, repeat

import Stemmer
from icu4py.breakers import WordBreaker

_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0652\u093c]")
_INNER_BREAK = re.compile(r"_|(?<=[^\W\d]{2})[.:](?=[^\W\d]{2})")
_THOUSANDS = re.compile(r"\d{1,3}(?:(?:,\d{2,3})*,\d{3}|(?:\.\d{3})+)")
_ELISION = re.compile(r"^(?:[cdjlmnst]|qu|dell|all|nell|un)'(?=\w\w)|'s$")
_STEMMER_LOCK = threading.Lock()


def breaks(text: str) -> list[str]:
    """The text cut at ICU's word boundaries, spaces and punctuation included."""
    return list(WordBreaker(text, "en"))


def words(text: str) -> list[str]:
    """The words of a cleaned text, in their own letter case."""
    return list(chain.from_iterable(map(_chunk_words, text.split())))


@lru_cache(maxsize=1 << 14)
def _chunk_words(chunk: str) -> tuple[str, ...]:
    if chunk.isascii() and chunk.isalnum():
        return (chunk,)
    return tuple(piece for piece in breaks(_INNER_BREAK.sub(" ", chunk)) if piece[0].isalnum())


@lru_cache(maxsize=1 << 14)
def fold(word: str) -> str:
    """A word without case, accents, a possessive or thousands separators."""
    word = word.casefold()
    if word[:1].isdigit():
        return re.sub("[.,]", "", word) if _THOUSANDS.fullmatch(word) else word.replace(",", ".")
    return strip_accents(_ELISION.sub("", word).replace(".", ""))


def strip_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    try:
        return Stemmer.Stemmer({"ms": "id"}.get(language, language), 0).stemWord  # type: ignore[no-any-return]
    except KeyError:
        return str


@lru_cache(maxsize=1 << 14)
def stem(word: str, language: str) -> str:
    """A word's folded stem; just the folded word in a language with no Snowball stemmer."""
    with _STEMMER_LOCK:
        return _stemmer(language)(fold(word))


def stems(text: str, language: str) -> list[str]:
    return list(map(stem, words(text), repeat(language)))
