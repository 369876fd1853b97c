"""The things that dejacheck takes and gives: fact-checks, posts, matches and results."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dejacheck.errors import InputError

Status = Literal["match", "possible", "none", "no_text"]
Relation = Literal["same", "denies", "related", "unrelated"]
"""What a post says of a fact-check's claim. A `related` one makes another claim on its subject."""
Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and the total, which is 0 when unknown."""

POST_LIMIT = 100_000
"""A post of this many characters or more is refused."""
FIELD_LIMIT = 2_000_000
"""The most characters in one field of a fact-check."""


def no_progress(stage: str, done: int, total: int) -> None:
    """The `Progress` of callers who do not want any."""


class _Read:
    """Room for a record's `Origin`, which is no part of its value."""

    __slots__ = ("_origin",)


@dataclass(frozen=True, kw_only=True, slots=True)
class FactCheck(_Read):
    """A published verdict on one claim.

    `claim` is the statement that was rated. It stays empty when only a title is known, since a
    title often says the opposite. `rating` is in the publisher's words, `appearances` are links
    to where the claim was made, and `extra` holds the fields that dejacheck does not know.
    """

    id: str
    claim: str = ""
    title: str = ""
    summary: str = ""
    body: str = ""
    url: str = ""
    rating: str = ""
    publisher: str = ""
    claimant: str = ""
    date: dt.date | None = None
    language: str = ""
    appearances: tuple[str, ...] = ()
    claim_english: str = ""
    title_english: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for name in TEXT_FIELDS:
            value = getattr(self, name)
            if not isinstance(value, str):
                raise InputError(f"a fact-check's {name} must be text, not {type(value).__name__}")
            if len(value) > FIELD_LIMIT:
                raise InputError(f"its {name} is longer than {FIELD_LIMIT:,} characters")
        if not self.id.strip():
            raise InputError("a fact-check needs an id")
        if not any(text.strip() for text in (self.claim, self.title, self.summary, self.body)):
            raise InputError("it has no claim, title or other text")
        if self.date is not None and type(self.date) is not dt.date:
            raise InputError("a fact-check's date must be a datetime.date or None")
        if isinstance(self.appearances, str):
            raise InputError("a fact-check's appearances must be a sequence of links")
        object.__setattr__(self, "appearances", tuple(self.appearances))

    def to_dict(self) -> dict[str, Any]:
        """Every field, as JSON values."""
        data: dict[str, Any] = {name: getattr(self, name) for name in FIELDS}
        data["date"] = self.date.isoformat() if self.date else None
        data["appearances"] = list(self.appearances)
        data["extra"] = dict(self.extra)
        return data

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> FactCheck:
        """The inverse of `to_dict`."""
        date = data.get("date")
        return cls(**{**data, "date": dt.date.fromisoformat(date) if date else None})


FIELDS = tuple(f.name for f in fields(FactCheck))
TEXT_FIELDS = tuple(name for name in FIELDS if name not in {"date", "appearances", "extra"})


class Origin(NamedTuple):
    """The file that a record was read from, and its columns, so that an import erases no others.

    A record that a program made has no `columns`: each of its fields is meant.
    """

    source: str = ""
    columns: frozenset[str] | None = None


def with_origin(record: FactCheck, origin: Origin) -> FactCheck:
    object.__setattr__(record, "_origin", origin)
    return record


def origin_of(record: FactCheck) -> Origin:
    return getattr(record, "_origin", Origin())


@dataclass(frozen=True, slots=True)
class Post:
    """Something to look up: text, a screenshot (a path or its bytes), or both.

    `english` is a translation of the text. `speaker`, `before` and `after` place a line in a
    transcript, and `extra` holds the other columns of the row that the post came from.
    `phones` are numbers that were masked in the text. They are looked up, but never written out.
    """

    text: str = ""
    id: str = field(default="", kw_only=True)
    image: Path | bytes | None = field(default=None, kw_only=True, repr=False)
    english: str = field(default="", kw_only=True)
    speaker: str = field(default="", kw_only=True)
    before: str = field(default="", kw_only=True)
    after: str = field(default="", kw_only=True)
    extra: Mapping[str, Any] = field(default_factory=dict, kw_only=True, hash=False)
    phones: tuple[str, ...] = field(default=(), kw_only=True, repr=False)


@dataclass(frozen=True, kw_only=True, slots=True)
class Evidence:
    """Why a fact-check matched: what the two texts share, and where they differ."""

    passage: str = ""
    names: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Match:
    """A fact-check that may cover a post.

    `score` orders the matches of one post. `probability` is the chance that the same claim was
    checked, and None for a system with no calibration. Fact-checks of one claim share a `group`.

    `relation` is None for a system with no verifier. `verified` says that the verifier read both
    texts; without it, the probability is an estimate from words and vectors alone.
    """

    fact_check: FactCheck
    score: float
    probability: float | None = None
    evidence: Evidence = Evidence()
    group: int = 0
    ratings_disagree: bool = False
    relation: Relation | None = None
    verified: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The fact-check's fields except its body, with the match's own, as JSON values."""
        data = self.fact_check.to_dict()
        del data["body"]
        evidence = {f.name: getattr(self.evidence, f.name) for f in fields(Evidence)}
        return data | {
            "score": self.score,
            "probability": self.probability,
            "evidence": {k: v if isinstance(v, str) else list(v) for k, v in evidence.items()},
            "group": self.group,
            "ratings_disagree": self.ratings_disagree,
            "relation": self.relation,
            "verified": self.verified,
        }


@dataclass(frozen=True, kw_only=True, slots=True)
class Result:
    """The answer for one post. `error` says why a post in a batch could not be looked up."""

    post: Post
    matches: tuple[Match, ...] = ()
    status: Status | None = None
    notes: tuple[str, ...] = ()
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.post.id,
            "status": self.status,
            "matches": [match.to_dict() for match in self.matches],
            "notes": list(self.notes),
            "error": self.error,
        }


@dataclass(frozen=True, kw_only=True, slots=True)
class Filters:
    """Limits on which fact-checks may be returned. Both dates are inclusive."""

    language: str | None = None
    publisher: str | None = None
    rating: str | None = None
    since: dt.date | None = None
    until: dt.date | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise InputError(f"the date range is empty: {self.since} is after {self.until}")


@dataclass(frozen=True, slots=True)
class Problem:
    """A row that was skipped, or taken with a reservation: its place in its file, and why."""

    place: str
    reason: str
    skipped: bool = True

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass(frozen=True, kw_only=True, slots=True)
class Changes:
    """What an import did. Each record that it was given is in one of the first four counts.

    `kept` counts those that changed nothing because the user has edited or removed them.
    """

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    kept: int = 0
    withdrawn: int = 0


@dataclass(frozen=True, kw_only=True, slots=True)
class Version:
    """An earlier state of a fact-check, with why and when it ended."""

    number: int
    fact_check: FactCheck
    reason: Literal["updated", "edited", "overwritten", "withdrawn", "removed"]
    time: str


@dataclass(frozen=True, slots=True)
class Feedback:
    """A user's word on whether a post makes the claim that a fact-check rated."""

    id: int
    post: str
    fact_check_id: str
    same: bool
    time: str


@dataclass(frozen=True, kw_only=True, slots=True)
class Info:
    """An archive in figures. `embedded` is the share of its vectors that are ready.

    `has_newer_system` says that `upgrade` would move it to a better version of its system.
    """

    fact_checks: int
    languages: Mapping[str, int]
    publishers: Mapping[str, int]
    system: str
    encoders: tuple[str, ...]
    calibrated: bool
    thresholds: Mapping[str, float]
    embedded: float
    last_import: str | None
    size_bytes: int
    format: int
    has_newer_system: bool = False
