"""Checking a post, and gathering all of its text."""

from dataclasses import replace

from dejacheck.errors import InputError, Message, Remedy
from dejacheck.media.contents import read_media, read_picture
from dejacheck.records import POST_LIMIT, Media, Post
from dejacheck.text.language import language_of
from dejacheck.text.lexicon import has_no_claim


def with_all_text(post: Post, translator: str | None = None, *, with_frames: bool = False) -> Post:
    """The post with its file's words joined to its text, and any wanted translation.

    Its `media` is then what was found in the file: `with_frames`, also its fingerprint.
    """
    if max(len(post.text), len(post.english)) >= POST_LIMIT:
        raise InputError(
            f"the post is too long (the limit is under {POST_LIMIT:,} characters)",
            Remedy.SCAN_DOCUMENT,
        )
    if post.image is None and post.media is None and not post.text.strip():
        raise InputError("the post is blank: give some text, an image or a recording")
    # Bytes that are not UTF-8 reach a program from its command line as lone surrogates.
    post = replace(post, text=post.text.encode(errors="replace").decode())
    if media := _read(post, with_frames):
        text = "\n".join(filter(None, (post.text, media.words)))
        post = replace(post, text=text[: POST_LIMIT - 1], media=media)
    if translator and not post.english:
        from dejacheck.models.translation import to_english

        post = replace(post, english=to_english(post.text, translator))
    return post


def is_partly_read(post: Post) -> bool:
    """Whether its only words are from a picture or a PDF, and more could not be read there."""
    media = post.media
    if not isinstance(media, Media) or media.seconds or not media.has_unread_text:
        return False
    typed = post.text.removesuffix(media.words)
    return has_no_claim(typed, language_of(typed))


def notes_on_unread(post: Post) -> list[str]:
    """A note, if its picture has text that was not looked up."""
    if not (isinstance(post.media, Media) and post.media.has_unread_text):
        return []
    note = (
        "Some text in the file was not read. Another script needs Tesseract with its pack, and of "
        "a PDF only the first pages are read."
    )
    return [Message(note, field="media")]


def _read(post: Post, with_frames: bool) -> Media | None:
    """None if it has no file, or if that was read already."""
    media = post.media if isinstance(post.media, Media) else Media(post.media)
    if media.file is not None and post.image is not None:
        raise InputError("a post has one file: give an image or other media, not both")
    if media.file is not None:
        return read_media(media, with_frames=with_frames)
    if post.image is not None and post.media is None:
        return read_picture(Media(post.image), with_frames=with_frames)
    return None
