"""WhatsApp chat exports, from Android and iOS."""

import re
from collections.abc import Iterator

_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_STAMP = re.compile(
    r"\[?\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?,? (?:[^\s\d]{1,4} ?)?\d{1,2}[:.]\d\d(?:[:.]\d\d)?"
    r"(?:\s?[^\d\]-]{1,12}?)?(?:\] | [-–] )"
)
_PLACEHOLDER = re.compile(
    r"<[^<>]{1,120}>|\S+\.\w{3,4} \([^()]{1,30}\)|null|"
    r"This message was deleted\.?|You deleted this message\.?"
)
# With a country code, or with the grouping or length of a national number. Counts and dates stay.
_PHONE = re.compile(
    r"@?\+\d(?:[ \xa0()\u2011-]{0,2}\d){7,14}|@\d{8,15}|(?<![\d/=])(?!\d*0000\b)\d{10,13}(?!\d)"
    r"|\(\d{2,4}\) ?\d{3,5}[ -]?\d{4}|\b\d{3}-\d{3}-\d{4}\b|\b[6-9]\d{4}[ -]\d{5}\b"
    r"|\b0\d{1,4}(?:[ -]\d{2,6}){2,4}\b(?<![ -](?:19|20)\d\d)"
)


def is_chat(lines: list[str]) -> bool:
    first = next((line for line in lines if line.strip()), "")
    return bool(_STAMP.match(_MARKS.sub("", first)))


def messages(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each message's first line number and text. Senders, notices and phone numbers are dropped."""
    found: list[tuple[int, list[str]]] = []
    for number, raw in enumerate(lines, 1):
        line = _MARKS.sub("", raw).rstrip()
        if stamp := _STAMP.match(line):
            text = line[stamp.end() :].partition(": ")[2]
            # iOS opens its own notices and attachments with a left-to-right mark.
            is_notice = raw.partition(": ")[2].startswith("\u200e")
            found.append((number, [] if is_notice or _PLACEHOLDER.fullmatch(text) else [text]))
        elif found:
            found[-1][1].append(line)
    for number, parts in found:
        text = "\n".join(parts).removesuffix("<This message was edited>")
        if text := _PHONE.sub("", text).strip():
            yield number, text
