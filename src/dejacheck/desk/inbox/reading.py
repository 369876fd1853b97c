"""Tips from any file of posts, with their times, channels and reply addresses."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from dejacheck.desk.inbox.tips import Tip
from dejacheck.errors import InputError, Remedy
from dejacheck.formats import dates, files, tables
from dejacheck.formats.columns import TIME_NAMES, Columns
from dejacheck.formats.files import OnProblem, ReadOptions
from dejacheck.formats.media_files import is_media
from dejacheck.formats.post_rows import MESSAGE_COLUMNS, Sheet
from dejacheck.formats.posts import read_sheets
from dejacheck.formats.times import check_not_future, epoch_seconds
from dejacheck.ingest.preview import Preview, preview_posts
from dejacheck.records import Media, Post, Problem
from dejacheck.search.grouping import makes_no_claim
from dejacheck.search.post_text import with_all_text
from dejacheck.text.links import find_links
from dejacheck.text.masking import is_personal, masked

COLUMNS = {
    "time": TIME_NAMES,
    "channel": "channel platform source canal",
    "address": "address reply_to reply_address sender from phone phone_number email contact",
}
_CLOCK = re.compile(r"(?<![\d+:-])(\d\d?):(\d\d)(?::(\d\d))?\s?([ap]\.?m)?", re.IGNORECASE)
_FIRST_ID = re.compile(r"\D*0*[012]")


def own_options(options: ReadOptions) -> tuple[ReadOptions, Columns]:
    """Split the options into those for reading posts and the columns that only tips have."""
    own = {name: column for name, column in options.columns.items() if name in COLUMNS}
    rest = {name: column for name, column in options.columns.items() if name not in own}
    return replace(options, columns=rest), Columns(COLUMNS, set(), own)


def read_tips(
    path: Path,
    options: ReadOptions,
    channel: str,
    on_problem: OnProblem,
    *,
    has_images: bool = True,
    reads_files: bool = True,
    name: str = "",
) -> Iterator[Tip]:
    """The tips in a file of posts. Raises `InputError` for a missing column or ambiguous dates.

    `channel` is for the rows that name none. `name` is the original file's, if `path` is a copy.
    """
    for_posts, columns = own_options(options)
    files.checked_size(path)  # A mistyped name is an error, and not a tip whose file is missing.
    for sheet in read_sheets(path, for_posts, on_problem, has_images=has_images, keeps_unread=True):
        rows = [(row, row.post) for row in sheet.rows if row.post]
        fields = [fields_of(post.extra, columns) for _, post in rows]
        if rows and (missing := columns.named.keys() - set().union(*fields)):
            raise InputError(f"{path}: no column is named {columns.named[min(missing)]}")
        order = options.date_order or _order([found.get("time", "") for found in fields], path)
        has_own_ids, are_counted = _has_own_ids(sheet), _ids_are_counters(sheet)
        for (row, post), found in zip(rows, fields, strict=True):
            place, written = row.place, found.get("time", "")
            try:
                media, unread = _media(post, place, on_problem, is_read=reads_files)
            except InputError as error:
                on_problem(Problem(place, error.message))
                continue
            time, unread = None, unread or row.unread
            try:
                time = epoch_seconds(written, order) if written else None
                check_not_future(time or 0)
            except InputError as error:
                on_problem(Problem(place, f"kept with today's date: {error}", skipped=False))
            id = name if name and is_media(path) else post.id
            yield Tip(
                text=post.text,
                media=media,
                unread=unread if unread and _needs_its_file(post) else "",
                lacks_file=bool(unread),
                name=id,
                mark=id if time is None or has_own_ids else "",
                file_name=(name or path.name) if time is None and are_counted else "",
                time=time,
                channel=found.get("channel") or channel or "file",
                address=found.get("address", ""),
                senders=(*row.senders, *filter(is_personal, [row.given_id])),
            )


def _media(
    post: Post, place: str, on_problem: OnProblem, *, is_read: bool
) -> tuple[Media | None, str]:
    """The contents of a post's file, or why it is unreadable. Raises if its text is too long."""
    if post.text.strip():
        with_all_text(Post(post.text))
    if not is_read or (post.image is None and post.media is None):
        return None, ""
    try:
        found = with_all_text(post, with_frames=True).media
    except InputError as error:
        kept = "kept with only its text" if post.text else "kept as unread"
        on_problem(Problem(place, error.message.prefixed(kept), skipped=False))
        return None, "its file could not be read"
    return (found if isinstance(found, Media) else None), ""


def _needs_its_file(post: Post) -> bool:
    """A caption such as "is this true?" says nothing of what the file shows."""
    return not find_links(post.text) and makes_no_claim(post.text)


def preview_tips(path: Path, options: ReadOptions, on_problem: OnProblem) -> Preview:
    """How a file would be read as tips. Addresses are left out and phone numbers are masked."""
    for_posts, columns = own_options(options)
    found = replace(preview_posts(path, for_posts, lambda problem: None), rows=[], count=0)
    found.mapping |= columns.mapping(found.columns)
    try:
        for tip in read_tips(path, options, "", on_problem, has_images=False, reads_files=False):
            seconds = tip.possible_time
            time = seconds and f"{dt.datetime.fromtimestamp(seconds, dt.UTC):%Y-%m-%d %H:%M}"
            text = tip.text[:1000] or "A file, with no text"
            found.add({"text": masked(text) if found.count < 10 else "", "time": time})
    except InputError as error:
        found.error = error.message
    return found


def _has_own_ids(sheet: Sheet) -> bool:
    """A row's or a line's number changes when a longer export is made."""
    return "id" in sheet.mapping and sheet.header != MESSAGE_COLUMNS


def _ids_are_counters(sheet: Sheet) -> bool:
    """Whether another file would have the same ids: row numbers, or 1, 2, 3 and t1, t2, t3."""
    ids = (row.given_id for row in sheet.rows if row.post)
    return not _has_own_ids(sheet) or any(not id or _FIRST_ID.fullmatch(id) for id in ids)


def fields_of(row: Mapping[str, object], columns: Columns) -> dict[str, str]:
    found = {name: row[column] for name, column in columns.mapping(row).items()}
    texts = {k: tables.cell_text(v) for k, v in found.items() if not isinstance(v, dict | list)}
    # A sheet may have the date in one column and the time of day in another.
    if _CLOCK.fullmatch(texts.get("time", "")):
        texts["time"] = " ".join(str(row[name]) for name in columns.options("time", row)[::-1])
    return texts


def _order(times: list[str], path: Path) -> str | None:
    shown = set(map(dates.order_shown, times))
    if dates.EITHER in shown and len(shown & {"DMY", "MDY"}) != 1:
        raise InputError(
            f"{path}: its dates could have the day or the month first", Remedy.CHOOSE_DATE_ORDER
        )
    return next(iter(shown & {"DMY", "MDY"}), None)


def time_or_none(given: object) -> int | None:
    """A bot's tip with an invalid time is still kept, with the time at which it is stored."""
    try:
        return epoch_seconds(given)
    except InputError:
        return None
