"""The things that dejacheck takes and gives: fact-checks, posts, matches and results."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dejacheck.errors import InputError, Message

Status = Literal["match", "possible", "none", "no_text"]
Relation = Literal["same", "denies", "related", "unrelated"]
"""What a post says of a fact-check's claim. A `related` one makes another claim on its subject."""
Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and the total, which is 0 when unknown."""

_MOST_OF_A_CLIP = 0.7  # The share that makes one clip a cut of another.
POST_LIMIT = 100_000
"""A post of this many characters or more is refused."""
FIELD_LIMIT = 2_000_000
"""The most characters in one field of a fact-check."""


def no_progress(stage: str, done: int, total: int) -> None:
    """The `Progress` of callers who do not want any."""


class Frame(NamedTuple):
    """The fingerprint of a picture, of a photo inside a screenshot, or of a moment of a clip.

    `pdq` is in hex, and `vector` and the JPEG `thumbnail` are in base64. media/regions.py explains
    `kind`. A hash that came from elsewhere has none of the three.
    """

    pdq: str
    time: float = 0.0
    kind: str = ""
    vector: str = ""
    thumbnail: str = ""


@dataclass(frozen=True, slots=True)
class Media:
    """A picture or a recording: a `file` that is yet to be read, or all that is kept of one.

    `words` were read or heard in it, `seconds` is 0 for a picture, and `digest` is the file's.
    """

    file: Path | bytes | None = field(default=None, repr=False)
    name: str = field(default="", kw_only=True)
    words: str = field(default="", kw_only=True)
    has_unread_text: bool = field(default=False, kw_only=True)
    seconds: float = field(default=0.0, kw_only=True)
    digest: str = field(default="", kw_only=True, repr=False)
    frames: tuple[Frame, ...] = field(default=(), kw_only=True, repr=False)

    @property
    def thumbnail(self) -> str:
        """A JPEG in base64, or empty. A clip's is from its middle, since many start in black."""
        shown = [frame.thumbnail for frame in self.frames if frame.thumbnail] or [""]
        return shown[len(shown) // 2 if self.seconds else 0]

    def to_dict(self) -> dict[str, Any]:
        frames = [{k: v for k, v in frame._asdict().items() if v} for frame in self.frames]
        return (
            self.summary()
            | {key: getattr(self, key) for key in _STORED_MEDIA_FIELDS}
            | {"frames": frames}
        )

    def summary(self) -> dict[str, Any]:
        first = self.frames[0].pdq if self.frames else ""
        return {"name": self.name, "seconds": self.seconds, "pdq": first}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Media:
        kept = {key: data[key] for key in _STORED_MEDIA_FIELDS if key in data}
        return cls(**kept, frames=tuple(Frame(**frame) for frame in data.get("frames", ())))


_STORED_MEDIA_FIELDS = ("name", "words", "has_unread_text", "seconds", "digest")


def _as_media(item: object) -> Media:
    if isinstance(item, str | os.PathLike):
        return Media(Path(item), name=Path(item).name)
    if not isinstance(item, Media):
        raise InputError(f"a fact-check's media must be paths or Media, not {type(item).__name__}")
    return item


class _WithOrigin:
    """A slot for a record's `Origin`, which is left out of its fields and of comparisons."""

    __slots__ = ("_origin",)


@dataclass(frozen=True, kw_only=True, slots=True)
class FactCheck(_WithOrigin):
    """A published verdict on one claim.

    `claim` is the statement that was rated. It stays empty when only a title is known, since a
    title often says the opposite. `rating` is in the publisher's words, `appearances` are links
    to where the claim was made, and `extra` holds the fields that dejacheck does not know.
    `media` are the pictures and clips that the claim came with, and may be given as paths.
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
    media: tuple[Media, ...] = ()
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
        if isinstance(self.media, str | bytes | os.PathLike | Media):
            raise InputError("a fact-check's media must be a sequence")
        object.__setattr__(self, "media", tuple(map(_as_media, self.media)))

    def to_dict(self) -> dict[str, Any]:
        """Every field, as JSON values, but `media` only if it has any."""
        data: dict[str, Any] = {name: getattr(self, name) for name in FIELDS}
        data["date"] = self.date.isoformat() if self.date else None
        data["appearances"] = list(self.appearances)
        data["extra"] = dict(self.extra)
        if media := data.pop("media"):
            data["media"] = [item.to_dict() for item in media]
        return data

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> FactCheck:
        """The inverse of `to_dict`."""
        date = dt.date.fromisoformat(data["date"]) if data.get("date") else None
        media = tuple(map(Media.from_dict, data.get("media") or ()))
        return cls(**{**data, "date": date, "media": media})


FIELDS = tuple(f.name for f in fields(FactCheck))
TEXT_FIELDS = tuple(f.name for f in fields(FactCheck) if f.type == "str")


class UnreadRow(NamedTuple):
    """What is known of a row that was skipped: its id and its link, or neither."""

    id: str = ""
    url: str = ""


class Origin(NamedTuple):
    """The file that a record was read from, and its columns, so that an import erases no others.

    A record that a program made has no `columns`: each of its fields is meant. `unread` is shared
    by a file's records, and is complete once they are all read. A sync spares those rows.
    """

    source: str = ""
    columns: frozenset[str] | None = None
    unread: Sequence[UnreadRow] = ()


def with_origin(record: FactCheck, origin: Origin) -> FactCheck:
    object.__setattr__(record, "_origin", origin)
    return record


def origin_of(record: FactCheck) -> Origin:
    return getattr(record, "_origin", Origin())


@dataclass(frozen=True, slots=True)
class Post:
    """Something to look up: text, a file (a path or its bytes), or both.

    `image` is for a picture, and `media` for a picture, a clip or a voice note. In a result's
    post, `text` ends with the words that were read or heard in it.
    `english` is a translation of the text. `speaker`, `before` and `after` place a line in a
    transcript, and `extra` holds the other columns of the row that the post came from.
    `date` is the day on which it was made, if that is not today.
    `phones` are numbers that were masked in the text. They are looked up, but never written out.
    """

    text: str = ""
    id: str = field(default="", kw_only=True)
    image: Path | bytes | None = field(default=None, kw_only=True, repr=False)
    media: Path | bytes | Media | None = field(default=None, kw_only=True, repr=False)
    date: dt.date | None = field(default=None, kw_only=True)
    english: str = field(default="", kw_only=True)
    speaker: str = field(default="", kw_only=True)
    before: str = field(default="", kw_only=True)
    after: str = field(default="", kw_only=True)
    extra: Mapping[str, Any] = field(default_factory=dict, kw_only=True, hash=False)
    phones: tuple[str, ...] = field(default=(), kw_only=True, repr=False)

    def __post_init__(self) -> None:
        if self.date is not None and type(self.date) is not dt.date:
            raise InputError("a post's date must be a datetime.date or None")


@dataclass(frozen=True, kw_only=True, slots=True)
class SharedPicture:
    """A picture that a post has in common with the fact-check's media of this `name`.

    In a clip, the times are the seconds at which both show it. The thumbnails are JPEGs in base64.
    Of two clips, `share` is how much of the shorter one the other shows.
    """

    name: str
    time: float | None = None
    post_time: float | None = None
    thumbnail: str = field(default="", repr=False)
    post_thumbnail: str = field(default="", repr=False)
    share: float | None = None

    @property
    def is_partial(self) -> bool:
        return self.share is not None and self.share < _MOST_OF_A_CLIP


@dataclass(frozen=True, kw_only=True, slots=True)
class Evidence:
    """Why a fact-check matched: what the two texts share, and where they differ."""

    passage: str = ""
    names: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    pictures: tuple[SharedPicture, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """As JSON values, with no thumbnails."""
        data = {f.name: getattr(self, f.name) for f in fields(self)}
        data["pictures"] = [
            {"name": each.name, "time": each.time, "post_time": each.post_time}
            for each in self.pictures
        ]
        return {name: v if isinstance(v, str) else list(v) for name, v in data.items()}


@dataclass(frozen=True, kw_only=True, slots=True)
class Match:
    """A fact-check that may cover a post.

    `score` orders the matches of one post. `probability` is the chance that the same claim was
    checked. It is 1 only where a user said so, and None for a system with no verifier or a pair
    that was not judged. Fact-checks of one claim share a `group`.

    `relation` is None where `probability` is. `verified` says that the cross-encoder compared the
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
        """The fact-check's fields and the match's, as JSON values, with no body or thumbnail."""
        data = self.fact_check.to_dict()
        del data["body"]
        if self.fact_check.media:
            data["media"] = [item.summary() for item in self.fact_check.media]
        return data | {
            "score": self.score,
            "probability": self.probability,
            "evidence": self.evidence.to_dict(),
            "group": self.group,
            "ratings_disagree": self.ratings_disagree,
            "relation": self.relation,
            "verified": self.verified,
        }


@dataclass(frozen=True, kw_only=True, slots=True)
class Result:
    """The answer for one post. `error` says why a post in a batch could not be looked up.

    With a `match`, `unchecked` has the post's other claims, for which no fact-check was found.
    The error, and any note that has a remedy or concerns one field, is a `Message`.
    """

    post: Post
    matches: tuple[Match, ...] = ()
    status: Status | None = None
    notes: tuple[str, ...] = ()
    error: str | None = None
    unchecked: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """For a post with a file, `text` has the words that were looked up."""
        return {
            "id": self.post.id,
            **({"text": self.post.text} if self.post.media or self.post.image else {}),
            "status": self.status,
            "matches": [match.to_dict() for match in self.matches],
            "unchecked": list(self.unchecked),
            "notes": list(self.notes),
            "error": self.error,
        }


@dataclass(frozen=True, kw_only=True, slots=True)
class PairResult(Result):
    """The answer for one post and one fact-check. Its `matches` are that one, if it was judged.

    `fact_check` is None only if the `error` is that it could not be read.
    """

    fact_check: FactCheck | None = None

    @property
    def probability(self) -> float | None:
        return self.matches[0].probability if self.matches else None

    @property
    def relation(self) -> Relation | None:
        return self.matches[0].relation if self.matches else None

    @property
    def verified(self) -> bool:
        return any(match.verified for match in self.matches)

    @property
    def evidence(self) -> Evidence:
        return self.matches[0].evidence if self.matches else Evidence()

    def to_dict(self) -> dict[str, Any]:
        return {
            "post_id": self.post.id,
            "fact_check_id": self.fact_check and self.fact_check.id,
            "status": self.status,
            "probability": self.probability,
            "relation": self.relation,
            "verified": self.verified,
            "evidence": self.evidence.to_dict(),
            "unchecked": list(self.unchecked),
            "notes": list(self.notes),
            "error": self.error,
        }


@dataclass(frozen=True, kw_only=True, slots=True)
class Filters:
    """Limits on which fact-checks may be returned. Both dates are inclusive.

    Each of the first three is a value, or several of which any will do. So is each value in
    `where`, whose keys are the names of the user's own columns, `id` or `claimant`.
    """

    language: str | Collection[str] | None = None
    publisher: str | Collection[str] | None = None
    rating: str | Collection[str] | None = None
    since: dt.date | None = None
    until: dt.date | None = None
    where: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for name in ("language", "publisher", "rating"):
            if (given := getattr(self, name)) is not None and not isinstance(given, str):
                object.__setattr__(self, name, _several(name, given))
        if not isinstance(self.where, Mapping):
            raise InputError('give it by column, as {"desk": "health"}', field="where")
        where = {str(name): _several(name, given) for name, given in self.where.items()}
        object.__setattr__(self, "where", where)
        days = [day for day in (self.since, self.until) if day is not None]
        if not all(isinstance(day, dt.date) and day == day for day in days):  # NaT is not itself.
            raise InputError("a filter's dates must each be a datetime.date or None")
        if self.since and self.until and self.since.toordinal() > self.until.toordinal():
            raise InputError(f"the date range is empty: {self.since} is after {self.until}")


def _several(name: str, given: object) -> tuple[Any, ...]:
    """To take no value for no filter would show a caller what it meant to hide."""
    values = (
        tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    )
    if not values or any(value is None for value in values):
        raise InputError(f"the filter on {name} has no value: give one, or leave the filter out")
    return values


@dataclass(frozen=True, slots=True)
class Problem:
    """A row that was skipped, or read with a warning: its place in its file, and why."""

    place: str
    reason: str
    skipped: bool = True

    @property
    def message(self) -> Message:
        """The place and the reason, with the reason's field and remedy."""
        return Message(self.reason).prefixed(self.place)

    def __str__(self) -> str:
        return str(self.message)


@dataclass(frozen=True, kw_only=True, slots=True)
class Changes:
    """What an import did. Each record that it was given is in one of the first four counts.

    `kept` counts those that changed nothing because the user has edited or removed them, or chose
    to keep the stored claim of their id.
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
    """A user's answer to whether a post makes the claim that a fact-check rated."""

    id: int
    post: str
    fact_check_id: str
    same: bool
    time: str


class FeedbackOnTip(NamedTuple):
    """An editor's verdict on a tip's text. That text expires with the tip, which was `stored`."""

    post: str
    fact_check_id: str
    same: bool
    stored: int


@dataclass(frozen=True, kw_only=True, slots=True)
class Info:
    """An archive's counts and settings. `embedded` is the share of its vectors that are ready.

    `calibrated` says that its system has a verifier, and so gives probabilities and a status.
    `has_newer_system` says that it ranks with an older encoder until `embed` has run.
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
