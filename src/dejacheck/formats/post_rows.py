"""From a row, an object or a chat's message to a post with an id of its own."""

from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from dejacheck.formats import multiclaim, tables
from dejacheck.formats.columns import Columns
from dejacheck.formats.files import DOCUMENTS, OnProblem, Unread
from dejacheck.formats.looks import RowLooks, link_of, with_its_link
from dejacheck.formats.media_files import (
    ANYWHERE,
    NEEDS_EXTRA,
    RECORDINGS,
    file_within,
    has_media_extra,
    is_file_name,
    is_media,
)
from dejacheck.formats.messages import ChatMessage, described
from dejacheck.formats.platforms import attached_text_columns
from dejacheck.formats.post_dates import date_of
from dejacheck.formats.senders import senders_in
from dejacheck.records import Post, Problem
from dejacheck.text.masking import is_personal, masked, masked_phones

MESSAGE_COLUMNS = ["id", "time", "text", "attachment"]


@dataclass(frozen=True)
class Row:
    """A row as it stands in its file. One with no `post` is blank, or `note` says what is wrong.

    `senders` are all the raw values that say who sent it, and `given_id` is the raw id that the
    file gave it, if any. Neither is ever written to results.
    `unread` says why its attachment could not be read. If it has no text either, it has a `post`
    only where `Rows` keeps such rows.
    """

    cells: list[Any]
    post: Post | None = None
    note: str = ""
    senders: tuple[str, ...] = field(default=(), repr=False)
    unread: str = ""
    given_id: str = field(default="", repr=False)
    looks: RowLooks = field(default_factory=dict, repr=False)
    place: str = ""


@dataclass(frozen=True)
class Sheet:
    """A table of posts, whole. `above` is what stands over its header, or all of it with none.

    `looks` are those of the rows above, and then of the header.
    """

    name: str = ""
    above: list[list[Any]] = field(default_factory=list)
    header: list[Any] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)
    looks: list[RowLooks] = field(default_factory=list)


class Rows:
    """Makes the rows of one source.

    `allowed` is where their pictures and recordings may lie, as `file_within` takes it.
    With `keeps_unread`, a row that has only a file that cannot be read gives a blank post.
    With `keeps_looks`, a workbook's hyperlinks and number formats are read too.
    """

    def __init__(
        self,
        columns: Columns,
        on_problem: OnProblem,
        allowed: Path | None,
        *,
        keeps_unread: bool = False,
        keeps_looks: bool = False,
    ) -> None:
        self._columns, self._report, self._allowed = columns, on_problem, allowed
        self._keeps_unread, self.keeps_looks = keeps_unread, keeps_looks
        self._numbers = count(1)
        self._ids: dict[str, tuple[str, object]] = {}

    def skipped(self, place: str, row: Row, reason: object) -> Row:
        self._report(Problem(place, str(reason)))
        return replace(row, note=str(reason))

    def of_fields(
        self,
        place: str,
        cells: list[Any],
        row: dict[str, Any],
        mapping: dict[str, str],
        folder: Path,
        *,
        is_numbered: bool = False,
    ) -> Row:
        """`is_numbered` says that the row's id is the reader's own, such as its line's number."""
        has_id = "id" in mapping and not is_numbered
        given_id = tables.cell_text(row[mapping["id"]]) if has_id else ""
        made = Row(cells, senders=senders_in(row), given_id=given_id, place=place)
        number, unread = str(next(self._numbers)), ""
        try:
            if multiclaim.is_post(row):
                row = multiclaim.post_row(row)
                mapping = self._columns.mapping(row)
            if "media" in mapping and not self.names_file(row[mapping["media"]], folder):
                is_named = "media" in self._columns.named
                mapping = {k: v for k, v in mapping.items() if k != "media" or is_named}
            more = [] if "text" in self._columns.named else attached_text_columns(row)
            post = _post(row, mapping, more, number, folder)
        except ValueError as error:
            return self.skipped(place, made, error)
        if isinstance(path := post.image or post.media, Path):
            kind, file = "image" if post.image else "media file", file_within(path, self._allowed)
            unread = "" if file else f"its {kind} is not here"
            if not (file or post.text):
                if self._keeps_unread:
                    self._report(Problem(place, f"kept as unread: {unread}", skipped=False))
                    post = replace(self._with_free_id(place, post), image=None, media=None)
                    return replace(made, post=post, unread=unread)
                if self._allowed != ANYWHERE:
                    reason = f"it has only its {kind}, which is not here"
                    return replace(self.skipped(place, made, reason), unread=unread)
                file = path  # Its result then names the path.
            if not file:
                self._report(Problem(place, f"{unread}, so only its text is read", skipped=False))
            elif post.media and post.text and not has_media_extra():
                file, unread = None, NEEDS_EXTRA
                self._report(Problem(place, f"only its text is read: {unread}", skipped=False))
            post = replace(post, image=file) if post.image else replace(post, media=file)
        return replace(made, post=self._with_free_id(place, post), unread=unread)

    def names_file(self, cell: object, folder: Path) -> bool:
        is_document = str(cell).lower().endswith(DOCUMENTS) and "://" not in str(cell)
        if is_file_name(cell) or (self._keeps_unread and is_document):
            return True
        path = folder / str(cell)
        return bool(cell and file_within(path, self._allowed)) and is_media(path)

    def of_message(self, message: ChatMessage, folder: Path) -> Row:
        text, phones = masked(message.text), masked_phones(message.text)
        attachment = message.attachment and masked(described(message.attachment))
        cells = [message.id, message.time, text, attachment]
        made = Row(cells, senders=message.senders, given_id=message.given_id, place=message.place)
        # A message's own words name the file, so it must lie in the export's folder.
        path, file = folder / message.attachment, None
        if is_file_name(message.attachment) and ".." not in path.parts[len(folder.parts) :]:
            file = None if Path(message.attachment).anchor else file_within(path, self._allowed)
        remedy = f": {NEEDS_EXTRA}" if file and not has_media_extra() else ""
        file = None if remedy else file
        unread = f"{attachment} was not read{remedy}" if attachment and not file else ""
        if not (text.strip() or file):
            reason = f"{attachment}, with no text{remedy}"
            if not self._keeps_unread:
                self._report(Unread(message.place, reason))
                return replace(made, note=reason, unread=unread)
            self._report(Problem(message.place, f"kept as unread: {reason}", skipped=False))
        elif attachment and not file:
            reason = f"only the caption of {attachment} is read{remedy}"
            self._report(Problem(message.place, reason, False))
        extra = {name: cell for name, cell in zip(MESSAGE_COLUMNS, cells, strict=True) if cell}
        post = Post(
            text, id=message.id, media=file, date=date_of(extra), extra=extra, phones=phones
        )
        return replace(made, post=self._with_free_id(message.place, post), unread=unread)

    def _with_free_id(self, place: str, post: Post) -> Post:
        content, own = (post.text, post.image or post.media), post.id
        if self._ids.setdefault(own, content) != content:
            free = (f"{post.id}-{n}" for n in chain([2], count(len(self._ids))))
            own = next(id for id in free if self._ids.setdefault(id, content) == content)
            reason = f"an earlier row has the id {post.id} for another post, so this one is {own}"
            if is_personal(post.id):
                reason = "an earlier row has its id for another post, so the two are kept apart"
            self._report(Problem(place, reason, skipped=False))
        return replace(post, id=own)


def _post(
    row: dict[str, Any], mapping: dict[str, str], more: list[str], number: str, folder: Path
) -> Post:
    if any(isinstance(row[column], dict | list) for column in mapping.values()):
        raise ValueError("its id or text is a list or an object")
    values = {name: _text(row[column]) for name, column in mapping.items()}
    cells = (row[column] for column in (mapping.get("text"), *more) if column is not None)
    texts = (with_its_link(_text(cell), link_of(cell)) for cell in cells)
    values["text"] = "\n".join(dict.fromkeys(filter(None, texts)))
    image, media = (
        folder / v if (v := values.pop(name, "")) else None for name in ("image", "media")
    )
    if image and image.suffix.lower() in RECORDINGS:
        image, media = None, media or image
    if image and media:
        raise ValueError("it names two files, and a post has one: give each a row")
    if not (values["text"] or image or media):
        raise ValueError("it has no text")
    values["id"] = values.get("id") or (f"row-{number}" if "id" in mapping else number)
    return Post(**values, image=image, media=media, date=date_of(row), extra=row, phones=())


def _text(cell: object) -> str:
    return tables.cell_text(cell).replace("\r\n", "\n")
