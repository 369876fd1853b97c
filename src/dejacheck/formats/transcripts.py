"""Debates, speeches and articles, as sentences with their speakers and places."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from dejacheck.errors import InputError
from dejacheck.formats.files import read_text
from dejacheck.formats.speakers import kind_of, label_of
from dejacheck.records import Post
from dejacheck.text.passages import sentences

_NUMBERED = re.compile(r"(\d+)\t([^\t]*)\t([^\t]*)(?:\t.*)?")
_CLOCK = r"(?:\d{1,2}:)?\d{1,3}:\d\d"
_CUE = re.compile(r"((?:\d+:)?\d\d?:\d\d?)[.,]\d{1,3}(?:\s*-->|,\d+:\d\d:\d\d\.\d+$)")
_TIMED = re.compile(
    rf"[\[(]({_CLOCK})(?:\.\d+)?[\])]:?\s*|({_CLOCK})(?:\.\d+)?(?:\s+[-–]\s+|\s+|$)"
)
# Otter's and Teams' "Jane Doe  0:05", and Zoom's "[Jane Doe] 10:31:15".
_NAME_AND_TIME = re.compile(rf"\[?([^\[\]:]{{1,80}}?)\]?\s+[\[(]?({_CLOCK})[\])]?")
_DURATION = re.compile(r"(?:\d+ (?:hours?|minutes?|seconds?),? ?)+")
_VOICE = re.compile(r"<v(?:\.[\w.]+)? ([^>]+)>")
_MARKUP = re.compile(r"</?(?:[biuvc]|font|ruby|rt|lang)\b[^>]*>|<[\d:.]+>|\{\\[^}]*\}")
_NEW_TURN = re.compile(r"(?:-(?!\d)|>>+) ?")
_ENDED = re.compile(r"[.!?।؟。…][\"”’')]*$")
_LONGEST_SENTENCE = 300


@dataclass(frozen=True)
class Sentence:
    """`place` is a time where the transcript has times, and otherwise a line number."""

    text: str
    speaker: str
    place: str


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"


def read_sentences(lines: Iterable[str]) -> Iterator[Sentence]:
    """Each sentence as soon as it has ended, so that a live transcript can be followed."""
    held: list[Sentence] = []
    is_punctuated = False
    for piece in _Transcript().pieces(lines):
        if held and (piece is None or piece.speaker != held[0].speaker):
            yield from _joined(held, is_punctuated)
            held = []
        if piece is None:
            continue
        if piece.place.isdigit():  # A numbered row is one sentence, however it is punctuated.
            yield replace(piece, place=f"line {piece.place}")
            continue
        for text in sentences(piece.text):
            held.append(replace(piece, text=text))
            has_ended = bool(_ENDED.search(text))
            if has_ended or sum(len(each.text) + 1 for each in held) > _LONGEST_SENTENCE:
                is_punctuated = has_ended
                yield from _joined(held, is_punctuated)
                held = []
    yield from _joined(held, is_punctuated)


def _joined(pieces: list[Sentence], is_punctuated: bool) -> Iterator[Sentence]:
    """Speech with no punctuation is cut wherever its time changes, so that no time is early."""
    text = " ".join(piece.text for piece in pieces)
    runs_on = not is_punctuated or (text[:1].islower() and len(pieces) > 2 and "," not in text)
    for _, group in groupby(pieces, lambda p: runs_on and ":" in p.place and p.place):
        first, *others = group
        yield replace(first, text=" ".join(piece.text for piece in (first, *others)))


class _Transcript:
    """Follows who speaks, and when."""

    def __init__(self) -> None:
        self._speaker = self._last_name = self._time = self._previous = ""
        self._is_captions = self._name_follows = False

    def pieces(self, lines: Iterable[str]) -> Iterator[Sentence | None]:
        """Stretches of speech, and None where a paragraph ends."""
        in_cue = in_note = False
        waiting: tuple[int, str] | None = None  # It is a cue's name if the cue's times follow.
        for number, raw in enumerate(lines, 1):
            line = raw.strip().lstrip("\ufeff")
            if cue := _CUE.match(line):
                self._start_cue(cue[1])
                in_cue, in_note, waiting = True, False, None
                continue
            if waiting:
                yield from self._speech(*waiting)
                waiting = None
            if row := _NUMBERED.fullmatch(line):
                yield Sentence(_unquoted(row[3]), row[2], row[1])
            elif not line:
                in_cue = in_note = False
                yield from [None] * (not self._is_captions and not self._time)
            elif line.startswith("WEBVTT") or in_note:
                self._is_captions = in_note = True
            elif self._is_captions and not in_cue and re.match(r"(?:NOTE|STYLE|REGION)\b", line):
                in_note = True
            elif line.isdigit() or (self._is_captions and not in_cue):
                waiting = (number, line)
            else:
                yield from self._speech(number, line)
        if waiting:
            yield from self._speech(*waiting)

    def _start_cue(self, time: str) -> None:
        # Teams writes 0:0:5, and then the speaker on a line of its own.
        self._name_follows = bool(re.fullmatch(r"\d:(?:\d:\d\d?|\d\d:\d)", time))
        self._time, self._is_captions = re.sub(r"(?<=:)(\d)\b", r"0\1", time), True

    def _speech(self, number: int, line: str) -> Iterator[Sentence]:
        line = self._in_caption(line) if self._is_captions else self._without_time(line, number)
        if label := label_of(line, self._last_name):
            self._take(label.speaker, label.time)
            line = label.rest if self._is_captions else self._without_time(label.rest, 0)
        if line and not (self._is_captions and line == self._previous):  # Rolling captions repeat.
            yield Sentence(line, self._speaker, self._time or f"line {number}")
        self._previous = line or self._previous

    def _take(self, speaker: str, time: str = "") -> None:
        self._speaker, self._last_name = speaker, speaker or self._last_name
        self._time = self._time if self._is_captions else time or self._time

    def _in_caption(self, line: str) -> str:
        voice, is_name, self._name_follows = _VOICE.search(line), self._name_follows, False
        line = " ".join(html.unescape(_MARKUP.sub("", line)).split())
        if is_name and kind_of(line.replace(",", "")) == "name":
            self._take(line)
            return ""
        if turn := _NEW_TURN.match(line):
            line = line[turn.end() :]
        if voice or (turn and line != self._previous):
            self._take(html.unescape(voice[1]).strip() if voice else "")
        return line

    def _without_time(self, line: str, number: int) -> str:
        """A bare 10:30 before more words is a time stamp only where others have been."""
        timed, named = _TIMED.match(line), _NAME_AND_TIME.fullmatch(line)
        is_sure = timed and (timed[1] or timed.end() == len(line) or timed[2].count(":") > 1)
        if timed and (is_sure or (number and (self._time or not self._last_name))):
            self._time = timed[1] or timed[2]
            return re.sub(r"^From +(.+?) +to +Everyone ?:", r"\1:", line[timed.end() :])
        if number and named and kind_of(named[1].replace(",", "")) == "name":
            self._take(named[1].strip(), named[2])
            return ""
        if line.startswith(">>"):
            self._take("")
        return "" if self._time and _DURATION.fullmatch(line) else line.lstrip("> ")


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
