"""Debates, speeches and articles, as sentences with their speakers and places."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dejacheck.errors import InputError
from dejacheck.formats.files import read_text
from dejacheck.records import Post
from dejacheck.text.passages import sentences

_NUMBERED = re.compile(r"(\d+)\t([^\t]*)\t([^\t]*)(?:\t.*)?")
_CUE = re.compile(r"((?:\d+:)?\d\d:\d\d)[.,]\d{1,3}\s*-->")
_VOICE = re.compile(r"<v(?:\.[\w.]+)? ([^>]+)>")
_MARKUP = re.compile(r"</?(?:[biuvc]|font|ruby|rt|lang)\b[^>]*>|<[\d:.]+>|\{\\[^}]*\}|^(?:-|>>) ?")
_SPEAKER = re.compile(
    r"(?:\[?([\d:]{4,8})\]? )?((?:[^\W\d][\w.'’-]* ?){1,4}\d*?)"
    r"(?: ?[(\[]([\d:]{4,8})[)\]])?:(?:\s+|$)"
)
_ENDED = re.compile(r"[.!?।؟。…][\"”’')]*$")
# Captions with no punctuation would otherwise never end a sentence.
_LONGEST_SENTENCE = 300


@dataclass(frozen=True)
class Sentence:
    """`place` is a time in captions, and a line number elsewhere."""

    text: str
    speaker: str
    place: str


def read_sentences(lines: Iterable[str]) -> Iterator[Sentence]:
    """Each sentence as soon as it has ended, so that a live transcript can be followed."""
    held: Sentence | None = None
    for piece in _pieces(lines):
        if held and (piece is None or piece.speaker != held.speaker):
            yield held
            held = None
        if piece is None:
            continue
        if piece.place.isdigit():  # A numbered row is one sentence, however it is punctuated.
            yield replace(piece, place=f"line {piece.place}")
            continue
        for text in sentences(piece.text):
            held = replace(held, text=f"{held.text} {text}") if held else replace(piece, text=text)
            if _ENDED.search(held.text) or len(held.text) > _LONGEST_SENTENCE:
                yield held
                held = None
    if held:
        yield held


def _pieces(lines: Iterable[str]) -> Iterator[Sentence | None]:
    """Stretches of speech, and None where a paragraph ends."""
    speaker = time = previous = ""
    captions = in_cue = False
    for number, raw in enumerate(lines, 1):
        line = raw.strip().lstrip("\ufeff")
        if row := _NUMBERED.fullmatch(line):
            yield Sentence(_unquoted(row[3]), row[2], row[1])
        elif cue := _CUE.match(line):
            time, captions, in_cue = cue[1], True, True
        elif not line or line.startswith("WEBVTT") or (line.isdigit() and not in_cue):
            captions, in_cue = captions or line.startswith("WEBVTT"), False
            if not captions:
                yield None
        elif in_cue or not captions:
            speaker = voice[1] if (voice := _VOICE.search(line)) else speaker
            line = _MARKUP.sub("", line) if captions else line
            label = _SPEAKER.match(line)
            if label and not any(word[0].islower() for word in label[2].split()):
                speaker, line = label[2].strip(), line[label.end() :]
                time = time if captions else label[1] or label[3] or ""
            if line and not (captions and line == previous):  # Rolling captions repeat a line.
                yield Sentence(line, speaker, time or f"line {number}")
            previous = line


def _unquoted(cell: str) -> str:
    is_quoted = re.fullmatch(r'"(?:[^"]|"")*"', cell) and '""' in cell
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def said(speaker: str, line: str) -> str:
    return f'{speaker} said "{line}"' if speaker else line


def with_context(posts: Sequence[Post], folder: Path) -> list[Post]:
    """Give a post whose id is NAME_LINE the speaker and neighbours of that line in NAME.tsv."""
    known = {}
    for path in sorted(folder.glob("*.tsv")):
        lines = list(read_sentences(read_text(path).split("\n")))
        spoken = ["", *(said(line.speaker, line.text) for line in lines), ""]
        for at, line in enumerate(lines):
            known[f"{path.stem}_{line.place.removeprefix('line ')}"] = (
                line.speaker,
                spoken[at],
                spoken[at + 2],
            )
    if not any(post.id in known for post in posts):
        raise InputError(f"no post's id is NAME_LINE for a transcript NAME.tsv in {folder}")
    return [
        replace(post, speaker=found[0], before=found[1], after=found[2])
        if (found := known.get(post.id))
        else post
        for post in posts
    ]
