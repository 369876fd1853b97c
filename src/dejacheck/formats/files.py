"""Opening users' files within the size limits, and writing files atomically."""

import gzip
import logging
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Literal, cast

from dejacheck.drafts import scratch_in
from dejacheck.errors import InputError, Message, Remedy
from dejacheck.records import Problem

SIZE_LIMIT = 1_000_000_000
"""The most bytes in a file, packed or unpacked, but for JSON Lines, which is read line by line."""
LINE_SUFFIXES = {".jsonl", ".ndjson"}
LINE_LIMIT = 200_000_000  # Bytes in one line of JSON Lines.
_MAX_COMPRESSION_RATIO = 200
NESTING_LIMIT = 64  # Levels of lists and objects in JSON.
DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx", ".odp", ".epub")
_DOCUMENT_STARTS = (b"%PDF-", b"{\\rtf")  # These two can pass for text under another name.
# chardet's confidence is low for a table that is mostly ids and dates, so its lead counts more.
_LEAST_CONFIDENCE = 0.025
_LEAD = 1.02

OnProblem = Callable[[Problem], None]


class Unread(Problem):
    """Something that is not at fault, but has no text to read, such as a chat's voice message."""

    __slots__ = ()


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What a file cannot say for itself. `columns` maps a field to the column that holds it.

    `header_row` is the number of a table's header, from 1: its row in a sheet, or its line.
    With 0 the table has no header, and its columns are named "column 1", "column 2" and so on.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: Literal["DMY", "MDY"] | None = None
    encoding: str | None = None
    id_prefix: str = ""
    header_row: int | None = None

    def __post_init__(self) -> None:
        if self.header_row is not None and self.header_row < 0:
            raise InputError(
                "the first row is 1, and 0 is none", field="header_row", value=str(self.header_row)
            )


def parse_options(
    columns: list[str] | None,
    encoding: str | None = None,
    date_order: str | None = None,
    id_prefix: str = "",
    *,
    header_row: int | None = None,
) -> ReadOptions:
    """`ReadOptions` from text, with columns as FIELD=NAME. Raises `InputError` for a bad one."""
    named = {}
    for text in columns or ():
        field, _, column = text.partition("=")
        if not column.strip():
            raise InputError(
                "write it as FIELD=NAME, such as claim=Statement",
                field="column",
                value=text or '""',
            )
        named[field.strip().lower()] = column.strip()
    order = (date_order or "").upper() or None
    if order not in {"DMY", "MDY", None}:
        raise InputError("use DMY or MDY", field="date_order", value=str(date_order))
    return ReadOptions(
        columns=named,
        encoding=encoding,
        date_order=cast(Literal["DMY", "MDY"] | None, order),
        id_prefix=id_prefix,
        header_row=header_row,
    )


def parse_where(conditions: Iterable[str]) -> dict[str, list[str]]:
    """Each column's values, from COLUMN=VALUE. Raises `InputError` for any other text."""
    found: dict[str, list[str]] = {}
    for text in conditions:
        column, _, value = map(str.strip, text.partition("="))
        if not (column and value):
            cause = "write it as COLUMN=VALUE, such as desk=health"
            raise InputError(cause, field="where", value=text or '""')
        found.setdefault(column, []).append(value)
    return found


def refuse(problem: Problem) -> None:
    """The default `OnProblem`: it raises `InputError`, so that no row is skipped silently."""
    if isinstance(problem, Unread):
        logging.getLogger("dejacheck").warning("skipped %s", problem)
    elif problem.skipped:
        raise InputError(problem.message)


def skipped_file(file: Path, error: InputError) -> Problem:
    """The problem of one file among several. Its place names the file, so its reason need not."""
    reason = error.message.edited(lambda cause: cause.removeprefix(str(file)).lstrip(":, "))
    return Problem(str(file), reason)


@contextmanager
def shown_as(path: Path, name: Path | str, on_problem: OnProblem) -> Iterator[OnProblem]:
    """Errors in the block, and problems given to the new `OnProblem`, say `name` for `path`."""

    def named(text: str) -> str:
        return text.replace(str(path), str(name))

    def report(problem: Problem) -> None:
        reason = Message(problem.reason).edited(named)
        on_problem(replace(problem, place=named(problem.place), reason=reason))

    try:
        yield report
    except InputError as error:
        raise InputError(error.message.edited(named)) from error


def suffix_of(path: Path) -> str:
    """The lowercase file extension, ignoring a final .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


class UnreadableDocument(InputError):
    """A PDF, a Word file or the like."""

    def __init__(self, name: object, field: str = "") -> None:
        super().__init__(
            f"{name} is a document, such as a PDF or a Word file, which is not read here: "
            "copy its text into a .txt file, or its table into a spreadsheet",
            field=field,
        )


class TooLarge(InputError):
    """A file or a download has more than `limit` bytes, by default `SIZE_LIMIT`."""

    def __init__(self, name: object, limit: int | None = None) -> None:
        megabytes = (limit or SIZE_LIMIT) // 10**6
        super().__init__(f"{name} holds more than {megabytes:,} MB: split it into parts")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield cast(IO[bytes], stream)
    except FileNotFoundError:
        raise InputError(f"there is no file {path}: check the path") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file ({error}): get it again") from error
    except (PermissionError, IsADirectoryError) as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _size_up_to(path: Path, limit: int) -> int:
    """The unpacked size, found without holding the file in memory."""
    with open_bytes(path) as stream:
        size = path.stat().st_size
        return stream.seek(limit + 1) if path.suffix.lower() == ".gz" and size <= limit else size


def checked_size(path: Path) -> int:
    if (size := _size_up_to(path, SIZE_LIMIT)) > SIZE_LIMIT:
        raise TooLarge(path)
    return size


def is_huge_json_lines(path: Path) -> bool:
    """Whether it is JSON Lines over `SIZE_LIMIT`, and not a gzip bomb. Such a file is streamed."""
    if suffix_of(path) not in LINE_SUFFIXES or _size_up_to(path, SIZE_LIMIT) <= SIZE_LIMIT:
        return False
    plausible_size = _MAX_COMPRESSION_RATIO * path.stat().st_size
    return _size_up_to(path, plausible_size) <= plausible_size


def lines_of(path: Path, encoding: str | None) -> Iterator[str]:
    with open_bytes(path) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(LINE_LIMIT + 1), b""), 1):
            if len(line) > LINE_LIMIT:
                raise InputError(f"{path}, line {number} is longer than {LINE_LIMIT // 10**6} MB")
            yield decode(line, f"{path}, line {number}", encoding or "utf-8")


def read_text(path: Path, encoding: str | None = None, on_problem: OnProblem = refuse) -> str:
    checked_size(path)
    if suffix_of(path) in DOCUMENTS:
        raise UnreadableDocument(path)
    with open_bytes(path) as stream:
        return decode(stream.read(), str(path), encoding, on_problem)


def decode(
    data: bytes, name: str, encoding: str | None = None, on_problem: OnProblem = refuse
) -> str:
    """The text, from `encoding` or else from the one that chardet finds.

    `name` is for messages. Raises `InputError` if the bytes are not text, or chardet is unsure.
    """
    if data.startswith(_DOCUMENT_STARTS):
        raise UnreadableDocument(name)
    used = encoding or _encoding_of(data, name).lower()
    try:
        text = data.decode(used)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot decode {name} ({error})", Remedy.NAME_ENCODING) from error
    if not (encoding or used.startswith(("utf", "ascii"))):
        cause = f"not UTF-8, so read as {used}"
        on_problem(Problem(name, Message(cause, Remedy.CHECK_ENCODING), skipped=False))
    return text.lstrip("\ufeff").replace("\0", "")


def _encoding_of(data: bytes, name: str) -> str:
    """chardet is unsure if an encoding that gives another text is about as likely."""
    import chardet

    era = chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME
    best, *others = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=era,
        max_bytes=len(data) or 1,
        no_match_encoding=None,
    )
    close = (each["encoding"] for each in others if each["confidence"] * _LEAD > best["confidence"])
    if (
        not (found := best["encoding"])
        or best["confidence"] < _LEAST_CONFIDENCE
        or any(data.decode(o or found, "replace") != data.decode(found, "replace") for o in close)
    ):
        cause = f"{name} is not text, or its encoding is unclear"
        raise InputError(cause, Remedy.CONVERT_OR_NAME_ENCODING)
    return found


def check_writable(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {path}: name a file in a folder that exists")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A temporary path, which replaces `path` if the block ends without an error."""
    check_writable(path)
    with scratch_in(path.parent) as scratch:
        yield (draft := scratch / path.name)
        with draft.open("r+b") as stream:
            os.fsync(stream.fileno())
        draft.replace(path)


@contextmanager
def whole_text_file(path: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with whole_file(path) as draft, opener(draft, "wt", encoding=encoding, newline="") as stream:
        yield cast(IO[str], stream)
