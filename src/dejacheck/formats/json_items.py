"""The items of JSON and JSON Lines files. Large JSON files are streamed."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError
from dejacheck.formats import files
from dejacheck.formats.files import NESTING_LIMIT, OnProblem
from dejacheck.formats.tables import split_lines
from dejacheck.records import Problem

LINE_SUFFIXES = {".jsonl", ".ndjson"}
SUFFIXES = {".json", ".jsonld", *LINE_SUFFIXES}
STREAM_FROM = 16_000_000
_TOO_DEEP = f"it is nested more than {NESTING_LIMIT} levels deep"
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

Items = Iterator[tuple[str, Any]]


def loads(text: str) -> Any:
    """Parse JSON as pages really have it, control characters included. NaN becomes null."""
    try:
        value = json.loads(text, strict=False, parse_constant=lambda name: None)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    if text.count("[") + text.count("{") > NESTING_LIMIT:
        check_depth(value)
    if "\\ud" in text or "\\uD" in text:  # A tweet cut in the middle of an emoji.
        value = json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    return value


def check_depth(value: Any) -> None:
    level = [value]
    for _ in range(NESTING_LIMIT + 1):
        level = [
            child
            for node in level
            if isinstance(node, dict | list)
            for child in (node.values() if isinstance(node, dict) else node)
        ]
        if not level:
            return
    raise ValueError(_TOO_DEEP)


def read_items(
    path: Path,
    is_item: Callable[[dict[str, Any]], bool],
    encoding: str | None,
    on_problem: OnProblem,
) -> Items:
    """Each line, or each element of a list, which may be wrapped in an object."""
    is_lines = files.suffix_of(path) in LINE_SUFFIXES
    if not is_lines and files.checked_size(path) >= STREAM_FROM and not _starts_as_lines(path):
        yield from _streamed(path)
        return
    text = files.read_text(path, encoding, on_problem)
    try:
        documents = [(str(path), loads(text))]
    except ValueError as error:
        if not is_lines and not _starts_as_lines(path):
            raise InputError(
                f"{path} is not valid JSON ({error}): mend it or get it again"
            ) from None
        for place, value in _lines(text, path, on_problem):
            yield from _unwrap(place, value, is_item)
        return
    for place, value in documents:
        yield from _unwrap(place, value, is_item)


def _starts_as_lines(path: Path) -> bool:
    with files.open_bytes(path) as stream:
        first, second = stream.readline(STREAM_FROM).strip(), stream.readline(80).strip()
    return first.endswith(b"}") and second.startswith(b"{")


def _lines(text: str, path: Path, on_problem: OnProblem) -> Items:
    for number, line in enumerate(split_lines(text), 1):
        if line.strip():
            try:
                yield f"{path}, line {number}", loads(line)
            except ValueError as error:
                reason = getattr(error, "msg", error)
                on_problem(Problem(f"{path}, line {number}", f"not valid JSON ({reason})"))


def _unwrap(place: str, value: Any, is_item: Callable[[dict[str, Any]], bool]) -> Items:
    if isinstance(value, dict):
        lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if lists and not is_item(value):
            value = [item for items in lists for item in items]
    if isinstance(value, list):
        yield from ((f"{place}, item {number}", item) for number, item in enumerate(value, 1))
    else:
        yield place, value


def _streamed(path: Path) -> Items:
    import ijson

    try:
        with files.open_bytes(path) as stream:
            start = 3 if stream.read(3) == b"\xef\xbb\xbf" else 0
            stream.seek(start)
            prefix = _list_prefix(ijson.parse(stream))
            stream.seek(start)
            # The parser keeps each level's whole path, so depth must be bounded before it runs.
            items = ijson.items(_DepthGuard(stream), prefix, use_float=True)
            for number, item in enumerate(items, 1):
                yield f"{path}, item {number}", item
    except (ijson.JSONError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{path} is not valid JSON ({reason}): mend it or get it again") from None


def _list_prefix(events: Iterator[tuple[str, str, Any]]) -> str:
    """The place of the first list of objects."""
    for prefix, event, _ in events:
        if prefix.count(".") > NESTING_LIMIT:
            raise ValueError(_TOO_DEEP)
        if event == "start_map" and prefix.endswith("item") and not prefix.startswith("@context"):
            return prefix
    raise ValueError("it holds no list of objects")


class _DepthGuard:
    """A byte stream that fails once its JSON is nested too deeply."""

    def __init__(self, stream: Any) -> None:
        self._stream, self._depth, self._quotes, self._escape = stream, 0, 0, b""

    def read(self, size: int) -> bytes:
        import numpy as np

        chunk: bytes = self._stream.read(size)
        plain = (self._escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._escape = b"\\" if plain.endswith(b"\\") else b""
        codes = np.frombuffer(plain.translate(None, _NOT_STRUCTURE), dtype=np.uint8)
        if codes.size:
            quotes = np.cumsum(codes == ord('"')) + self._quotes
            steps = np.isin(codes, list(b"[{")).astype(int) - np.isin(codes, list(b"]}"))
            depths = np.cumsum(steps * (quotes % 2 == 0)) + self._depth
            if depths.max() > NESTING_LIMIT:
                raise ValueError(_TOO_DEEP)
            self._depth, self._quotes = int(depths[-1]), int(quotes[-1])
        return chunk


_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
