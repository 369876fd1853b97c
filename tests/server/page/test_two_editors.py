"""What one editor has typed, ticked or focused stays while another changes the list."""

import re
import secrets

import pytest
from playwright.sync_api import expect

from dejacheck.desk.inbox import editing, matching, merging, tips
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.team import credentials, users
from tests.desk.desk import GARLIC, WOLVES, story_of
from tests.invented import CLAIMS
from tests.server.page.browsers import IN_BOTH_BROWSERS
from tests.server.page.steps import button, card, choose, click, follow, heading, tab_to, type_into
from tests.server.page.test_team import PASSWORD, sign_in

MOON = CLAIMS["moon"]


def add(inbox, *texts):
    tips.store(inbox, [tips.Tip(text=text, mark=secrets.token_hex()) for text in texts])
    matching.catch_up(inbox)


@pytest.fixture
def inbox(own_archive):
    add(found := Inbox(own_archive), GARLIC, GARLIC, GARLIC, WOLVES, WOLVES, MOON)
    for name in ("Ana", "Bo"):
        users.add(own_archive.personal_data, name, PASSWORD)
    return found


@pytest.fixture
def editors(inbox, serve, visit):
    with serve(inbox.archive.path) as server:
        link = f"{server.url}/#inbox?show=answered"
        with visit(link) as ana, visit(link) as bo:
            for page, name in ((bo, "Bo"), (ana, "Ana")):
                sign_in(page, name)
                expect(page.locator("article.card")).to_have_count(3)
            yield ana, bo


def headlines(page):
    return page.locator("article.card > .claim")


@IN_BOTH_BROWSERS
def test_a_reply_is_typed_on_while_its_list_changes_and_its_story_leaves(editors, inbox):
    ana, bo = editors
    card(ana, MOON).get_by_role("checkbox").check()
    box = card(ana, WOLVES).get_by_role("textbox")
    type_into(box, "No were released.")
    for _ in " were released.":
        ana.keyboard.press("ArrowLeft")

    add(inbox, *[MOON] * 4, *[CLAIMS["bridge"]] * 9)
    expect(headlines(ana)).to_have_text([GARLIC, WOLVES, MOON, CLAIMS["bridge"]])
    expect(card(ana, MOON)).to_contain_text("5 tips")
    for text in (GARLIC, WOLVES):
        click(card(bo, text), "Dismiss")
        expect(card(bo, text)).to_have_count(0)
    expect(headlines(ana)).to_have_text([WOLVES, MOON, CLAIMS["bridge"]])
    expect(card(ana, WOLVES)).to_contain_text("This story is no longer in this list.")

    ana.keyboard.type(" wolves")
    expect(box).to_have_value("No wolves were released.")
    expect(card(ana, MOON).get_by_role("checkbox")).to_be_checked()
    expect(button(card(ana, WOLVES), "Confirm and reply")).to_have_count(0)
    click(card(ana, WOLVES), "Copy reply")
    expect(ana.locator("#toast")).to_contain_text("no longer has the answer")


def test_a_confirmed_wording_and_one_in_another_language_both_stay(editors):
    ana, _ = editors
    story = card(ana, WOLVES)
    box, language = story.get_by_role("textbox"), story.get_by_label("Language of the reply")
    texts = {"es": "No han soltado lobos en el condado.", "en": "No wolves have been let out here."}
    for code, text in texts.items():
        language.select_option(code)
        expect(box).to_have_value(re.compile("example.org"))
        type_into(box, text)
    click(story, "Confirm and reply")
    expect(story).to_contain_text("Answered, confirmed")
    for code, text in texts.items():
        language.select_option(code)
        expect(box).to_have_value(text)


def test_a_draft_that_was_left_over_from_a_confirmation_is_sent_as_it_is_shown(editors, inbox):
    ana, _ = editors
    story, own = card(ana, WOLVES), "No wolves have been let out here."
    box = story.get_by_role("textbox")
    type_into(box, own)
    story.get_by_label("Language of the reply").select_option("es")
    expect(box).to_have_value(re.compile("example.org"))
    click(story, "Confirm and reply")
    expect(story).to_contain_text("Answered, confirmed")
    theirs = "There are no wolves near the schools, and there never were any."
    answer(inbox, story_of(inbox, WOLVES)["id"], "wolves", text=theirs)
    expect(box).to_have_value(own)
    click(story, "Use this reply from now on")
    expect(ana.locator("#toast")).to_contain_text("It is saved.")
    assert story_of(inbox, WOLVES)["approved_reply"] == own


def test_a_draft_is_on_the_merged_story_after_a_reload(editors, inbox):
    ana, _ = editors
    type_into(card(ana, MOON).get_by_role("textbox"), "It will not.")
    merging.merge(inbox, [story_of(inbox, text)["id"] for text in (GARLIC, MOON)])
    ana.reload()
    expect(card(ana, "4 tips").get_by_role("textbox")).to_have_value("It will not.")


def test_a_colleagues_confirmation_is_named_before_a_draft_replaces_it(editors, inbox):
    ana, bo = editors
    type_into(card(ana, WOLVES).get_by_role("textbox"), "Mine")
    click(card(bo, WOLVES), "Confirm and reply")
    click(card(ana, WOLVES), "Use this reply from now on")
    expect(ana.locator("#toast")).to_contain_text("Bo: confirmed the fact-check")
    assert story_of(inbox, WOLVES)["approved_reply"] is None
    click(card(ana, WOLVES), "Use this reply from now on")
    expect(card(bo, WOLVES).get_by_role("textbox")).to_have_value("Mine")


def test_a_story_that_is_merged_away_keeps_its_draft_and_leads_to_the_other(editors):
    ana, bo = editors
    follow(card(ana, MOON), "1 tip")
    expect(heading(ana, "Its tips")).to_be_visible()
    type_into(ana.get_by_role("textbox"), "It will not.")
    for text in (MOON, GARLIC):
        card(bo, text).get_by_role("checkbox").check()
    click(bo, "Merge ticked")
    click(bo, "Merge")
    expect(ana.get_by_role("alert")).to_have_text("This story has been merged into another")
    expect(ana.get_by_role("textbox")).to_have_value("It will not.")
    expect(ana.get_by_role("textbox")).to_be_focused()
    expect(button(ana, "Confirm and reply")).to_have_count(0)
    click(ana, "Open the merged story")
    expect(ana.locator("article.card").first).to_contain_text("4 tips")
    expect(ana.get_by_role("textbox")).to_have_value("It will not.")
    expect(ana.locator(".reply")).to_contain_text("The fact-check has changed")


def test_a_note_follows_its_story_into_a_merge(editors, inbox):
    ana, _ = editors
    click(card(ana, MOON), "Name and note")
    type_into(ana.get_by_role("textbox", name="Note"), "Ask the observatory")
    merging.merge(inbox, [story_of(inbox, text)["id"] for text in (GARLIC, MOON)])
    click(ana, "Save")
    expect(ana.get_by_role("alert")).to_contain_text("has been merged into another")
    click(ana, "Save")
    expect(card(ana, "4 tips")).to_contain_text("Ask the observatory")


def statuses(inbox):
    return [story_of(inbox, text)["status"] for text in (GARLIC, WOLVES, MOON)]


@IN_BOTH_BROWSERS
def test_a_late_click_or_a_double_one_hits_no_other_story(editors, inbox):
    ana, bo = editors
    target = button(card(ana, WOLVES), "Dismiss")
    target.hover()
    place = target.bounding_box()
    editing.reject(inbox, story_of(inbox, GARLIC)["id"], "garlic")
    expect(card(ana, GARLIC)).to_have_count(0)
    assert target.bounding_box() == pytest.approx(place, abs=1)
    click(card(bo, WOLVES), "Dismiss")
    expect(ana.locator(".gap", has_text=WOLVES)).to_contain_text("Dismissed")
    ana.mouse.click(place["x"] + 9, place["y"] + 9)
    follow(ana, "All (3)")
    assert statuses(inbox) == ["unanswered", "dismissed", "answered"]
    button(card(ana, MOON), "Dismiss").dblclick(delay=150)
    expect(button(card(ana, MOON), "Reopen")).to_be_visible()
    assert statuses(inbox) == ["unanswered", "dismissed", "dismissed"]


def test_a_ticked_tip_that_a_colleague_has_split_off_is_not_erased(editors, inbox):
    for page in editors:
        follow(card(page, GARLIC), "3 tips")
        expect(heading(page, "Its tips")).to_be_visible()
        page.get_by_role("checkbox").first.check()
    ana, bo = editors
    click(bo, "Split ticked tips off")
    expect(ana.get_by_role("checkbox")).to_have_count(2)
    click(ana, "Erase ticked tips")
    click(ana, "Erase")
    expect(ana.get_by_role("alert")).to_contain_text("no longer in this story")
    expect(bo.get_by_role("checkbox")).to_have_count(1)


def test_a_merge_shows_a_colleagues_dismissal_first_and_ends_on_its_story(editors):
    ana, bo = editors
    for text in (GARLIC, MOON):
        card(ana, text).get_by_role("checkbox").check()
    ana.keyboard.press("Tab")
    ana.keyboard.press("Enter")
    expect(heading(ana, "Merge 2 stories?")).to_be_visible()
    click(card(bo, MOON), "Dismiss")
    expect(card(bo, MOON)).to_have_count(0)
    click(ana, "Merge")
    expect(ana.get_by_role("alert")).to_contain_text(f"Dismissed: {MOON}")
    click(ana, "Merge")
    expect(card(ana, "4 tips")).to_be_focused()


def test_the_keyboard_goes_on_with_the_next_story(editors):
    ana, _ = editors
    tab_to(button(card(ana, GARLIC), "Dismiss"))
    ana.keyboard.press("Enter")
    expect(card(ana, WOLVES)).to_be_focused()
    expect(headlines(ana)).to_have_text([WOLVES, MOON])


@IN_BOTH_BROWSERS
def test_a_note_outlasts_an_ended_session_but_not_for_someone_else(editors, inbox):
    ana, _ = editors

    def sign_in_again(name):
        credentials.end_sessions(inbox.file, "Ana")
        expect(heading(ana, "Sign in")).to_be_visible()
        expect(ana.get_by_role("dialog")).to_have_count(0)
        ana.keyboard.type("more of the note")
        expect(ana.get_by_role("alert")).to_contain_text("What you have typed is kept")
        expect(ana.get_by_role("textbox", name="Name")).to_have_value("")
        sign_in(ana, name)
        expect(heading(ana, "The inbox")).to_be_visible()

    type_into(card(ana, WOLVES).get_by_role("textbox"), "Unsent")
    click(card(ana, GARLIC), "Name and note")
    type_into(ana.get_by_label("Note", exact=True), "Ring the clinic")
    sign_in_again("Ana")
    expect(ana.get_by_role("dialog")).to_be_visible()
    ana.keyboard.type(" today")
    click(ana, "Save")
    expect(card(ana, GARLIC)).to_contain_text("Ring the clinic today")
    expect(card(ana, WOLVES).get_by_role("textbox")).to_have_value("Unsent")
    click(card(ana, GARLIC), "Name and note")
    sign_in_again("Bo")
    expect(card(ana, WOLVES).get_by_role("textbox")).not_to_have_value("Unsent")
    expect(ana.get_by_role("dialog")).to_have_count(0)


def test_a_readers_result_is_there_after_signing_in_again(serve, visit, bm25):
    users.add(bm25.personal_data, "Ana", PASSWORD)
    users.add(bm25.personal_data, "Cy", PASSWORD, "reader")
    with serve(bm25.path) as server, visit(f"{server.url}/#posts") as page:
        sign_in(page, "Cy")
        choose(page, "mine.txt", GARLIC)
        click(page, "Look up")
        expect(button(page, "Download the results")).to_be_visible()
        click(page, "Sign out")
        sign_in(page, "Cy")
        follow(page, "Jobs")
        follow(card(page, "mine.txt"), "Open")
        expect(button(page, "Download the results")).to_be_visible()
        # Signing out has taken the file itself out of the browser.
        expect(page.get_by_text("This browser does not have the file")).to_be_visible()
