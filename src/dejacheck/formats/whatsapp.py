"""WhatsApp chats in any locale: exports from Android and iOS, and copies from WhatsApp Web."""

import re
from collections.abc import Iterator
from itertools import islice

from dejacheck.formats.chat_times import DATE, TIME
from dejacheck.formats.files import OnProblem
from dejacheck.formats.messages import ChatMessage, chat_times, report_notices

_MARKS = re.compile("[\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069\ufeff]")
_SPACES = re.compile("[\xa0\u202f]")
_STAMPS = [
    re.compile(rf"\[?{first}(?: ?[,،，] ?| ){second}(?:\] ?| [-–] {colon})")
    for first, second, colon in [
        (f"(?P<date>{DATE})", f"(?P<time>{TIME})", r"|: (?=\D|\d[^:]*: )"),
        (f"(?P<time>{TIME})", f"(?P<date>{DATE})", ""),
    ]
]
# A name ends at the first colon outside quotes. A notice may have one inside them, as in:
# You changed the subject to "Re: the vote".
_QUOTED = (
    r'(?<![a-z\d])"[^"]{0,600}"(?![a-z\d])|[“„”][^“”„]{0,600}[”“]|«[^«»]{0,600}»|「[^「」]{0,600}」'
)
_SENDER = re.compile(
    rf"(?P<name>(?>{_QUOTED}|[^:：]|:(?! |$)){{0,200}}+)(?::(?: |$)|： ?)", re.IGNORECASE
)
_FILE = re.compile(
    r"<[^<>:]{1,30}: ([^<>]+\.\w{2,4})>|<([^<>]+\.\w{2,4}) [^<>.]{1,30}>|"
    r"\A([^\n<>]{1,200}?\.(?:jpe?g|png|webp|gif|opus|ogg|m4a|mp[34]|aac|amr|wav|3gp|mov|pdf|vcf|"
    r"docx?|xlsx?|pptx?|txt|zip|apk)) (?:\([^()\d]{4,30}\)|<[^<>]{1,30}>)$",
    re.MULTILINE | re.IGNORECASE,
)
_TAG = re.compile(r" ?<[^<>\d/@=]{4,60}>$")
_LEFT_OUT = re.compile(
    r"omitted|omitid|ocultad|absente?$|omise?$|weggelassen|omess[oa]|weggelaten|pominięt|"
    r"отсутствует|dahil edilmedi|tidak disertakan|إدراج|حذف شد|छोड़|शामिल नहीं|已忽略|省略"
)
_NOTICES = re.compile(
    r"null|(?:this message was deleted|you deleted this message|waiting for this message.*|"
    r"missed (?:voice|video) call|se eliminó este mensaje|eliminaste este mensaje|"
    r"este mensaje fue eliminado|mensagem apagada|es[st]a mensagem foi apagada|"
    r"você apagou es[st]a mensagem|ce message a été supprimé|vous avez supprimé ce message|"
    r"diese nachricht wurde gelöscht|du hast diese nachricht gelöscht|"
    r"questo messaggio è stato eliminato|hai eliminato questo messaggio|dit bericht is verwijderd|"
    r"ta wiadomość została usunięta|данное сообщение удалено|это сообщение удалено|"
    r"bu mesaj silindi|bu mesajı sildiniz|pesan ini (?:telah )?dihapus|anda menghapus pesan ini|"
    r"تم حذف هذه الرسالة|لقد حذفت هذه الرسالة|این پیام حذف شده?(?: است)?|"
    r"(?:यह|इस) (?:मैसेज|संदेश) (?:को )?(?:डिलीट कर|मिटा|हटा) दिया गया(?: है| था)?)[.।]?",
    re.IGNORECASE,
)
_ENCRYPTION = re.compile("التشفير|مشفرة|رمزگذاری|مرموز|מוצפנ")


def _stamp(line: str) -> re.Match[str] | None:
    plain = _SPACES.sub(" ", _MARKS.sub("", line)).rstrip("\r\n")
    return next(filter(None, (pattern.match(plain) for pattern in _STAMPS)), None)


def is_chat(lines: list[str]) -> bool:
    """Its first line is a message, or it has a title and then a message with a sender."""
    stamps = [_stamp(line) for line in islice(filter(str.strip, lines), 12)]
    with_sender = [s for s in stamps if s and _SENDER.match(s.string, s.end())]
    if stamps and (first := stamps[0]):
        return bool(with_sender) or not first[0].endswith(": ")
    return any(stamps[:4]) and len(with_sender) >= min(2, len(stamps) - 1)


def messages(
    lines: list[str], name: str, order: str | None, on_problem: OnProblem
) -> Iterator[ChatMessage]:
    """A message's id is the number of its first line. The app's own notices are only counted."""
    found: list[tuple[int, re.Match[str], list[str]]] = []
    for number, line in enumerate(lines, 1):
        if stamp := _stamp(line):
            found.append((number, stamp, [line]))
        elif found:
            found[-1][2].append(line)
    stamps = [(stamp["date"], stamp["time"]) for _, stamp, _ in found]
    times = chat_times(stamps, name, order, on_problem)
    notices = 0
    for (number, stamp, own), time in zip(found, times, strict=True):
        text, attachment = _content(stamp, own)
        if text or attachment:
            sender = _SENDER.match(stamp.string, stamp.end())
            senders = (sender["name"].strip("~ "),) if sender and sender["name"].strip("~ ") else ()
            yield ChatMessage(
                f"{name}, line {number}", str(number), time, text, attachment, senders
            )
        else:
            notices += 1
    report_notices(name, notices, on_problem)


def _content(stamp: re.Match[str], lines: list[str]) -> tuple[str, str]:
    """A message's text and attachment. A notice has neither."""
    if not (sender := _SENDER.match(stamp.string, stamp.end())):
        return "", ""
    rest = (_MARKS.sub("", line).rstrip() for line in lines[1:])
    text = "\n".join([stamp.string[sender.end() :], *rest]).strip()
    if file := _FILE.search(text):
        attachment = next(filter(None, file.groups()))
        return _TAG.sub("", text.replace(file[0], "").replace(attachment, "")).strip(), attachment
    if tag := _TAG.match(text.partition("\n")[0]):  # "<Media omitted>", in any language.
        return text[tag.end() :].strip(), tag[0]
    # iOS puts a direction mark before its own words, which may follow a caption.
    raw = "".join(lines).partition(": ")[2] if stamp[0].startswith("[") else ""
    *caption, own = re.split("[\u200e\u200f]", raw.strip())
    if caption and len(own) < 40 and _LEFT_OUT.search(own):
        return text.removesuffix(own).strip(), own
    is_notice = raw.startswith("\u200e") or (raw.startswith("\u200f") and _ENCRYPTION.search(raw))
    return "" if is_notice or _NOTICES.fullmatch(text) else _TAG.sub("", text), ""
