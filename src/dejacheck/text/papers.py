"""The text preparation of the SimBa paper (section 4.3) and the PTEX paper (section 4.1)."""

import re

import regex

from dejacheck.text.clean import repair
from dejacheck.text.links import LINK

_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|x([0-9a-fA-F]{2})|[nrt])")
# Marks are the vowels of Indic scripts and Thai, so they are not special characters.
_SPECIAL = regex.compile(r"""[^\p{L}\p{M}\p{N}\p{Sc}\s.,!?'%:/।。،؟-]""")


def clean_tweet(text: str) -> str:
    """Remove links and `@` signs, then the author and date after the last em dash."""
    text = LINK.sub("", text).replace("@", "")
    return " ".join((text.rpartition("—")[0].strip() or text).split())


def with_context(line: str, speaker: str, before: str, after: str) -> str:
    """`before` and `after` are lines as `said` words them, since their speakers may differ."""
    return " ".join(filter(None, (before, said(speaker, line), after)))


def said(speaker: str, line: str) -> str:
    return f'{speaker} said "{line}"' if speaker else line


def clean_for_ptex(text: str) -> str:
    """Decode escapes and Unicode, and drop emoji, brackets, special characters and extra spaces."""
    import emoji

    text = _ESCAPE.sub(lambda e: chr(int(e[e.lastindex], 16)) if e.lastindex else " ", text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return " ".join(_SPECIAL.sub(" ", repair(emoji.replace_emoji(text, " "))).split())
