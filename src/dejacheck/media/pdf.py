"""The text and the first pages of an untrusted PDF."""

import threading
from typing import NamedTuple

import pypdfium2
import regex
from PIL import Image

from dejacheck.errors import InputError
from dejacheck.media.pictures import BYTE_LIMIT, Source, opened, size_of

_DRAWN_PAGES = 3  # The first pages, which are also taken as pictures.
_MOST_PAGES = 50  # The pages whose text is taken.
_SIDE = 1600  # Pixels on a drawn page's longest side.
_NOT_LETTERS = regex.compile(r"[\p{Co}\p{Cn}\ufffd\x00-\x08\x0e-\x1f]")
_MOST_NOT_LETTERS = 0.02  # With a greater share, the font does not say which letters it draws.
_LOCK = threading.Lock()  # PDFium is not thread-safe.


class Page(NamedTuple):
    """`text` is empty for a scan."""

    text: str
    picture: Image.Image | None


def pages_of(source: Source) -> list[Page]:
    """Raises `InputError` if it is too large, damaged or locked."""
    name = "the file" if isinstance(source, bytes) else str(source)
    if size_of(source) > BYTE_LIMIT:
        raise InputError(f"{name} is past the limit of {BYTE_LIMIT // 10**6} MB: cut it")
    try:
        with _LOCK, opened(source) as stream, pypdfium2.PdfDocument(stream.read()) as document:
            numbers = range(min(len(document), _MOST_PAGES))
            return [_page(document[n], is_drawn=n < _DRAWN_PAGES) for n in numbers]
    except pypdfium2.PdfiumError as error:
        raise InputError(f"{name} is a PDF that is damaged, or locked with a password") from error


def _page(page: pypdfium2.PdfPage, *, is_drawn: bool) -> Page:
    # PDFium writes U+FFFE or U+0002 for a hyphen that only ends a line.
    text = regex.sub("[\ufffe\x02]", "", page.get_textpage().get_text_range())
    if len(_NOT_LETTERS.findall(text)) > _MOST_NOT_LETTERS * len(text):
        text = ""
    drawn = page.render(_SIDE / max(page.get_size())).to_pil().convert("RGB") if is_drawn else None
    return Page(" ".join(text.split()), drawn)
