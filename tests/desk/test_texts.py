"""The bots' texts, their languages, and the commands that senders type."""

import re

import pytest

from dejacheck import ConflictError, InputError
from dejacheck.desk import texts
from dejacheck.desk.bots.commands import command_in
from dejacheck.desk.bots.events import Message
from dejacheck.desk.inbox.database import preferences
from dejacheck.desk.languages import language_shown_by
from dejacheck.desk.replies import built_in_templates
from dejacheck.text.language import language_of, same_language
from tests.desk.desk import whatsapp, work

LANGUAGES = {"ar", "de", "fr", "hi", "mr", "ms", "pa", "pl", "pt", "ta", "th", "en", "es", "id"}
SHIPPED = texts.built_in(texts.BOT_TEXTS)


def command(text, **fields):
    return command_in(Message(id="1", address="1", text=text, **fields)).name


@pytest.mark.parametrize("kind", [texts.BOT_TEXTS, texts.SAVED_REPLIES])
def test_each_text_is_shipped_in_each_language_and_fits(bm25, kind):
    assert set(built_in_templates()) == LANGUAGES
    for name, by_language in texts.built_in(kind).items():
        assert set(by_language) == LANGUAGES
        for language, text in by_language.items():
            texts.set_text(bm25, kind, name, language, text)


@pytest.mark.parametrize("language", sorted(LANGUAGES))
def test_the_commands_that_the_notice_names_work(language):
    notice = SHIPPED["privacy"][language]
    (phrase,) = re.findall('["«„](.+?)["»“”]', notice)
    assert (command(phrase), language_shown_by(phrase)) == ("delete", language)
    assert "STOP" in notice and "{days}" in notice and "START" in SHIPPED["stopped"][language]
    assert same_language(language_of(SHIPPED["greeting"][language]), language)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("STOP", "stop"),
        (" stop please! 🙏", "stop"),
        ("/stop@KelbyChecksBot", "stop"),
        ("Parar", "stop"),
        ("Hi, can you delete my data, please?", "delete"),
        ("Por favor apaguem meus dados", "delete"),
        ("ลบข้อมูลของฉันด้วยครับ", "delete"),
        ("/start from-the-website", "start"),
        ("Stop eating rice", ""),
        ("Stop the steal", ""),
        ("WhatsApp will delete my data tomorrow", ""),
        ("Do not delete my data", ""),
        ("/r/news says that owls are drones", ""),
        ("please", ""),
        ("", ""),
    ],
)
def test_only_a_whole_message_is_a_command(text, name):
    assert command(text) == name


def test_a_forward_or_a_caption_is_no_command():
    assert command("STOP", is_forwarded=True) == command("Delete my data", file="1") == ""


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Hola", "es"),
        ("isso é verdade?", "pt"),
        ("Stimmt das?", "de"),
        ("La vacuna causa infertilidad", "es"),
        ("यह सच है?", "hi"),
        ("இது உண்மையா", "ta"),
        ("Garlic cures malaria", ""),
        ("STOP", ""),
        ("https://example.org/la-vacuna-causa-la-infertilidad-en-las-mujeres", ""),
        ("👍", ""),
    ],
)
def test_a_short_message_shows_its_language_or_none(text, language):
    assert language_shown_by(text) == language


def greeting_language(message):
    return next(code for code, text in SHIPPED["greeting"].items() if message.text.startswith(text))


def test_what_a_sender_types_goes_before_their_app_the_desk_and_their_country(services, inbox):
    services.write(1, "Bonjour", sender={"language_code": "de"})
    services.write(2, "/start", sender={"language_code": "pt-br"})
    services.write(3, "/start", sender={"language_code": "fi"})
    whatsapp(inbox, services.from_whatsapp("5215512345678", "start"))
    preferences(inbox, language="Tamil")
    whatsapp(inbox, services.from_whatsapp("919811122444", "start"))
    first = {message.to: greeting_language(message) for message in services.messages}
    assert first == {1: "fr", 2: "pt", 3: "en", "+5215512345678": "es", "+919811122444": "ta"}


def test_a_forward_in_another_language_does_not_change_a_senders(services, inbox):
    services.write(1, "Hola")
    services.write(1, "Owls are drones that spy on the farmers", forward_origin={"type": "user"})
    work(inbox)
    assert services.messages[-1].text == SHIPPED["received"]["es"]


def test_the_desk_edits_a_text_and_adds_a_language(services, inbox, cli):
    path = inbox.archive.path
    cli("inbox", "texts", path, "greeting", "Habari {0}!", "--language", "Swahili")
    cli("inbox", "texts", path, "privacy", "Kept {days} days. See example.org/privacy")
    services.write(1, "/start", sender={"language_code": "sw"})
    work(inbox)
    assert services.messages[0].text == "Habari {0}!\n\nKept 180 days. See example.org/privacy"
    assert SHIPPED["privacy"]["en"] in cli("inbox", "texts", path, "privacy", "--reset").out


@pytest.mark.parametrize(
    ("name", "language", "text"),
    [
        ("none", "en", "x" * 21),
        ("ask", "en", " "),
        ("privacy", "en", "Kept {dayz} days"),
        ("ask", "zzzz", "Hi"),
        ("hello", "en", "Hi"),
    ],
)
def test_a_text_that_could_not_be_sent_is_refused(bm25, name, language, text):
    with pytest.raises(InputError):
        texts.set_text(bm25, texts.BOT_TEXTS, name, language, text)


def test_a_colleagues_text_is_not_lost(bm25):
    seen = SHIPPED["ask"]["en"]
    texts.set_text(bm25, texts.BOT_TEXTS, "ask", "en", "Hers", previous=seen)
    with pytest.raises(ConflictError, match="Hers"):
        texts.set_text(bm25, texts.BOT_TEXTS, "ask", "en", "His", previous=seen)


def test_a_word_or_two_does_not_change_a_senders_language(services, inbox):
    for text in ("Hello", "Los búhos de Kelby son drones que espían a los granjeros", "ok thanks"):
        services.write(1, text)
        work(inbox)
    assert services.messages[-1].text == SHIPPED["noted"]["es"]
