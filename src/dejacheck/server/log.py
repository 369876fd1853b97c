"""The server's log, which never holds a post."""

import logging
import traceback

log = logging.getLogger("dejacheck")


def log_failure(what: str, error: BaseException) -> None:
    """The traceback without the errors' own messages, since those often quote their input."""
    lines: list[str] = []
    link: traceback.TracebackException | None = traceback.TracebackException.from_exception(error)
    cause: BaseException | None = error
    while link and cause:
        frames = "".join(link.stack.format())
        lines.insert(0, f"Traceback (most recent call last):\n{frames}{type(cause).__name__}")
        link, cause = link.__cause__ or link.__context__, cause.__cause__ or cause.__context__
    log.error("%s failed\n%s", what, "\n".join(lines))
