"""A story's heading, the merges that are offered, and days in another time zone."""

import datetime as dt
import secrets

import pytest

from dejacheck import InputError
from dejacheck.desk.inbox import editing, likeness, listing, matching, merging, tips
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import Inbox
from tests.desk.desk import GARLIC, page, story_of

# A detail differs, so they are two stories.
ONE_RUMOUR = [
    "The Tarn water company will cut off the supply for 3 days next week",
    "The Tarn water company will cut off the supply for 5 days next week",
]
OWLS = "Owls are drones that spy on farmers"


@pytest.fixture
def inbox(own_archive):
    return Inbox(own_archive)


def add(inbox, *texts, **fields):
    tips.store(inbox, [tips.Tip(text=t, mark=secrets.token_hex(), **fields) for t in texts])
    matching.catch_up(inbox)
    return [story["id"] for story in sorted(page(inbox)["stories"], key=lambda s: s["id"])]


def test_a_story_is_headed_by_its_most_typical_tip_and_not_by_its_first(inbox):
    odd = "My aunt in Leeds swears that her neighbour beat malaria in three days with raw garlic"
    spanish = "Comer ajo crudo cura la malaria en tres días"
    ids = add(inbox, odd, spanish, GARLIC, "Eating raw garlic cures malaria within three days")
    if len(ids) > 1:
        merging.merge(inbox, ids)
    (story,) = page(inbox)["stories"]
    assert story["text"].lower().startswith(("raw garlic", "eating raw garlic"))
    assert [story["text"] for story in page(inbox, language="es")["stories"]] == [spanish]
    add(inbox, *[spanish] * 20)
    assert [story["text"] for story in page(inbox)["stories"]] == [spanish]


def test_only_stories_of_one_rumour_are_offered_and_none_that_an_editor_has_parted(inbox):
    first, second, owls, hello = ids = add(inbox, *ONE_RUMOUR, OWLS, "hello")
    assert likeness.likely_merges(inbox, ids) == {first: [second], second: [first], owls: []}
    merging.merge(inbox, [first, second])
    (tip, _) = listing.tips_of(inbox, first)["tips"]
    split = editing.split(inbox, first, [tip["id"]])
    assert likeness.likely_merges(inbox, [first, split, hello]) == {first: [], split: []}


def test_stories_with_one_answer_are_offered_and_those_with_two_are_not(inbox):
    first, second, owls = ids = add(inbox, *ONE_RUMOUR, OWLS)
    for story, fact_check in ((first, "moon"), (second, "bridge"), (owls, "moon")):
        answer(inbox, story, fact_check)
    assert likeness.likely_merges(inbox, ids) == {first: [owls], second: [], owls: [first]}


@pytest.mark.parametrize(
    ("mark", "status"), [("dismissed", "dismissed"), ("checking", "unanswered")]
)
def test_a_tip_that_is_split_off_keeps_only_a_dismissal(inbox, mark, status):
    story = merging.merge(inbox, add(inbox, ONE_RUMOUR[0], OWLS))
    editing.edit(inbox, story, mark=mark)
    owl = next(tip for tip in listing.tips_of(inbox, story)["tips"] if tip["text"] == OWLS)
    editing.split(inbox, story, [owl["id"]])
    assert story_of(inbox, OWLS)["status"] == status


@pytest.mark.parametrize(
    ("zone", "day"), [("UTC", 10), ("Asia/Kolkata", 11), ("America/Los_Angeles", 10)]
)
def test_filters_and_charts_count_the_days_of_a_zone(inbox, zone, day):
    """Los Angeles put its clocks forward on that day."""
    add(inbox, OWLS, time=int(dt.datetime(2024, 3, 10, 23, 30, tzinfo=dt.UTC).timestamp()))
    for each in (9, 10, 11, 12):
        date = dt.date(2024, 3, each)
        assert page(inbox, zone=zone, since=date, until=date)["totals"]["all"] == (each == day)
    found = page(inbox, zone=zone)
    assert (found["last_day"], found["stories"][0]["days"]) == (f"2024-03-{day}", [0] * 13 + [1])


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../../etc/passwd", "", "Asia", "\0"])
def test_an_unknown_zone_is_refused(zone):
    with pytest.raises(InputError, match="not a time zone"):
        listing.View(zone=zone)
