"""LINE's chats, which have each day on a line of its own, and under it a time on each message.

A phone puts tabs around the sender's name. A computer puts spaces, which a name may have too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from dejacheck.formats.chat_times import DATE, TIME
from dejacheck.formats.files import OnProblem
from dejacheck.formats.messages import ChatMessage, chat_times, report_notices
from dejacheck.records import Problem

_WEEKDAY = r"[^\d\s]{1,14}(?: [^\d\s]{1,8})?"
_DAY = re.compile(rf"(?=.*[^\W\d])(?:{_WEEKDAY} ?)?(?P<date>{DATE})(?: ?{_WEEKDAY})?")
_TABBED = re.compile(rf"(?P<time>{TIME})\t(?:(?P<name>[^\t]*)\t)?(?P<text>.*)", re.DOTALL)
_SPACED = re.compile(r"(?P<time>\d\d:\d\d) (?P<text>.*)", re.DOTALL)
_LONGEST_NAME = 4  # Words.
_FILES = re.compile(
    r"\[?(?:photos?|videos?|voice message|audio|file|foto|pesan suara|berkas"
    r"|写真|画像|動画|ファイル"
    r"|ボイスメッセージ|照片|圖片|图片|影片|视频|語音訊息|语音消息|檔案|文件|รูป|รูปภาพ|วิดีโอ|ไฟล์"
    r"|ข้อความเสียง|사진|동영상|파일|음성메시지)\]?",
    re.IGNORECASE,
)
_NOTICES = re.compile(
    r"\[[^\[\]\d]{1,16}\]|☎.*|stickers?|スタンプ|貼圖|贴图"
    r"|สติกเกอร์"
    r"|unsent a message\.",
    re.IGNORECASE,
)
_ABOUT_SOMEONE = re.compile(
    r"\[(?:contact|連絡先|聯絡資訊)\].*"
    r"|.{0,100}(?:(?:joined|left) the (?:group|chat)\.|unsent a message\."
    r"|invited .+ to the group\.|がグループに参加しました。"
    r"|がグループを退会しました。|已?加入群組。?|已?退出群組。?)",
    re.IGNORECASE,
)


class _Entry(NamedTuple):
    line: int
    date: str
    time: str
    name: str
    text: str


def is_chat(lines: list[str]) -> bool:
    """A day stands at its top, or under its title, and a message follows."""
    top = [line.rstrip("\r\n") for line in islice(filter(str.strip, lines), 4)]
    return any(
        _day(line) and (_TABBED.match(following) or _SPACED.match(following))
        for line, following in pairwise(top)
    )


def _day(line: str) -> str:
    found = _DAY.fullmatch(line.strip()) if len(line) < 60 else None
    return found["date"] if found else ""


def messages(
    lines: list[str], name: str, order: str | None, on_problem: OnProblem
) -> Iterator[ChatMessage]:
    """A message's id is the number of its first line. Stickers and notices are only counted."""
    entries = _entries(lines)
    if not _has_tabs(lines):
        reason = "LINE on a computer does not mark where a name ends, so a tip may start with one"
        on_problem(Problem(name, reason, skipped=False))
    times = chat_times([(each.date, each.time) for each in entries], name, order, on_problem)
    notices = 0
    for entry, time in zip(entries, times, strict=True):
        text = entry.text.strip()
        if "\n" in text and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"')
        is_file = bool(_FILES.fullmatch(text))
        is_notice = _NOTICES.fullmatch(text) or _ABOUT_SOMEONE.fullmatch(text)
        if entry.name and text and (is_file or not is_notice):
            own = ("", text) if is_file else (text, "")
            place = f"{name}, line {entry.line}"
            yield ChatMessage(place, str(entry.line), time, *own, (entry.name,))
        else:
            notices += 1
    report_notices(name, notices, on_problem)


def _has_tabs(lines: list[str]) -> bool:
    return any(map(_TABBED.match, lines[:8]))


def _entries(lines: list[str]) -> list[_Entry]:
    has_tabs = _has_tabs(lines)
    found: list[tuple[int, str, re.Match[str], list[str]]] = []
    date = ""
    for number, line in enumerate((line.rstrip("\r\n") for line in lines), 1):
        start = (_TABBED if has_tabs else _SPACED).match
        # A message may quote a date on a line of its own, but no other message follows that.
        if (day := _day(line)) and any(map(start, lines[number : number + 1])):
            date = day
        elif date and (stamp := start(line)):
            found.append((number, date, stamp, [stamp["text"]]))
        elif found:
            found[-1][3].append(line)
    entries = [
        _Entry(number, date, stamp["time"], stamp.groupdict().get("name") or "", "\n".join(own))
        for number, date, stamp, own in found
    ]
    return entries if has_tabs else list(_with_names(entries))


def _with_names(entries: list[_Entry]) -> Iterator[_Entry]:
    """A name is a message's first word, and those that always follow that word."""
    starts: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
    for entry in entries:
        starts[entry.text.partition(" ")[0]].add(tuple(entry.text.split(" ", _LONGEST_NAME)))
    sizes = {
        first: _shared_words(own) if len(own) > 1 else _name_of(*own)
        for first, own in starts.items()
    }
    for entry in entries:
        size = sizes[entry.text.partition(" ")[0]]
        words = entry.text.split(" ", size)
        yield entry._replace(name=" ".join(words[:size]), text="".join(words[size:]))


def _shared_words(starts: set[tuple[str, ...]]) -> int:
    """At least one word is left for each message."""
    columns = zip(*(words[:-1] for words in starts), strict=False)
    return max(1, len(list(takewhile(lambda words: len(set(words)) == 1, columns))))


def _name_of(words: tuple[str, ...]) -> int:
    """With one message to go by: the capitalised words but the last, which starts its sentence."""
    return max(1, len(list(takewhile(str.istitle, words[:_LONGEST_NAME]))) - 1)
