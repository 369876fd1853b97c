"""What the tests of a desk share."""

import json
import time

from fastapi.testclient import TestClient

from dejacheck.desk.bots.arrivals import Arrivals
from dejacheck.desk.bots.attachments import fetch_due
from dejacheck.desk.bots.listening import listen
from dejacheck.desk.bots.responding import respond
from dejacheck.desk.bots.sending import send_owed
from dejacheck.desk.bots.setup import from_environment
from dejacheck.desk.inbox import listing, matching
from dejacheck.server.app import create_app
from dejacheck.server.settings import Settings
from tests.desk.services import event_with

GARLIC = "Raw garlic cures malaria in three days"
WOLVES = "Wolves were secretly released near the schools of Darrow County"


def _fail(what, error):
    raise error


def hear(inbox):
    """Take in what has arrived, as a server does that has just started and so knows no offset."""
    bots = from_environment()
    bots.telegram.receive(inbox, 0)
    while listen(inbox, bots.apps, _fail):
        pass


def receive(inbox):
    """All that a server does, short of sending."""
    hear(inbox)
    for app in from_environment().apps.values():
        fetch_due(inbox, app)
    matching.catch_up(inbox)
    while respond(inbox):
        pass


def send(inbox):
    for app in from_environment().apps.values():
        send_owed(inbox, app)


def work(inbox):
    """One round of a server."""
    receive(inbox)
    send(inbox)
    while respond(inbox):  # A tip whose reply was cancelled gets another.
        send(inbox)
    from_environment().webhook.deliver(inbox)


def whatsapp(inbox, *messages, statuses=()):
    """One round, after these have come to the webhook."""
    body = json.loads(event_with(*messages, statuses=statuses))
    Arrivals(inbox).add("whatsapp", from_environment().whatsapp.events_in(body))
    work(inbox)


def page(inbox, **view):
    return listing.page(inbox, listing.View(**view), 0, 100)


def story_of(inbox, text):
    """The one that has a tip with these words."""
    return next(
        story
        for story in page(inbox)["stories"]
        if any(tip["text"] == text for tip in listing.tips_of(inbox, story["id"])["tips"])
    )


def chats(services):
    return sorted(chat for chat, _, _ in services.sent)


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def client_of(inbox):
    """Its server does no work by itself."""
    return TestClient(create_app(inbox.archive, Settings()), "http://127.0.0.1/api/v1")


def upload(inbox, path):
    """The result of adding a file of tips through the server."""
    client = client_of(inbox)
    job = client.post("jobs/tips", params={"filename": path.name}, content=path.read_bytes()).json()
    while job["state"] in {"waiting", "running"}:
        time.sleep(0.02)
        job = client.get(f"jobs/{job['id']}/status").json()
    assert job["state"] == "done", job["error"]
    return job["result"]
