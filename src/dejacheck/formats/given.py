"""Posts and fact-checks as a program gives them: as texts, records, dicts or frames."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, TypeGuard

from dejacheck.errors import InputError
from dejacheck.formats import frames, tables
from dejacheck.formats.columns import post_columns
from dejacheck.formats.fact_check_rows import Records, Rows, rows_in_item
from dejacheck.formats.files import OnProblem, ReadOptions
from dejacheck.formats.media_files import ANYWHERE, is_file_name
from dejacheck.formats.platforms import attached_text_columns
from dejacheck.formats.post_dates import date_of
from dejacheck.records import FactCheck, Post, Problem, Result, origin_of

_POST_COLUMNS = post_columns({})
_WRAPPERS = ("metadata", "payload")  # Vector stores keep a record's fields under these.
_FILES = ("image", "media")
_MOST_NAMED = 20  # Columns that an error lists.


def items_of(given: Any, what: str) -> Iterable[Any]:
    """The rows of a frame, or of a dict of columns. Any other iterable is left as it is."""
    if (frame := frames.as_frame(given)) is not None:
        return frames.rows_of(frame)
    if is_dict_of_columns(given):
        if len({len(cells) for cells in given.values()}) > 1:
            raise InputError(f"the columns of the {what} differ in length")
        return (dict(zip(given, row, strict=True)) for row in zip(*given.values(), strict=True))
    if isinstance(given, str | bytes | os.PathLike | Mapping) or not isinstance(given, Iterable):
        reader = "read_posts" if what == "posts" else "read_fact_checks"
        raise InputError(
            f"the {what} must be a list, another iterable or a frame, and not one "
            f"{type(given).__name__}: put a single one in a list, and read a file with {reader}"
        )
    return given


def is_dict_of_columns(given: Any) -> bool:
    def is_column(cells: Any) -> bool:
        is_sequence = isinstance(cells, Sized) and not isinstance(cells, str | bytes | Mapping)
        if not is_sequence or frames.as_frame(cells) is not None:
            return False
        return not any(isinstance(cell, FactCheck) or as_dict(cell) is not None for cell in cells)

    is_table = isinstance(given, Mapping) and all(map(is_column, given.values()))
    return is_table and any(map(len, given.values()))


def is_by_source(given: Any) -> TypeGuard[Mapping[str, Any]]:
    """Whether it is `{name: records}`, and neither one record nor a dict of columns."""
    if not isinstance(given, Mapping) or is_dict_of_columns(given):
        return False
    return not any(isinstance(value, str) for value in given.values())


def as_dict(item: Any) -> dict[str, Any] | None:
    """A dict, a named tuple or a database's row, by its names. None for anything else."""
    if hasattr(item, "_asdict"):
        item = item._asdict()
    return {str(name): item[name] for name in item.keys()} if hasattr(item, "keys") else None  # noqa: SIM118


def is_stream(given: Any) -> bool:
    """Whether its next item may be long in coming."""
    return not isinstance(given, Sized) and frames.as_frame(given) is None


# Posts


def posts_of(given: Any) -> Iterator[Post | Result]:
    """A post for each item, or else a result with its `error`. Rows with no id count from 1."""
    if (frame := frames.as_frame(given)) is not None:
        _post_mapping(map(str, frame.columns))
        given = frame
    if isinstance(given, Mapping) and all(isinstance(text, str) for text in given.values()):
        is_one_post = _POST_COLUMNS.score(map(str, given))
        given = given if is_one_post else [{"id": id, "text": text} for id, text in given.items()]
    items = items_of(given, "posts")
    return (post_or_error(item, number) for number, item in enumerate(items, 1))


def post_or_error(item: Any, number: int) -> Post | Result:
    try:
        return post_of(item, number)
    except InputError as error:
        return Result(post=Post(id=str(number)), error=error.message)


def post_of(item: Any, number: int = 1) -> Post:
    """A missing value gives a blank post. Raises `InputError` for what cannot be a post."""
    if isinstance(item, Post):
        return item if isinstance(item.text, str) else replace(item, text=_text(item.text))
    if (row := as_dict(item)) is None:
        return Post(item if isinstance(item, str) else _text(item))
    mapping = _post_mapping(row)
    files = {name: _file(row[mapping[name]]) for name in _FILES if name in mapping}
    values = {name: _text(row[column]) for name, column in mapping.items() if name not in _FILES}
    texts = [values.get("text"), *(_text(row[column]) for column in attached_text_columns(row))]
    values["text"] = "\n".join(dict.fromkeys(filter(None, texts)))
    values["id"] = values.get("id") or (f"row-{number}" if "id" in mapping else str(number))
    return Post(**values, **files, date=date_of(frames.plain(row)), extra=row)  # type: ignore[arg-type]


def own_id(post: Post) -> str:
    """Its id, unless that is only the number of its row."""
    if not post.extra:
        return post.id
    column = _POST_COLUMNS.mapping(post.extra).get("id")
    return post.id if column and _text(post.extra[column]) else ""


def check_same_rows(frame: Any, posts: Sequence[Post]) -> None:
    """Raises `InputError` if a frame's ids show that the posts are not its rows, in order."""
    names = list(map(str, frame.columns))
    if column := _POST_COLUMNS.mapping(names).get("id"):
        ids = map(_text, frame.get_column(frame.columns[names.index(column)]).to_list())
        if any(own_id(post) not in {"", id} for post, id in zip(posts, ids, strict=False)):
            raise InputError(
                "the ids of `like` are not those of the results, or not in their order"
            )


def _post_mapping(names: Iterable[str]) -> dict[str, str]:
    names = list(names)
    if not _POST_COLUMNS.score(names):
        known = ", ".join(names[:_MOST_NAMED]) or "nothing"
        raise InputError(f"none of {known} is known to hold the posts: name that column `text`")
    return _POST_COLUMNS.mapping(names)


def _text(cell: Any) -> str:
    if isinstance(cell, os.PathLike | FactCheck | Result) or isinstance(
        value := frames.plain(cell), dict | list | bytes
    ):
        raise InputError(f"a post must be text, a Post or a dict, not {type(cell).__name__}")
    return tables.cell_text(value)


def _file(cell: Any) -> Path | bytes | None:
    """Such a column may as well hold "yes", or a link."""
    if isinstance(cell, bytes):
        return cell
    return Path(cell) if isinstance(cell, os.PathLike) or is_file_name(cell) else None


# Fact-checks


def fact_checks_of(
    given: Any, options: ReadOptions, on_problem: OnProblem, allowed: Path | None = ANYWHERE
) -> Iterator[FactCheck]:
    """Dicts and a frame's rows are read as a file's are. A text is a claim.

    Each bad row goes to `on_problem` and is skipped. `allowed` is where their media may lie.
    """
    items = enumerate(items_of(given, "fact-checks"), 1)
    maker = Records("", options, on_problem)

    def records() -> Iterator[FactCheck]:
        for are_records, run in groupby(items, lambda both: isinstance(both[1], FactCheck)):
            if are_records:
                yield from (record for _, record in run)
            else:
                made = maker.of_rows(_rows(run, maker), "the rows", maker.report, Path(), allowed)
                yield from maker.with_ids_of_their_own(made)

    return records()


def _rows(items: Iterable[tuple[int, Any]], maker: Records) -> Rows:
    has_bytes: set[str] = set()
    for number, item in items:
        place, row = f"row {number}", as_dict(item)
        row = frames.plain(
            {"claim": item if isinstance(item, str) else None} if row is None else row
        )
        for name in [name for name in _WRAPPERS if isinstance(row.get(name), dict)]:
            row = row.pop(name) | row
        for name in [name for name, cell in row.items() if isinstance(cell, bytes)]:
            del row[name]
            if name not in has_bytes:
                has_bytes.add(name)
                maker.report(
                    Problem(place, f"the column {name} holds bytes, and was not read", False)
                )
        yield from rows_in_item(place, maker.as_table_row(place, row), maker.report)


def fact_check_of(item: Any, number: int, on_problem: OnProblem) -> FactCheck:
    """One with no id gets `number`. Raises `InputError` for what is not one fact-check."""
    if isinstance(item, FactCheck):
        return item
    if isinstance(item, str):
        return FactCheck(id=str(number), claim=item)
    if as_dict(item) is None and frames.plain(item) is not None:
        raise InputError(f"it must be text, a FactCheck or a dict, not {type(item).__name__}")

    def report(problem: Problem) -> None:
        if problem.skipped:
            raise InputError(problem.reason)
        on_problem(problem)

    found = list(fact_checks_of([item], ReadOptions(), report, allowed=None))
    if len(found) != 1:
        raise InputError(f"it holds {len(found)} claims: give each by itself")
    has_id = "id" in (origin_of(found[0]).columns or ())
    return found[0] if has_id else replace(found[0], id=str(number))
