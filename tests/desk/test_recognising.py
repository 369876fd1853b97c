"""Which rows of a second file are new tips, and what becomes of their times."""

import datetime as dt
import hashlib
import json
import time

import pytest

from dejacheck.archive.store.personal.database import DAY
from dejacheck.desk.inbox import erasing, listing, tips
from dejacheck.desk.inbox.database import Inbox
from tests.desk.desk import client_of, page, upload, whatsapp
from tests.drawn import saved, scene

TEN = [f"Shop {name} sells old cheese" for name in "ABCDEFGHIJ"]


@pytest.fixture(params=["text", "id,text"])
def add(request, bm25, cli, write):
    """Undated rows, with no ids or with ids that only count them. Gives how many were new."""

    def add(name, texts):
        rows = [f"{n},{t}" if "id" in request.param else t for n, t in enumerate(texts, 1)]
        ran = cli("inbox", "add", bm25.path, write(name, "\n".join([request.param, *rows])))
        return int(ran.out.split()[0])

    return add


@pytest.mark.parametrize("name", ["monday.csv", "tuesday.csv"])
def test_the_same_row_of_another_days_file_is_a_new_tip(add, name):
    assert add("monday.csv", ["Owls spy", "Bats spy", "Cats spy"]) == 3
    assert add(name, ["Owls spy", "Bats spy", "Rats spy"]) == 3
    assert add(name, ["Owls spy", "Bats spy", "Rats spy"]) == 0


def test_a_file_of_one_text_is_known_only_by_its_name(add):
    assert [add(name, ["Owls spy"]) for name in ("mon.csv", "tue.csv", "mon.csv")] == [1, 1, 0]


def test_a_sheet_that_grows_or_is_corrected_adds_only_what_changed(add):
    assert add("tips.csv", TEN[:3]) == 3
    assert add("tips (1).csv", TEN) == 7
    assert add("tips.csv", TEN[:3]) == 0
    assert add("tips (2).csv", [*TEN[:9], "Shop J sells new cheese"]) == 1


def test_ids_that_go_on_from_file_to_file_tell_the_overlap(bm25, cli, write):
    for ids, told in (((501, 502), "2 added"), ((502, 503), "1 added, 1 already")):
        rows = "".join(f"T-{id},Owls spy\n" for id in ids)
        assert told in cli("inbox", "add", bm25.path, write("a.csv", f"id,text\n{rows}")).out


@pytest.mark.parametrize(
    "written",
    ["0001-01-01T00:00:00+01:00", "9999-12-31T23:59:59-05:00", "1e99", "2099-01-01T00:00:00Z"],
)
def test_a_time_that_no_tip_can_have_is_reported(bm25, cli, write, written):
    ran = cli("inbox", "add", bm25.path, write("a.csv", f"text,time\nOwls spy,{written}\n"))
    assert "1 added" in ran.out and "kept with today's date" in ran.err
    client = client_of(Inbox(bm25))
    sent = client.post("inbox/tips", json={"tips": [{"text": "Bats spy", "time": written}]})
    assert sent.is_client_error and "time" in sent.text
    (story,) = client.get("inbox/stories").json()["stories"]
    assert abs(dt.datetime.fromisoformat(story["last"]).timestamp() - time.time()) < 600


def test_milliseconds_are_read_from_a_file_the_api_and_a_bot(bm25, cli, write, services):
    inbox, moment = Inbox(bm25), 1710338700123
    cli("inbox", "add", bm25.path, write("a.csv", f"text,time\nOwls spy,{moment}\n"))
    client_of(inbox).post(
        "inbox/tips", json={"tips": [{"text": "Owls spy", "time": moment, "id": "a"}]}
    )
    whatsapp(inbox, services.from_whatsapp("4915", "Owls spy", timestamp=str(moment)))
    found = listing.tips_of(inbox, page(inbox)["stories"][0]["id"])["tips"]
    assert [tip["time"] for tip in found] == ["2024-03-13T14:05:00+00:00"] * 3


WITH_PICTURES = {
    "ids.csv": "id,time,text,image\nw5,2024-12-31 10:00,is this true?,1.png\n"
    "w6,2024-12-31 10:00,Owls spy on the town council,2.png\n",
    "undated.csv": "text,image\nis this true?,1.png\n,2.png\n",
    "chat.txt": "31/12/24, 10:00 - Ann: 1.png (file attached)\n"
    "31/12/24, 10:00 - Ann: 2.png (file attached)\n",
}


@pytest.fixture
def add_with(bm25, cli, write, tmp_path):
    """Adds a file with only these of its two pictures beside it, and gives what is printed."""

    def add_with(name, *pictures):
        for number in (1, 2):
            (tmp_path / f"{number}.png").unlink(missing_ok=True)
        for number in pictures:
            write(f"{number}.png", saved(scene(number), "PNG"))
        return cli("inbox", "add", bm25.path, write(name, WITH_PICTURES[name])).out

    return add_with


@pytest.mark.parametrize("name", WITH_PICTURES)
@pytest.mark.parametrize("first", [(1, 2), (2,), ()])
def test_a_tip_is_known_with_or_without_its_picture(bm25, add_with, tmp_path, name, first):
    assert "2 added" in add_with(name, *first)
    for pictures in [(), (1,), (1, 2), ()]:
        assert "0 added, 2 already stored" in add_with(name, *pictures)
    assert upload(Inbox(bm25), tmp_path / name)["known"] == 2
    assert page(Inbox(bm25))["totals"]["unread"] == 0


@pytest.mark.parametrize("name", WITH_PICTURES)
def test_a_forgotten_tip_does_not_come_back_without_its_picture(bm25, add_with, name):
    add_with(name, 1, 2)
    stories = listing.stories(inbox := Inbox(bm25), listing.View())
    erasing.forget(inbox, [id for story in stories for id in story["tips"]])
    assert "0 added, 0 already stored, 2 forgotten" in add_with(name)


@pytest.mark.parametrize("pictures", [(), (1, 2)])
def test_a_tip_with_a_picture_is_known_by_its_released_key(bm25, add_with, pictures):
    add_with("ids.csv", 1, 2)
    file = hashlib.sha256(saved(scene(1), "PNG")).hexdigest()[:32]
    content = json.dumps(["w5", "is this true?", 1735639200, "", file])
    with Inbox(bm25).write() as connection:
        key = hashlib.sha256(f"0{content}".encode()).digest()[:16]
        connection.execute("UPDATE tips SET key = ? WHERE id = 'w5'", (key,))
    assert "0 added, 2 already stored" in add_with("ids.csv", *pictures)


def test_another_picture_with_the_same_name_is_a_new_tip(bm25, cli, write):
    for number in (1, 2):
        picture = write("image.png", saved(scene(number), "PNG"))
        assert "1 added" in cli("inbox", "add", bm25.path, picture).out


@pytest.mark.parametrize("header", ["text,time", "id,text,time"])
def test_a_future_tip_is_stored_once_on_whatever_day(bm25, cli, write, monkeypatch, header):
    now = int(time.time())
    row = f"{'w5,' * ('id' in header)}Owls spy,{now + 3 * DAY}"
    sheet = write("a.csv", f"{header}\n{row}\n")
    assert "is in the future" in cli("inbox", "add", bm25.path, sheet).err
    for days in (0, 1, 5):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        assert "0 added, 1 already stored" in cli("inbox", "add", bm25.path, sheet).out


@pytest.mark.parametrize("order", ["growth", "newest"])
def test_a_future_time_that_is_stored_already_is_not_recent(bm25, order):
    inbox, soon = Inbox(bm25), int(time.time()) + DAY // 2
    tips.store(inbox, [tips.Tip(text="Owls spy"), tips.Tip(text="Bats spy", time=soon)])
    with inbox.write() as connection:
        connection.execute("UPDATE tips SET time = time + ? WHERE text = 'Owls spy'", (900 * DAY,))
    found = [(story["text"], story["recent"]) for story in page(inbox, order=order)["stories"]]
    assert found == [("Bats spy", 1), ("Owls spy", 0)]
