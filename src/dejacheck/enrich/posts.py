"""Checking a post, and gathering all of its text."""

from dataclasses import replace

from dejacheck.errors import InputError
from dejacheck.records import POST_LIMIT, Post


def with_all_text(post: Post, translator: str | None = None) -> Post:
    """The post with its picture's words joined to its text, and any wanted translation."""
    if max(len(post.text), len(post.english)) >= POST_LIMIT:
        raise InputError(
            f"the post is too long (the limit is under {POST_LIMIT:,} characters): "
            "shorten it, or use `dejacheck scan` for a whole document"
        )
    if post.image is None and not post.text.strip():
        raise InputError("the post is blank: give some text or an image")
    # Bytes that are not UTF-8 reach a program from its command line as lone surrogates.
    post = replace(post, text=post.text.encode(errors="replace").decode())
    if post.image is not None:
        from dejacheck.enrich.ocr import read_image

        text = "\n".join(filter(None, (post.text, read_image(post.image))))
        post = replace(post, text=text[: POST_LIMIT - 1])
    if translator and not post.english:
        from dejacheck.enrich.translation import to_english

        post = replace(post, english=to_english(post.text, translator))
    return post
