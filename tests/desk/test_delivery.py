"""The services as they really behave: refusals, statuses, usernames and WhatsApp's 24 hours."""

import json
from itertools import permutations

import pytest

from dejacheck.archive.store.personal.database import DAY
from dejacheck.desk.bots import delivery, listening
from dejacheck.desk.bots.arrivals import Arrivals
from dejacheck.desk.bots.responding import respond
from dejacheck.desk.bots.setup import from_environment
from dejacheck.desk.inbox import erasing, listing, matching, tips
from dejacheck.desk.inbox.answering import answer
from tests.desk.desk import GARLIC, client_of, hear, page, receive, send, story_of, whatsapp, work
from tests.desk.services import TEMPLATE, deliver, event_with, status_of, whatsapp_error

ANA, TO_ANA = "447911123456", "+447911123456"


def last_reply(inbox):
    (tip,) = listing.tips_of(inbox, story_of(inbox, GARLIC)["id"])["tips"]
    return tip["reply"], tip["messages"][-1]["cause"]


def confirm(inbox):
    return answer(inbox, story_of(inbox, GARLIC)["id"], "garlic")


@pytest.fixture
def asked(services, inbox):
    """Ana has sent a tip, and has had the bot's first responses."""
    whatsapp(inbox, services.from_whatsapp(ANA, GARLIC))
    services.messages.clear()


@pytest.mark.parametrize(
    ("fault", "state", "cause"),
    [
        ((429, {"description": "Too Many Requests", "parameters": {"retry_after": 9}}), "sent", ""),
        ((401, {}), "sent", ""),
        ((502, "<html>"), "sending", "the service answered 502"),
        ((403, {"description": "The bot was blocked"}), "failed", "The bot was blocked"),
        (None, "sending", ""),
    ],
)
def test_a_reply_is_tried_again_only_if_it_surely_did_not_arrive(
    services, inbox, later, fault, state, cause
):
    services.write(1, GARLIC)
    work(inbox)
    confirm(inbox)
    if fault:
        services.faults.append(fault)
    else:
        delivery.take(inbox, from_environment().telegram)  # And then a crash.
    work(inbox)
    work(inbox)
    assert not services.sent
    later(40)
    work(inbox)
    assert (last_reply(inbox), len(services.sent)) == ((state, cause), state == "sent")


@pytest.mark.parametrize("by_webhook", [False, True])
@pytest.mark.parametrize("code", [131016, 131057, 131000, 131056, 130429, 190])
def test_a_passing_error_is_shown_and_tried_again(services, inbox, asked, later, code, by_webhook):
    confirm(inbox)
    if by_webhook:
        work(inbox)
        failed = status_of(services.messages.pop(), "failed", code)
        whatsapp(inbox, statuses=[failed])
    else:
        services.faults.append((500, whatsapp_error(code)))
        work(inbox)
    assert last_reply(inbox) == ("queued", f"It did not work (WhatsApp's error {code})")
    later(40)
    work(inbox)
    whatsapp(inbox, statuses=[failed] if by_webhook else [])  # Meta delivers it again.
    later(3600)
    work(inbox)
    assert (last_reply(inbox), len(services.sent)) == (("sent", ""), 1)


def test_an_outage_does_not_use_up_the_other_replies(services, inbox):
    for chat in range(3):
        services.write(chat, "/start")
    services.faults += [(502, "")] * 3
    work(inbox)
    assert len(services.faults) == 2


def test_a_passing_error_that_lasts_a_day_is_final(services, inbox, asked, later):
    confirm(inbox)
    services.faults += [(400, whatsapp_error(131056))] * 100
    for _ in range(26):
        with inbox.write() as connection:
            connection.execute("UPDATE chats SET last_heard = last_heard + 3600")
        work(inbox)
        later(3600)
    assert last_reply(inbox)[0] == "failed" and len(services.faults) == 75


def test_a_final_failure_is_listed_until_the_reply_is_sent_again(services, inbox, asked):
    confirm(inbox)
    work(inbox)
    failed = status_of(services.messages[0], "failed", 131026)
    failed["errors"][0]["error_data"]["details"] = f"Not delivered to {TO_ANA}."
    whatsapp(inbox, statuses=[failed])
    (story,) = page(inbox, show="failed")["stories"]
    cause = "Not delivered to [phone] (WhatsApp's error 131026)"
    assert story["failed"] == [{"cause": cause, "replies": 1}]
    assert confirm(inbox).replies == 1 and not page(inbox, show="failed")["stories"]


@pytest.mark.parametrize("order", [*permutations(["sent", "delivered", "read"])], ids="-".join)
def test_statuses_may_come_in_any_order(services, inbox, asked, order):
    confirm(inbox)
    work(inbox)
    statuses = [status_of(services.messages[0], state) for state in order]
    statuses.append(status_of(services.messages[0], "failed", 131016))
    for status in statuses:
        del status["biz_opaque_callback_data"]
    whatsapp(inbox, statuses=statuses)
    assert (last_reply(inbox), len(services.sent)) == (("read", ""), 1)


def test_a_status_settles_a_reply_that_a_crash_interrupted(services, inbox, asked):
    confirm(inbox)
    app = from_environment().whatsapp
    app.send(delivery.take(inbox, app))
    whatsapp(inbox, statuses=[status_of(services.messages[0], "delivered")])
    assert (last_reply(inbox), len(services.sent)) == (("delivered", ""), 1)


def test_a_sender_with_a_username_is_answered_and_stays_one_sender(services, inbox):
    whatsapp(inbox, services.from_whatsapp("BR.13491208655302741918", GARLIC))
    hidden = services.from_whatsapp(ANA, GARLIC)
    del hidden["from"]
    whatsapp(inbox, services.from_whatsapp(ANA, GARLIC), hidden)
    assert confirm(inbox).replies == 2
    work(inbox)
    assert {to for to, _, _ in services.sent} == {"BR.13491208655302741918", TO_ANA}
    assert erasing.forget(inbox, senders=["BR.13491208655302741918"]).erased == 1


def test_one_bad_message_concerns_itself_alone(services, inbox, caplog):
    bad = [{"id": "wamid.x", "type": "text"}, "nonsense", {"from": 7, "id": []}]
    reply = deliver(client_of(inbox), *bad, services.from_whatsapp(ANA, GARLIC), statuses=[{}])
    services.updates.append({"update_id": 0, "message": {"text": "No chat"}})
    services.write(1, GARLIC)
    work(inbox)
    assert (reply.status_code, story_of(inbox, GARLIC)["count"]) == (200, 2)
    assert sum("malformed" in line for line in caplog.messages) == 5


def test_a_message_that_breaks_the_conversation_holds_up_no_other(
    services, inbox, monkeypatch, later
):
    def breaking(inbox, voice, channel, message):
        return 1 / len(message.text) and real(inbox, voice, channel, message)

    real, reported = listening.hear, []
    monkeypatch.setattr(listening, "hear", breaking)
    deliver(client_of(inbox), services.from_whatsapp(ANA, ""), services.from_whatsapp(ANA, GARLIC))
    for left in (1, 0):
        listening.listen(inbox, {}, lambda what, error: reported.append(what))
        assert len(Arrivals(inbox)) == left
        later(3601)
    assert story_of(inbox, GARLIC) and "dropped" in reported[1]


def test_the_webhook_answers_while_the_inbox_is_locked_and_fetches_nothing(services, inbox, web):
    client = client_of(inbox)
    with inbox.write():
        reply = deliver(client, services.picture_from_whatsapp(ANA, b"picture"))
    assert (reply.status_code, web.asked, len(Arrivals(inbox))) == (200, [], 1)


def test_a_kill_after_hearing_a_message_does_not_answer_it_twice(services, inbox, monkeypatch):
    body = json.loads(event_with(services.from_whatsapp(ANA, GARLIC)))
    Arrivals(inbox).add("whatsapp", from_environment().whatsapp.events_in(body))
    with monkeypatch.context() as killed:
        killed.setattr(Arrivals, "settle", lambda *_: None)
        listening.listen(inbox, {}, print)
    work(inbox)
    assert services.kinds(TO_ANA) == ["greeting", "choices"]


def test_a_new_sender_goes_before_a_bulk_of_replies(services, inbox):
    for chat in range(5):
        services.write(chat, GARLIC)
    work(inbox)
    confirm(inbox)
    services.messages.clear()
    services.write(9, "/start")
    work(inbox)
    assert [message.to for message in services.messages] == [9, 0, 1, 2, 3, 4]


def test_a_senders_tip_and_an_editors_reply_do_not_wait_for_an_import(services, inbox):
    services.write(1, GARLIC)
    work(inbox)
    tips.store(inbox, [tips.Tip(text=f"Shop {n} in Holt sells green cheese") for n in range(40)])
    left = []

    def meanwhile(stage, done, total):
        """The server's other threads."""
        if not left:
            confirm(inbox)
            services.write(2, "Wolves were released near the schools of Darrow County")
            hear(inbox)
        respond(inbox)
        send(inbox)
        left.append((page(inbox)["waiting"], len(services.sent), len(services.to(2))))

    matching.catch_up(inbox, meanwhile)
    assert max(waiting for waiting, *sent in left if sent == [1, 2]) >= 30


# Late answers


def test_a_late_answer_follows_the_template_once_its_sender_responds(services, inbox, later):
    sent = ("Comer alho cru cura a malária em três dias", "A vacina da gripe causa infertilidade")
    whatsapp(inbox, *(services.from_whatsapp(ANA, text) for text in sent))
    services.messages.clear()
    later(2 * DAY)
    for text, id in zip(sent, ("garlic", "vacina"), strict=True):
        answer(inbox, story_of(inbox, text)["id"], id)
        work(inbox)
    assert [message.template for message in services.messages] == [(TEMPLATE, "pt_BR")]
    button = {"type": "button", "button": {"payload": "Sim", "text": "Sim"}}
    whatsapp(inbox, services.from_whatsapp(ANA, **button))
    assert services.kinds(TO_ANA) == ["template", "answer", "answer"]
    assert page(inbox)["totals"]["all"] == 2


@pytest.mark.parametrize(
    ("response", "kinds"),
    [("Yes please", ["answer"]), ("Stop", ["stopped"]), (GARLIC[4:], ["answer", "choices"])],
)
def test_what_a_sender_writes_after_the_template(services, inbox, asked, later, response, kinds):
    later(DAY)
    confirm(inbox)
    work(inbox)
    assert last_reply(inbox) == ("waiting", "")
    whatsapp(inbox, services.from_whatsapp(ANA, response))
    assert services.kinds(TO_ANA) == ["template", *kinds]


@pytest.mark.parametrize("is_noticed_first", [False, True])
def test_a_rating_that_changes_while_an_answer_waits_is_not_sent(
    services, inbox, asked, later, is_noticed_first
):
    later(DAY)
    confirm(inbox)
    work(inbox)
    inbox.archive.edit("garlic", rating="True")
    if is_noticed_first:
        work(inbox)
    whatsapp(inbox, services.from_whatsapp(ANA, "Yes"))
    assert services.kinds(TO_ANA) == ["template", "noted"]


@pytest.mark.parametrize(("template", "cause"), [("", "no template"), ("unknown", "132001")])
def test_with_no_template_that_works_the_answer_is_kept(
    services, inbox, asked, later, monkeypatch, template, cause
):
    monkeypatch.setenv("DEJACHECK_WHATSAPP_TEMPLATE", template)
    later(DAY)
    confirm(inbox)
    work(inbox)
    assert last_reply(inbox)[0] == "expired" and cause in last_reply(inbox)[1]
    monkeypatch.setenv("DEJACHECK_WHATSAPP_TEMPLATE", TEMPLATE)
    delivery.retry_expired(inbox, "whatsapp")
    work(inbox)
    whatsapp(inbox, services.from_whatsapp(ANA, "ok"))
    assert services.kinds(TO_ANA) == ["template", "answer"]


def test_meta_may_close_the_window_before_our_clock_does(services, inbox, asked):
    confirm(inbox)
    receive(inbox)
    services.last_heard[TO_ANA] -= DAY
    work(inbox)
    assert (services.kinds(TO_ANA), last_reply(inbox)[0]) == (["template"], "waiting")


def test_a_greeting_that_came_too_late_goes_when_its_sender_writes_again(services, inbox):
    whatsapp(inbox, services.from_whatsapp(ANA, GARLIC, age=2 * DAY))
    confirm(inbox)
    work(inbox)
    whatsapp(inbox, services.from_whatsapp(ANA, "Yes"))
    assert services.kinds(TO_ANA) == ["template", "answer", "greeting"]
