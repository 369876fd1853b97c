"""Corrections, and an editor's own words."""

import pytest

from dejacheck import InputError
from dejacheck.desk import texts
from dejacheck.desk.inbox import corrections, editing, messaging
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.matching import catch_up
from tests.desk.desk import GARLIC, WOLVES, client_of, page, story_of, work

SPANISH = "Comer ajo crudo cura la malaria en tres días"


@pytest.fixture
def told(services, inbox):
    """1 and 2 got "False" from an editor, and 3 by their own pick. 4 got nothing."""
    inbox.archive.edit("garlic", rating="False")
    for chat, text in enumerate((GARLIC, SPANISH), 1):
        services.write(chat, text)
    work(inbox)
    answer(inbox, story_of(inbox, GARLIC)["id"], "garlic")
    for chat in (3, 4):
        services.write(chat, "Eating raw garlic gets rid of malaria within three days")
    work(inbox)
    services.press(services.to(3)[-1], 0)
    work(inbox)
    services.messages.clear()


def rated(inbox, rating):
    inbox.archive.edit("garlic", rating=rating)
    catch_up(inbox)
    return sum(each["senders"] for each in corrections.owed(inbox))


def test_one_action_tells_everyone_who_got_the_old_rating(services, inbox, told, cli):
    assert rated(inbox, "Misleading") == 3
    work(inbox)
    assert not services.messages
    assert "inbox correct" in cli("inbox", "list", inbox.archive.path).err
    ran = [cli("inbox", "correct", inbox.archive.path, "garlic").out for _ in range(2)]
    work(inbox)
    assert [out.split()[0] for out in ran] == ["3", "0"]
    assert sorted((m.to, m.text[:10], "Misleading" in m.text) for m in services.messages) == [
        (1, "Correction", True),
        (2, "Corrección", True),
        (3, "Correction", True),
    ]
    assert not story_of(inbox, GARLIC)["flag"] and not corrections.owed(inbox)


def test_only_the_last_rating_that_a_sender_got_counts(services, inbox, told):
    assert [rated(inbox, rating) for rating in ("FALSE.", "True", "False", "True")] == [0, 3, 0, 3]
    corrections.correct(inbox, "garlic")
    assert rated(inbox, "Misleading") == 3  # The first correction had not gone out yet.
    corrections.correct(inbox, "garlic")
    work(inbox)
    assert ["Misleading" in message.text for message in services.messages] == [True] * 3
    assert rated(inbox, "False") == 3


def test_a_withdrawal_is_told_unless_it_is_undone(services, inbox, told):
    inbox.archive.remove("garlic")
    catch_up(inbox)
    assert [(each["withdrawn"], each["senders"]) for each in corrections.owed(inbox)] == [(True, 3)]
    inbox.archive.restore("garlic")
    catch_up(inbox)
    assert not corrections.owed(inbox)
    inbox.archive.remove("garlic")
    services.write(1, "STOP")
    work(inbox)
    corrections.correct(inbox, "garlic")
    work(inbox)
    assert [(m.to, m.kind) for m in services.messages] == [
        (1, "stopped"),
        (2, "withdrawn"),
        (3, "withdrawn"),
    ]


def test_a_correction_of_a_rating_that_has_changed_again_is_refused(services, inbox, told):
    rated(inbox, "True")
    (shown,) = (client := client_of(inbox)).get("inbox/corrections").json()["corrections"]
    rated(inbox, "Satire")
    body = {"fact_check_id": "garlic", "as_seen": {"rating": shown["fact_check"]["rating"]}}
    assert client.post("inbox/corrections", json=body).status_code == 409


def test_a_saved_reply_goes_once_in_each_senders_language(services, inbox, told, cli):
    path, id = inbox.archive.path, story_of(inbox, GARLIC)["id"]
    services.write(4, "STOP")
    work(inbox)
    ran = [cli("inbox", "send", path, id, "--saved", "scam").out for _ in range(2)]
    work(inbox)
    scam = texts.built_in(texts.SAVED_REPLIES)["scam"]
    assert [out.split()[0] for out in ran] == ["3", "0"]
    assert [text for _, text, _ in services.sent] == [scam["en"], scam["es"], scam["en"]]


def test_own_words_go_as_they_are_to_the_senders_that_the_editor_saw(services, inbox, cli):
    services.write(1, WOLVES)
    work(inbox)
    seen, id = page(inbox)["last_tip"], story_of(inbox, WOLVES)["id"]
    services.write(2, WOLVES)
    work(inbox)
    messaging.send(inbox, id, text="Where did you see this? {url}", up_to=seen)
    cli("inbox", "saved", inbox.archive.path, "satire", "C'est une satire.", "--language", "fr")
    editing.edit(inbox, id, mark="dismissed")
    messaging.send(inbox, id, saved="satire")
    work(inbox)
    assert [(to, text) for to, text, _ in services.sent] == [
        (1, "Where did you see this? {url}"),
        (1, "C'est une satire."),
        (2, "C'est une satire."),
    ]


@pytest.mark.parametrize(
    "given", [{}, {"text": " "}, {"saved": "no"}, {"text": "A", "saved": "scam"}]
)
def test_words_that_cannot_be_sent_are_refused(inbox, told, given):
    with pytest.raises(InputError):
        messaging.send(inbox, story_of(inbox, GARLIC)["id"], **given)
