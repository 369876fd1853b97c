"""LINE, Messenger and Instagram."""

import json

import pytest

from dejacheck import ReadOptions, read_posts
from dejacheck.desk.inbox.reading import read_tips
from tests.drawn import saved, scene

LONG = 'The dam has burst\n\n12/12/2025 Friday\nSay "run"'
PHONE = """[LINE] Chat history with Ann Lee
Saved on: 2025/12/15 10:00

{day}
{morning}\tAnn Lee\tTea cures flu
{morning}\tAnn Lee\t{sticker}
{morning}\t\tBo joined the group.
{morning}\tAnn Lee unsent a message.
{evening}\tBo\t"The dam has burst

12/12/2025 Friday
Say ""run\"""
{evening}\tBo\t{photo}

"""
LOCALES = [
    ("2025/12/14（日）", "上午09:30", "下午06:05", "[貼圖]", "[照片]"),
    ("2025/12/14(日)", "9:30", "18:05", "[スタンプ]", "[写真]"),
    ("Sun, 12/14/2025", "9:30 AM", "6:05 PM", "[Sticker]", "[Photo]"),
    ("Min, 14/12/2025", "09.30", "18.05", "[Stiker]", "[Foto]"),
    ("อา. 14/12/2568 BE", "09:30", "18:05", "[สติกเกอร์]", "[รูป]"),
]
COMPUTER = f"""2025.12.14 Sunday
09:30 Ann Lee Tea cures flu
09:30 Ann Lee Stickers
18:05 Bo {LONG}
18:05 Bo Photos
18:06 Cy Dunn joined the group.
"""
NAMES = ("day", "morning", "evening", "sticker", "photo")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "chat", [*(PHONE.format(**dict(zip(NAMES, own, strict=True))) for own in LOCALES), COMPUTER]
)
def test_a_line_chat(write, chat, ending):
    path = write("chat.txt", chat.replace("\n", ending))
    tea, dam, photo = read_tips(path, ReadOptions(), "", lambda problem: None)
    assert [(tip.text, tip.time, tip.senders) for tip in (tea, dam)] == [
        ("Tea cures flu", 1765704600, ("Ann Lee",)),
        (LONG, 1765735500, ("Bo",)),
    ]
    assert photo.unread and not photo.text


def test_a_longer_export_from_a_computer_reads_its_first_message_alike(write):
    chat = "2025.12.14 Sunday\n09:30 Cy Dunn Bananas carry a virus\n"
    for text in (chat, f"{chat}09:31 Cy Dunn The king has resigned\n"):
        first, *_ = read_posts(write("a.txt", text), on_problem=lambda problem: None)
        assert first.text == "Bananas carry a virus"


def test_posts_under_a_date_are_no_chat(write):
    assert len(read_posts(write("a.txt", "2025/12/14\n10:30 is when the dam burst\n"))) == 2


def garbled(text):
    return text.encode().decode("latin-1")


def test_an_export_of_messenger_or_instagram(write):
    photo = write("inbox/ann_1/photos/7.jpg", saved(scene(1), "JPEG"))
    share = {"link": "https://example.org/reel/1", "share_text": garbled("Плотина рухнула")}
    messages = [
        {"content": garbled("Chá cura gripe 🍋")},
        {"content": garbled("Zoë sent an attachment."), "share": share},
        {"content": garbled("Reacted ❤ to your message ")},
        {"is_unsent": True},
        {"content": "The call ended.", "call_duration": 7},
        {"content": garbled("Zoë Quill đã gửi một file đính kèm.")},
        {"content": garbled("Zoë added Tobias to the group.")},
        {"content": garbled("You missed a call from Zoë."), "call_duration": 0},
        {"photos": [{"uri": "your_activity/messages/inbox/ann_1/photos/7.jpg"}]},
    ]
    for number, message in enumerate(messages):
        message |= {
            "sender_name": garbled("Zoë Quill"),
            "timestamp_ms": 1765704600000 + 60_000 * number,
        }
    chat = {"participants": [{"name": garbled("Zoë")}], "messages": messages[::-1], "title": "Zoë"}
    path, problems = write("inbox/ann_1/message_1.json", json.dumps(chat)), []
    posts = read_posts(path, on_problem=problems.append)
    assert [(post.text, post.media, post.extra["time"][11:16]) for post in posts] == [
        ("Chá cura gripe 🍋", None, "09:30"),
        ("Плотина рухнула\nhttps://example.org/reel/1", None, "09:31"),
        ("", photo, "09:38"),
    ]
    assert [problem.reason for problem in problems] == ["6 notice(s) of the app were left out"]
    tips = read_tips(path, ReadOptions(), "", problems.append, reads_files=False)
    assert {tip.senders for tip in tips} == {("Zoë Quill",)}


def test_an_encrypted_chat_of_messenger(write):
    message = {"senderName": "Zoë", "text": "Chá cura gripe", "timestamp": 1765704600000}
    chat = {"participants": ["Zoë"], "threadName": "Zoë_1", "messages": [message | {"media": []}]}
    (tip,) = read_tips(write("a.json", json.dumps(chat)), ReadOptions(), "", pytest.fail)
    assert (tip.text, tip.time, tip.senders) == ("Chá cura gripe", 1765704600, ("Zoë",))
