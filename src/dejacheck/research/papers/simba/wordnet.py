"""SimBa's tokens and synonyms, from NLTK's tokenizer and WordNet."""

import io
import os
import warnings
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from dejacheck.errors import SetupError, missing_extra
from dejacheck.text.passages import sentences

_FOLDERS = ("/usr/share/wordnet", "/opt/homebrew/opt/wordnet/dict", "/usr/local/opt/wordnet/dict")
_LEXICAL_FILES = 45  # The entries in WordNet's `lexnames`.


@cache
def _tools() -> tuple[Any, frozenset[str]]:
    """Both come with their packages, so nothing is downloaded. bm25s ships NLTK's stop words."""
    try:
        from bm25s.stopwords import STOPWORDS_EN_PLUS
        from nltk.tokenize import NLTKWordTokenizer
    except ImportError as error:
        raise missing_extra("papers", "SimBa's word features") from error
    return NLTKWordTokenizer(), frozenset(STOPWORDS_EN_PLUS)


@lru_cache(maxsize=1 << 15)
def tokens(text: str) -> tuple[str, ...]:
    """All tokens, punctuation included, in their own case."""
    tokenizer = _tools()[0]
    return tuple(token for sentence in sentences(text) for token in tokenizer.tokenize(sentence))


def content_words(text: str) -> list[str]:
    stop_words = _tools()[1]
    return [word for word in map(str.lower, tokens(text)) if word not in stop_words]


def synonyms(text: str) -> set[str]:
    """The head names of all synsets of the text's content words."""
    reader()
    return {name for word in content_words(text) for name in _heads(word)}


@lru_cache(maxsize=1 << 17)
def _heads(word: str) -> tuple[str, ...]:
    return tuple(synset.name().rsplit(".", 2)[0] for synset in reader().synsets(word))


@cache
def reader() -> Any:
    _tools()
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        """Debian's WordNet has no `lexnames` and no sense index, and neither is needed here."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{n:02}\tfile{n}\t0\n" for n in range(_LEXICAL_FILES)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            return None

    named = os.environ.get("WNSEARCHDIR")
    downloaded = (f"{root}/corpora/wordnet" for root in nltk.data.path)
    for folder in [named] if named else [*_FOLDERS, *downloaded]:
        if (Path(folder) / "data.noun").is_file():
            nltk.data.path.append(folder)  # NLTK opens files only under these paths.
            with warnings.catch_warnings(action="ignore"):
                return Reader(folder, None)
    raise SetupError(
        "synonym features need WordNet: `apt install wordnet-base`, or unpack WordNet 3 and set "
        "WNSEARCHDIR to its dict folder"
    )
