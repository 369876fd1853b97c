"""The server's background tasks, each in a thread of its own."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from dejacheck.desk.bots import delivery
from dejacheck.desk.bots.attachments import fetch_due
from dejacheck.desk.bots.events import App
from dejacheck.desk.bots.listening import listen
from dejacheck.desk.bots.responding import respond
from dejacheck.desk.bots.sending import send_owed
from dejacheck.desk.bots.telegram import Telegram
from dejacheck.desk.inbox.erasing import expire
from dejacheck.desk.inbox.matching import catch_up, is_awaited
from dejacheck.errors import DejacheckError
from dejacheck.ingest.feeds import refreshing, sources
from dejacheck.records import Progress
from dejacheck.server.log import log, log_failure
from dejacheck.server.service import Service

_ROUND_SECONDS = 1.0  # The usual pause between two runs of a task.
_QUICK_SECONDS = 0.15  # The pause of a task that a sender waits for.
_AT_ONCE = 0.001
_FIRST_RETRY_SECONDS = 2.0  # After a failure. It doubles while a task keeps failing.
_LONGEST_RETRY_SECONDS = 60.0
_SHUTDOWN_SECONDS = 10.0  # How long a shutdown waits for the tasks.
_POLLING = "asking Telegram"
Task = Callable[[Progress], float | None]
"""It may return the seconds until its next run."""


@contextmanager
def running(service: Service) -> Iterator[None]:
    """Runs the tasks during the block.

    At its end, a task that does not stop in time is abandoned, which loses none of its work.
    """
    stopping = threading.Event()
    threads = {
        name: threading.Thread(target=_repeat, args=(service, name, task, stopping), daemon=True)
        for name, task in _tasks(service).items()
    }
    for thread in threads.values():
        thread.start()
    yield
    stopping.set()
    end = time.monotonic() + _SHUTDOWN_SECONDS
    for name, thread in threads.items():
        thread.join(0 if name == _POLLING else max(0, end - time.monotonic()))


def _tasks(service: Service) -> dict[str, Task]:
    tasks: dict[str, Task] = {"dropping old jobs": lambda _: service.jobs.drop_old()}
    inbox, bots = service.inbox, service.bots
    if service.settings.read_only:
        tasks["erasing old tips"] = partial(_expire, service)
    else:
        tasks["embedding"] = partial(_embed, service)
        tasks["looking up tips"] = _Lookups(service)
        tasks["refreshing"] = partial(_refresh, service)
    if bots.apps:
        tasks["answering messages"] = partial(_converse, service)
    if bots.telegram:
        tasks[_POLLING] = partial(_poll, service, bots.telegram)
    for channel, app in bots.apps.items():
        delivery.retry_expired(inbox, channel)
        tasks[f"fetching files from {channel}"] = partial(_fetch, service, app)
        tasks[f"replying on {channel}"] = partial(_send, service, app)
    if webhook := bots.webhook:
        tasks["calling the webhook"] = lambda _: webhook.deliver(inbox)
    return tasks


def _repeat(service: Service, name: str, task: Task, stopping: threading.Event) -> None:
    def progress(stage: str, done: int, total: int) -> None:
        if stopping.is_set():
            raise InterruptedError

    pause, retry = 0.0, _FIRST_RETRY_SECONDS
    while not stopping.wait(pause):
        try:
            pause, retry = task(progress) or _ROUND_SECONDS, _FIRST_RETRY_SECONDS
            service.failing[name] = False
            continue
        except InterruptedError:
            return
        except (DejacheckError, OSError) as error:
            log.warning("%s will be tried again in %d s: %s", name, retry, error)
        except Exception as error:
            log_failure(name, error)
        service.failing[name] = True
        pause, retry = retry, min(2 * retry, _LONGEST_RETRY_SECONDS)


class _Lookups:
    """Catches up once a round, and in between only for a sender who is waiting."""

    def __init__(self, service: Service) -> None:
        self._inbox, self._has_bots, self._next = service.inbox, bool(service.bots.apps), 0.0

    def __call__(self, progress: Progress) -> float:
        if time.monotonic() >= self._next or is_awaited(self._inbox):
            catch_up(self._inbox, progress, wait=False)
            self._next = time.monotonic() + _ROUND_SECONDS
        return _QUICK_SECONDS if self._has_bots else _ROUND_SECONDS


def _converse(service: Service, progress: Progress) -> float:
    has_heard = listen(service.inbox, service.bots.apps, log_failure)
    return _AT_ONCE if respond(service.inbox) or has_heard else _QUICK_SECONDS


def _poll(service: Service, telegram: Telegram, progress: Progress) -> float:
    telegram.receive(service.inbox)
    return _QUICK_SECONDS


def _fetch(service: Service, app: App, progress: Progress) -> None:
    fetch_due(service.inbox, app, progress)


def _send(service: Service, app: App, progress: Progress) -> float:
    return send_owed(service.inbox, app, progress) or _QUICK_SECONDS


def _expire(service: Service, progress: Progress) -> float:
    """Erase old tips on a read-only replica, which has those that were copied with it."""
    expire(service.inbox)
    return 60 * _ROUND_SECONDS


def _embed(service: Service, progress: Progress) -> float:
    """Embed what any process has added, unless that process is embedding it."""
    if service.archive.needs_embedding():
        service.archive.embed(progress=progress)
    return 2 * _ROUND_SECONDS


def _refresh(service: Service, progress: Progress) -> None:
    every, settings = 60 * service.settings.refresh_minutes, service.settings
    due = [
        source
        for source in sources.everything(service.archive)
        if source.id in service.to_refresh
        or (every and max((source.time or 0) + every, source.not_before) <= time.time())
    ]
    if not due:
        return
    service.to_refresh.update(source.id for source in due)
    allowed = settings.allow_private_sources
    for source in refreshing.refresh(
        service.archive, due, allow_private=allowed, progress=progress
    ):
        service.to_refresh.discard(source.id)
