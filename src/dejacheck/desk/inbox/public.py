"""The inbox for a Python program. docs/api.md lists what is public."""

import datetime as dt
import operator
import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

from dejacheck.archive.archive import Archive
from dejacheck.desk.inbox import answering, database, editing, erasing, listing, reading
from dejacheck.desk.inbox import tips as storing
from dejacheck.desk.inbox.matching import catch_up
from dejacheck.errors import InputError
from dejacheck.formats import files, frames, given, tables
from dejacheck.formats.files import OnProblem, ReadOptions
from dejacheck.formats.senders import senders_in
from dejacheck.formats.times import check_not_future, epoch_seconds
from dejacheck.records import Media, Post, Problem, Result
from dejacheck.search.post_text import with_all_text

_EDITOR = "a program"


@dataclass(frozen=True, kw_only=True, slots=True)
class Story:
    """Tips that make one claim. Its fact-check is only a suggestion until it is `confirmed`."""

    id: int
    status: str
    count: int
    text: str
    name: str
    note: str
    tags: tuple[str, ...]
    fact_check_id: str | None
    probability: float | None
    confirmed: bool
    first: dt.datetime
    last: dt.datetime
    tips: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class Tip:
    """A stored tip. Its `text` is masked, and its sender is never given out."""

    id: str
    text: str
    time: dt.datetime
    channel: str
    language: str


class Inbox:
    """An archive's tips and stories. The stories' histories name `editor` for what is changed."""

    def __init__(self, archive: Archive, *, editor: str = _EDITOR) -> None:
        if not isinstance(archive, Archive):
            raise InputError("an inbox belongs to an archive: open it as Inbox(Archive(path))")
        self._inbox = database.Inbox(archive, editor)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), editor=self._inbox.editor), (self._inbox.archive,)

    def add(
        self, tips: Any, *, channel: str = "api", on_problem: OnProblem = files.refuse
    ) -> list[str]:
        """Store tips, given as posts are to `Archive.match` or as a `Path`, and give their ids.

        The id is empty for a tip that was refused, or was forgotten earlier. A bad one goes to
        `on_problem`. By default that raises `InputError`, and none is stored.
        """
        if isinstance(tips, os.PathLike):
            return self._store(
                list(reading.read_tips(Path(tips), ReadOptions(), channel, on_problem))
            )
        found: list[storing.Tip | None] = []
        for number, item in enumerate(given.posts_of(tips), 1):
            try:
                found.append(_to_store(item, channel))
            except InputError as error:
                on_problem(Problem(f"tip {number}", error.message))
                found.append(None)
        return self._store(found)

    def _store(self, found: Sequence[storing.Tip | None]) -> list[str]:
        ids = iter(storing.store(self._inbox, filter(None, found)).ids)
        return [next(ids) if tip else "" for tip in found]

    def stories(
        self, show: str = "all", *, order: str = "size", words: str | None = None
    ) -> list[Story]:
        """The stories, once new tips have been grouped and looked up."""
        view = listing.View(show=show, order=order, words=words)
        catch_up(self._inbox)
        return [_made(Story, story) for story in listing.stories(self._inbox, view)]

    def tips(self, story: int) -> list[Tip]:
        """A story's tips, newest first. Raises `InputError` for an unknown story."""
        return [_made(Tip, tip) for tip in listing.tips_of(self._inbox, _number(story))["tips"]]

    def answer(self, story: int, fact_check_id: str, *, text: str | None = None) -> int:
        """Confirm a story's fact-check, and give the number of replies that the bots will send."""
        catch_up(self._inbox)
        return answering.answer(self._inbox, _number(story), str(fact_check_id), text=text).replies

    def reject(self, story: int, fact_check_id: str) -> None:
        """Record that a fact-check does not answer a story."""
        catch_up(self._inbox)
        editing.reject(self._inbox, _number(story), str(fact_check_id))

    def edit(
        self,
        story: int,
        *,
        name: str | None = None,
        note: str | None = None,
        mark: str | None = None,
    ) -> None:
        """`mark` is `checking`, `dismissed` or `open`."""
        editing.edit(self._inbox, _number(story), name=name, note=note, mark=mark)

    def forget(self, *ids: str, sender: str | None = None) -> int:
        """Erase these tips, and all that `sender` has sent. Gives their number."""
        return erasing.forget(self._inbox, list(map(str, ids)), [sender] if sender else ()).erased


def _number(story: Any) -> int:
    """SQLite would take NumPy's integers for bytes."""
    try:
        return operator.index(story)
    except TypeError:
        raise InputError(f"give a story's id, not a {type(story).__name__}") from None


def _to_store(item: Post | Result, channel: str) -> storing.Tip:
    """With neither an id nor a time, nothing shows that a tip was given before, so it is new."""
    if isinstance(item, Result):
        raise InputError(item.error or "")
    media, row = with_all_text(item, with_frames=True).media, frames.plain(item.extra)
    own = reading.fields_of(row, reading.own_options(ReadOptions())[1])
    id = given.own_id(item)
    written = own.get("time") or tables.cell_text(item.date)
    if time := epoch_seconds(written) if written else None:
        check_not_future(time)
    return storing.Tip(
        text=item.text,
        media=media if isinstance(media, Media) else None,
        name=id,
        mark=id or ("" if time else secrets.token_hex(8)),
        time=time,
        channel=own.get("channel") or channel,
        address=own.get("address", ""),
        senders=senders_in(row),
    )


def _made(kind: type[Any], values: dict[str, Any]) -> Any:
    def typed(name: str, value: Any) -> Any:
        if name in {"time", "first", "last"}:
            return dt.datetime.fromisoformat(value)
        if name == "fact_check_id":
            return value or None
        return tuple(value) if isinstance(value, list) else value

    return kind(**{each.name: typed(each.name, values[each.name]) for each in fields(kind)})
