"""Receiving a file that is the body of a request."""

from typing import Any

from fastapi import Request

from dejacheck.errors import InputError
from dejacheck.formats import json_items, packed, tables, word
from dejacheck.formats.files import DOCUMENTS, UnreadableDocument
from dejacheck.formats.media_files import RECORDINGS
from dejacheck.server import schemas
from dejacheck.server.jobs import Job, Work
from dejacheck.text.clean import printable
from dejacheck.text.masking import masked_name

_CAPTIONS = (".srt", ".vtt", ".sbv")
_TEXTS = (".csv", ".tsv", ".txt", ".html", ".htm", *json_items.SUFFIXES, *_CAPTIONS)
_EXTENSIONS = {
    *(text + packing for text in _TEXTS for packing in ("", ".gz", ".xz", ".bz2")),
    *tables.SPREADSHEETS,
    *packed.ENDINGS,
    *RECORDINGS,
}
_OF_TRANSCRIPTS = {*_TEXTS, *(f"{text}.gz" for text in _TEXTS), word.SUFFIX, *RECORDINGS}
_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
HAS_BODY = {"requestBody": {"content": _BINARY}}
TAKES_FILE: dict[str, Any] = {
    "status_code": 202,
    "response_model": schemas.JobOut,
    "openapi_extra": HAS_BODY,
}


def _extension(filename: str, kind: str) -> str:
    """The client's file name never becomes a path: only a known extension is taken from it."""
    known = _OF_TRANSCRIPTS if kind == "scan" else _EXTENSIONS
    if found := max((end for end in known if filename.lower().endswith(end)), key=len, default=""):
        return found
    if filename.lower().endswith(DOCUMENTS):
        raise UnreadableDocument("this file", field="filename")
    usual = (
        (".txt", word.SUFFIX, *_CAPTIONS) if kind == "scan" else (".xlsx", ".csv", ".txt", ".json")
    )
    raise InputError(
        f"dejacheck cannot read this kind of file: "
        f"save or export it in a format that it reads ({', '.join(usual)})",
        field="filename",
    )


def owner_of(request: Request) -> str:
    """Empty for the read token, which strangers may share."""
    visitor = request.state.visitor
    return "" if visitor.role == "guest" else str(visitor.name)


async def received(request: Request, kind: str, filename: str, *, has_posts: bool = True) -> Work:
    """Save the request's body in a new job's folder."""
    extension = _extension(filename, kind)
    # Without its extension, which would be taken for the end of an e-mail address.
    shown = masked_name(printable(filename[: -len(extension)])) + filename[-len(extension) :]
    with request.app.state.service.jobs.uploading(is_preview=kind == "preview"):
        job = Job(kind, shown[-200:], request.state.can_write, owner_of(request))
        work = Work(job, extension, has_posts=has_posts)
        try:
            with work.upload.open("wb") as stream:
                async for chunk in request.stream():
                    stream.write(chunk)
        except BaseException:
            work.scratch.close()
            raise
    return work
