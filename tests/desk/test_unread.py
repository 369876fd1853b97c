"""A tip that was not read joins nothing and inherits nothing."""

import json
import wave

import pytest

from dejacheck import FactCheck
from dejacheck.archive.store.personal.database import DAY
from dejacheck.desk.bots import attachments
from dejacheck.desk.inbox import editing, listing
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import Inbox, preferences
from tests.desk.desk import GARLIC, chats, client_of, page, receive, upload, work
from tests.desk.services import TOKEN
from tests.drawn import saved, scene

FILE = f"/file/bot{TOKEN}/large"
PDF = b"%PDF-1.7"


@pytest.fixture
def photo(inbox, write):
    data = saved(scene(1), "JPEG")
    dam = FactCheck(id="dam", claim="A dam burst.", rating="False", media=[write("a.jpg", data)])
    inbox.archive.add([dam])
    return data


@pytest.mark.parametrize("caption", ["", "Is this true?", GARLIC])
@pytest.mark.parametrize("file", [PDF, (500, {}, "")], ids=["a PDF", "a failed download"])
def test_each_is_a_story_of_its_own(services, inbox, web, file, caption):
    preferences(inbox, approve_replies=False)

    def send(chat):
        services.send_photo(web, chat, file)
        services.updates[-1]["message"]["caption"] = caption
        work(inbox)

    for chat in range(3):
        send(chat)
    found = page(inbox, show="unread")["stories"]
    assert [(s["count"], s["fact_check_id"], bool(s["unread"])) for s in found] == [
        (1, None, True)
    ] * 3
    answer(inbox, found[0]["id"], "garlic")
    inbox.archive.set_thresholds(match=0.7)  # Every tip is looked up again.
    send(3)
    assert (len(services.sent), page(inbox)["totals"]["unread"]) == (1, 3)


def test_a_failed_download_is_tried_again_after_a_pause(services, inbox, web, photo, later):
    preferences(inbox, approve_replies=False)
    services.send_photo(web, 7, (503, {}, ""))
    work(inbox)
    web.pages[FILE] = photo
    work(inbox)
    (story,) = page(inbox)["stories"]
    assert story["unread"] == "the download failed (503), and it will be tried again"
    later(10)
    work(inbox)
    (story,) = page(inbox)["stories"]
    assert (story["unread"], story["fact_check_id"], chats(services)) == ("", "dam", [7])


def test_a_file_is_read_once_the_extra_is_there(services, inbox, web, photo, later, monkeypatch):
    services.send_photo(web, 7, photo)
    with monkeypatch.context() as without:
        without.setattr(attachments, "has_media_extra", lambda: False)
        receive(inbox)
    (story,) = page(inbox)["stories"]
    assert "media" in story["unread"]
    editing.edit(inbox, story["id"], note="Asked what it shows")
    later(10)
    receive(inbox)
    (read,) = page(inbox)["stories"]
    assert (read["id"], read["note"], read["fact_check_id"]) == (
        story["id"],
        "Asked what it shows",
        "dam",
    )


@pytest.mark.parametrize(("file", "age"), [(PDF, 10), ((404, {}, ""), 8 * DAY)])
def test_a_hopeless_file_is_given_up(services, inbox, web, photo, later, file, age):
    services.send_photo(web, 7, file)
    receive(inbox)
    later(age)
    receive(inbox)
    web.pages[FILE] = photo
    later(DAY)
    receive(inbox)
    (story,) = page(inbox)["stories"]
    assert story["status"] == "unread" and "tried again" not in story["unread"]


def test_a_row_whose_picture_is_missing_is_completed_by_the_next_import(inbox, photo, cli, write):
    rows = f"id,text,media\na,Is this true?,1.jpg\nb,Is this true?,2.jpg\nc,{GARLIC},3.jpg\n"
    sheet = write("tips/tips.csv", rows)

    def added():
        cli("inbox", "add", inbox.archive.path, sheet)
        found = listing.stories(inbox, listing.View())
        return {" ".join(story["tips"]): story["status"] for story in found}

    assert added() == {"a": "unread", "b": "unread", "c": "answered"}
    write("tips/1.jpg", photo)
    assert added() == added() == {"a": "answered", "b": "unread", "c": "answered"}


ROWS = "u3,2024-12-31 10:02,,doc.pdf\nu4,2024-12-31 10:03,,gone.png\n"
PHOTO = {"type": "message", "date": "2024-12-31T10:02:00", "text": "", "photo": "photos/1.jpg"}
ONLY_FILES = {
    "images.csv": f"id,time,text,image\n{ROWS}",
    "media.csv": f"id,time,text,media\n{ROWS}",
    "undated.jsonl": '{"image": "doc.pdf"}\n{"image": "gone.png"}\n',
    "chat.txt": "31/12/24, 10:02 - Ann: <Media omitted>\n"
    "31/12/24, 10:02 - Bo: doc.pdf (file attached)\n",
    "result.json": json.dumps({"type": "chat", "messages": [PHOTO | {"id": n} for n in (1, 2)]}),
}


@pytest.mark.parametrize("name", ONLY_FILES)
@pytest.mark.parametrize("is_uploaded", [False, True])
def test_a_tip_that_is_only_an_unreadable_file_is_kept(bm25, cli, write, name, is_uploaded):
    inbox, path = Inbox(bm25), write(name, ONLY_FILES[name])
    write("doc.pdf", PDF)
    if is_uploaded:
        assert upload(inbox, path)["added"] == 2
    else:
        assert "2 added, 0 already stored, 0 skipped" in cli("inbox", "add", bm25.path, path).out
    assert "0 added, 2 already stored, 0 skipped" in cli("inbox", "add", bm25.path, path).out
    assert [story["status"] for story in page(inbox)["stories"]] == ["unread"] * 2


def test_a_mistyped_name_of_a_picture_is_no_tip(bm25, cli, tmp_path):
    ran = cli("inbox", "add", bm25.path, tmp_path / "gone.png")
    assert ran.code and "there is no file" in ran.err


def test_an_uploaded_recording_is_the_tip_that_the_command_makes(bm25, cli, tmp_path):
    with wave.open(str(path := tmp_path / "ok.wav"), "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(bytes(32_000))
    inbox, query = Inbox(bm25), {"filename": "ok.wav", "of": "tips"}
    preview = client_of(inbox).post("previews", params=query, content=path.read_bytes()).json()
    assert (preview["count"], preview["problems"]) == (1, [])
    assert upload(inbox, path)["added"] == 1
    (story,) = listing.stories(inbox, listing.View())
    assert (story["tips"], story["unread"]) == (["ok.wav"], "no words were found in its file")
    assert "0 added, 1 already stored" in cli("inbox", "add", bm25.path, path).out
