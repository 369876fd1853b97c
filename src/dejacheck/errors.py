"""The errors that a user sees, and the fields that they carry."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, unique
from typing import Any


@unique
class Remedy(Enum):
    """Advice that differs between the command line and the server.

    The value follows the cause on the command line and in Python, with `{}` for the message's
    `subject`. server/remedies.py has the words for HTTP and the page.
    """

    # Reading a file
    NAME_CLAIM_COLUMN = ": name one with --column claim=NAME"
    NAME_TEXT_COLUMN = ": name one with --column text=NAME, or its header with --header-row"
    CHOOSE_COLUMN = ": choose one with --column"
    CHECK_COLUMN = "; see --column"
    CHECK_HEADER_ROW = "; see --header-row"
    CHECK_COLUMN_AND_HEADER_ROW = "; see --column, and --header-row (0 for no header)"
    CHOOSE_DATE_ORDER = ": say which with --date-order DMY or --date-order MDY"
    NAME_ENCODING = ": name its --encoding"
    CONVERT_OR_NAME_ENCODING = ": save it as UTF-8, or name its --encoding"
    CHECK_ENCODING = "; see --encoding"
    EXPORT_AGAIN = ": write the file again with `dejacheck export`"
    ADD_LINK = ": give `dejacheck add` the link to get them all"
    # Changing an archive
    SETTLE_CONFLICT = (
        ": keep both with --on-conflict both or --id-prefix, leave such rows out with "
        "--on-conflict keep, or overwrite with --on-conflict overwrite or --replace"
    )
    UNDO_REMOVAL = "; --replace brings it back"
    CONFIRM_SYNC = ": if that is right, add --replace"
    RESTORE = "; `dejacheck restore` brings the old one back"
    FIND_ID = ": `dejacheck find` lists the ids"
    LIST_VERSIONS = ": `dejacheck history` lists its versions"
    # Looking a post up
    SCAN_DOCUMENT = ": shorten it, or use `dejacheck scan` for a whole document"
    SCAN_RECORDING = ": cut it, or use `dejacheck scan` for its speech"
    EMBED = ": `dejacheck embed` does the rest."
    # Running an archive or a server
    CREATE_ARCHIVE = ": make one with `dejacheck add {} FILE`"
    CHECK_ARCHIVE = ": run `dejacheck check {}`, or restore a backup"
    UPGRADE_PACKAGE = ": upgrade with `pip install --upgrade dejacheck`"
    REACH_MODEL = (
        ": check its name and your connection, give --encoder a local folder, or use --system bm25"
    )
    RESTORE_MODEL = (
        ": put the old one back, or move the archive to the new one with "
        "`dejacheck upgrade --encoder`"
    )
    CHOOSE_ENCODER = "; or choose another model with --encoder"
    TRAIN = (
        ": run `dejacheck train ARCHIVE POSTS QRELS --out FOLDER`, "
        "then `dejacheck upgrade ARCHIVE --system FOLDER`"
    )
    USE_VERIFIER = ": move to one that has with `dejacheck upgrade ARCHIVE --system default`"
    INSTALL_EXTRA = ": pip install 'dejacheck[{}]'"
    ALLOW_PRIVATE_SOURCES = " only if the operator gives --allow-private-sources"
    ADD_USER = (
        ": run `dejacheck users add`, or set DEJACHECK_TOKEN, or DEJACHECK_READ_TOKEN for one that "
        "cannot write"
    )
    CHECK_PLUGIN = ": {}"  # What it said, which may hold a key, so a server does not pass it on.
    SET_TOKEN = ": start the server with DEJACHECK_TOKEN set, and send that token"


class Message(str):
    """One line for a user, with its parts. As text, it is worded for the command line.

    `cause` says what is wrong, with any advice that holds everywhere. `field` names the argument or
    option that it concerns, and `value` is what that option was given. `subject` is what the
    `remedy` acts on. If `cause` is a `Message`, its other parts are the defaults.

    Formatting or joining gives a plain `str`, so pass a message on with `edited` or `prefixed`.
    """

    cause: str
    remedy: Remedy | None
    field: str
    value: str
    subject: str

    def __new__(
        cls,
        cause: str,
        remedy: Remedy | None = None,
        *,
        field: str = "",
        value: str = "",
        subject: str = "",
    ) -> Message:
        if isinstance(cause, Message):
            remedy, subject = remedy or cause.remedy, subject or cause.subject
            field, value = field or cause.field, value or cause.value
            cause = cause.cause
        option = f"--{field.replace('_', '-')} {value}: " if value else ""
        advice = remedy.value.format(subject) if remedy else ""
        self = super().__new__(cls, f"{option}{cause}{advice}")
        vars(self).update(cause=cause, remedy=remedy, field=field, value=value, subject=subject)
        return self

    def edited(self, change: Callable[[str], str]) -> Message:
        """The same message with its cause changed, for example to mask it."""
        return Message.from_dict(self.to_dict() | {"cause": change(self.cause)})

    def prefixed(self, text: str) -> Message:
        return self.edited(lambda cause: f"{text}: {cause}")

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"remedy": self.remedy and self.remedy.name}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Message:
        parts: dict[str, Any] = data | {"remedy": Remedy.__members__.get(data["remedy"])}
        return cls(**parts)


class DejacheckError(Exception):
    """The base of every error that dejacheck raises on purpose.

    It takes the arguments of `Message`, and has them as its `message`, which is also its text.
    """

    def __init__(self, cause: str = "", remedy: Remedy | None = None, **parts: str) -> None:
        self.message = Message(cause, remedy, **parts)
        super().__init__(self.message)

    def __reduce__(self) -> tuple[Any, ...]:
        # By default, unpickling calls `__init__`, and subclasses take other arguments.
        return _unpickled, (type(self), self.args), vars(self)


def _unpickled(kind: type[DejacheckError], args: tuple[Any, ...]) -> DejacheckError:
    error = kind.__new__(kind)
    error.args = args
    return error


class InputError(DejacheckError, ValueError):
    """A file, post, recipe or argument cannot be used as it is."""


class ArchiveError(DejacheckError):
    """An archive is missing, damaged, busy or of a newer format."""


class ConflictError(InputError):
    """An incoming fact-check has the id of a different, stored one."""


class SetupError(DejacheckError):
    """A model, extra, program or server is missing."""


class PluginError(SetupError):
    """A plugin raised an error, or gave something that cannot be used."""


def is_from_plugin(error: str | None) -> bool:
    return Message(error or "").remedy is Remedy.CHECK_PLUGIN


def missing_extra(extra: str, purpose: str) -> SetupError:
    return SetupError(f"{purpose} needs the '{extra}' extra", Remedy.INSTALL_EXTRA, subject=extra)
