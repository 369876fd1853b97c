"""From a row, an object or a chat's message to a post with an id of its own."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from dejacheck.formats import multiclaim, tables
from dejacheck.formats.columns import Columns
from dejacheck.formats.files import OnProblem, Unread
from dejacheck.formats.messages import Message, described
from dejacheck.formats.platforms import attached_text_columns
from dejacheck.records import Post, Problem
from dejacheck.text.masking import mask_phones

MESSAGE_COLUMNS = ["id", "time", "text", "attachment"]


@dataclass(frozen=True)
class Row:
    """A row as it stands in its file. One with no `post` is blank, or `note` says what is wrong."""

    cells: list[Any]
    post: Post | None = None
    note: str = ""


@dataclass(frozen=True)
class Sheet:
    """A table of posts, whole. `above` is what stands over its header, or all of it with none."""

    name: str = ""
    above: list[list[Any]] = field(default_factory=list)
    header: list[Any] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)


ANYWHERE = Path()


class Rows:
    """Makes the rows of one source.

    Their pictures may lie `ANYWHERE`, or only in the folder `pictures`, or with None nowhere.
    """

    def __init__(self, columns: Columns, on_problem: OnProblem, pictures: Path | None) -> None:
        self._columns, self._report, self._pictures = columns, on_problem, pictures
        self._numbers = count(1)
        self._ids: dict[str, tuple[str, object]] = {}

    def skipped(self, place: str, cells: list[Any], reason: object) -> Row:
        self._report(Problem(place, str(reason)))
        return Row(cells, note=str(reason))

    def of_fields(
        self,
        place: str,
        cells: list[Any],
        row: dict[str, Any],
        mapping: dict[str, str],
        folder: Path,
    ) -> Row:
        number = str(next(self._numbers))
        try:
            if multiclaim.is_post(row):
                row = multiclaim.post_row(row)
                mapping = self._columns.mapping(row)
            more = [] if "text" in self._columns.named else attached_text_columns(row)
            post = _post(row, mapping, more, number, folder)
        except ValueError as error:
            return self.skipped(place, cells, error)
        if isinstance(post.image, Path):
            image = self._picture(post.image, is_needed=not post.text)
            if not (image or post.text):
                return self.skipped(place, cells, "it has only an image, which is not here")
            if not image:
                reason = "its image is not here, so only its text is read"
                self._report(Problem(place, reason, skipped=False))
            post = replace(post, image=image)
        return Row(cells, self._with_free_id(place, post))

    def of_message(self, message: Message) -> Row:
        text, phones = mask_phones(message.text)
        attachment = message.attachment and described(message.attachment)
        cells = [message.id, message.time, text, attachment]
        if not text.strip():
            self._report(Unread(message.place, reason := f"{attachment}, with no text"))
            return Row(cells, note=reason)
        if attachment:
            self._report(Problem(message.place, f"only the caption of {attachment} is read", False))
        extra = {name: cell for name, cell in zip(MESSAGE_COLUMNS, cells, strict=True) if cell}
        post = Post(text, id=message.id, extra=extra, phones=phones)
        return Row(cells, self._with_free_id(message.place, post))

    def _picture(self, path: Path, *, is_needed: bool) -> Path | bytes | None:
        """That of a package is read now, since its folder will not last."""
        with suppress(OSError):  # A name that is too long.
            if self._pictures == ANYWHERE:
                return path if is_needed or path.is_file() else None
            if self._pictures and path.resolve().is_relative_to(self._pictures):
                return path.read_bytes()
        return None

    def _with_free_id(self, place: str, post: Post) -> Post:
        content, own = (post.text, post.image), post.id
        if self._ids.setdefault(own, content) != content:
            free = (f"{post.id}-{n}" for n in chain([2], count(len(self._ids))))
            own = next(id for id in free if self._ids.setdefault(id, content) == content)
            reason = f"an earlier row has the id {post.id} for another post, so this one is {own}"
            self._report(Problem(place, reason, skipped=False))
        return replace(post, id=own)


def _post(
    row: dict[str, Any], mapping: dict[str, str], more: list[str], number: str, folder: Path
) -> Post:
    if any(isinstance(row[column], dict | list) for column in mapping.values()):
        raise ValueError("its id or text is a list or an object")
    values = {name: _text(row[column]) for name, column in mapping.items()}
    texts = (values.get("text", ""), *(_text(row[column]) for column in more))
    values["text"] = "\n".join(dict.fromkeys(filter(None, texts)))
    image = values.pop("image", "")
    if not (values["text"] or image):
        raise ValueError("it has no text")
    values["id"] = values.get("id") or (f"row-{number}" if "id" in mapping else number)
    return Post(**values, image=folder / image if image else None, extra=row, phones=())


def _text(cell: object) -> str:
    return tables.cell_text(cell).replace("\r\n", "\n")
