"""What `/metrics` tells Prometheus. No label holds a post, a sender or a link."""

import time
from collections.abc import Iterator, Mapping

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.personal.schema import ONCE_EMBEDDED
from dejacheck.desk.bots.arrivals import Arrivals
from dejacheck.desk.inbox.outbox import STATES
from dejacheck.desk.inbox.stories import STATUSES
from dejacheck.ingest.feeds import sources
from dejacheck.server.service import Service

_MISSED_REFRESHES = 3  # A source is stale after this many, or as soon as one fails.
_USUAL_MINUTES = 24 * 60  # Between refreshes, if the server itself makes none.


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"dejacheck_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"dejacheck_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


class DeskMetrics(Collector):
    """They are read from the archive at each request, so they outlast a restart."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[GaugeMetricFamily]:
        service = self._service
        yield _gauge("fact_checks", "Fact-checks in the archive", len(service.archive))
        yield _gauge("embedded_share", "Share that is embedded", service.archive.info().embedded)
        yield from self._of_inbox()
        found, minutes = sources.everything(service.archive), service.settings.refresh_minutes
        oldest = time.time() - 60 * _MISSED_REFRESHES * (minutes or _USUAL_MINUTES)
        stale = [source for source in found if source.error or (source.time or 0) < oldest]
        yield _gauge("sources", "Sources of fact-checks", len(found))
        yield _gauge("stale_sources", "Sources that failed, or are overdue", len(stale))
        failing = {name: float(is_failing) for name, is_failing in dict(service.failing).items()}
        yield _gauges("task_failing", "1 if its last run failed", "task", failing)

    def _of_inbox(self) -> Iterator[GaugeMetricFamily]:
        inbox = self._service.inbox
        with inbox.read() as connection:
            replies = dict(connection.execute("SELECT state, count(*) FROM replies GROUP BY 1"))
            stories = dict(connection.execute("SELECT status, count(*) FROM stories GROUP BY 1"))
            due = f"SELECT count(*) FROM wordings WHERE due AND due != {ONCE_EMBEDDED}"
            backlog = {
                "files": column(connection, "SELECT count(*) FROM downloads")[0],
                "lookups": column(connection, due)[0],
                "replies": replies.get("queued", 0),
            }
            select = "SELECT coalesce(?1 - min(created), 0) FROM replies WHERE state = 'queued'"
            (waited,) = column(connection, select, int(time.time()))
        backlog["messages"] = len(Arrivals(inbox))
        yield _gauges("backlog", "What is waiting to be worked on", "of", backlog)
        yield _gauge("oldest_queued_reply_seconds", "How long it has waited", waited)
        yield _gauges("stories", "Stories", "status", dict.fromkeys(STATUSES, 0) | stories)
        yield _gauges("replies", "The bots' messages", "state", dict.fromkeys(STATES, 0) | replies)
        failed = replies.get("failed", 0) + replies.get("expired", 0)
        yield _gauge("failed_replies", "Replies that were refused, or came too late", failed)
