"""The text and the first pages of an untrusted PDF."""

import threading
from typing import NamedTuple

import pypdfium2
import regex
from PIL import Image

from dejacheck.errors import InputError
from dejacheck.media.lines import RIGHT_TO_LEFT
from dejacheck.media.pictures import BYTE_LIMIT, Source, opened, size_of

_DRAWN_PAGES = 3  # The first pages, which are also taken as pictures.
_MOST_PAGES = 50  # The pages whose text is taken.
_SIDE = 1600  # Pixels on a drawn page's longest side.
_NOT_LETTERS = regex.compile(r"[\p{Co}\p{Cn}\ufffd\x00-\x08\x0e-\x1f]")
_MOST_ODD = 0.02  # The share of a page's characters that may be of a kind that PDFium garbles.
_MOST_SINGLE_LETTERS = 0.35  # With a greater share of such words, letters were spaced out.
_FEWEST_CHARACTERS = 200  # With fewer, a page may be a picture with only a stamp.
_LOCK = threading.Lock()  # PDFium is not thread-safe.


class Page(NamedTuple):
    """Its `text` is not `is_whole` in a scan, or where PDFium garbles it."""

    text: str
    is_whole: bool
    picture: Image.Image | None


def pages_of(source: Source) -> tuple[list[Page], bool]:
    """Its first pages, and whether it has more. Raises `InputError` if it cannot be read."""
    name = "the file" if isinstance(source, bytes) else str(source)
    if size_of(source) > BYTE_LIMIT:
        raise InputError(f"{name} is past the limit of {BYTE_LIMIT // 10**6} MB: cut it")
    try:
        with _LOCK, opened(source) as stream, pypdfium2.PdfDocument(stream.read()) as document:
            numbers = range(min(len(document), _MOST_PAGES))
            pages = [_page(document[n], is_drawn=n < _DRAWN_PAGES) for n in numbers]
            return pages, len(document) > _MOST_PAGES
    except pypdfium2.PdfiumError as error:
        raise InputError(f"{name} is a PDF that is damaged, or locked with a password") from error


def _page(page: pypdfium2.PdfPage, *, is_drawn: bool) -> Page:
    # PDFium writes U+FFFE or U+0002 for a hyphen that only ends a line.
    text = regex.sub("[\ufffe\x02]", "", page.get_textpage().get_text_range())
    words = text.split()
    is_garbled = (
        len(_NOT_LETTERS.findall(text)) > _MOST_ODD * len(text)
        or len(RIGHT_TO_LEFT.findall(text)) > _MOST_ODD * len(text)  # It may come out reversed.
        or sum(len(word) == 1 and word.isascii() and word.isalpha() for word in words)
        > _MOST_SINGLE_LETTERS * len(words)
    )
    has_picture = any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    is_a_scan = len(text) < _FEWEST_CHARACTERS and (has_picture or (is_drawn and not words))
    drawn = page.render(_SIDE / max(page.get_size())).to_pil().convert("RGB") if is_drawn else None
    return Page(" ".join(words), not (is_garbled or is_a_scan), drawn)
