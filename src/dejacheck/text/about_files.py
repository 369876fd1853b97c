"""Naming a post's file in its text, for feedback, which is kept by a post's text.

One caption comes with many pictures, so what a user says of a post with a file must hold for that
file alone.
"""

import re

_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")  # Digits could be masked as a phone number.
_MARK = re.compile(r"\n?\[file [a-p]{32}\]$")


def with_file(words: str, digest: str) -> str:
    return f"{words}\n[file {digest.translate(_AS_LETTERS)}]".lstrip()


def without_file(post: str) -> str:
    return _MARK.sub("", post)
