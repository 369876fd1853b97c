"""Telling a sender's language from a message, which is often only a word or two."""

from collections.abc import Collection
from functools import cache

from dejacheck.desk.texts import catalogue
from dejacheck.text.clean import clean
from dejacheck.text.language import LATIN, language_of, main_script
from dejacheck.text.lexicon import folded_phrase, stop_words
from dejacheck.text.masking import without_placeholders
from dejacheck.text.tokens import fold, words

_SAMPLE = 2000  # Characters.
_ENOUGH_WORDS = 6  # In Latin script, to trust the detector.
_FEWEST_WORDS = 3  # With fewer than enough, a stop word of the detected language must bear it out.


@cache
def phrases(kind: str) -> dict[str, frozenset[str]]:
    """The folded phrases of one list of `words` in texts.toml, each with its languages."""
    found: dict[str, frozenset[str]] = {}
    for language, entries in catalogue().items():
        for phrase in map(folded_phrase, entries["words"][kind].split(",")):
            found[phrase] = found.get(phrase, frozenset()) | {language}
    return found


def language_shown_by(text: str) -> str:
    """Empty if the text is too short to tell. STOP and START are typed in every language."""
    text = clean(without_placeholders(text[:_SAMPLE]))
    own = words(text)
    if len(own) < _ENOUGH_WORDS:
        folded = folded_phrase(text)
        signs = {
            language
            for kind in ("signs", "delete")
            for phrase, languages in phrases(kind).items()
            if phrase in folded
            for language in languages
        }
        signs |= (phrases("stop") | phrases("start")).get(folded, frozenset()) - {"en"}
        if len(signs) == 1:
            return signs.pop()
    if not own:
        return ""
    detected = language_of(text)
    if main_script(text) != LATIN or len(own) >= _ENOUGH_WORDS:
        return detected
    is_borne_out = not stop_words(detected).isdisjoint(map(fold, own))
    return detected if len(own) >= _FEWEST_WORDS and is_borne_out else ""


def is_long_enough(text: str) -> bool:
    """Whether the language that it shows is sure. Anyone may write "ok thanks"."""
    text = clean(without_placeholders(text[:_SAMPLE]))
    return main_script(text) != LATIN or len(words(text)) >= _ENOUGH_WORDS


def language_of_country(country: str, offered: Collection[str]) -> str:
    """The most used language of a country such as BR, if it is among those `offered`."""
    import langcodes

    likely = langcodes.Language.make(territory=country).maximize().language if country else ""
    return likely if likely and likely in offered else ""
