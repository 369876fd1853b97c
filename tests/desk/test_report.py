import datetime as dt
import io
import json
import tempfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejacheck import Archive, InputError
from dejacheck.archive.store.personal.database import DAY
from dejacheck.desk.inbox import editing, erasing, messaging, tips
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.matching import catch_up
from dejacheck.desk.report.figures import report
from tests.desk.desk import GARLIC, WOLVES, all_bytes, client_of, story_of, work

OWLS = "Mrs Tolley of Kelby keeps owls that are drones"
FIRST = dt.date(2024, 1, 1)
MIDNIGHT = int(dt.datetime(2024, 1, 1, tzinfo=dt.UTC).timestamp())


@pytest.fixture
def desk(services, inbox, later):
    """Of seven tips, a verdict answers two, a pick one and words one. One reply fails."""
    for chat, text in [(1, GARLIC), (1, GARLIC), (2, GARLIC), (3, WOLVES), (4, OWLS), (5, "Hello")]:
        services.write(chat, text)
    work(inbox)
    later(100)
    services.press(services.to(3)[-1], 0)
    work(inbox)
    later(500)
    answer(inbox, story_of(inbox, GARLIC)["id"], "garlic")
    messaging.send(inbox, story_of(inbox, OWLS)["id"], saved="opinion")
    services.on_send = lambda sent: sent.to == 1 and services.faults.append((403, {}))
    work(inbox)
    spanish = "La luna se pondrá verde en la noche del equinoccio de primavera"
    rows = [(GARLIC, "a@example.org"), (spanish.replace("luna", "torre"), "")]
    tips.store(
        inbox, [tips.Tip(text=text, channel="web", address=address) for text, address in rows]
    )
    catch_up(inbox)
    editing.edit(inbox, story_of(inbox, WOLVES)["id"], name="=Wolves <b>")
    return inbox


def test_the_figures(desk):
    found = report(desk)
    assert (found.tips, found.messages_with_no_claim, found.failed_replies) == (7, 1, 1)
    assert found.answered_by == {"verdict": 2, "pick": 1, "words": 1, "story": 1}
    assert (found.answered_share, found.new_senders, found.returning_senders) == (5 / 7, 6, 0)
    assert found.median_seconds == pytest.approx(600, abs=30)
    assert (found.channels, found.languages) == ({"telegram": 5, "web": 2}, {"en": 6, "es": 1})
    assert [(story.name[:17], story.tips, story.answered) for story in found.stories[:3]] == [
        ("Eating raw garlic", 4, 3),
        ("=Wolves <b>", 1, 1),
        ("", 1, 1),
    ]


def test_the_counts_outlive_the_tips_and_name_nobody(desk, later, services):
    def figures():
        found = report(desk).to_dict()
        return found | {"stories": [story | {"is_stored": None} for story in found["stories"]]}

    before = figures()
    services.write(1, "delete my data")
    work(desk)
    assert figures() == before
    later(200 * DAY)
    erasing.expire(desk)
    assert figures() == before and "Tolley" not in json.dumps(before)
    assert b"Tolley" not in all_bytes(desk.archive.path)
    with desk.read() as connection:
        for table in ("tips", "chats", "replies", "sender_days", "senders", "picks", "history"):
            assert not connection.execute(f"SELECT * FROM {table}").fetchall(), table


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), max_size=25),
    st.integers(0, 9),
    st.integers(0, 9),
)
def test_senders_are_counted_exactly_for_any_period_in_any_order(visits, start, length):
    with tempfile.TemporaryDirectory() as folder:
        inbox = Inbox(Archive.create(Path(folder) / "a", system="bm25"))
        given_tips = (
            tips.Tip(text=GARLIC, time=MIDNIGHT + day * DAY + n, address=f"s{sender}@example.org")
            for n, (sender, day) in enumerate(visits)
        )
        tips.store(inbox, given_tips)
        found = report(inbox, *(FIRST + dt.timedelta(day) for day in (start, start + length)))
    within = {sender for sender, day in visits if start <= day <= start + length}
    earlier = {sender for sender, day in visits if day < start}
    assert (found.new_senders, found.returning_senders) == (
        len(within - earlier),
        len(within & earlier),
    )
    assert sum(step.tips for step in found.steps) == found.tips


@pytest.mark.parametrize(
    ("days", "step", "count"),
    [(0, "day", 1), (90, "week", 13), (730, "month", 24), (4000, "year", 11)],
)
def test_a_long_period_has_longer_steps(bm25, days, step, count):
    tips.store(Inbox(bm25), [tips.Tip(text=GARLIC, time=MIDNIGHT + 86_399)])
    found = report(Inbox(bm25), FIRST, FIRST + dt.timedelta(days))
    assert (found.step, len(found.steps), found.steps[0].tips) == (step, count, 1)


def test_the_command_writes_a_page_and_a_spreadsheet_in_which_text_stays_text(desk, cli, tmp_path):
    page, sheet = tmp_path / "report.html", tmp_path / "report.xlsx"
    ran = cli("report", desk.archive.path, "--out", page, "--out", sheet)
    assert "Answered: 5 (71%)" in ran.out and "10 minutes" in ran.out
    assert "=Wolves &lt;b&gt;" in page.read_text() and page.read_text().count("<figure>") == 2
    book = openpyxl.load_workbook(sheet)
    assert (
        dict(book["Summary"].values)["Tips"] == 7 and book["Largest stories"]["A3"].data_type == "s"
    )
    served = client_of(desk).get("report/file").content
    assert openpyxl.load_workbook(io.BytesIO(served)).sheetnames == book.sheetnames


def test_an_empty_inbox_has_a_report_and_a_reversed_period_has_none(bm25, cli, tmp_path):
    assert "Tips: 0" in cli("report", bm25.path, "--out", tmp_path / "empty.html").out
    assert not Inbox(bm25).exists
    with pytest.raises(InputError, match="before its first day"):
        report(Inbox(bm25), FIRST, FIRST - dt.timedelta(1))
