"""The day in a feed's date, which many sites write in their own language."""

import datetime as dt
import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from dejacheck.formats.dates import parse_date
from dejacheck.text.language import language_code

_DAY_MONTH_YEAR = re.compile(r"(?<!\d)(\d\d?)\.? (?:de )?([^\d\s.,]+)\.?,? (?:de )?(\d{4})(?!\d)")
_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FIRST_YEAR = 1980
_BUDDHIST_ERA = 543  # The years that Thailand is ahead.


def day_of(written: str, language: str) -> dt.date | None:
    """None if it is unreadable, in another calendar, or has a month that its language must tell."""
    found = _DAY_MONTH_YEAR.search(written)
    day = _spelled(found, written, language_code(language)) if found else parse_date(written)
    return day if day and _FIRST_YEAR <= day.year <= dt.date.today().year + 1 else None


def _spelled(found: re.Match[str], written: str, language: str) -> dt.date | None:
    """The feed's language, or else the weekday's, tells what a name such as "lis" means."""
    word, weekday = found[2].casefold(), written[: found.start()].strip(" .,").casefold()
    names = [each for each in _names(_MONTHS) if each.name.startswith(word)]
    speakers = {
        each.language for each in _names(_WEEKDAYS) if weekday and each.name.startswith(weekday)
    }
    names = [each for each in names if each.language == language] or names
    names = [each for each in names if each.language in speakers] or names
    names = [each for each in names if each.name == word] or names
    year = int(found[3]) - (_BUDDHIST_ERA if int(found[3]) > 2400 else 0)
    if len(months := {each.number for each in names}) == 1:
        with suppress(ValueError):
            return dt.date(year, months.pop(), int(found[1]))
    return None


class _Name(NamedTuple):
    language: str
    name: str
    number: int


@cache
def _names(english: tuple[str, ...]) -> list[_Name]:
    """Each language's. Sites shorten them in their own ways, so only the start counts."""
    from dateparser.languages.loader import default_loader

    return [
        _Name(locale.shortname, name.casefold(), number)
        for locale in default_loader.get_locales()
        for number, each in enumerate(english, 1)
        for name in locale.info.get(each, ())
    ]
