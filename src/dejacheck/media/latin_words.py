"""The numbers and Latin words in another script's line, which Tesseract's packs misread.

The Hindi pack loses the digit 1, and the Persian one turns a Latin word into digits.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import regex
from PIL import Image

from dejacheck.media.lines import Line
from dejacheck.media.rapid_ocr import readings_of
from dejacheck.media.tesseract import Reading, Word

_DOUBTFUL = 70  # Tesseract's confidence in a word, out of 100.
_SURE = 0.92  # RapidOCR's.
_LATIN = regex.compile(r"(?=.*(?:[0-9]|[A-Za-z]{3}))[ -~]+")
_LEAST_DENSITY = 1.1  # With less, RapidOCR has skipped letters of the other script.


def with_latin_words(reading: Reading, picture: Image.Image) -> str:
    """Its text, with RapidOCR's reading of each doubtful stretch that RapidOCR is sure of."""
    found = []
    for is_doubtful, group in groupby(reading.words, _is_doubtful):
        run = list(group)
        if not is_doubtful:
            found += [word.text for word in run]
        elif together := _read(run, reading.words, picture):
            found.append(together)
        else:
            found += [(len(run) > 1 and _read([w], reading.words, picture)) or w.text for w in run]
    return " ".join(found)


def _is_doubtful(word: Word) -> bool:
    return word.confidence < _DOUBTFUL or any(map(str.isdigit, word.text))


def _read(run: Sequence[Word], every: Sequence[Word], picture: Image.Image) -> str:
    """It reaches to its neighbours, since a letter that was lost lies outside a word's box."""
    start, end = min(word.left for word in run), max(word.right for word in run)
    others = [word for word in every if word not in run]
    left = max((min(word.right, start) for word in others if word.left < start), default=0)
    right = min((max(word.left, end) for word in others if word.right > end), default=picture.width)
    if right <= left:
        return ""
    line = Line(np.array(picture.crop((left, 0, right, picture.height)).convert("RGB")), 0, 0)
    ((text, score),) = readings_of([line])
    are_numbers = (text + "".join(word.text for word in run)).isdigit() and len(run) == 1
    is_sure = score >= _SURE and (are_numbers or line.density(text) >= _LEAST_DENSITY)
    return text if is_sure and _LATIN.fullmatch(text) else ""
