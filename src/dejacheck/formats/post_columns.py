"""Which column of a table holds the posts. Its name is only the first clue."""

import re
from statistics import fmean

from dejacheck.formats.columns import Columns
from dejacheck.text.clean import clean
from dejacheck.text.tokens import words

_SAMPLE, _FEW_WORDS, _SENTENCE = 200, 3, 4
_PICTURE = re.compile(r"(?!https?://).+\.(?:png|jpe?g|webp|gif|bmp|tiff?)", re.IGNORECASE)


def mapping_of(columns: Columns, names: list[str], rows: list[dict[str, str]]) -> dict[str, str]:
    """Field to column. A `Post` column may hold links, and a `Screenshot` column "yes" or "no"."""
    mapping = dict(columns.mapping(names))
    pictures = (row[mapping["image"]] for row in rows) if "image" in mapping else ()
    if "image" not in columns.named and not any(map(_PICTURE.fullmatch, pictures)):
        mapping.pop("image", None)
    if "text" in columns.named or not rows:
        return mapping
    taken = {column for field, column in mapping.items() if field != "text"}
    sample = rows[:: max(1, len(rows) // _SAMPLE)]
    sizes = {name: _mean_words(name, sample) for name in names if name not in taken}
    usual = [name for name in columns.options("text", names) if name in sizes]
    wordy = [name for name in usual if sizes[name] >= _FEW_WORDS]
    longest = max(sizes, key=sizes.__getitem__, default="")
    chosen = wordy or [longest] * (sizes.get(longest, 0) >= _SENTENCE) or usual
    return mapping | ({"text": chosen[0]} if chosen else {})


def _mean_words(name: str, rows: list[dict[str, str]]) -> float:
    """Of the cells that are filled, without their links and numbers."""
    cells = (words(clean(row[name][:300])) for row in rows if row[name])
    return fmean([sum(word[0].isalpha() for word in cell) for cell in cells] or [0])
