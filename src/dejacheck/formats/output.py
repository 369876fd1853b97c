"""Writing fact-checks and results, in the format that a file's name asks for."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError
from dejacheck.formats import claimreview, files, parquet, result_rows, tables, trec
from dejacheck.formats.files import OnProblem
from dejacheck.formats.media_files import FINGERPRINT, names_media
from dejacheck.formats.sheets import Link, write_sheet
from dejacheck.records import FIELDS, FactCheck, Media, PairResult, Result

EXPORTS = (".jsonl", ".csv", ".tsv", ".xlsx", ".jsonld", ".json")
VERDICTS = (".jsonl", ".csv", ".tsv", ".xlsx", parquet.SUFFIX)
RESULTS = (".run", ".json", *VERDICTS)


def check_name(path: Path, allowed: tuple[str, ...]) -> str:
    """The file's extension. Raises `InputError` if it is not `allowed` or cannot be written."""
    suffix = files.suffix_of(path)
    if suffix not in allowed or path.name.lower().endswith((".xlsx.gz", ".parquet.gz")):
        raise InputError(f"cannot tell a format from {path.name}: end it in {', '.join(allowed)}")
    if suffix == parquet.SUFFIX:
        parquet.check_installed()
    files.check_writable(path)
    return suffix


def to_json(value: Any, indent: int | None = None) -> str:
    """Readable in any script, but with nothing that a terminal or a line splitter would act on."""
    return json.dumps(value, ensure_ascii=False, indent=indent).translate(_ESCAPES)


_ESCAPES = {
    code: f"\\u{code:04x}"
    for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
}


def write_lines(path: Path, rows: Iterable[Any]) -> None:
    with files.whole_text_file(path) as stream:
        stream.writelines(to_json(row) + "\n" for row in rows)


def flat(record: FactCheck) -> dict[str, Any]:
    """The record with its `extra` fields at the top level, except those whose names clash."""
    row = record.to_dict()
    extra = row.pop("extra")
    ours = {*row, "extra"}
    if names_media(extra.get("media")):
        ours.add("media")
    clashing = {name: value for name, value in extra.items() if name in ours}
    free = {name: value for name, value in extra.items() if name not in ours}
    return row | free | ({"extra": clashing} if clashing else {})


def write_fact_checks(path: Path, records: Iterable[FactCheck], on_problem: OnProblem) -> None:
    """Write one of `EXPORTS`. Raises `InputError` if the file would be too large to read back."""
    check_name(path, EXPORTS)
    with files.whole_file(path) as draft:
        _write_records(draft, records, Path(f"{path}.media"), on_problem)
        try:
            if not files.is_huge_json_lines(draft):
                tables.check_size(draft)
        except InputError:
            raise InputError(
                f"{path} would be too large to read back, so it was not written: export to .jsonl"
            ) from None


def _write_records(
    path: Path, records: Iterable[FactCheck], beside: Path, on_problem: OnProblem
) -> None:
    suffix = files.suffix_of(path)
    if suffix == ".jsonl":
        write_lines(path, map(flat, records))
    elif suffix in {".json", ".jsonld"}:
        with files.whole_text_file(path) as stream:
            stream.write("[")
            for number, record in enumerate(records):
                # With no literal "<", the file can be pasted into a script element.
                markup = to_json(claimreview.to_markup(record)).replace("<", "\\u003c")
                stream.write(f"{',' if number else ''}\n{markup}")
            stream.write("\n]\n")
    else:
        rows = [_table_row(record, beside) for record in records]
        always = (name for name in FIELDS if name not in {"media", "extra"})
        header = list(dict.fromkeys([*always, *(name for row in rows for name in row)]))
        write_sheet(path, header, ([row.get(name) for name in header] for row in rows), on_problem)


def _table_row(record: FactCheck, beside: Path) -> dict[str, Any]:
    row = flat(record) | {"url": Link(record.url), "appearances": " ".join(record.appearances)}
    names = [_fingerprint_file(media, beside) for media in record.media]
    return row | ({"media": "|".join(names)} if names else {})


def _fingerprint_file(media: Media, folder: Path) -> str:
    """A fingerprint is too long for a cell, so it goes into a folder beside the table."""
    if not media.digest:
        return media.name
    key = hashlib.sha256(f"{media.digest} {media.name}".encode()).hexdigest()[:16]
    folder.mkdir(exist_ok=True)
    write_lines(path := folder / f"{key}{FINGERPRINT}", [media.to_dict()])
    return f"{folder.name}/{path.name}"


def write_results(path: Path, results: Iterable[Result], tag: str, on_problem: OnProblem) -> None:
    """Write a run, JSON Lines, Parquet, or a plain sheet with a row for each match."""
    suffix = files.suffix_of(path)
    if suffix == ".run":
        run = ((r.post.id, [(m.fact_check.id, m.score) for m in r.matches]) for r in results)
        trec.write_ranked(path, run, tag, on_problem)
    elif suffix == ".jsonl":
        write_lines(path, (result.to_dict() for result in results))
    elif suffix == parquet.SUFFIX:
        rows = [row for result in results for row in result_rows.frame_rows(result)]
        parquet.write_rows(path, result_rows.FRAME_COLUMNS, rows)
    else:
        cells = (row for result in results for row in result_rows.sheet_rows(result))
        write_sheet(path, result_rows.SHEET_COLUMNS, cells, on_problem)


def write_verdicts(path: Path, results: Iterable[PairResult], on_problem: OnProblem) -> None:
    """As `write_results`, but a sheet has the columns of a frame."""
    if files.suffix_of(path) in {".jsonl", parquet.SUFFIX}:
        write_results(path, results, "", on_problem)
    else:
        rows = (row for result in results for row in result_rows.frame_rows(result))
        write_sheet(path, list(result_rows.FRAME_COLUMNS), rows, on_problem)
