"""Which engine reads a picture."""

import os

from PIL import Image

from dejacheck.enrich.tesseract import LANGUAGES_VARIABLE, read_with_tesseract
from dejacheck.errors import SetupError
from dejacheck.formats.media_files import has_media_extra

_ANOTHER_SCRIPT = 0.4


def read_words(picture: Image.Image) -> str:
    """Tesseract reads the scripts that RapidOCR lacks, and all if its languages are named."""
    if not has_media_extra() or os.environ.get(LANGUAGES_VARIABLE):
        return read_with_tesseract(picture)
    from dejacheck.enrich.rapid import read_with_rapid

    reading = read_with_rapid(picture)
    if reading.unread < _ANOTHER_SCRIPT:
        return reading.text
    try:
        return max(reading.text, read_with_tesseract(picture), key=len)
    except SetupError:
        return reading.text
