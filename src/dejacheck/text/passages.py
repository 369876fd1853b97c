"""Splitting a post into passages that may each hold a claim."""

import re

from dejacheck.text.tokens import breaks, words

SHORT_POST = 64
"""A post of up to this many words is looked up only as a whole."""
_MIN_WORDS = 6  # A shorter sentence is joined to the next.
_WINDOW = 30  # Words in each part of a very long sentence.
_HEAD = 250  # Words at the start of a long post that stand for the whole.
_LONG_REPEAT = 8  # A run of this many words is dropped wherever it is repeated.

_SENTENCE_END = re.compile(r"(?<=[.!?।؟…])\s+|(?<=[.!?][\"”’')])\s+|(?<=。)|\n")
# These stand before a name or a number, and so end no sentence.
_TITLES = (
    "[A-Z]|Mr|Mrs|Ms|Dr|Dra|St|Sen|Rep|Gov|Prof|Sr|Sra|Jr|Lt|Gen|vs|No|Rs|Rev|Col|Sgt|Capt|Maj|Adm"
    "|Hon|Pres|Supt|Mt|Ft|Smt|Md|Adv|Lic|Ing|Mme|Nr|Rp|Bpk|डॉ|रु|प्रो|د|ул|им"
)
_MONTHS = "jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|ene|abr|ago|dic|fev|okt|dez"
# These may also end a sentence, and do if the next word has a capital.
_SHORTENED = (
    rf"{_MONTHS}|[a-z]\.[a-z]|inc|corp|co|ltd|bros|dept|govt|etc|approx|ave|blvd|calif|fla|oz|lbs?"
    "|ft|vol|rs|ca|bzw|mio|mrd|aprox|г|гг|тыс|млн|млрд|руб"
)
_TITLE = re.compile(rf"(?:^|[\s.(])(?:{_TITLES})\.$")
_SHORTENING = re.compile(rf"(?:^|[\s.(-])(?:{_SHORTENED})\.$", re.IGNORECASE)
# A day as German writes it, such as "am 3. Oktober".
_DAY = re.compile(
    r"\b[0-3]?\d\. (?:Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober"
    r"|November|Dezember)\b"
)
_UNSPACED_REPEAT = re.compile(r"(\D{2,120}?)\1{2,}")


def sentences(text: str) -> list[str]:
    found: list[str] = []
    for piece in filter(None, (piece.strip() for piece in _SENTENCE_END.split(text))):
        if found and _goes_on(found[-1][-12:], piece):
            found[-1] += f" {piece}"
        else:
            found.append(piece)
    return found


def _goes_on(end: str, piece: str) -> bool:
    """Whether the full stop between the two only marks a shortened word."""
    if _SHORTENING.search(end) and (piece[0].islower() or piece[0].isdigit() or piece[0] in "($"):
        return True
    return bool(_TITLE.search(end) or _DAY.match(f"{end.rpartition(' ')[2]} {piece}"))


def drop_repeats(text: str) -> str:
    """Keep only the first copy of anything that is said again word for word."""
    chunks = [
        _UNSPACED_REPEAT.sub(r"\1", chunk) if len(chunk) > 40 else chunk
        for chunk in re.findall(r"\S+\s*", text)
    ]
    kept: list[str] = []
    keys: list[str] = []
    for chunk in chunks:
        kept.append(chunk)
        keys.append(chunk.strip().strip(".,!?;:").casefold())
        for size in range(1, min(_LONG_REPEAT, len(keys) // 2) + 1):
            if keys[-1] == keys[-1 - size] and keys[-size:] == keys[-2 * size : -size]:
                del kept[-size:], keys[-size:]
                break
    seen: set[tuple[str, ...]] = set()
    for start in range(len(keys) - _LONG_REPEAT + 1):
        run = tuple(keys[start : start + _LONG_REPEAT])
        if run in seen:
            kept[start : start + _LONG_REPEAT] = [""] * _LONG_REPEAT
        seen.add(run)
    return "".join(kept).strip()


def passages(text: str) -> list[str]:
    """The post itself (the start of a very long one) and then, unless it is short, its parts."""
    if len(words(text)) <= SHORT_POST:
        return [text]
    found = [_windows(text, _HEAD)[0]]
    pending = ""
    for sentence in sentences(text):
        pending = f"{pending} {sentence}".strip()
        size = len(words(pending))
        if size >= _MIN_WORDS:
            found += _windows(pending, _WINDOW) if size > 1.5 * _WINDOW else [pending]
            pending = ""
    if pending:
        found.append(f"{found[-1]} {pending}")
    return list(dict.fromkeys(found))


def _windows(text: str, size: int) -> list[str]:
    """Stretches of `size` words that overlap by half."""
    pieces = breaks(text)
    starts = [i for i, piece in enumerate(pieces) if piece[0].isalnum()]
    ends = starts[size:] + [len(pieces)] * size
    firsts = range(0, max(1, len(starts) - size // 2), size // 2)
    return ["".join(pieces[starts[i] : ends[i]]).strip() for i in firsts] if starts else [text]
