"""Handing the queued replies to an app."""

import logging
from typing import Any

import httpx

from dejacheck.desk.bots import delivery
from dejacheck.desk.bots.events import App, Outcome
from dejacheck.desk.inbox.database import Inbox
from dejacheck.records import Progress, no_progress

RETRY_SECONDS = 30
"""How long a bot pauses when its app is in trouble, so that the next replies are not lost too."""
log = logging.getLogger("dejacheck")


def send_owed(inbox: Inbox, app: App, progress: Progress = no_progress) -> float:
    """Send an app's replies that are due. Returns the seconds to wait before going on, or 0."""
    while reply := delivery.take(inbox, app):
        try:
            outcome = app.send(reply)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL):
            outcome = Outcome("queued", "the service could not be reached", wait=RETRY_SECONDS)
        except httpx.HTTPError as error:
            cause = f"the service did not answer ({type(error).__name__})"
            outcome = Outcome("sending", cause, wait=RETRY_SECONDS)
        delivery.settle(inbox, app, reply, outcome)
        if outcome.wait:
            log.warning(
                "%s takes no replies for %d s: %s", app.channel, outcome.wait, outcome.cause
            )
            return outcome.wait
        progress("sending replies", 0, 0)
    return 0


def outcome_of_refusal(response: httpx.Response, cause: str) -> Outcome:
    """A 5xx may come after delivery, so it is not retried. A wrong token can be fixed, so it is."""
    cause = cause or f"the service answered {response.status_code}"
    if response.status_code in {401, 404, 429}:
        return Outcome("queued", cause, wait=RETRY_SECONDS)
    if response.is_server_error:
        return Outcome("sending", cause, wait=RETRY_SECONDS)
    return Outcome("failed", cause)


def json_of(response: httpx.Response) -> dict[str, Any]:
    """Empty if it is not a JSON object, as with a proxy's error page."""
    try:
        found = response.json()
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}
