"""The links behind the labels in a spreadsheet of fact-checks."""

from collections.abc import Iterable, Iterator
from typing import Any

from dejacheck.formats.files import OnProblem
from dejacheck.formats.looks import link_of, with_its_link
from dejacheck.records import Problem
from dejacheck.text.links import find_links, is_web_link

Row = tuple[str, dict[str, Any]]


def with_links(rows: Iterable[Row], on_problem: OnProblem) -> Iterator[Row]:
    """With no link of its own, a fact-check takes its title's."""
    for place, row in rows:
        label = row.get("url", "")
        if link := link_of(label) or ("" if _is_a_link(label) else link_of(row.get("title"))):
            row["url"] = link
        elif label and not _is_a_link(label):
            reason = f"kept with no link: its cell has only the words {label[:60]!r}"
            on_problem(Problem(place, reason, skipped=False))
            row["extra"]["url_text"] = row.pop("url")
        if link := link_of(row.get("appearances")):
            row["appearances"] = link
        for name, cell in row["extra"].items():
            if link_of(cell):
                row["extra"][name] = with_its_link(str(cell), cell.link)
        yield place, row


def _is_a_link(text: str) -> bool:
    return is_web_link(text) or bool(find_links(text))
