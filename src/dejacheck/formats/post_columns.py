"""Which column of a table holds the posts. Its name is only the first clue."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from statistics import fmean

from dejacheck.formats.columns import Columns
from dejacheck.formats.media_files import is_file_name
from dejacheck.formats.platforms import attached_text_columns
from dejacheck.formats.tables import every_row
from dejacheck.text.clean import clean
from dejacheck.text.tokens import words

_SAMPLE, _FEW_WORDS, _SENTENCE = 200, 3, 4


def mapping_of(columns: Columns, names: list[str], rows: list[dict[str, str]]) -> dict[str, str]:
    """Field to column. A `Post` column may hold links, and a `Screenshot` column "yes" or "no"."""
    mapping = dict(columns.mapping(names))
    for name in {"image", "media"} & mapping.keys() - columns.named.keys():
        if not any(is_file_name(row[mapping[name]]) for row in rows):
            del mapping[name]
    if "text" in columns.named or not rows or attached_text_columns(names):
        return mapping
    taken = {column for field, column in mapping.items() if field != "text"}
    sample = rows[:: max(1, len(rows) // _SAMPLE)]
    sizes = {name: _mean_words(name, sample) for name in names if name not in taken}
    usual = [name for name in columns.options("text", names) if name in sizes]
    wordy = [name for name in usual if sizes[name] >= _FEW_WORDS]
    longest = max(sizes, key=sizes.__getitem__, default="")
    chosen = wordy or [longest] * (sizes.get(longest, 0) >= _SENTENCE) or usual
    return mapping | ({"text": chosen[0]} if chosen else {})


def likely_delimiter(lines: list[str]) -> str:
    """With no known header: the one that cuts most rows alike. One column gets a tab."""

    def width(delimiter: str) -> int:
        rows = [cells for _, cells, _ in every_row(lines[:_SAMPLE], delimiter, "") if any(cells)]
        usual, count = max(Counter(map(len, rows)).items(), key=lambda w: w[::-1], default=(0, 0))
        is_prose = all(not re.search(rf"{re.escape(delimiter)}(?! )", x) for x in lines[:_SAMPLE])
        return usual * (count >= 0.6 * len(rows) and not is_prose)

    return max("\t,;|", key=lambda delimiter: max(1, width(delimiter)))


def prose_column(rows: list[list[str]]) -> tuple[int | None, int] | None:
    """The place of the header, if there is one, and of the only column that holds sentences."""
    filled = [at for at, cells in enumerate(rows) if any(cells)]
    if not filled:
        return None
    top = max(filled[:5], key=lambda at: min(2, sum(map(bool, rows[at]))))
    body = [rows[at] for at in filled if at > top][:_SAMPLE] or [rows[top]]
    columns = list(zip_longest(rows[top], *body, fillvalue=""))
    sizes = {at: _words_in(cells[1:]) for at, cells in enumerate(columns) if any(cells)}
    prose = [at for at, size in sizes.items() if size >= (_SENTENCE if len(sizes) > 1 else 2)]
    if len(prose) != 1:
        return None
    # Over a column of numbers or dates, only a header has no digit.
    digits = [[bool(re.search(r"\d", cell)) for cell in cells if cell] for cells in columns]
    others = [found for at, found in enumerate(digits) if at != prose[0] and len(found) > 1]
    is_short = _words_in(columns[prose[0]][:1]) < min(_SENTENCE, sizes[prose[0]])
    is_header = any(all(found[1:]) and not found[0] for found in others) or (
        is_short and not any(found[0] for found in others)
    )
    return top if is_header and top != filled[-1] else None, prose[0]


def _mean_words(name: str, rows: list[dict[str, str]]) -> float:
    return _words_in(row[name] for row in rows)


def _words_in(cells: Iterable[str]) -> float:
    """The mean of the cells that are filled, without their links and numbers."""
    found = (words(clean(cell[:300])) for cell in cells if cell)
    return fmean([sum(word[0].isalpha() for word in cell) for cell in found] or [0])
