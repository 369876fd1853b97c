"""A desk of format 4, with its first inbox, opens whole and moves to the safe settings."""

import json
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from dejacheck import Archive
from dejacheck.archive.store.personal import database, migrations
from dejacheck.desk.inbox import corrections, erasing, listing, outbox
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import Inbox, preferences
from dejacheck.desk.inbox.matching import catch_up
from dejacheck.desk.report.figures import report
from dejacheck.text.masking import masked
from tests.archive.test_migrations import DYING
from tests.desk.desk import all_bytes, chats, page, story_of, work
from tests.desk.services import Services
from tests.promises import freeze, freeze_desk

FROZEN = freeze.FROZEN / "format-4" / "desk"
EXPECTED = json.loads((FROZEN / "expected.json").read_text(encoding="utf-8"))


def thawed(target):
    folder = shutil.copytree(FROZEN / "archive", target)
    (folder / "inbox.sqlite").chmod(0o600)  # Git keeps no such mode.
    return folder


@pytest.fixture
def folder(tmp_path):
    return thawed(tmp_path / "desk")


@pytest.fixture
def services(web, monkeypatch):
    found = Services(web)
    for name, value in found.environment.items():
        monkeypatch.setenv(name, value)
    for _ in range(5):  # The frozen desk has had these messages.
        found.write(0, "/start")
    return found


def opened(folder):
    catch_up(inbox := Inbox(Archive(folder)))
    return inbox


def by_tips(inbox):
    return {" ".join(story["tips"]): story for story in listing.stories(inbox, listing.View())}


def test_every_record_source_tip_and_decision_is_there(folder):
    inbox = opened(folder)
    contents, then = freeze.contents(inbox.archive), EXPECTED["contents"]
    assert contents == then | {"feedback": freeze.masked_feedback(then["feedback"])}
    now, then = json.loads(json.dumps(freeze_desk.desk_contents(inbox.archive))), EXPECTED["desk"]
    assert now["sources"] == then["sources"]
    assert [tip[4:] for tip in now["tips"]] == [[tip[4], masked(tip[5])] for tip in then["tips"]]
    decided = [story for story in then["stories"] if story[0] in {1, 3, 6, 7}]
    assert len(decided) == 4 and all(story in now["stories"] for story in decided)
    stories = by_tips(inbox)
    assert (stories["photo"]["fact_check_id"], stories["p1"]["fact_check_id"]) == ("dam", None)
    assert preferences(inbox) == {
        "keep_days": 0,
        "approve_replies": True,
        "offer_choices": True,
        "language": "",
    }


def test_the_steps_are_numbered_and_end_in_todays_tables(folder, bm25):
    def tables(inbox):
        with inbox.write() as connection:
            rows = connection.execute("SELECT name, sql FROM sqlite_master")
            return {name: "".join((sql or "").split()) for name, sql in rows}

    assert list(migrations.STEPS) == list(range(2, database.FORMAT + 1))
    assert tables(opened(folder)) == tables(Inbox(bm25))


def test_a_desk_that_had_chosen_unattended_replies_moves_to_approval(folder):
    with closing(sqlite3.connect(folder / "inbox.sqlite")) as connection, connection:
        connection.execute("INSERT INTO settings VALUES ('approve_replies', 'false')")
    assert preferences(opened(folder))["approve_replies"]


def test_only_a_confirmed_reply_is_still_owed_and_it_is_held(folder, services):
    inbox = opened(folder)
    work(inbox)
    assert not services.sent and outbox.release(inbox) == 1
    services.write(9, freeze_desk.FERRY)
    work(inbox)
    assert chats(services) == [2, 9]
    assert answer(inbox, story_of(inbox, freeze_desk.WOLVES)["id"], "wolves").replies == 1


def test_a_backup_that_format_4_made_is_a_copy(folder):
    (folder / "inbox.sqlite").chmod(0o644)
    inbox = opened(folder)
    assert answer(inbox, story_of(inbox, freeze_desk.WOLVES)["id"], "wolves").held == 1
    assert stat.S_IMODE(inbox.path.stat().st_mode) == 0o600


def test_what_only_shared_a_key_is_told_apart(folder):
    inbox = opened(folder)
    assert [story["count"] for story in page(inbox, show="unread")["stories"]] == [1, 1]
    with inbox.read() as connection:
        select = """SELECT id FROM tips JOIN answers USING (wording)
            WHERE fact_check = 'shark' AND probability = 1"""
        assert connection.execute(select).fetchall() == [("c1",)]
    texts = ("NO, ONE CHILD DIED IN THE HOLT FLOOD!", "No one child died in the Holt flood")
    assert [inbox.archive.search(text).status for text in texts] == ["match", "none"]


def test_no_sender_is_shown_and_each_can_be_forgotten(folder):
    inbox = opened(folder)
    shown = [page(inbox), by_tips(inbox)]
    assert "0166" not in json.dumps(shown) and b"2025550155" not in all_bytes(folder)
    for sender in ("(202) 555-0188", "+1 202 555 0177", "+12025550166", "B@example.org"):
        assert erasing.forget(inbox, senders=[sender]).erased == 1


def test_feedbacks_posts_are_in_the_inbox_alone(folder):
    opened(folder)
    holders = [p.name for p in folder.glob("*.sqlite*") if b"garlic ends mal" in p.read_bytes()]
    assert holders == ["inbox.sqlite"] and b"202-555-0133" not in all_bytes(folder)


def test_its_files_are_still_known_and_a_forgotten_tip_stays_so(folder, cli, write):
    rows = "".join(line for line in freeze_desk.TIPS.splitlines(True) if not line.startswith("y1"))
    assert (
        "0 added, 9 already stored, 1 forgotten"
        in cli("inbox", "add", folder, write("a.csv", rows)).out
    )
    longer = f"{freeze_desk.UNDATED}The Holt mill has burnt down\n"
    assert "1 added, 2 already" in cli("inbox", "add", folder, write("b.csv", longer)).out


def test_a_kill_at_any_statement_is_survived(tmp_path):
    def state(folder):
        archive = Archive(folder)
        with Inbox(archive).read() as connection:
            select = "SELECT id, story, wording, text, unread FROM tips"
            return archive.feedback(), connection.execute(select).fetchall()

    right = state(thawed(tmp_path / "whole"))
    for point in range(1, 2000, 23):
        copy = thawed(tmp_path / str(point))
        ran = subprocess.run([sys.executable, "-c", DYING, copy, str(point)], check=False)
        assert state(copy) == right and b"202-555-0133" not in all_bytes(copy)
        if ran.returncode == 0:
            break
    assert ran.returncode == 0 and point > 100


def test_its_tips_are_searched_and_reported_and_its_senders_can_be_corrected(folder, services):
    inbox = opened(folder)
    assert [story["name"] for story in page(inbox, words="giraffes")["stories"]] == ["Zoo"]
    found = report(inbox)
    assert found.tips + found.messages_with_no_claim == len(EXPECTED["desk"]["tips"])
    assert (found.answered_by["verdict"], found.new_senders) == (1, 9)
    inbox.archive.edit("ferry", rating="True")
    work(inbox)
    assert corrections.correct(inbox, "ferry").replies == 1
    services.write(1, "delete my data")
    work(inbox)
    assert report(inbox).tips == found.tips and not corrections.owed(inbox)
