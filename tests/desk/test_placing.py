"""Which story a tip joins. An answer must hide no claim that it does not cover."""

import datetime as dt
import time
from itertools import permutations

import pytest

from dejacheck import FactCheck
from dejacheck.archive.store.personal.database import DAY
from dejacheck.desk.inbox import listing, matching, tips
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import Inbox
from tests.desk.desk import GARLIC, chats, story_of, work

NEW_CLAIM = "The airport of Melk has run out of jet fuel."
TRAMS = "No trams will run in Ostrel tomorrow"


def add(inbox, *texts, at=None):
    tips.store(inbox, [tips.Tip(text=text, time=at) for text in texts])
    matching.catch_up(inbox)


def sizes(inbox):
    matching.catch_up(inbox)
    return sorted((s["status"], s["count"]) for s in listing.stories(inbox, listing.View()))


def test_small_talk_is_listed_as_no_claim(inbox, cli):
    add(inbox, "Good morning to all of you", "Any news on what I sent?")
    assert "2 tip(s), no claim" in cli("inbox", "list", inbox.archive.path).out


def test_a_scams_variants_are_one_story(inbox):
    scam = (
        "{}: your electricity will be cut off for an unpaid bill of €{}. Pay within {} hours at "
        "https://{}.example.top/p or call 020 7946 {}"
    )
    details = [
        ("Voltara", "38.20", 4, "voltara-pay", "0011"),
        ("Voltara", "112.00", 12, "my-bill", "0422"),
        ("Lumeco", "9.75", 24, "lumeco-now", "0733"),
    ]
    add(inbox, *(scam.format(*each) for each in details))
    assert sizes(inbox) == [("unanswered", 3)]


def test_statistics_with_other_numbers_are_other_stories(inbox):
    add(inbox, *(f"Burglaries in Ostrel rose by {number} percent last year" for number in (8, 60)))
    assert sizes(inbox) == [("unanswered", 1)] * 2


def test_small_talk_is_no_story_to_work_on(inbox):
    add(inbox, "Have a lovely weekend, all of you", "Did you get my earlier message?", NEW_CLAIM)
    found = {s["count"]: s["no_claim"] for s in listing.stories(inbox, listing.View())}
    assert found == {2: True, 1: False}


@pytest.mark.parametrize("order", [1, -1])
def test_a_checked_claim_does_not_hide_a_new_one_beside_it(inbox, order):
    add(inbox, *[GARLIC, f"{GARLIC}. {NEW_CLAIM}"][::order])
    assert sizes(inbox) == [("answered", 1), ("possible", 1)]


def test_nor_does_it_when_its_fact_check_comes_later(inbox):
    claim = "The Kelby ferry will stop all night crossings."
    add(inbox, claim, f"{claim} {NEW_CLAIM}")
    inbox.archive.add([FactCheck(id="ferry", claim=claim, rating="False")])
    assert sizes(inbox) == [("answered", 1), ("possible", 1)]


def test_a_tip_that_differs_from_the_answer_stays_out_of_its_story(inbox):
    claim = "Tap water in Kisumu has been poisoned with cyanide"
    inbox.archive.add([FactCheck(id="water", claim=claim, rating="False")])
    add(inbox, "They put cyanide in the Kisumu water supply, don't drink from the taps!")
    add(inbox, claim.replace("Kisumu", "Mombasa"))
    assert sizes(inbox) == [("answered", 1), ("possible", 1)]


def test_one_rumour_is_one_story_in_any_order(archive, tmp_path):
    texts = [
        "Beetroot juice cures diabetes",
        "Nurses confirm it: a glass of beetroot juice a day gets rid of diabetes",
        "Il succo di barbabietola guarisce il diabete",
    ]
    for number, order in enumerate(permutations(texts)):
        add(inbox := Inbox(archive.backup(tmp_path / str(number))), *order)
        assert sizes(inbox) == [("unanswered", 3)], order


def test_the_same_words_on_a_later_day_are_not_answered_by_the_earlier_event(services, inbox):
    then = int(time.time()) - 40 * DAY
    date = dt.datetime.fromtimestamp(then, dt.UTC).date()
    inbox.archive.add([FactCheck(id="trams", claim=TRAMS, rating="True", date=date)])
    add(inbox, TRAMS, at=then)
    assert sizes(inbox) == [("answered", 1)]
    answer(inbox, story_of(inbox, TRAMS)["id"], "trams")
    services.write(1, TRAMS)
    work(inbox)
    assert (chats(services), sizes(inbox)) == ([], [("answered", 1), ("possible", 1)])
