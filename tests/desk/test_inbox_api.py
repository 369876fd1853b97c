"""The inbox from Python."""

import datetime as dt
import pickle

import pandas
import pytest

from dejacheck import Inbox, InputError, Post
from tests.invented import CLAIMS

GARLIC, NEW = CLAIMS["garlic"], "Owls can see through brick walls at night."


def test_from_tips_to_a_confirmed_answer(own_archive, cli):
    inbox = Inbox(own_archive, editor="Importer")
    row = {"id": "f1", "text": NEW, "time": "2024-05-01T10:00+02:00", "phone": "+44 7911 123456"}
    ids = inbox.add([GARLIC, Post(GARLIC.upper(), id="p"), row])
    assert ids[1:] == ["p", "f1"]
    garlic, new = pickle.loads(pickle.dumps(inbox)).stories()
    assert (garlic.count, garlic.fact_check_id, garlic.confirmed) == (2, "garlic", False)
    assert (new.status, new.fact_check_id, new.tips) == ("unanswered", None, ("f1",))
    (tip,) = inbox.tips(pandas.Series([new.id])[0])
    assert (tip.time, tip.channel) == (dt.datetime(2024, 5, 1, 8, tzinfo=dt.UTC), "api")

    assert inbox.answer(garlic.id, "garlic") == 0
    inbox.edit(new.id, name="Owls", mark="checking")
    assert [story.confirmed for story in inbox.stories("answered")] == [True]
    assert [story.name for story in inbox.stories("checking")] == ["Owls"]
    assert "Importer" in cli("inbox", "history", own_archive.path, garlic.id).out
    inbox.reject(garlic.id, "garlic")
    assert not inbox.stories("answered")

    assert inbox.forget(sender="+447911123456") == 1
    assert inbox.add([row]) == [""] and not inbox.stories(words="owls")


def test_only_a_tip_with_an_id_or_a_time_is_recognised_again(own_archive, write):
    inbox = Inbox(own_archive)
    for _ in range(2):
        inbox.add(pandas.DataFrame({"text": [GARLIC]}))
        inbox.add(pandas.DataFrame({"id": [41], "text": [NEW]}))
        inbox.add(write("tips.txt", CLAIMS["moon"]))
    assert [story.count for story in inbox.stories()] == [2, 1, 1]


def test_a_bad_tip_stores_nothing_unless_it_is_reported(own_archive):
    inbox, problems = Inbox(own_archive), []
    tips = [GARLIC, None, {"text": NEW, "time": "some day"}]
    with pytest.raises(InputError, match="tip 2: the post is blank"):
        inbox.add(tips)
    assert not inbox.stories()
    assert list(map(bool, inbox.add(tips, on_problem=problems.append))) == [True, False, False]
    assert [problem.place for problem in problems] == ["tip 2", "tip 3"]
    with pytest.raises(InputError):
        inbox.tips(99)
