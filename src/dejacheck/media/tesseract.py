"""Reading the words in a picture with Tesseract."""

import io
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from dejacheck.errors import InputError, SetupError
from dejacheck.text.furniture import is_furniture

LANGUAGES_VARIABLE = "DEJACHECK_OCR_LANGUAGES"
_SECONDS = 120  # The time-out for one picture.
# The least mean confidence of a line, out of 100. Tesseract finds "words" in any photograph.
_SURE_LINE = 55
_SMALL_WIDTH = 1000  # Pixels. A narrower picture is doubled in size.
_RAW_LINE = ("--psm", "13", "-c", "tessedit_do_invert=0")


class Word(NamedTuple):
    """`confidence` is out of 100. `left` and `right` are in pixels."""

    text: str
    confidence: float
    left: int
    right: int


class Reading(NamedTuple):
    """A line."""

    words: Sequence[Word] = ()

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def confidence(self) -> float:
        """The mean over its letters."""
        total = sum(word.confidence * len(word.text) for word in self.words)
        return total / max(1, sum(len(word.text) for word in self.words))


def _program() -> str:
    # The Windows installer does not put it on the PATH.
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    usual = [
        str(Path(root, inner, "Tesseract-OCR")) for root in roots for inner in ("", "Programs")
    ]
    program = shutil.which("tesseract") or shutil.which("tesseract", path=os.pathsep.join(usual))
    if not program:
        raise SetupError(
            "reading images needs Tesseract: `apt install tesseract-ocr`, `brew install tesseract` "
            "or `winget install UB-Mannheim.TesseractOCR`"
        )
    return program


@cache
def _installed(program: str) -> list[str]:
    listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True, check=False)
    return [name for name in listing.stdout.splitlines()[1:] if name not in {"osd", "equ", ""}]


def _chosen() -> list[str]:
    return list(filter(None, os.environ.get(LANGUAGES_VARIABLE, "").replace(",", "+").split("+")))


def check_chosen_packs() -> None:
    """Raises `SetupError` if the user named a pack that is not installed."""
    for name in _chosen():
        if name not in _installed(_program()):
            raise SetupError(_no_pack(name))


def _no_pack(name: str) -> str:
    return (
        f"Tesseract has no language pack {name}: `apt install "
        f"tesseract-ocr-{name.replace('_', '-')}` or `brew install tesseract-lang`"
    )


def packs() -> list[str]:
    """Those that the user chose, or else all that are installed. None without Tesseract."""
    try:
        return _chosen() or _installed(_program())
    except SetupError:
        return []


def read_with_tesseract(image: Image.Image) -> str:
    """A whole picture, in which Tesseract finds the lines itself."""
    check_chosen_packs()
    if not _installed(_program()):
        raise SetupError(_no_pack("eng"))
    paragraphs: dict[tuple[str, ...], list[str]] = {}
    for place, line in _lines(_as_grey_png(image), "+".join(packs())):
        has_a_word = any(len(word) > 1 for word in line.text.split())
        if line.confidence >= _SURE_LINE and has_a_word and not is_furniture(line.text):
            paragraphs.setdefault(place[:3], []).append(line.text)
    return "\n".join(map(" ".join, paragraphs.values()))


def read_lines(pictures: Sequence[Image.Image], pack: str) -> list[Reading]:
    """Each picture is one line of dark letters. They are the pages of one file, for one run."""
    buffer = io.BytesIO()
    pictures[0].save(buffer, "TIFF", save_all=True, append_images=pictures[1:])
    found = {int(place[0]): line for place, line in _lines(buffer.getvalue(), pack, *_RAW_LINE)}
    return [found.get(page, Reading()) for page in range(1, len(pictures) + 1)]


def _lines(picture: bytes, pack: str, *options: str) -> Iterator[tuple[tuple[str, ...], Reading]]:
    """Each line, with its page, block, paragraph and number."""
    try:
        done = subprocess.run(
            [_program(), "stdin", "stdout", "-l", pack, *options, "tsv"],
            input=picture,
            capture_output=True,
            timeout=_SECONDS,
            check=True,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )
    except subprocess.SubprocessError as error:
        raise InputError("Tesseract could not read the image: try a smaller part of it") from error
    lines: dict[tuple[str, ...], list[Word]] = {}
    # The columns are level, page, block, paragraph, line, word, left, top, width, height,
    # confidence and text.
    for row in (line.split("\t") for line in done.stdout.decode().splitlines()[1:]):
        if len(row) == 12 and row[11].strip():
            left, width = int(row[6]), int(row[8])
            word = Word(row[11], float(row[10]), left, left + width)
            lines.setdefault(tuple(row[1:5]), []).append(word)
    return ((place, Reading(words)) for place, words in lines.items())


def _as_grey_png(image: Image.Image) -> bytes:
    """Tesseract treats input that is no picture as a list of paths, so it gets only our own PNG."""
    grey = image.convert("L")
    if grey.width < _SMALL_WIDTH and grey.height < 4 * _SMALL_WIDTH:
        grey = grey.resize((2 * grey.width, 2 * grey.height), Image.Resampling.LANCZOS)
    buffer = io.BytesIO()
    grey.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
