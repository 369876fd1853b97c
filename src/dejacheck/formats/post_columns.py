"""Which column of a table holds the posts. Its name is only the first clue."""

import re
from collections.abc import Callable, Iterable
from itertools import zip_longest
from statistics import fmean, mode

from dejacheck.formats.columns import Columns
from dejacheck.formats.headers import HEADER_WITHIN, holds_value
from dejacheck.formats.platforms import attached_text_columns
from dejacheck.text.clean import clean
from dejacheck.text.tokens import words

_SAMPLE_ROWS = 200
_TEXT_WORDS = 3  # Mean words in a cell, for a column with a usual name to hold posts.
_SENTENCE_WORDS = 4  # The same, for a column with any other name.


def mapping_of(
    columns: Columns,
    names: list[str],
    rows: list[dict[str, str]],
    names_file: Callable[[str], bool],
) -> dict[str, str]:
    """Field to column. A `Post` column may hold links, and a `Screenshot` column "yes" or "no"."""
    mapping = dict(columns.mapping(names))
    for name in {"image", "media"} & mapping.keys() - columns.named.keys():
        if not any(names_file(row[mapping[name]]) for row in rows):
            del mapping[name]
    if "text" in columns.named or not rows or attached_text_columns(names):
        return mapping
    taken = {column for field, column in mapping.items() if field != "text"}
    sample = rows[:: max(1, len(rows) // _SAMPLE_ROWS)]
    sizes = {name: _words_in(row[name] for row in sample) for name in names if name not in taken}
    usual = [name for name in columns.options("text", names) if name in sizes]
    wordy = [name for name in usual if sizes[name] >= _TEXT_WORDS]
    longest = max(sizes, key=sizes.__getitem__, default="")
    if wordy:
        mapping["text"] = wordy[0]
    elif sizes.get(longest, 0) >= _SENTENCE_WORDS:
        mapping["text"] = longest
    elif usual:
        mapping["text"] = usual[0]
    return mapping


def prose_column(rows: list[list[str]]) -> tuple[int | None, int] | None:
    """The place of the header, if there is one, and of the only column that holds sentences."""
    filled = [at for at, cells in enumerate(rows) if any(cells)]
    if not filled:
        return None
    top = _start_of_table(rows, filled)
    body = [rows[at] for at in filled if at > top][:_SAMPLE_ROWS] or [rows[top]]
    columns = list(zip_longest(rows[top], *body, fillvalue=""))
    sizes = {at: _words_in(cells[1:]) for at, cells in enumerate(columns) if any(cells)}
    prose = [at for at, size in sizes.items() if size >= (_SENTENCE_WORDS if len(sizes) > 1 else 2)]
    if len(prose) != 1:
        return None
    # Over a column of numbers or dates, only a header has no digit.
    digits = [[bool(re.search(r"\d", cell)) for cell in cells if cell] for cells in columns]
    others = [found for at, found in enumerate(digits) if at != prose[0] and len(found) > 1]
    is_short = _words_in(columns[prose[0]][:1]) < min(_SENTENCE_WORDS, sizes[prose[0]])
    is_header = any(all(found[1:]) and not found[0] for found in others) or (
        is_short and not any(found[0] for found in others)
    )
    return top if is_header and top != filled[-1] else None, prose[0]


def _start_of_table(rows: list[list[str]], filled: list[int]) -> int:
    """The first row under any notes. Notes fill fewer cells than the table's rows do."""
    widths = {at: sum(map(bool, rows[at])) for at in filled[:_SAMPLE_ROWS]}
    usual = mode([width for width in reversed(widths.values()) if width > 1] or [1])
    first = filled[:HEADER_WITHIN]
    full = next((at for at in first if widths[at] >= usual), first[0])
    # If that row is data, a header that leaves a column unnamed may stand over it.
    names = [at for at in first if at < full and widths[at] > 1 and not holds_value(rows[at])]
    return names[-1] if names and holds_value(rows[full]) else full


def wordiest_column(rows: list[list[str]]) -> int | None:
    """Where the posts are if every row is one. None if several columns hold sentences."""
    sample = [cells for cells in rows if any(cells)][:_SAMPLE_ROWS]
    sizes = list(map(_words_in, zip_longest(*sample, fillvalue="")))
    if not any(sizes) or sum(size >= _SENTENCE_WORDS for size in sizes) > 1:
        return None
    return max(reversed(range(len(sizes))), key=sizes.__getitem__)


def starts_with_ids(rows: list[list[str]]) -> bool:
    firsts = [cells[0] for cells in rows if any(cells)]
    return len(set(firsts)) == len(firsts) and " " not in "".join(firsts)


def may_hide_header(rows: list[list[str]]) -> bool:
    """Whether rows of id<TAB>text start with some that are unlike the rest, as notes would be."""
    top = [cells for cells in rows if any(cells)][:HEADER_WITHIN]
    has_digit = [bool(re.search(r"\d", cells[0])) for cells in top]
    return bool(top) and (len(top[0]) != 2 or " " in top[0][0] or has_digit[0] < has_digit[-1])


def _words_in(cells: Iterable[str]) -> float:
    """The mean of the cells that are filled, without their links and numbers."""
    found = (words(clean(cell[:300])) for cell in cells if cell)
    return fmean([sum(word[0].isalpha() for word in cell) for cell in found] or [0])
