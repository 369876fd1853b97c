"""The lines of text in a picture, and the order in which a person reads them."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low

import numpy as np
import regex
from numpy.typing import NDArray

from dejacheck.text.furniture import is_furniture

_LONG = 4  # A long line is this many times as wide as it is high.
_USUAL_DENSITY = 1.5  # Latin text has more, unless it is in wide capitals.
_LEAST_GUTTER = 0.3  # The gap between two columns, as a share of a line's height.
_FEWEST_ROWS = 2  # The rows with a long line on each side that make two columns.
_WIDEST_PITCH = 1.75  # From one line of prose to the next, in heights. A table's rows lie wider.
_SAME_SIZE = 0.5  # The share by which the heights of one text's lines differ, at most.
RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_FIRST_IDEOGRAPHIC = "\u3000"
_HANGUL = regex.compile(r"\p{Hangul}")


@dataclass(frozen=True)
class Line:
    """`pixels` are in BGR, and `x` and `y` are its centre. `text` is empty if it was not read."""

    pixels: NDArray[np.uint8]
    x: float
    y: float
    text: str = ""

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    @property
    def height(self) -> int:
        return int(self.pixels.shape[0])

    @property
    def left(self) -> float:
        return self.x - self.width / 2

    @property
    def right(self) -> float:
        return self.x + self.width / 2

    @property
    def is_long(self) -> bool:
        """A short one that cannot be read is more often an icon or a pattern than a word."""
        return self.width > _LONG * self.height

    def density(self, text: str) -> float:
        """Letters in a stretch as long as the line is high. A Chinese letter counts as two."""
        letters = "".join(text.split())
        wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in letters)
        return (len(letters) + wide) * self.height / self.width

    @property
    def may_lack_words(self) -> bool:
        """RapidOCR reads the numbers and hashtags in another script's line, and skips the rest."""
        return not self.text or (self.is_long and self.density(self.text) < _USUAL_DENSITY)

    def upside_down(self) -> "Line":
        return Line(self.pixels[::-1, ::-1].copy(), -self.x, -self.y)


def has_unread(lines: Sequence[Line]) -> bool:
    """Whether a long line was not read, or a short one that belongs to the text."""
    read = [line for line in lines if line.text]
    return any(line.is_long or continues(line, read) for line in lines if not line.text)


def continues(word: Line, lines: Sequence[Line]) -> bool:
    """Whether it stands right over or under one of the long lines, in about its size."""
    return word.width > word.height and any(
        abs(word.height / line.height - 1) < _SAME_SIZE
        and abs(word.y - line.y) < _WIDEST_PITCH * line.height
        and line.left < word.x < line.right
        for line in lines
        if line.is_long
    )


def text_of(lines: Sequence[Line]) -> str:
    """Column by column, without an app's own words."""
    read = [line for line in lines if line.text]
    letters = "".join(filter(str.isalpha, "".join(line.text for line in read)))
    if len(RIGHT_TO_LEFT.findall(letters)) > len(letters) / 2:
        read = [replace(line, x=-line.x) for line in read]
    text = ""
    for row in _rows_in_order(read):
        own = " ".join(line.text for line in row)
        if len(own) > 1 and not is_furniture(own):
            text += own if not text or _runs_on(text[-1] + own[0]) else f" {own}"
    return text


def _runs_on(characters: str) -> bool:
    """Chinese and Japanese break a line anywhere, with no space."""
    return min(characters) >= _FIRST_IDEOGRAPHIC and not _HANGUL.search(characters)


def _rows_in_order(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """A line that crosses the gutter, such as a headline, ends the columns above it."""
    rows = _rows(lines)
    if (gutter := _gutter(rows)) is None:
        yield from rows
        return
    band: list[Line] = []
    for row in [*rows, []]:
        if row and not any(line.left < gutter < line.right for line in row):
            band += row
            continue
        yield from _rows_in_order([line for line in band if line.x < gutter])
        yield from _rows_in_order([line for line in band if line.x >= gutter])
        yield row
        band = []


def _rows(lines: Sequence[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.y):
        if rows and line.y - rows[-1][0].y < min(line.height, rows[-1][0].height) / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.x) for row in rows]


def _gutter(rows: Sequence[Sequence[Line]]) -> float | None:
    """Where the most rows have a gap between two long lines, if those are prose and no table."""
    pairs = [
        (before, after)
        for row in rows
        for before, after in pairwise(row)
        if before.is_long
        and after.is_long
        and after.left - before.right > _LEAST_GUTTER * before.height
    ]
    middles = [(before.right + after.left) / 2 for before, after in pairs]
    beside = {
        x: [first for first, second in pairs if first.right < x < second.left] for x in middles
    }
    best = max(middles, key=lambda x: len(beside[x]), default=None)
    return best if best is not None and _is_prose(beside[best]) else None


def _is_prose(column: Sequence[Line]) -> bool:
    """A table's cells stand further apart, or each starts with a capital."""
    if len(column) < _FEWEST_ROWS or all(line.text[:2].istitle() for line in column):
        return False
    pitches = ((below.y - above.y) / above.height for above, below in pairwise(column))
    return median_low(pitches) < _WIDEST_PITCH
