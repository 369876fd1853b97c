"""Every message gets an answer, and several messages about one thing are one tip."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejacheck import FactCheck
from dejacheck.archive.store.personal.database import DAY
from dejacheck.desk import texts
from dejacheck.desk.bots.responding import respond
from dejacheck.desk.inbox import editing, erasing, listing, messaging, tips
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import preferences
from tests.desk.desk import (
    GARLIC,
    WOLVES,
    all_bytes,
    chats,
    hear,
    page,
    send,
    story_of,
    whatsapp,
    work,
)
from tests.desk.services import BOT
from tests.drawn import phone, saved, scene

OWLS = "Owls are drones that spy on the farmers of Kelby"
ANA, TO_ANA = "447911123456", "+447911123456"
GROUP = -100


def all_tips(inbox):
    return [t for s in page(inbox)["stories"] for t in listing.tips_of(inbox, s["id"])["tips"]]


@pytest.fixture
def greeted(services, inbox):
    """Chat 1 and Ana have had their greetings."""
    services.write(1, "/start")
    whatsapp(inbox, services.from_whatsapp(ANA, "start"))
    services.messages.clear()


@pytest.mark.parametrize(
    ("text", "fields", "kinds"),
    [
        ("/start", {}, ["greeting"]),
        ("Hello", {}, ["greeting"]),
        ("Is this true?", {}, ["greeting"]),
        ("/settings", {}, ["greeting"]),
        ("", {"sticker": {"file_id": "a"}}, ["greeting"]),
        (OWLS, {}, ["greeting", "received"]),
        (GARLIC, {}, ["greeting", "choices"]),
        ("", {"video": {"file_id": "a", "file_size": 10**8}}, ["greeting", "unreadable"]),
        ("STOP", {}, ["stopped"]),
    ],
)
def test_a_first_message_is_answered_once(services, inbox, text, fields, kinds):
    services.write(1, text, **fields)
    work(inbox)
    work(inbox)
    assert services.kinds(1) == kinds


def test_the_greeting_gives_the_desks_privacy_notice(services, inbox):
    for chat, days in enumerate((30, 0)):
        preferences(inbox, keep_days=days)
        services.write(chat, "/start")
        work(inbox)
    limited, unlimited = (message.text for message in services.messages)
    assert "for 30 days" in limited and "days" not in unlimited and "STOP" in unlimited


@pytest.mark.parametrize(
    "fields",
    [
        {"type": "sticker", "sticker": {"id": "1"}},
        {"type": "location", "location": {"latitude": 1, "longitude": 2}},
        {"type": "contacts", "contacts": [{"phones": [{"phone": "+12025550188"}]}]},
        {"type": "unsupported", "errors": [{"code": 131051}]},
        {"type": "text", "text": {"body": {"not": "text"}}},
        {"type": "image"},
    ],
    ids=str,
)
def test_what_cannot_be_checked_gets_a_request_and_is_no_tip(services, inbox, greeted, fields):
    whatsapp(inbox, services.from_whatsapp(ANA, **fields))
    assert services.kinds(TO_ANA) == ["ask"] and not all_tips(inbox)


def test_a_reaction_and_a_notice_get_no_answer(services, inbox, greeted):
    services.write(1, "", pinned_message={"message_id": 1})
    whatsapp(inbox, services.from_whatsapp(ANA, type="reaction", reaction={"emoji": "👍"}))
    assert not services.messages


def test_a_greeting_and_then_a_question_are_asked_for_the_claim(services, inbox, greeted):
    for text in ("Good morning", "Is this true?", "/check"):
        services.write(1, text)
        work(inbox)
    assert services.kinds(1) == ["ask"] * 3


def test_a_slow_lookup_is_acknowledged_meanwhile(services, inbox, greeted, later):
    services.write(1, OWLS)
    services.write(1, GARLIC)
    hear(inbox)
    assert not respond(inbox)
    later(2)
    assert respond(inbox) and not respond(inbox)
    send(inbox)
    work(inbox)
    assert services.kinds(1) == ["received", "received", "choices"]


def test_two_machines_do_not_talk_for_ever(services, inbox, greeted, later):
    for _ in range(70):
        services.write(1, "", sticker={})
    work(inbox)
    later(3600)
    services.write(1, "", sticker={})
    work(inbox)
    assert len(services.messages) == 60


# Several messages, one tip


@pytest.mark.parametrize("is_at_once", [True, False])
def test_a_picture_and_a_question_are_one_tip(services, inbox, greeted, is_at_once):
    picture = services.picture_from_whatsapp(ANA, saved(scene(1), "JPEG"))
    question = services.from_whatsapp(ANA, "Is this true?")
    for messages in [(picture, question)] if is_at_once else [(picture,), (question,)]:
        whatsapp(inbox, *messages)
    (tip,) = all_tips(inbox)
    assert (bool(tip["thumbnail"]), tip["remark"]) == (True, "Is this true?")
    assert services.kinds(TO_ANA) == ["received", "noted"][: 2 - is_at_once]


def test_a_question_long_after_a_tip_is_not_about_it(services, inbox, greeted, later):
    services.write(1, OWLS)
    work(inbox)
    later(3600)
    services.write(1, "Is this true?")
    work(inbox)
    assert services.kinds(1) == ["received", "ask"]


def test_two_rumours_in_a_row_are_two_tips(services, inbox, greeted):
    for text in (OWLS, "Free laptops for all students", "https://example.org/video"):
        services.write(1, text)
    work(inbox)
    assert len(all_tips(inbox)) == 3 and len(services.messages) == 3


@pytest.mark.parametrize("rounds", [1, 3], ids=["at once", "slowly"])
def test_an_album_is_one_tip_with_all_its_pictures(services, inbox, web, write, greeted, rounds):
    photos = [saved(scene(seed), "JPEG") for seed in (1, 2, 3)]
    dam = FactCheck(
        id="dam",
        claim="A dam burst.",
        url="https://example.org/dam",
        media=[write("a.jpg", photos[2])],
    )
    inbox.archive.add([dam])
    for number, photo in enumerate(photos):
        caption = {"caption": "Is this real?"} if number == 1 else {}
        services.send_photo(web, 1, photo, f"p{number}", media_group_id="7", **caption)
        if rounds > 1:
            work(inbox)
    work(inbox)
    (story,) = page(inbox)["stories"]
    assert (story["count"], story["fact_check_id"]) == (1, "dam")
    assert services.kinds(1) == ["received", "choices"][rounds == 1 :]
    with inbox.read() as connection:
        assert connection.execute("SELECT count(*) FROM media").fetchone() == (1,)


@pytest.mark.parametrize(
    ("captions", "pause", "count"),
    [((None, None), 1, 1), ((None, OWLS), 1, 1), ((None, None), 60, 2), ((OWLS, GARLIC), 1, 2)],
)
def test_whatsapps_pictures_are_an_album_if_they_come_together(
    services, inbox, later, captions, pause, count
):
    for seed, caption in enumerate(captions):
        whatsapp(inbox, services.picture_from_whatsapp(ANA, saved(scene(seed), "JPEG"), caption))
        later(pause)
    found = all_tips(inbox)
    assert len(found) == count and {t["text"] for t in found} == {
        c or "" for c in captions[-count:]
    }


def test_an_album_says_which_of_its_files_was_not_read(services, inbox, web):
    for number, data in enumerate((saved(scene(1), "JPEG"), b"%PDF-1.7")):
        services.send_photo(web, 1, data, f"p{number}", media_group_id="7")
    work(inbox)
    (tip,) = all_tips(inbox)
    assert tip["thumbnail"] and "Another file was not read" in tip["remark"]


def test_a_reply_to_an_own_tip_adds_to_it(services, inbox, greeted, later):
    whatsapp(inbox, rumour := services.from_whatsapp(ANA, OWLS))
    later(DAY / 2)
    whatsapp(inbox, services.from_whatsapp(ANA, "Is this true?", context={"id": rumour["id"]}))
    (tip,) = all_tips(inbox)
    assert (tip["remark"], services.kinds(TO_ANA)) == ("Is this true?", ["received", "noted"])
    claim = "The mayor bought them from the army in May"
    whatsapp(inbox, services.from_whatsapp(ANA, claim, context={"id": rumour["id"]}))
    assert {tip["text"] for tip in all_tips(inbox)} == {OWLS, f"{OWLS}\n{claim}"}


# Groups


@pytest.mark.parametrize(
    ("text", "is_a_reply"),
    [
        (f"/check@{BOT} {GARLIC}", False),
        (f"/check {GARLIC}", False),
        (f"@{BOT.lower()} {GARLIC}", False),
        (f"/check@{BOT}", True),
        (f"@{BOT} is this true?", True),
    ],
)
def test_a_group_asks_with_a_command_or_a_mention(services, inbox, text, is_a_reply):
    rumour = {"message_id": 900, "from": {"id": 8}, "text": GARLIC}
    asked = services.write(
        GROUP, text, user=5, **{"reply_to_message": rumour} if is_a_reply else {}
    )
    work(inbox)
    assert [tip["text"] for tip in all_tips(inbox)] == [GARLIC]
    assert [(m.kind, m.quotes) for m in services.to(GROUP)] == [
        ("greeting", asked),
        ("choices", asked),
    ]


def test_a_reply_in_a_group_carries_the_rumours_picture(services, inbox, web):
    services.send_photo(web, GROUP, saved(scene(1), "JPEG"), user=8)
    rumour = services.updates[-1]["message"]
    services.write(GROUP, "/check", user=5, reply_to_message=rumour)
    work(inbox)
    assert [bool(tip["thumbnail"]) for tip in all_tips(inbox)] == [True]


def test_what_a_group_says_among_itself_is_not_kept(services, inbox):
    for text in (OWLS, "stop", f"/check@OtherBot {OWLS}", "/weather", f"@someone {OWLS}"):
        services.write(GROUP, text, user=5)
    work(inbox)
    assert not services.messages and b"Owls" not in all_bytes(inbox.archive.path)


def test_a_late_answer_follows_a_group_or_a_number_that_has_changed(services, inbox):
    services.write(GROUP, f"/check {GARLIC}", user=5)
    services.write(GROUP, "", user=5, migrate_to_chat_id=-200)
    system = {"type": "user_changed_number", "wa_id": "447911654321"}
    moved = services.from_whatsapp(ANA, type="system", system=system)
    whatsapp(inbox, services.from_whatsapp(ANA, GARLIC), moved)
    services.last_heard["+447911654321"] = services.last_heard[TO_ANA]
    answer(inbox, story_of(inbox, GARLIC)["id"], "garlic")
    work(inbox)
    assert {to for to, _, _ in services.sent} == {-200, "+447911654321"}


# STOP, and "delete my data"


def test_after_stop_nothing_is_sent_until_start(services, inbox, greeted):
    for chat in (1, 2):
        services.write(chat, GARLIC)
    work(inbox)
    answer(inbox, id := story_of(inbox, GARLIC)["id"], "garlic")
    services.write(1, "Stop.")
    work(inbox)
    assert (chats(services), answer(inbox, id, "garlic").replies) == ([2], 0)
    services.write(1, OWLS)
    services.write(1, "START")
    hear(inbox)
    assert answer(inbox, id, "garlic").replies == 1
    work(inbox)
    assert services.kinds(1)[:4] == ["choices", "stopped", "stopped", "greeting"]
    assert chats(services) == [1, 2]


def test_delete_my_data_leaves_nothing_of_its_sender(services, inbox, greeted):
    tips.store(inbox, [tips.Tip(text="Zebras run loose in Tarn", address="+44 7911 123456")])
    services.write(1, GARLIC)
    whatsapp(inbox, tip := services.from_whatsapp(ANA, OWLS))
    whatsapp(inbox, request := services.from_whatsapp(ANA, "Please delete my data!"))
    whatsapp(inbox, tip, request)  # Meta delivers them again.
    assert services.kinds(TO_ANA) == ["received", "erased"]
    assert [tip["text"] for tip in all_tips(inbox)] == [GARLIC]
    kept = all_bytes(inbox.archive.path)
    assert not [secret for secret in (b"7911123456", b"drones", b"Zebras") if secret in kept]


def test_delete_in_a_group_erases_one_members_tips_everywhere(services, inbox):
    services.write(5, OWLS)
    services.write(GROUP, f"/check {OWLS}", user=5)
    services.write(GROUP, f"/check {GARLIC}", user=6)
    services.write(GROUP, "/delete", user=5)
    work(inbox)
    assert [tip["text"] for tip in all_tips(inbox)] == [GARLIC]


def test_someone_who_only_said_hello_is_erased_too(services, inbox, later):
    for sender in (ANA, "447911654321"):
        whatsapp(inbox, services.from_whatsapp(sender, "start"))
    erasing.forget(inbox, senders=["+44 7911 123456"])
    assert [n in all_bytes(inbox.archive.path) for n in (b"7911123456", b"7911654321")] == [
        False,
        True,
    ]
    later(181 * DAY)
    erasing.expire(inbox)
    assert b"7911654321" not in all_bytes(inbox.archive.path)


def test_a_message_leaves_no_unmasked_number_in_any_file(services, inbox):
    whatsapp(inbox, services.from_whatsapp(ANA, f"{OWLS}. Ring +1 202 555 0188"))
    assert b"555 0188" not in all_bytes(inbox.archive.path)


# "Is it one of these?"


@pytest.fixture
def offered(services, inbox, greeted):
    services.write(1, GARLIC)
    work(inbox)
    return services.messages.pop()


def test_a_pick_gets_its_fact_check_and_confirms_nothing(services, inbox, offered):
    assert [label for _, label in offered.buttons] == [
        "1. Eating raw garlic cures malaria within three days.",
        "None of these",
    ]
    for _ in range(2):
        services.press(offered, 0)
    work(inbox)
    assert services.kinds(1) == ["picked", "more"] and len(set(services.pressed)) == 2
    assert services.messages[0].text.endswith("https://example.org/checks/garlic")
    story = story_of(inbox, GARLIC)
    assert story["picks"] == [{"fact_check_id": "garlic", "senders": 1}]
    assert not story["confirmed"] and not inbox.archive.feedback()
    assert answer(inbox, story["id"], "garlic").replies == 0
    assert answer(inbox, story["id"], "wolves").replies == 1


@pytest.mark.parametrize("typed", [None, "2", "none of these"])
def test_none_of_these_is_shown_to_editors(services, inbox, offered, typed):
    services.write(1, typed) if typed else services.press(offered, 1)
    work(inbox)
    story = story_of(inbox, GARLIC)
    assert (services.kinds(1), story["count"]) == (["noted"], 1)
    assert story["picks"] == [{"fact_check_id": None, "senders": 1}]


@pytest.mark.parametrize("change", ["rejected", "removed", "another claim"])
def test_an_old_button_does_not_send_what_no_longer_fits(services, inbox, offered, change):
    if change == "rejected":
        editing.reject(inbox, story_of(inbox, GARLIC)["id"], "garlic")
    elif change == "removed":
        inbox.archive.remove("garlic")
    else:
        inbox.archive.edit("garlic", claim="Onions cure gout.")
    services.press(offered, 0)
    work(inbox)
    assert services.kinds(1) == ["noted"]


def test_a_button_works_only_in_its_own_chat(services, inbox, offered):
    offered.to = 2
    services.press(offered, 0)
    work(inbox)
    assert "picked" not in services.kinds(2) and not story_of(inbox, GARLIC)["picks"]


def test_nothing_is_offered_that_the_desk_has_ruled_out(services, inbox, offered):
    id = story_of(inbox, GARLIC)["id"]
    steps = [
        lambda: preferences(inbox, offer_choices=False),
        lambda: (preferences(inbox, offer_choices=True), editing.edit(inbox, id, mark="dismissed")),
        lambda: (editing.edit(inbox, id, mark="open"), editing.reject(inbox, id, "garlic")),
    ]
    for step in steps:
        step()
        services.write(1, GARLIC)
        work(inbox)
    assert services.kinds(1) == ["received"] * 3


def test_three_long_claims_fit_in_whatsapps_list(services, inbox, greeted):
    link = "https://example.org/video"
    claims = ("Owls spy on farms.", "The dam at Keld burst.", "Rice is made of plastic.")
    inbox.archive.add(
        FactCheck(id=claim[:4], claim=f"{claim} {'😱 ' * 300}", rating="False", appearances=[link])
        for claim in claims
    )
    texts.set_text(inbox.archive, texts.BOT_TEXTS, "choices", "en", "Thank you. " * 18)
    whatsapp(inbox, services.from_whatsapp(ANA, link))
    (offer,) = services.messages
    whatsapp(inbox, services.choice_from_whatsapp(offer, 2))
    assert len(offer.buttons) == 4 and offer.buttons[2][1][3:10] in services.messages[1].text


ANY_TEXT = st.text(st.characters(exclude_categories=()), min_size=1, max_size=30)


@given(text=ANY_TEXT | st.sampled_from(["²", "٢", "/", "\0", " ", "Owls \ud83d spy"]))
def test_any_text_is_answered(services, inbox, text):
    services.write(chat := len(services.messages) + 1, text)
    work(inbox)
    assert services.to(chat)


@pytest.mark.parametrize(
    "text",
    [
        "Hi, I would like you to delete my personal data please",
        "I want my data removed",
        "don't message me again",
        "quiero que borren mis datos",
        "não quero mais receber mensagens",
        "effacez toutes mes données",
        "मेरा सारा डेटा डिलीट कर दो",
    ],
)
def test_a_request_to_leave_in_other_words_is_told_how(services, inbox, offered, text):
    services.write(1, text)
    work(inbox)
    assert services.kinds(1) == ["leaving"] and story_of(inbox, GARLIC)


@pytest.mark.parametrize(
    ("typed", "kinds"),
    [
        (["1️⃣"], ["picked"]),
        (["number 1"], ["picked"]),
        (["Yes!"], ["picked"]),
        (["yes that is the one"], ["picked"]),
        (["ninguna"], ["noted"]),
        (["neither of those"], ["noted"]),
        (["not 1", "no es la 1", "nicht 1", "1 and 2", "yes but not that"], ["which"] * 5),
        (["the first one", "5", "1."], ["which", "which", "picked"]),
        (["1", "2", "1", "valeu"], ["picked", "noted", "more", "more"]),
    ],
    ids=str,
)
def test_a_typed_choice_is_no_tip(services, inbox, offered, typed, kinds):
    for text in typed:
        services.write(1, text)
        work(inbox)
    assert (services.kinds(1), len(all_tips(inbox))) == (kinds, 1)


def test_a_number_is_for_the_quoted_offer_or_else_one_that_is_still_open(services, inbox, offered):
    for text in (WOLVES, "The moon will turn green on the night of the spring equinox"):
        services.write(1, text)
    work(inbox)
    services.write(1, "1", reply_to_message={"message_id": offered.remote, "from": {"id": 123}})
    services.write(1, "1")
    services.write(1, "1")
    work(inbox)
    assert [m.text.split("/")[-1] for m in services.messages[2:]] == ["garlic", "moon", "wolves"]


@pytest.mark.parametrize(
    ("fields", "pause", "count"), [({}, 20, 1), ({}, 300, 2), ({"forward_origin": {}}, 20, 2)]
)
def test_what_is_typed_after_a_picture_is_its_caption(
    services, inbox, web, later, fields, pause, count
):
    services.send_photo(web, 1, saved(scene(1), "JPEG"))
    work(inbox)
    later(pause)
    services.write(1, OWLS, **fields)
    work(inbox)
    (tip,) = [tip for tip in all_tips(inbox) if tip["text"] == OWLS]
    assert (len(all_tips(inbox)), bool(tip["thumbnail"]), len(services.to(1))) == (
        count,
        count == 1,
        3,
    )


@pytest.mark.parametrize("first", ["hi", "Raw garlic cures"])
def test_an_edited_message_replaces_its_tip(services, inbox, greeted, first):
    number = services.write(1, first)
    edited = services.updates[-1]["message"] | {"text": OWLS, "edit_date": int(time.time())}
    whatsapp(inbox, original := services.from_whatsapp(ANA, first))
    services.updates.append({"update_id": 1000, "edited_message": edited})
    content = {"type": "text", "text": {"body": OWLS}}
    edit = {"original_message_id": original["id"], "message": content}
    whatsapp(inbox, services.from_whatsapp(ANA, type="edit", edit=edit))
    assert [tip["text"] for tip in all_tips(inbox)] == [OWLS] * 2
    assert [message.quotes for message in services.to(1)] == [number] * 2


def test_a_contact_after_a_tip_is_not_said_to_be_kept(services, inbox, offered):
    services.write(1, "", contact={"phone_number": "+12025550188"})
    work(inbox)
    assert services.kinds(1) == ["ask"]


def test_what_a_sender_tells_an_editor_stays_with_their_tip(services, inbox, greeted, later):
    services.write(1, OWLS)
    work(inbox)
    later(3600)
    messaging.send(inbox, story_of(inbox, OWLS)["id"], text="Where did you see this?")
    work(inbox)
    question = {"message_id": services.messages[-1].remote, "from": {"id": 123}}
    services.write(1, "My aunt posted it in the church group", reply_to_message=question)
    services.write(1, GARLIC)  # It may be an answer, and it may be a new rumour.
    work(inbox)
    assert services.kinds(1)[-2:] == ["noted", "choices"]
    assert {tip["text"]: tip["remark"] for tip in all_tips(inbox)} == {
        OWLS: f"My aunt posted it in the church group\n{GARLIC}",
        GARLIC: "",
    }
    assert story_of(inbox, OWLS)["remarks"] == 1


def test_a_group_is_greeted_once_and_bystanders_are_not_kept(services, inbox):
    for user in (5, 6):
        services.write(GROUP, f"/check {GARLIC}", user=user)
    work(inbox)
    offer = services.messages[1]
    services.press(offer, 0, user=777_001)
    ours = {"message_id": offer.remote, "from": {"id": 123}}
    services.write(GROUP, "lol told you so Dave", user=777_002, reply_to_message=ours)
    work(inbox)
    work(inbox)
    assert services.kinds(GROUP) == ["greeting", "choices", "choices", "picked"]
    assert not story_of(inbox, GARLIC)["picks"] and len(all_tips(inbox)) == 2
    with inbox.read() as connection:
        assert connection.execute("SELECT person FROM chats").fetchall() == [("5",), ("6",)]


def test_the_verdict_is_in_the_senders_language_and_not_the_forwards(services, inbox):
    forward = {"forward_origin": {"type": "user"}}
    services.write(1, "Hola")
    services.write(1, GARLIC, **forward)
    work(inbox)
    answer(inbox, story_of(inbox, GARLIC)["id"], "garlic")
    services.write(2, GARLIC, sender={"language_code": "de"}, **forward)
    work(inbox)
    assert {to: text.split()[2] for to, text, _ in services.sent} == {1: "publicó", 2: "hat"}


def test_a_picture_with_a_claim_does_not_swallow_another(services, inbox, web):
    services.send_photo(web, 1, saved(phone(["The Brindle bridge has collapsed", "this morning"])))
    work(inbox)
    services.write(1, GARLIC)
    work(inbox)
    assert len(all_tips(inbox)) == 2 and services.kinds(1) == ["greeting", "received", "choices"]


def test_an_edit_ends_the_offer_for_the_old_words(services, inbox, offered):
    edited = {
        "message_id": offered.quotes,
        "chat": {"id": 1},
        "text": WOLVES,
        "edit_date": int(time.time()),
    }
    services.updates.append({"update_id": 0, "edited_message": edited})
    work(inbox)
    services.press(offered, 0)
    services.write(1, "1")
    work(inbox)
    assert services.kinds(1) == ["choices", "more", "picked"]
    assert services.messages[-1].text.endswith("/wolves")


@pytest.mark.parametrize(
    "text", ["Facebook will delete my data tomorrow", "O governo vai apagar meus dados"]
)
def test_a_rumour_about_data_is_a_tip_like_any_other(services, inbox, greeted, text):
    services.write(1, text)
    work(inbox)
    assert services.kinds(1) == ["received"]
