"""What an editor sees on the page is what the bots send, and no editor undoes another unseen."""

import re
import time

import pytest
from playwright.sync_api import expect

from dejacheck.desk.inbox import editing
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import Inbox
from tests.desk.desk import GARLIC, WOLVES, receive, story_of
from tests.desk.services import Services
from tests.server.page.steps import (
    assert_accessible,
    button,
    card,
    click,
    follow,
    tab_to,
    type_into,
)

OWLS = "Owls are drones that spy on farmers"


@pytest.fixture
def services(web, monkeypatch, own_archive):
    own_archive.edit("garlic", rating="False")
    found = Services(web)
    for name, value in found.environment.items():
        monkeypatch.setenv(name, value)
    for chat, text in enumerate((GARLIC, WOLVES, OWLS)):
        found.write(chat, text)
    receive(Inbox(own_archive))
    return found


@pytest.fixture
def desk(services, serve, visit, own_archive):
    with serve(own_archive.path) as server, visit(f"{server.url}/#inbox?show=answered") as page:
        yield page


def sent(services, count):
    deadline = time.monotonic() + 60
    while len(services.sent) < count and time.monotonic() < deadline:
        time.sleep(0.1)
    return [(chat, text) for chat, text, _ in services.sent]


def test_the_text_and_the_language_on_screen_are_sent(desk, services):
    follow(desk, "Awaiting a reply (2)")
    garlic, wolves = card(desk, GARLIC), card(desk, WOLVES)
    expect(garlic).to_contain_text("1 sender has no reply yet")
    assert_accessible(desk)
    type_into(wolves.get_by_role("textbox"), "No wolves were released.")
    garlic.get_by_label("Language of the reply").select_option("es")
    expect(garlic.get_by_role("textbox")).to_have_value(re.compile("Su veredicto"))
    spanish = garlic.get_by_role("textbox").input_value()
    button(garlic, "Confirm and reply").click()
    expect(garlic).to_have_count(0)  # The list is drawn again, and the other draft is still there.
    tab_to(button(wolves, "Confirm and reply"))
    desk.keyboard.press("Enter")
    assert sent(services, 2) == [(0, spanish), (1, "No wolves were released.")]


def test_choosing_a_fact_check_shows_its_reply_before_it_is_sent(desk, services):
    follow(desk, "Unanswered (1)")
    button(card(desk, OWLS), "Choose its fact-check").click()
    dialog = desk.get_by_role("dialog")
    desk.keyboard.type("garlic malaria")
    expect(dialog.get_by_label("Search", exact=True)).to_have_value("garlic malaria")
    desk.keyboard.press("Enter")
    expect(dialog.locator(".choice").first).to_contain_text("garlic")
    expect(dialog).to_contain_text(OWLS)
    expect(dialog).not_to_contain_text("same claim")  # That would be of the words just typed.
    tab_to(dialog.get_by_role("radio").first)
    desk.keyboard.press("Space")
    expect(dialog.get_by_label("Reply", exact=True)).to_have_value(re.compile("verdict: False"))
    assert_accessible(desk)
    type_into(dialog.get_by_label("Reply", exact=True), "Owls are birds.")
    button(dialog, "Confirm and reply").click()
    assert sent(services, 1) == [(2, "Owls are birds.")]


def test_a_link_that_is_corrected_while_the_editor_types_stops_the_reply(
    desk, services, own_archive
):
    garlic, link = card(desk, GARLIC), "https://example.org/corrected"
    type_into(garlic.get_by_role("textbox"), "See https://example.org/old")
    own_archive.edit("garlic", url=link)
    expect(garlic).to_contain_text("The fact-check has changed since you began")
    expect(garlic.get_by_role("textbox")).to_be_focused()
    expect(garlic.get_by_role("textbox")).to_have_value("See https://example.org/old")
    click(garlic, "Confirm and reply")
    expect(desk.locator("#toast")).to_contain_text("Read it again")
    assert not services.sent and not story_of(Inbox(own_archive), GARLIC)["confirmed"]
    click(garlic, "Discard my changes")
    expect(garlic.get_by_role("textbox")).to_have_value(re.compile(link))


def test_a_merge_asks_and_is_undone(desk, services):
    button(card(desk, GARLIC), "Confirm and reply").click()
    expect(card(desk, GARLIC)).to_contain_text("Answered, confirmed")
    for text in (GARLIC, WOLVES):
        card(desk, text).get_by_role("checkbox").check()
    click(desk, "Merge ticked")
    click(desk, "Merge")
    expect(desk.get_by_role("alert")).to_have_text("Choose one first.")
    desk.get_by_role("radio").first.check()
    click(desk, "Merge")
    expect(desk.locator(".awaiting")).to_contain_text(WOLVES)
    click(desk, "Undo the merge")
    expect(desk.locator("article.card")).to_have_count(2)
    assert [chat for chat, _ in sent(services, 1)] == [0]


def test_a_colleagues_note_is_not_lost(desk, own_archive):
    inbox = Inbox(own_archive)
    id, dialog = story_of(inbox, GARLIC)["id"], desk.get_by_role("dialog")
    button(card(desk, GARLIC), "Name and note").click()
    editing.edit(inbox, id, note="Hers")
    type_into(dialog.get_by_label("Name", exact=True), "Garlic")
    click(desk, "Save")
    expect(card(desk, GARLIC)).to_contain_text("Hers")
    button(card(desk, GARLIC), "Name and note").click()
    editing.edit(inbox, id, note="Hers, longer")
    type_into(dialog.get_by_role("textbox", name="Note"), "His")
    click(desk, "Save")
    expect(dialog.get_by_role("alert")).to_contain_text("Note: Hers, longer")
    assert story_of(inbox, GARLIC)["note"] == "Hers, longer"
    click(desk, "Save")
    expect(dialog).to_have_count(0)
    assert [story_of(inbox, GARLIC)[key] for key in ("name", "note")] == ["Garlic", "His"]


def test_a_copy_shows_its_held_replies_and_unread_tips(
    services, web, own_archive, serve, visit, tmp_path
):
    inbox = Inbox(own_archive)
    services.send_photo(web, 9, b"%PDF-1.7")
    receive(inbox)
    answer(inbox, story_of(inbox, GARLIC)["id"], "garlic")
    copy = own_archive.backup(tmp_path / "copy")
    with serve(copy.path) as server, visit(f"{server.url}/#inbox") as page:
        follow(page, "Unread (1)")
        expect(page.locator("article.card")).to_contain_text("Not read:")
        expect(page.locator("main")).to_contain_text("Replies held: 1.")
        assert not services.sent
        click(page, "Send them all")
        click(page, "Send")
        assert [chat for chat, _ in sent(services, 1)] == [0]
