"""Which fact-checks a bot may send with no editor: not those that only an open feed vouches for.

Anyone can publish to the Data Commons feed, under any name. So trust goes by the link's site.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dejacheck.archive.archive import Archive
from dejacheck.errors import InputError
from dejacheck.formats import files
from dejacheck.records import FactCheck
from dejacheck.text.links import host_of
from dejacheck.text.publishers import site_of

DATA_COMMONS = "https://storage.googleapis.com/datacommons-feeds/claimreview/latest/data.json"
_KEY = "trust"
_HEAD = 10_000  # Bytes.


def is_open_feed(path: Path) -> bool:
    """Whether it is a schema.org DataFeed, as a copy of the Data Commons feed is too."""
    with suppress(InputError), files.open_bytes(path) as stream:
        return b'"dataFeedElement"' in stream.read(_HEAD)
    return False


def note_open_feed(archive: Archive, source: str) -> None:
    _change(archive, "open_feeds", [source], is_in=True)


def _open_feeds(archive: Archive) -> set[str]:
    return {DATA_COMMONS, *archive.settings.get(_KEY).get("open_feeds", ())}


def has_open_feed(archive: Archive) -> bool:
    return any(archive.feeds.has_given(source) for source in _open_feeds(archive))


def trusted_sites(archive: Archive) -> list[str]:
    return list(archive.settings.get(_KEY).get("sites", ()))


def set_trust(archive: Archive, names: Iterable[str], *, is_trusted: bool) -> None:
    """Each name is a site or a link. Raises `InputError` for any other, and changes nothing."""
    from tld import is_tld

    sites = []
    for name in names:
        if not (site := site_of(name)) or is_tld(site):
            raise InputError(f"{name} is not a publisher's site, such as example.org", field="site")
        sites.append(site)
    _change(archive, "sites", sites, is_in=is_trusted)


def _change(archive: Archive, kind: str, names: Iterable[str], *, is_in: bool) -> None:
    def changed(stored: dict[str, list[str]]) -> dict[str, list[str]]:
        before = set(stored.get(kind, ()))
        return stored | {kind: sorted(before.union(names) if is_in else before.difference(names))}

    archive.settings.update(_KEY, changed)


def is_trusted(archive: Archive, record: FactCheck) -> bool:
    if not archive.feeds.is_only_from(record.id, _open_feeds(archive)):
        return True
    host = f".{host_of(record.url)}"
    return any(host.endswith(f".{site}") for site in trusted_sites(archive))
