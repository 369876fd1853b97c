"""From a file to its words and fingerprint."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from dejacheck.errors import InputError
from dejacheck.formats import media_files
from dejacheck.formats.media_files import NEEDS_EXTRA, has_media_extra
from dejacheck.records import POST_LIMIT, FactCheck, Frame, Media, Problem, origin_of, with_origin

_READING_SIDE = 1600  # Pixels. A larger JPEG may be decoded at about this size.
_FINGERPRINT_BYTES = 20_000_000  # The most that is read of a fingerprint file.


def read_picture(media: Media, *, with_frames: bool) -> Media:
    """A picture's words, and its frames if asked and the extra `media` is installed."""
    from dejacheck.media.ocr import read_words
    from dejacheck.media.pictures import decoded, on_paper

    picture = decoded(media.file or b"", _READING_SIDE)
    words, is_unread = read_words(picture)
    found = Media(name=media.name, words=words, has_unread_text=is_unread, digest=_digest(media))
    if not (with_frames and has_media_extra()):
        return found
    from dejacheck.media.fingerprints import picture_frames

    return replace(found, frames=picture_frames(on_paper(picture)))


def read_media(media: Media, *, with_frames: bool = True) -> Media:
    """The words and frames of a picture, PDF or recording. Raises `InputError` if unreadable."""
    if not has_media_extra():
        raise InputError(NEEDS_EXTRA)
    from dejacheck.media.pictures import is_pdf, is_picture

    if is_picture(media.file or b""):
        return read_picture(media, with_frames=with_frames)
    if is_pdf(media.file or b""):
        return _read_pdf(media, with_frames)
    return _read_recording(media, with_frames)


def _read_pdf(media: Media, with_frames: bool) -> Media:
    from dejacheck.media.fingerprints import picture_frames
    from dejacheck.media.ocr import read_words
    from dejacheck.media.pdf import pages_of

    frames: list[Frame] = []
    texts, (pages, has_unread_text) = [], pages_of(media.file or b"")
    for text, is_whole, picture in pages:
        if picture and not is_whole:
            seen, is_unread = read_words(picture)
            text, is_whole = (text or seen, False) if is_unread else (seen or text, True)
        has_unread_text |= not is_whole
        if picture and with_frames:
            frames += picture_frames(picture)
        texts.append(text)
    words = "\n".join(filter(None, texts))
    return Media(
        name=media.name,
        words=words[: POST_LIMIT // 2],
        has_unread_text=has_unread_text or len(words) > POST_LIMIT // 2,
        digest=_digest(media),
        frames=tuple(frames),
    )


def _read_recording(media: Media, with_frames: bool) -> Media:
    from dejacheck.media.clip_text import written_in
    from dejacheck.media.fingerprints import clip_frames
    from dejacheck.media.recordings import Recording
    from dejacheck.media.speech import spoken

    recording = Recording(media.file or b"")
    frames = clip_frames(recording) if with_frames and recording.has_pictures else ()
    seen, is_unread = written_in(recording) if recording.has_pictures else ("", False)
    heard = " ".join(text for _, text in spoken(recording))[: POST_LIMIT // 2]
    return Media(
        name=media.name,
        words="\n".join(filter(None, (seen, heard))),
        has_unread_text=is_unread,
        seconds=max(0.01, round(recording.seconds, 2)),
        digest=_digest(media),
        frames=frames,
    )


def _digest(media: Media) -> str:
    from dejacheck.media.pictures import opened

    with opened(media.file or b"") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:32]


def _counterparts(given: Sequence[Media], earlier: Sequence[Media]) -> Iterator[Media | None]:
    """For each of `given`, the earlier one with its digest, or else the next with its name."""
    digests = {media.digest for media in given} - {""}
    rest = [each for each in earlier if each.digest not in digests]
    for media in given:
        if media.digest:
            yield next((each for each in earlier if each.digest == media.digest), None)
        else:
            at = next((at for at, each in enumerate(rest) if each.name == media.name), None)
            yield None if at is None else rest.pop(at)


def all_to_keep(given: Sequence[Media], earlier: Sequence[Media]) -> list[Media]:
    """The media to store after an edit. One with only a name refers to an `earlier` one."""
    named = [media for media in given if media.file is None]
    counterparts, kept = _counterparts(named, earlier), []
    for media in given:
        known = next(counterparts) if media.file is None else None
        if known and not media.frames:
            kept.append(replace(known, name=media.name))
        else:
            try:
                kept.append(to_keep(media, earlier))
            except InputError as error:
                raise InputError(error.message.prefixed(media.name)) from error
    return kept


def to_keep(media: Media, earlier: Sequence[Media], *, may_read: bool = True) -> Media:
    """The fingerprint to store for a file, which is reused if the file is among `earlier`.

    Without `may_read`, a new file gets only its digest. Raises `InputError` if the file is missing,
    is unreadable or has only sound.
    """
    from dejacheck.media.pictures import opened, size_of

    if media.frames:
        return media
    if media.file is None:
        raise InputError("the file is not here")
    if media.name.endswith(media_files.FINGERPRINT):
        with opened(media.file) as stream:
            try:
                data = json.loads(stream.read(_FINGERPRINT_BYTES))
            except (ValueError, RecursionError):
                data = None
        return media_files.checked_fingerprint(data)
    if earlier and size_of(media.file) <= 100 * 10**6:
        digest = _digest(media)
        if known := next((each for each in earlier if each.digest == digest), None):
            return replace(known, name=media.name)
    if not may_read:
        return Media(name=media.name, digest=_digest(media))
    if not (found := read_media(media)).frames:
        raise InputError("it has only sound, and a fact-check holds pictures and clips")
    return found


def with_fingerprints(
    records: Iterable[FactCheck],
    stored_media: Callable[[FactCheck], Sequence[Media]],
    on_problem: Callable[[Problem], None],
    *,
    may_read: bool = True,
) -> Iterator[FactCheck]:
    """Fingerprint the records' files. If one is unreadable, keep its stored fingerprint or name."""
    for record in records:
        if not isinstance(record, FactCheck) or all(each.frames for each in record.media):
            yield record
            continue
        kept, earlier = [], stored_media(record)
        for media, known in zip(record.media, _counterparts(record.media, earlier), strict=True):
            try:
                if known and known.frames and media.file is None and not media.frames:
                    media = known
                kept.append(to_keep(media, earlier, may_read=may_read))
            except InputError as error:
                reason = error.message.prefixed(f"kept without {media.name or 'its media'}")
                on_problem(Problem(f"fact-check {record.id}", reason, skipped=False))
                kept.append(known or Media(name=media.name))
        yield with_origin(replace(record, media=tuple(kept)), origin_of(record))
