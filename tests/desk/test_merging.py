import pytest

from dejacheck import InputError
from dejacheck.desk.inbox import editing, listing
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.merging import merge, unmerge
from tests.desk.desk import GARLIC, WOLVES, chats, client_of, receive, story_of, work

OWLS = "Owls are drones that spy on farmers"


@pytest.fixture
def ids(services, inbox):
    """Of a confirmed story, one that only matches, and one with no answer."""
    for chat, text in enumerate((GARLIC, WOLVES, OWLS)):
        services.write(chat, text)
    receive(inbox)
    found = [story_of(inbox, text)["id"] for text in (GARLIC, WOLVES, OWLS)]
    answer(inbox, found[0], "garlic")
    work(inbox)
    return found


def stories(inbox):
    return listing.stories(inbox, listing.View(order="newest"))


def test_a_merge_asks_before_it_hands_on_an_answer(inbox, ids, cli):
    garlic, _, owls = ids
    before = stories(inbox)
    for pair in ([garlic, owls], [owls, garlic]):
        assert (
            "--answer garlic or --no-answer" in cli("inbox", "merge", inbox.archive.path, *pair).err
        )
        assert client_of(inbox).post("inbox/merge", json={"stories": pair}).status_code == 409
    with pytest.raises(InputError, match="none of these"):
        merge(inbox, [garlic, owls], "wolves")
    assert stories(inbox) == before
    cli("inbox", "merge", inbox.archive.path, garlic, owls, "--no-answer")
    assert not story_of(inbox, GARLIC)["confirmed"]


def test_a_merge_sends_nothing_now_or_later(services, inbox, ids):
    merge(inbox, [ids[2], ids[0]], "garlic")
    services.write(7, OWLS)
    services.write(8, GARLIC)
    work(inbox)
    assert chats(services) == [0, 8] and story_of(inbox, OWLS)["awaiting"]["senders"] == 2


def test_merges_are_undone_one_by_one(services, inbox, ids, cli):
    garlic, wolves, owls = ids
    editing.edit(inbox, owls, name="Owls", note="Rang the farm", mark="checking")
    editing.edit(inbox, garlic, note="Old hoax")
    editing.reject(inbox, wolves, "wolves")
    before = stories(inbox)
    merge(inbox, [wolves, owls])
    merge(inbox, [garlic, wolves], "")
    assert "again" in cli("inbox", "unmerge", inbox.archive.path, garlic).out
    assert client_of(inbox).post(f"inbox/stories/{wolves}/unmerge").json() == {"stories": ids[1:]}
    assert stories(inbox) == before
    with pytest.raises(InputError, match=r"no merge into story .* is on record: split tips off"):
        unmerge(inbox, garlic)


def test_an_undo_keeps_later_work_and_sorts_later_tips(services, inbox, ids):
    garlic, _, owls = ids
    merge(inbox, [garlic, owls], "garlic")
    editing.edit(inbox, garlic, note="Written after the merge")
    services.write(7, OWLS)
    receive(inbox)
    unmerge(inbox, garlic)
    first, other = story_of(inbox, GARLIC), story_of(inbox, OWLS)
    assert (first["count"], first["note"], first["confirmed"]) == (
        1,
        "Written after the merge",
        True,
    )
    assert (other["id"], other["count"], other["status"]) == (owls, 2, "unanswered")


def test_an_undo_does_not_bring_back_a_withdrawn_answer(inbox, ids):
    merge(inbox, [ids[2], ids[0]], "")
    inbox.archive.remove("garlic")
    receive(inbox)
    unmerge(inbox, ids[2])
    story = story_of(inbox, GARLIC)
    assert story["fact_check_id"] is None and "withdrawn" in story["flag"]
