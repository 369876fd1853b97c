"""What the tools reply. An assistant pays for each byte, so a reply is cut to fit."""

import json
from dataclasses import dataclass
from typing import Any

from dejacheck.errors import InputError, Message
from dejacheck.formats.result_rows import warnings_of
from dejacheck.records import FactCheck, Match, PairResult, Result

LIMIT = 1_700
"""Bytes of a reply as it is sent, which leaves the protocol's own fields room under 2,000."""
_LONGEST_TEXTS = (600, 400, 250, 150, 80, 40, 15)  # Characters, tried in this order.
_MEANINGS = {
    "match": "Checked before: the first fact-check rated this claim.",
    "possible": "Not sure: compare the claims, and do not call the post checked without that.",
    "none": "No fact-check was found. That says nothing about whether the post is true.",
    "no_text": "The post has nothing to search by.",
    None: "These are only the nearest fact-checks. This archive cannot say if they cover the post.",
}
_UNVETTED = "It is from an open feed, and nobody has vetted its publisher."
_FILTERED = "Only the fact-checks that pass your filters were searched: try again without them."


@dataclass(frozen=True)
class Cut:
    """Shortens a text. An id or a link is of no use once cut, so it is whole or left out."""

    length: int
    has_link: bool = True
    has_id: bool = True

    def __call__(self, text: str) -> str:
        return text if len(text) <= self.length else f"{text[: self.length]}…"


_CUTS = [
    *map(Cut, _LONGEST_TEXTS[:-2]),
    *(Cut(length, has_link=False) for length in _LONGEST_TEXTS),
    Cut(_LONGEST_TEXTS[-1], has_link=False, has_id=False),
]


def as_text(reply: dict[str, Any]) -> str:
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))


def _fits(reply: dict[str, Any]) -> bool:
    return len(json.dumps(as_text(reply), ensure_ascii=False).encode(errors="replace")) <= LIMIT


def _filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [])}


def _notes(result: Result) -> str:
    """Without their remedies, which are for the command line, and may hold what a plugin said."""
    return " ".join(Message(note).cause for note in result.notes)


def _record(record: FactCheck, cut: Cut, *, is_vetted: bool) -> dict[str, Any]:
    """A title may deny the claim, so it keeps its name."""
    return _filled(
        id=record.id if cut.has_id else "",
        claim=cut(record.claim),
        title=cut("" if record.claim else record.title),
        text=cut("" if record.claim or record.title else record.summary or record.body),
        rating=cut(record.rating),
        publisher=cut(record.publisher),
        date=record.date and record.date.isoformat(),
        url=record.url if cut.has_link else "",
        caution=None if is_vetted else _UNVETTED,
    )


def _judgement(match: Match, cut: Cut) -> dict[str, Any]:
    probability = match.probability and round(min(match.probability, 1), 3)
    return _filled(
        probability=probability, relation=match.relation, warnings=cut(warnings_of(match))
    )


def of_lookup(
    result: Result, matches: list[Match], unvetted: set[str], *, is_filtered: bool = False
) -> str:
    """Later fact-checks are dropped before the texts get short, since a cut can change a claim."""

    def reply(count: int, cut: Cut) -> dict[str, Any]:
        shown = [
            _record(m.fact_check, cut, is_vetted=m.fact_check.id not in unvetted)
            | _judgement(m, cut)
            for m in matches[:count]
        ]
        return _filled(
            status=result.status,
            meaning=_MEANINGS[result.status],
            filters=_FILTERED if is_filtered and result.status != "match" else None,
            notes=cut(_notes(result)),
            left_out=len(matches) - len(shown) or None,
        ) | {"fact_checks": shown}

    tries = [(count, _CUTS[1]) for count in range(len(matches), 1, -1)] + [(1, c) for c in _CUTS]
    return _first_that_fits([reply(count, cut) for count, cut in tries])


def of_pair(result: PairResult) -> str:
    def reply(cut: Cut) -> dict[str, Any]:
        found = result.evidence
        return _filled(
            status=result.status,
            **(_judgement(result.matches[0], cut) if result.matches else {}),
            shared=cut(", ".join([*found.links, *found.names, *found.numbers, *found.words])),
            notes=cut(_notes(result)),
        )

    return _first_that_fits(list(map(reply, _CUTS)))


def of_record(record: FactCheck, offset: int, *, is_vetted: bool) -> str:
    """At the start, its fields. Then as much of its text from `offset` as fits."""
    parts = (record.title, record.summary, record.body)
    text = "\n\n".join(dict.fromkeys(filter(None, parts)))
    if offset and offset >= len(text):
        raise InputError(f"its text has only {len(text):,} characters")

    def reply(fields: dict[str, Any], length: int) -> dict[str, Any]:
        end = offset + length
        return fields | _filled(text=text[offset:end], next_offset=end if end < len(text) else None)

    starts = (_record(record, cut, is_vetted=is_vetted) for cut in _CUTS)
    fields = {} if offset else next((each for each in starts if _fits(reply(each, 1))), {})
    fields.pop("text", None)
    length = LIMIT
    while length > 1 and not _fits(reply(fields, length)):
        length = length * 9 // 10
    return as_text(reply(fields, length))


def _first_that_fits(replies: list[dict[str, Any]]) -> str:
    return as_text(next(filter(_fits, replies), replies[-1]))
