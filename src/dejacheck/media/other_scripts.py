"""Reading, with Tesseract, the lines whose letters RapidOCR's model lacks.

Several language packs at once read worse than the right one alone, so one is chosen first.
"""

from collections.abc import Sequence
from dataclasses import replace

import langcodes

from dejacheck.media import tesseract
from dejacheck.media.ink import Rendering, renderings
from dejacheck.media.latin_words import with_latin_words
from dejacheck.media.lines import Line, text_of
from dejacheck.media.tesseract import Reading
from dejacheck.text.language import LATIN, language_code, language_of, main_script
from dejacheck.text.lexicon import stop_words
from dejacheck.text.tokens import fold, words

# The model reads these with confidence, but without many of their marked letters.
_PARTLY_KNOWN = {"vi", "el", "yo"}
_SAMPLE = 3  # The longest lines, which choose the pack.
_PER_COMMON_WORD = 3  # Points of confidence, for each stop word of a pack's language.
_PER_LETTER = 0.03  # The share by which each letter of those words raises the pack's score.
_WITH_A_GAP = 0.4  # What a reading is worth if a stretch of its line was blank.
_FULLER = 1.3  # How many times longer a reading must be to replace RapidOCR's.
# The least mean confidence, out of 100:
_SURE_PACK = 65  # of a pack's best line,
_SURE_LONG_LINE = 25  # then of a long line,
_SURE_SHORT_LINE = 70  # and of a short one, which may be an icon.


def lacks_letters(lines: Sequence[Line]) -> str:
    """The language of what RapidOCR read, if it must have skipped letters."""
    text = text_of(lines)
    language = language_of(text) if not text.isascii() else ""
    return language if language in _PARTLY_KNOWN else ""


def read_again(lines: Sequence[Line], language: str) -> list[Line] | None:
    """All the lines, by that language's pack. None if there is no such pack."""
    if (pack := langcodes.Language.get(language).to_alpha3()) not in tesseract.packs():
        return None
    return [
        replace(line, text=reading.text) if _is_sure(line, reading) else line
        for line, (reading, _) in zip(lines, _readings(lines, pack), strict=True)
    ]


def read_the_rest(lines: Sequence[Line]) -> list[Line]:
    """The lines, with those read too that one of the packs can read, either way up."""
    ways = [list(lines)]
    if not any(line.text and line.is_long for line in lines):
        ways.append([line.upside_down() for line in lines])
    for way in ways:
        unread = [line for line in way if line.may_lack_words]
        if pack := _best_pack(unread[:_SAMPLE]):
            readings = zip(unread, _readings(unread, pack), strict=True)
            read = [replace(line, text=_fuller(line, *found)) for line, found in readings]
            return [line for line in way if not line.may_lack_words] + read
    return list(lines)


def _best_pack(lines: Sequence[Line]) -> str | None:
    """Arabic's pack is as sure of Persian as Persian's own, so common words count too."""
    scores = {}
    for pack in (pack for pack in tesseract.packs() if pack != "eng"):
        readings = [reading for reading, _ in _readings(lines, pack)]
        text = " ".join(reading.text for reading in readings)
        common = stop_words(language_code(pack)) & set(map(fold, words(text)))
        bonus = _PER_COMMON_WORD * sum(len(word) > 1 for word in common)
        is_sure = any(
            reading.confidence + bonus >= _SURE_PACK and line.is_long
            for line, reading in zip(lines, readings, strict=True)
        )
        if is_sure and main_script(text) != LATIN:
            scores[pack] = sum(map(_merit, readings)) * (1 + _PER_LETTER * sum(map(len, common)))
    return max(scores, key=scores.__getitem__, default=None)


def _readings(lines: Sequence[Line], pack: str) -> list[tuple[Reading, Rendering]]:
    """The best reading of each line."""
    tried = [renderings(line) for line in lines]
    found = iter(tesseract.read_lines([each.picture for own in tried for each in own], pack))
    return [_best([(next(found), each) for each in own]) for own in tried]


def _best(found: Sequence[tuple[Reading, Rendering]]) -> tuple[Reading, Rendering]:
    """A reading that lacks a word is often the surest, and that word may be "not"."""
    return max(found, key=lambda each: _merit(each[0]) * (_WITH_A_GAP if each[1].has_gap else 1))


def _merit(reading: Reading) -> float:
    """Tesseract can be very sure of the two letters that it finds in a line of forty."""
    return float(reading.confidence * len(reading.text) ** 0.3)


def _is_sure(line: Line, reading: Reading) -> bool:
    return reading.confidence >= (_SURE_LONG_LINE if line.is_long else _SURE_SHORT_LINE)


def _fuller(line: Line, reading: Reading, rendering: Rendering) -> str:
    """A Cyrillic pack reads Latin capitals as its own letters, but finds no more of them."""
    is_fuller = line.density(reading.text) > _FULLER * line.density(line.text)
    if not (is_fuller and _is_sure(line, reading)):
        return line.text
    return with_latin_words(reading, rendering.picture)
