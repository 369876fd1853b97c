"""Texts that stand in many rows in place of the real one, such as a scraper's error message.

One claim may also be checked many times. But then the rows' other texts share words with it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from dejacheck.formats.files import OnProblem
from dejacheck.records import TEXT_FIELDS, Problem
from dejacheck.text.links import host_of
from dejacheck.text.tokens import fold, words

Row = tuple[str, dict[str, Any]]
"""Its place, and its cells by field."""
_FIELDS = ("claim", "title", "summary", "body")
_EXPORTED = set(TEXT_FIELDS)  # Our own export has all of them, and is read back as it is.
_FEWEST_ROWS = 5  # With different other texts.
_MANY_ROWS = 20  # Fewer, from several sites, may be one claim's fact-checks in other languages.
_KNOWN = re.compile(
    r"\W*(?:n/a|null|nan|none|no (?:claim|content|text|title)(?: (?:could be|was))?"
    r"(?: (?:extracted|found|available|provided))?|(?:(?:claim|content|text|title) )?"
    r"(?:not (?:available|found|provided)|unavailable|could not be extracted))\W*",
    re.IGNORECASE,
)
_LEAST_SHARE = 0.002  # Of the rows that are compared.
_MOST_RELATED = 1 / 3  # The share of those rows that may have a word in common with it.
_SHORTEST_WORD = 4  # Bytes, so two Chinese letters will do. Shorter words are in any text.
_COMPARED_CHARACTERS = 300
# Rows are compared a part of the file at a time, so that a large one is not held in memory.
_PART_ROWS = 5_000
_PART_CHARACTERS = 50_000_000


def without_placeholders(rows: Iterable[Row], name: str, on_problem: OnProblem) -> Iterator[Row]:
    """The rows, with each such text moved to `extra`, where it is not searched."""
    counts: dict[tuple[str, str], int] = {}
    for part in _parts(rows):
        if part and part[0][1].keys() >= _EXPORTED:
            yield from part
            continue
        counts |= {found: 0 for found in _placeholders(part) if found not in counts}
        for place, row in part:
            for field in _FIELDS if counts else ():
                if (key := (field, _text(row, field))) in counts:
                    counts[key] += 1
                    row["extra"][f"repeated_{field}"], row[field] = row[field], ""
            yield place, row
    for (field, text), count in counts.items():
        reason = f"{count:,} rows have {text[:80]!r} as their {field}, so that text is not searched"
        on_problem(Problem(name, reason, skipped=False))


def _text(row: dict[str, Any], field: str) -> str:
    return value.strip() if isinstance(value := row.get(field), str) else ""


def _parts(rows: Iterable[Row]) -> Iterator[list[Row]]:
    part, size = [], 0
    for place, row in rows:
        part.append((place, row))
        size += sum(len(_text(row, field)) for field in _FIELDS)
        if len(part) >= _PART_ROWS or size >= _PART_CHARACTERS:
            yield part
            part, size = [], 0
    yield part


def _placeholders(part: list[Row]) -> Iterator[tuple[str, str]]:
    for field in _FIELDS:
        by_text = defaultdict(list)
        for _, row in part:
            if text := _text(row, field):
                by_text[text].append(row)
        fewest = max(_FEWEST_ROWS, _LEAST_SHARE * len(part))
        for text, rows in by_text.items():
            if _KNOWN.fullmatch(text) or (len(rows) >= fewest and _is_foreign(text, rows, fewest)):
                yield field, text


def _is_foreign(text: str, rows: list[dict[str, Any]], fewest: float) -> bool:
    """Whether the rows are about different things, and not about this text."""
    others = {
        " ".join(
            own[:_COMPARED_CHARACTERS] for field in _FIELDS if (own := _text(row, field)) != text
        )
        for row in rows
    }
    its_words, sites = _long_words(text), {host_of(_text(row, "url")) for row in rows}
    related = sum(bool(its_words & _long_words(other)) for other in others)
    is_enough = len(others) >= max(fewest, _MANY_ROWS if len(sites) > 1 and its_words else 0)
    return is_enough and related < _MOST_RELATED * len(others)


def _long_words(text: str) -> set[str]:
    found = map(fold, words(text[: 3 * _COMPARED_CHARACTERS]))
    return {word for word in found if len(word.encode()) >= _SHORTEST_WORD}
