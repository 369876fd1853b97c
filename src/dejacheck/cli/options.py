"""Arguments that several commands share."""

import datetime as dt
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dejacheck.cli import console
from dejacheck.errors import InputError
from dejacheck.formats.files import parse_where
from dejacheck.records import Filters

if TYPE_CHECKING:
    from dejacheck.archive.archive import Archive

ArchivePath = Annotated[Path, typer.Argument(metavar="ARCHIVE", help="The archive's folder.")]
PostsPath = Annotated[Path, typer.Argument(metavar="POSTS", help="A file of posts.")]
K = Annotated[int, typer.Option("-k", min=1, help="How many matches to give.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Language = Annotated[
    list[str] | None,
    typer.Option("--language", "--lang", help="Only this language, such as pt. Repeat for more."),
]
Publisher = Annotated[
    list[str] | None, typer.Option(help="Only this publisher, by name or site. Repeat for more.")
]
Rating = Annotated[
    list[str] | None,
    typer.Option(help="Only false, misleading, true, other, or an exact wording. Repeat for more."),
]
Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=VALUE", help="Only this value of your own column. Repeat for more."
    ),
]
Since = Annotated[
    str | None, typer.Option(metavar="DATE", help="Only from this day, as 2024-01-31.")
]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Only up to and on this day.")]
Translator = Annotated[
    str | None, typer.Option(metavar="MODEL", help="Translate posts to English with this model.")
]
System = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A built-in system, a TOML recipe or a trained folder."),
]
Encoder = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="A hub name or folder, in place of the system's encoders."),
]
Adapter = Annotated[bool, typer.Option(help="Use the multilingual encoder's fine-tuning.")]
Device = Annotated[str, typer.Option(help="cpu, or cuda with the train extra.")]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on this Ray cluster: HOST:PORT, or auto."),
]
Column = Annotated[
    list[str] | None, typer.Option(metavar="FIELD=NAME", help="The column that holds a field.")
]
DateOrder = Annotated[str | None, typer.Option(metavar="DMY|MDY", help="How to read 03/04/2024.")]
HeaderRow = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="The row of the table's header; 0 if it has none."),
]
Unmasked = Annotated[
    bool,
    typer.Option("--unmasked", help="Leave phone numbers and addresses in a table's results."),
]
Encoding = Annotated[
    str | None, typer.Option(help="The file's encoding, such as cp1251, if it is not recognised.")
]
Transcripts = Annotated[
    Path | None,
    typer.Option(
        metavar="FOLDER", help="Transcripts that give debate context to posts with ids NAME_LINE."
    ),
]
AllowPrivate = Annotated[
    bool,
    typer.Option(
        "--allow-private-sources", help="Let sources from the page reach private addresses."
    ),
]
Seed = Annotated[int, typer.Option(help="The seed of every random choice.")]


def _choose_whisper(name: str | None) -> None:
    """Through the environment, which worker processes inherit."""
    if name:
        os.environ["DEJACHECK_WHISPER"] = name


Whisper = Annotated[
    str | None,
    typer.Option(
        metavar="SIZE",
        callback=_choose_whisper,
        help="The speech model: tiny, base, small or more.",
    ),
]


def opened(folder: Path) -> "Archive":
    from dejacheck.archive.archive import Archive

    return Archive(folder)


def is_new(folder: Path) -> bool:
    from dejacheck.archive.store.database import FILE_NAME

    return not (folder / FILE_NAME).exists()


def make_empty(folder: Path, system: str = "default") -> None:
    from dejacheck.archive.archive import Archive

    console.note(f"Making a new, empty archive in {folder}. Its models may need downloading.")
    Archive.create(folder, system=system)


def day(name: str, text: str | None) -> dt.date | None:
    try:
        return dt.date.fromisoformat(text) if text else None
    except ValueError:
        raise InputError(f"--{name} {text} is not a date: write it as 2024-01-31") from None


def filters(
    language: list[str] | None,
    publisher: list[str] | None,
    rating: list[str] | None,
    since: str | None,
    until: str | None,
    where: list[str] | None,
) -> Filters:
    return Filters(
        language=language or None,
        publisher=publisher or None,
        rating=rating or None,
        since=day("since", since),
        until=day("until", until),
        where=parse_where(where or ()),
    )
