"""How a table names pictures and recordings, and how their fingerprints travel with an export."""

import base64
import re
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from dejacheck.errors import InputError, Remedy, missing_extra
from dejacheck.records import Frame, Media

PICTURES = (
    ".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif",
)  # fmt: skip
SOUNDS = (".opus", ".ogg", ".oga", ".m4a", ".mp3", ".aac", ".wav", ".amr", ".flac", ".caf")
CLIPS = (".mp4", ".m4v", ".mov", ".webm", ".mkv", ".3gp", ".avi")
RECORDINGS = (*SOUNDS, *CLIPS)
PDF = ".pdf"
FINGERPRINT = ".fingerprint"
_TEXT_FILES = (".txt", ".csv", ".tsv")
ANYWHERE = Path()
VECTOR_BYTES = 384  # In the embedding of one frame.
MOST_FRAMES = 600  # In the fingerprint of one clip.
NEEDS_EXTRA = missing_extra("media", "reading a picture or a recording").message
_HASH = re.compile(r"(?:pdq:)?([0-9a-f]{64})", re.IGNORECASE)
# How Ogg, MP3, AAC, AMR, FLAC, CAF, WAV, MP4 and WebM files begin.
_RECORDING_START = re.compile(
    rb"OggS\0|ID3[\2-\4]|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]|#!AMR|fLaC[\0\x80]|caff\0"
    rb"|RIFF....WAVE|\0...ftyp|\x1aE\xdf\xa3",
    re.DOTALL,
)
_PICTURE_START = re.compile(rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|%PDF-", re.DOTALL)
_LIBRARIES = ("av", "cv2", "faster_whisper", "pillow_heif", "pypdfium2", "rapidocr")


@cache
def has_media_extra() -> bool:
    return all(map(find_spec, _LIBRARIES))


def is_file_name(cell: object) -> bool:
    """A `Media` column may as well hold "Facebook", "yes" or a link."""
    name = cell.strip().lower() if isinstance(cell, str) else ""
    return name.endswith((*PICTURES, *RECORDINGS, PDF, FINGERPRINT)) and "://" not in name


def _starts_with(path: Path, start: re.Pattern[bytes]) -> bool:
    with suppress(OSError, ValueError):
        if path.is_file() and path.suffix.lower() not in _TEXT_FILES:
            with path.open("rb") as stream:
                return bool(start.match(stream.read(12)))
    return False


def is_recording(path: Path) -> bool:
    """Apps often save a voice note with no extension."""
    return path.suffix.lower() in RECORDINGS or _starts_with(path, _RECORDING_START)


def is_media(path: Path) -> bool:
    return is_file_name(path.name) or is_recording(path) or _starts_with(path, _PICTURE_START)


def file_within(path: Path, allowed: Path | None) -> Path | bytes | None:
    """A file may lie `ANYWHERE`, or only in one folder, or with None nowhere.

    One in a package's folder is read now, since that folder will not last.
    """
    with suppress(OSError, ValueError):  # A name that is too long, or has a null byte.
        if allowed == ANYWHERE:
            return path if path.is_file() else None
        if allowed and path.resolve().is_relative_to(allowed):
            return path.read_bytes()
    return None


def _parts(cell: object) -> list[Any]:
    if isinstance(cell, list):
        return cell
    parts = ("" if cell is None else str(cell)).split("|")
    return [part.strip() for part in parts if part.strip()]


def names_media(cell: object) -> bool:
    """Whether a cell of a fact-check is blank, or has any file, PDQ hash or fingerprint."""
    return not _parts(cell) or any(
        "frames" in part if isinstance(part, dict) else is_file_name(part) or _hash_in(part)
        for part in _parts(cell)
    )


def _hash_in(part: object) -> str:
    return found[1].lower() if (found := _HASH.fullmatch(str(part))) else ""


def media_in(cell: object, folder: Path, allowed: Path | None) -> tuple[Media, ...]:
    """A file that is not there leaves only its name."""
    found = []
    for part in _parts(cell):
        if isinstance(part, dict):
            found.append(checked_fingerprint(part))
        elif pdq := _hash_in(part):
            found.append(Media(name=f"pdq:{pdq}", frames=(Frame(pdq),)))
        else:
            path = PurePosixPath(str(part).replace("\\", "/"))
            found.append(Media(file_within(folder / path, allowed), name=path.name))
    return tuple(found)


def checked_fingerprint(data: Any) -> Media:
    """The `Media` that a file's JSON describes. Raises `InputError` unless it is safe to index."""
    with suppress(TypeError, ValueError, AttributeError):
        media = Media.from_dict(data)
        texts = [media.name, media.words, media.digest, *(frame.kind for frame in media.frames)]
        times = [media.seconds, *(frame.time for frame in media.frames)]
        if (
            len(media.frames) <= MOST_FRAMES
            and isinstance(media.has_unread_text, bool)
            and all(isinstance(text, str) for text in texts)
            and all(0 <= time < 1e6 for time in times)
            and all(map(_is_valid, media.frames))
        ):
            return media
    raise InputError("its media is not a fingerprint as an export has it", Remedy.EXPORT_AGAIN)


def _is_valid(frame: Frame) -> bool:
    vector, _ = (base64.b64decode(text, validate=True) for text in (frame.vector, frame.thumbnail))
    is_hash = bool(re.fullmatch("[0-9a-f]{64}", frame.pdq))
    return is_hash and len(vector) == (VECTOR_BYTES if frame.kind else 0)
