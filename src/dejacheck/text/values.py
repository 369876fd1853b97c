"""The amounts, countries, months and currencies of a text, which are the same in any language.

Their names come from CLDR, through ICU and langcodes.
"""

import datetime as dt
import json
import re
from collections.abc import Iterator, Sequence
from functools import cache

from dejacheck.cache import cache_folder
from dejacheck.drafts import whole_folder
from dejacheck.text.clean import clean
from dejacheck.text.spelling import one_spelling
from dejacheck.text.tokens import fold, stem, words

Value = tuple[str, str]
"""A kind (`number`, `country`, `month` or `currency`), and which one."""

_VERSION = 2  # Of the cached names. Raise it when they are made differently.
_LONGEST_NAME = 4  # Words in a name, such as a country's.
_SHORTEST_STEM = 6  # Letters. A word with a shorter stem is compared whole.
_DIGITS = re.compile(r"\d{1,15}(?:\.\d+)?")
_SYMBOLS = {"$": "dollar", "€": "euro", "£": "pound", "₹": "rupee"}
# People say "rupees", so a currency's name is the word that those of these countries share.
_CURRENCIES = {
    "dollar": ("USD", "CAD"), "euro": ("EUR",), "pound": ("GBP", "EGP"), "rupee": ("INR", "PKR"),
    "peso": ("MXN", "ARS"), "franc": ("CHF", "XOF"),
}  # fmt: skip
# What English, and Hindi in Latin letters, have beyond CLDR's names.
_ALSO_ENGLISH = {
    "lakh": ("scale", "1e5"), "lac": ("scale", "1e5"), "crore": ("scale", "1e7"),
    "lakhs": ("scale", "1e5"), "crores": ("scale", "1e7"), "karod": ("scale", "1e7"),
    "hundred": ("scale", "100"), "rs": ("currency", "rupee"), "usa": ("country", "US"),
    "uk": ("country", "GB"), "britain": ("country", "GB"),
}  # fmt: skip


def _key(tokens: Sequence[str], language: str) -> str:
    """Short stems are shared by too many words, as by France and francs, so those stay whole."""
    stems = ((token, stem(token, language)) for token in map(one_spelling, tokens))
    return " ".join(its if len(its) >= _SHORTEST_STEM else fold(token) for token, its in stems)


def _cldr_names(language: str) -> Iterator[tuple[str, Value]]:
    from icu4py.messageformat import MessageFormat
    from language_data.name_data import CODE_TO_NAMES

    def written(style: str, value: float | dt.date) -> str:
        return MessageFormat(f"{{n,{style}}}", language).format({"n": value})

    def letters(style: str, value: float) -> str:
        return re.sub(r"[\d.,]", "", clean(written(f"number,::{style}", value))).strip()

    for code, names in CODE_TO_NAMES.items():
        if re.fullmatch("[A-Z]{2}", code) and language in names:
            yield names[language], ("country", code)
    for month in range(1, 13):
        day = dt.date(2020, month, 15)
        for style in ("LLLL", "dMMMM"):  # Alone, and as it is declined in a date.
            pieces = words(re.sub(r"\d", " ", clean(written(f"date,::{style}", day))))
            if len(name := max(pieces, key=len, default="")) > 1:
                yield name, ("month", str(month))
    for amount in (1, 2, 5):
        for currency, codes in _CURRENCIES.items():
            style = "currency/{} unit-width-full-name precision-integer"
            shared = set.intersection(
                *(set(words(letters(style.format(c), amount))) for c in codes)
            )
            yield from ((name, ("currency", currency)) for name in sorted(shared))
        for power in range(12, 2, -1):  # The lowest power that has a word is the one that it means.
            yield letters("compact-long", amount * 10**power), ("scale", f"1e{power}")
    for number in (*range(2, 100), *range(200, 1000, 100)):
        yield written("spellout", number), ("number", str(number))
    if language == "en":
        yield from _ALSO_ENGLISH.items()


@cache
def _names(language: str) -> dict[str, Value]:
    """Each name's value, by `_key`. Reading CLDR takes a third of a second, so this is cached."""
    folder = cache_folder() / f"values-v{_VERSION}" / language
    if not folder.is_dir():
        names = sorted(
            _cldr_names(language), key=lambda n: -float(n[1][1]) if n[1][0] == "scale" else 0
        )
        found = {_key(words(clean(name)), language): value for name, value in names}
        with whole_folder(folder) as draft:
            (draft / "names.json").write_text(json.dumps(found), encoding="utf-8")
    stored = json.loads((folder / "names.json").read_text(encoding="utf-8"))
    return {key: (kind, which) for key, (kind, which) in stored.items() if key}


@cache
def _first_words(language: str) -> frozenset[str]:
    return frozenset(key.partition(" ")[0] for key in _names(language))


def _named(tokens: Sequence[str], language: str) -> Iterator[Value | None]:
    """The value of each word or name in turn. Text in any language may have English words."""
    start = 0
    while start < len(tokens):
        token, size, value = tokens[start], 1, None
        spoken = "en" if token.isascii() and language in {"hi", ""} else language or "en"
        if digits := token[0].isdigit() and _DIGITS.match(fold(token)):
            value = ("number", digits[0])
        elif _key([token], spoken) in _first_words(spoken):
            for size in range(min(_LONGEST_NAME, len(tokens) - start), 0, -1):
                if value := _names(spoken).get(_key(tokens[start : start + size], spoken)):
                    break
        yield value
        start += size


def values_in(text: str, tokens: Sequence[str], language: str) -> frozenset[Value]:
    """The values in a text. `2 लाख`, `200,000` and `two hundred thousand` are the same value."""
    found = {("currency", name) for symbol, name in _SYMBOLS.items() if symbol in text}
    amount: float | None = None
    for value in (*_named(tokens, language), None):
        kind, which = value or ("", "")
        if kind == "scale":
            amount = (amount or 1) * float(which)
            continue
        if amount is not None and amount != 1:
            found.add(("number", f"{amount:.12g}"))
        amount = float(which) if kind == "number" else None
        if kind not in {"", "number"}:
            found.add((kind, which))
    return frozenset(found)


def scaled_amounts(tokens: Sequence[str], language: str) -> list[float]:
    """The amounts that are a number with a word such as "million". "Millions" alone is none."""
    found: list[float] = []
    number, scale = 0.0, 1.0
    for value in (*_named(tokens, language), None):
        kind, which = value or ("", "")
        if kind == "scale":
            scale *= float(which)
            continue
        if number and scale > 1:
            found.append(number * scale)
        elif number >= 100 and kind == "number" and float(which) < 100 and not number % 100:
            which = str(number + float(which))  # As in "nine hundred fifty million".
        number, scale = float(which) if kind == "number" else 0.0, 1.0
    return found
