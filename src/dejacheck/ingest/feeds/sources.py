"""The links that an archive is refreshed from."""

import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import httpx
import platformdirs

from dejacheck.archive.archive import Archive
from dejacheck.errors import InputError, Message, SetupError
from dejacheck.formats.media_files import NEEDS_EXTRA, has_media_extra
from dejacheck.text.credentials import without_credentials

_SHOWN = ("id", "url", "kind", "sync", "only", "pictures", "time", "error", "changes", "problems")


@dataclass
class Source:
    """`url` lacks its credentials. If it had any, `secret` names the file with the whole link.

    One that `is_guarded` came through the server. `only` is what its pages' links must contain.
    The other fields tell of its last refresh, and `not_before` is what Retry-After asked for.
    `resume` is the page of Google's API at which it stopped.
    """

    id: int
    url: str
    secret: str = ""
    is_guarded: bool = False
    sync: bool = False
    only: str = ""
    pictures: bool = False
    kind: str = ""
    conditions: dict[str, str] = field(default_factory=dict)
    resume: str = ""
    time: int | None = None
    not_before: float = 0
    error: str | None = None
    changes: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def shown(self) -> dict[str, Any]:
        """The fields that a user may see."""
        return {name: getattr(self, name) for name in _SHOWN}

    def whole_link(self) -> str:
        if not self.secret:
            return self.url
        if not _secret_file(self.secret).is_file():
            raise InputError("its key is not on this machine: add the source again, with its key")
        return _secret_file(self.secret).read_text(encoding="utf-8")


def _secret_file(name: str) -> Path:
    """Archives are copied and passed on, so keys stay with the user's own settings."""
    return platformdirs.user_config_path("dejacheck") / "links" / Path(name).name


def everything(archive: Archive) -> list[Source]:
    found = []
    for id, url, data in archive.feeds.everything():
        data["error"] = _loaded(data["error"]) if data.get("error") else None
        data["problems"] = list(map(_loaded, data.get("problems", ())))
        found.append(Source(id, url, **data))
    return found


def _loaded(stored: str | dict[str, Any]) -> Message:
    """Earlier versions stored a message as plain text."""
    return Message(stored) if isinstance(stored, str) else Message.from_dict(stored)


def find(archive: Archive, name: str) -> Source:
    """The source with this id or link. Raises `InputError` if there is none."""
    for source in everything(archive):
        if name == str(source.id) or without_credentials(name) == source.url:
            return source
    raise InputError(f"there is no source {without_credentials(name)}")


def _data(source: Source) -> dict[str, Any]:
    """Messages are stored with their parts, since the command line and the page both show them."""
    data = {key: value for key, value in asdict(source).items() if key not in {"id", "url"}}
    return data | {
        "error": Message(source.error).to_dict() if source.error else None,
        "problems": [Message(text).to_dict() for text in source.problems],
    }


def check_link(link: str) -> httpx.URL:
    """The parsed link. Raises `InputError` unless it is an http or https link."""
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(link.strip())
        if url.scheme in {"http", "https"} and url.host and len(link.split()) == 1:
            return url
    raise InputError("a source is a link that starts with http:// or https://")


def add(
    archive: Archive,
    link: str,
    *,
    is_guarded: bool = False,
    sync: bool = False,
    only: str = "",
    pictures: bool = False,
) -> Source:
    """Store a source, or give new settings to one with the same link.

    Raises `InputError` for a bad link, and `SetupError` for `pictures` without the media extra.
    """
    check_link(link := link.strip())
    if pictures and not has_media_extra():
        raise SetupError(NEEDS_EXTRA)
    source = Source(
        0, without_credentials(link), is_guarded=is_guarded, sync=sync, only=only, pictures=pictures
    )
    earlier = [each.secret for each in everything(archive) if each.url == source.url]
    if source.url != link:
        source.secret = "".join(earlier) or secrets.token_hex(12)
        (path := _secret_file(source.secret)).parent.mkdir(0o700, parents=True, exist_ok=True)
        path.write_text(link, encoding="utf-8")
    archive.feeds.add(source.url, _data(source))
    return find(archive, source.url)


def save(archive: Archive, source: Source) -> None:
    archive.feeds.update(source.id, _data(source))


def remove(archive: Archive, source: Source) -> None:
    """Forget the source and its key. Its fact-checks stay."""
    archive.feeds.remove(source.id)
    if source.secret:
        _secret_file(source.secret).unlink(missing_ok=True)
