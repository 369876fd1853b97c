"""Downloading a public benchmark set. Its files are identified by their checksums."""

import gzip
import hashlib
import json
import shutil
import tarfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from dejacheck.drafts import scratch_in
from dejacheck.errors import InputError
from dejacheck.ingest.fetching import TOTAL_SECONDS, explained, fetch, new_client
from dejacheck.records import Progress
from dejacheck.research.evaluation.sets import Source

SITE = "https://codeload.github.com"
_RECORDS = "articles.jsonl.gz"
_LARGEST = 50_000_000  # Bytes. A larger file in the download is skipped.


def checksum(data: bytes) -> str:
    """SHA-256 with Unix line ends, since Git may have changed them."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def record_number(record: Any) -> int:
    """The digest of a folder is the sum of its records' numbers, so their order plays no part."""
    return int(checksum(json.dumps(record, sort_keys=True).encode()), 16)


def is_fetched(source: Source, folder: Path) -> bool:
    return all(
        (folder / name).is_file() and checksum((folder / name).read_bytes()) == wanted
        for name, wanted in source.files.items()
    ) and (not source.records or any(folder.glob(_RECORDS)) or any(folder.glob("vclaims.*")))


def fetch_set(source: Source, folder: Path, site: str, progress: Progress) -> None:
    """Download a set into `folder`. Raises `InputError`, storing nothing, if a checksum fails."""
    url = f"{site.rstrip('/')}/{source.repository}/tar.gz/{source.revision}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with scratch_in(folder.parent) as scratch:
        with explained(url), new_client() as client:
            package = fetch(client, url, scratch, {}, progress, TOTAL_SECONDS).path
        (draft := scratch / "set").mkdir()
        try:
            _pick(source, package or scratch, draft, scratch)
        except (tarfile.TarError, EOFError, gzip.BadGzipFile) as error:
            raise InputError(f"{url} did not give a whole tar file: try again") from error
        wanted = [*source.files, _RECORDS] if source.records else list(source.files)
        if missing := [name for name in wanted if not (draft / name).exists()]:
            raise InputError(
                f"{source.repository} has no file with the checksum of {', '.join(missing[:5])}, "
                "so nothing was stored: the source may have changed"
            )
        (draft / "TERMS.txt").write_text(f"{source.terms}\n", encoding="utf-8")
        shutil.copytree(draft, folder, dirs_exist_ok=True)


def _members(package: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    with tarfile.open(package, "r|*") as stream:
        for member in stream:
            if member.isfile() and member.size <= _LARGEST and (data := stream.extractfile(member)):
                yield PurePosixPath(member.name), data.read()


def _pick(source: Source, package: Path, draft: Path, scratch: Path) -> None:
    """Copy the files with the wanted checksums to `draft`. The package's names are never paths."""
    sums: Counter[str] = Counter()
    for path, data in _members(package):
        digest = checksum(data)
        for name in (name for name, wanted in source.files.items() if wanted == digest):
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(data)
        if source.records and path.match(source.records):
            with suppress(ValueError, AttributeError):
                record = {k: v for k, v in json.loads(data).items() if k not in source.left_out}
                sums[place := checksum(str(path.parent).encode())] += record_number(record)
                with (scratch / place).open("a", encoding="utf-8") as lines:
                    lines.write(json.dumps(record) + "\n")
    for place in (place for place, total in sums.items() if f"{total:x}" == source.records_digest):
        with (scratch / place).open("rb") as plain, gzip.open(draft / _RECORDS, "wb", 3) as packed:
            shutil.copyfileobj(plain, packed)
