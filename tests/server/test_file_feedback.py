"""Feedback on a post with a file, and what it may teach."""

import base64

import pytest

from dejacheck import FactCheck, Media
from dejacheck.desk.inbox import erasing, tips
from dejacheck.desk.inbox.database import Inbox
from dejacheck.research.training.labels import from_feedback
from tests import drawn
from tests.desk.desk import client_of
from tests.invented import CLAIMS
from tests.search.test_pictures import screenshot

CAPTION = "Soldiers are looting the shops of Marlow today"


def photo(number):
    return drawn.saved(drawn.scene(number), "JPEG")


@pytest.fixture
def client(own_archive):
    own_archive.add([FactCheck(id="dam", claim="The dam has burst.", media=[Media(photo(6))])])
    return client_of(Inbox(own_archive))


def search(client, picture, **more):
    body = {"image": base64.b64encode(picture).decode(), **more}
    return client.post("search", json=body).raise_for_status().json()


def say(client, found, id, same):
    body = {"post": found["feedback_post"], "fact_check_id": id, "same": same}
    client.post("feedback", json=body).raise_for_status()


def test_a_picture_with_no_words_can_be_rejected_and_is_then_not_called_unknown(client):
    say(client, search(client, photo(6)), "dam", False)
    found = search(client, photo(6))
    assert found["status"] == "no_text" and [item["words"] for item in found["feedback"]] == [""]
    assert "None of the fact-checks that were searched holds" in found["notes"][0]
    assert "No fact-check holds its picture" in search(client, photo(2))["notes"][0]


def test_only_words_that_were_themselves_judged_are_trained_on(client, own_archive):
    say(client, search(client, photo(6), text=CAPTION), "dam", True)
    say(client, search(client, photo(2), text="is this true?"), "moon", True)
    shot = search(client, screenshot(CLAIMS["garlic"]))
    say(client, shot, "garlic", True)
    assert [each.post.text for each in from_feedback(own_archive)] == [shot["text"]]


def test_erasing_a_tip_erases_the_feedback_on_its_words_with_a_file(client, own_archive):
    say(client, search(client, photo(6), text=CAPTION), "dam", True)
    stored = tips.store(inbox := Inbox(own_archive), [tips.Tip(text=CAPTION)])
    erasing.forget(inbox, stored.ids)
    assert own_archive.feedback() == []
