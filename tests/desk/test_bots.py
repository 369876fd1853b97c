import time
from dataclasses import replace

import pytest

from dejacheck.desk.inbox import answering, listing
from dejacheck.desk.inbox.database import Inbox, preferences
from dejacheck.desk.replies import Replies
from tests.desk.desk import GARLIC, receive, send, story_of, work
from tests.desk.services import event_with, signature
from tests.desk.test_stories import FERRY

DENIAL = "No, it is not true that raw garlic cures malaria. That is fake."


@pytest.fixture
def inbox(own_archive):
    """Of a desk that has turned unattended replies on."""
    preferences(found := Inbox(own_archive), approve_replies=False)
    return found


def test_only_a_match_is_answered_at_once_and_only_once(services, inbox):
    for chat, text in enumerate([GARLIC, DENIAL, FERRY.claim, "/start"]):
        services.write(chat, text)
    work(inbox)
    work(inbox)
    assert [(chat, "garlic" in text) for chat, text, _ in services.sent] == [(0, True)]
    assert sum(story["count"] for story in listing.stories(inbox, listing.View())) == 3


def test_a_later_answer_waits_for_an_editor_and_reaches_each_sender_once(services, inbox):
    for chat in (1, 2, 2, 3, 4):
        services.write(chat, FERRY.claim)
    work(inbox)
    inbox.archive.add([FERRY])
    work(inbox)
    assert not services.sent
    assert [(e["type"], e["story"]["count"]) for e in services.events] == [
        ("story.growing", 5),
        ("story.answered", 5),
    ]
    id = story_of(inbox, FERRY.claim)["id"]
    assert [answering.answer(inbox, id, "ferry").replies for _ in range(2)] == [4, 0]
    work(inbox)
    assert sorted(chat for chat, _, _ in services.sent) == [1, 2, 3, 4]
    assert answering.answer(inbox, id, "ferry").replies == 0


def test_an_unattended_reply_is_cancelled_if_the_desk_turns_them_off(services, inbox):
    services.write(1, GARLIC)
    receive(inbox)
    preferences(inbox, approve_replies=True)
    work(inbox)
    assert not services.sent and story_of(inbox, GARLIC)["awaiting"]["senders"] == 1


@pytest.mark.parametrize("change", [{"rating": "True"}, None], ids=["rated anew", "withdrawn"])
def test_a_queued_reply_is_held_back_if_its_fact_check_changes(services, inbox, change):
    services.write(1, GARLIC)
    receive(inbox)
    inbox.archive.edit("garlic", **change) if change else inbox.archive.remove("garlic")
    send(inbox)
    work(inbox)
    (tip,) = listing.tips_of(inbox, story_of(inbox, GARLIC)["id"])["tips"]
    assert (services.sent, tip["reply"]) == ([], "cancelled")


def test_a_long_reply_keeps_its_verdict_and_link(archive):
    record = replace(FERRY, claim="😱 word " * 2000, url="https://example.org/a")
    text = Replies(archive).text(record, "en")
    assert len(text.encode("utf-16-le")) <= 8192 and text.endswith(
        "False. Read more: " + record.url
    )


def test_a_failing_webhook_gets_the_event_later(services, inbox, web, monkeypatch):
    receiver, web.pages["/hook"] = web.pages["/hook"], (500, {}, "")
    services.write(1, GARLIC)
    work(inbox)
    web.pages["/hook"], later = receiver, time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    work(inbox)
    work(inbox)
    assert [event["story"]["fact_check_id"] for event in services.events] == ["garlic"]


def test_the_server_runs_both_bots_and_shows_no_tip_to_the_read_token(services, inbox, serve):
    tokens = ["--token", "w" * 16, "--read-token", "r" * 16]
    body = event_with(services.from_whatsapp("12025550188", GARLIC))
    services.write(7, GARLIC)
    with serve(inbox.archive.path, *tokens) as client:
        asked = {"hub.mode": "subscribe", "hub.challenge": "42", "hub.verify_token": "verify"}
        assert client.get("/hooks/whatsapp", params=asked).text == "42"
        assert client.get("/hooks/whatsapp", params=asked | {"hub.verify_token": "x"}).is_error
        codes = [
            client.post(
                "/hooks/whatsapp", content=body, headers={"X-Hub-Signature-256": signed}
            ).status_code
            for signed in ("sha256=0", signature(body), signature(body))
        ]
        assert codes == [401, 200, 200]
        deadline = time.monotonic() + 60
        while len(services.sent) < 2 and time.monotonic() < deadline:
            time.sleep(0.1)
        shown = client.get("/api/v1/inbox/stories", headers={"Authorization": "Bearer " + "w" * 16})
        assert shown.json()["stories"][0]["count"] == 2 and "0188" not in shown.text
        for path, methods in client.get("/openapi.json").json()["paths"].items():
            for method in (
                methods if "/inbox" in path or "tips" in path or "sources" in path else ()
            ):
                reply = client.request(
                    method,
                    path.format(id=1, name="a", language="en"),
                    headers={"Authorization": "Bearer " + "r" * 16},
                )
                assert reply.status_code == 403, path
    assert sorted(str(to) for to, _, _ in services.sent) == ["+12025550188", "7"]
