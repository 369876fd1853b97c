"""A copy of an inbox never sends what the original may have sent."""

import shutil

import pytest

from dejacheck import Archive
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import Inbox, preferences
from tests.desk.desk import GARLIC, WOLVES, chats, hear, page, receive, story_of, work


def backed_up(inbox, target):
    inbox.archive.backup(target)
    return lambda: target


def copied_by_hand(inbox, target):
    shutil.copytree(inbox.archive.path, target)
    return lambda: target


def put_back_in_place(inbox, target):
    inbox.archive.backup(target)
    return lambda: shutil.copyfile(target / "inbox.sqlite", inbox.path).parent


@pytest.mark.parametrize("copy", [backed_up, copied_by_hand, put_back_in_place])
def test_a_copy_holds_what_was_owed_and_answers_new_tips(services, inbox, tmp_path, copy):
    for chat, text in enumerate((GARLIC, GARLIC, WOLVES)):
        services.write(chat, text)
    receive(inbox)
    garlic, wolves = (story_of(inbox, text)["id"] for text in (GARLIC, WOLVES))
    answer(inbox, garlic, "garlic")
    restore = copy(inbox, tmp_path / "copy")
    answer(inbox, wolves, "wolves")
    work(inbox)
    assert chats(services) == [0, 1, 2]
    restored = Inbox(Archive(restore()))
    assert answer(restored, wolves, "wolves").held == 1
    services.write(3, GARLIC)
    work(restored)
    assert (chats(services), page(restored)["held"]) == ([0, 1, 2, 3], 3)


def test_a_copy_of_an_unattended_desk_holds_what_was_not_yet_looked_up(services, inbox, tmp_path):
    preferences(inbox, approve_replies=False)
    services.write(1, GARLIC)
    hear(inbox)
    copy = Inbox(inbox.archive.backup(tmp_path / "copy"))
    work(inbox)
    work(copy)
    assert (chats(services), page(copy)["held"]) == ([1], 1)


def test_an_editor_releases_the_replies_of_a_desk_that_moved(services, inbox, tmp_path, cli):
    for chat, text in enumerate((GARLIC, WOLVES)):
        services.write(chat, text)
    receive(inbox)
    answer(inbox, garlic := story_of(inbox, GARLIC)["id"], "garlic")
    answer(inbox, story_of(inbox, WOLVES)["id"], "wolves")
    moved = Inbox(inbox.archive.backup(tmp_path / "moved"))
    assert "inbox release" in cli("inbox", "list", moved.archive.path).err
    cli("inbox", "release", moved.archive.path, "--story", garlic)
    work(moved)
    assert chats(services) == [0]
    cli("inbox", "release", moved.archive.path)
    work(moved)
    assert chats(services) == [0, 1]


def test_a_folder_that_is_renamed_is_no_copy(services, inbox, tmp_path):
    services.write(1, GARLIC)
    receive(inbox)
    answer(inbox, story_of(inbox, GARLIC)["id"], "garlic")
    work(Inbox(Archive(inbox.archive.path.rename(tmp_path / "renamed"))))
    assert chats(services) == [1]
