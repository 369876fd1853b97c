"""Publishers' names: "Snopes" and "snopes.com" are one, and `factcheck_afp` is only a code."""

import re

from dejacheck.text.links import host_of
from dejacheck.text.ratings import is_no_value
from dejacheck.text.tokens import strip_accents

_SUFFIX = re.compile(r"(?:\.(?:com?|org|net|gov|or|ac))?\.[a-z]{2,}$")
_FACT_CHECK = re.compile(r"^factcheck(?:ing|ers?|s)?|factcheck(?:ing|ers?|s)?$")


def site_of(name: str) -> str:
    """The host name, if a publisher's name is a domain or a link. Otherwise empty."""
    name = name.strip().casefold()
    host = "" if " " in name else host_of(name if "//" in name else f"//{name}")
    return host if _SUFFIX.search(host) else ""


def publisher_key(name: str) -> str:
    """The letters of a name, or of a domain without its suffix. "AFP Fact Check" is "afp"."""
    plain = _SUFFIX.sub("", site) if (site := site_of(name)) else name.casefold()
    letters = re.sub(r"[\s_.,'’-]", "", strip_accents(plain))
    return _FACT_CHECK.sub("", letters) or letters


def owner_key(name: str) -> str:
    """Whose a site or a code is: "afp" for `factual.afp.com` and for `factual_afp`."""
    if site := site_of(name):
        return publisher_key(_SUFFIX.sub("", site).rpartition(".")[2])
    return publisher_key(name.rpartition("_")[2] if name.islower() and " " not in name else name)


def is_publisher(wanted: str, name: str) -> bool:
    """Whether `name` is that publisher, or a site of it. factcheck.org is not factcheck.kz."""
    if (site := site_of(wanted)) and (other := site_of(name)):
        return f".{other}".endswith(f".{site}")
    key, owner = publisher_key(wanted), owner_key(name)
    is_owner = key == owner and not _FACT_CHECK.fullmatch(owner) and owner_key(wanted) == key
    return bool(name) and (key == publisher_key(name) or is_owner)


def publisher_in_words(name: str, url: str) -> str:
    """A name that the public can read. For a code, that is the site of the fact-check's link."""
    name = " ".join(name.split())
    if site := site_of(name):
        return site
    if is_no_value(name) or re.search("_|^https?:", name) or not re.search(r"[^\W\d_]", name):
        return host_of(url)
    if re.fullmatch(r"[a-z\d-]+", name):
        return host_of(url) or name.replace("-", " ").title()
    return name
