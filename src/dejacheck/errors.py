"""Errors that a user sees. Each message is one line that names the cause and the remedy."""


class DejacheckError(Exception):
    """The base of every error that dejacheck raises on purpose."""


class InputError(DejacheckError, ValueError):
    """A file, post, recipe or argument cannot be used as it is."""


class ArchiveError(DejacheckError):
    """An archive is missing, damaged, busy or of a newer format."""


class ConflictError(InputError):
    """An incoming fact-check has the id of a different, stored one."""


class SetupError(DejacheckError):
    """A model, extra, program or server is missing."""


def missing_extra(extra: str, purpose: str) -> SetupError:
    return SetupError(f"{purpose} needs the '{extra}' extra: pip install 'dejacheck[{extra}]'")
