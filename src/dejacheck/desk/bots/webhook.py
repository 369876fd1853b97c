"""Telling another program that a story was answered or is growing."""

import hmac
import json
import time
from contextlib import suppress

import httpx

from dejacheck.desk.inbox import listing
from dejacheck.desk.inbox.database import Inbox, moment
from dejacheck.ingest.fetching import new_client

_SHORTEST_WAIT = 5  # Seconds before a retry.
_STORY_FIELDS = ("id", "status", "count", "recent", "tips", "fact_check_id", "confirmed", "name")


class Webhook:
    def __init__(self, url: str, secret: str) -> None:
        self._url, self._secret, self._client = url, secret, new_client()

    def deliver(self, inbox: Inbox) -> None:
        """Post the due events. Each is retried for a day with its id, and the pauses double."""
        with inbox.read() as connection:
            select = (
                "SELECT id, time, story, kind FROM events WHERE due <= ? ORDER BY rowid LIMIT 100"
            )
            events = connection.execute(select, (time.time(),)).fetchall()
        for id, created, story, kind in events:
            found = listing.stories(inbox, listing.View(story=story))
            still_holds = found and (kind != "story.answered" or found[0]["status"] == "answered")
            event = {"id": id, "type": kind, "time": moment(created)}
            is_done = not still_holds or self._post(
                event | {"story": {k: found[0][k] for k in _STORY_FIELDS}}
            )
            with inbox.write() as connection:
                if is_done:
                    connection.execute("DELETE FROM events WHERE id = ?", (id,))
                else:
                    due = int(time.time() + max(_SHORTEST_WAIT, time.time() - created))
                    connection.execute("UPDATE events SET due = ? WHERE id = ?", (due, id))

    def _post(self, event: dict[str, object]) -> bool:
        body, now = json.dumps(event).encode(), str(int(time.time()))
        signature = hmac.new(self._secret.encode(), f"{now}.".encode() + body, "sha256").hexdigest()
        headers = {
            "Content-Type": "application/json",
            "X-Dejacheck-Timestamp": now,
            "X-Dejacheck-Signature": f"sha256={signature}",
        }
        with suppress(httpx.HTTPError, httpx.InvalidURL):
            reply = self._client.post(
                self._url, content=body, headers=headers, follow_redirects=False
            )
            return reply.is_success
        return False
