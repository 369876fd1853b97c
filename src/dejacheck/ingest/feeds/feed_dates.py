"""The day in a feed's date, which many sites write in their own language."""

import datetime as dt
import re
from contextlib import suppress
from functools import cache

from dejacheck.formats.dates import parse_date
from dejacheck.text.language import language_code

_DAY_MONTH_YEAR = re.compile(r"(?<!\d)(\d\d?)\.? (?:de )?([^\d\s.,]+)\.?,? (?:de )?(\d{4})(?!\d)")
_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip


def day_of(written: str, language: str) -> dt.date | None:
    """None if it is unreadable, or if its month's name means different months in two languages."""
    if not (found := _DAY_MONTH_YEAR.search(written)):
        return parse_date(written)
    word, code = found[2].casefold(), language_code(language)
    names = [(own, name, month) for own, name, month in _month_names() if name.startswith(word)]
    names = [each for each in names if each[0] == code] or names
    names = [each for each in names if each[1] == word] or names
    if len(months := {month for _, _, month in names}) == 1:
        with suppress(ValueError):
            return dt.date(int(found[3]), months.pop(), int(found[1]))
    return None


@cache
def _month_names() -> list[tuple[str, str, int]]:
    """Each language's. Sites shorten them in their own ways, so only the start counts."""
    from dateparser.languages.loader import default_loader

    return [
        (locale.shortname, name.casefold(), number)
        for locale in default_loader.get_locales()
        for number, month in enumerate(_MONTHS, 1)
        for name in locale.info.get(month, ())
    ]
