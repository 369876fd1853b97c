"""A desk's whole loop: tips come, a story is picked, its fact-check arrives, and all are told."""

import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from dejacheck.archive.store.personal.database import DAY
from dejacheck.desk.inbox import editing, tips
from dejacheck.desk.inbox.database import Inbox, preferences
from dejacheck.ingest.feeds import sources
from tests.desk.desk import story_of
from tests.desk.services import Services
from tests.desk.test_likeness import ONE_RUMOUR
from tests.desk.test_stories import FERRY, TIPS
from tests.ingest.test_refresh import review, rss
from tests.server.page.steps import (
    assert_accessible,
    button,
    card,
    choose,
    click,
    clipboard,
    download,
    follow,
    heading,
    type_date,
    type_into,
)


def test_the_whole_loop(visit, serve, own_archive, web, monkeypatch):
    services = Services(web)
    for name, value in services.environment.items():
        monkeypatch.setenv(name, value)
    services.write(7, FERRY.claim)
    web.pages |= {"/feed": rss(f"{web.url}/ferry"), "/ferry": review(FERRY.claim)}
    with (
        serve(own_archive.path, "--allow-private-sources") as server,
        visit(f"{server.url}/#posts?as=tips") as page,
    ):
        choose(page, "tips.csv", TIPS)
        expect(heading(page, "6 tips found")).to_be_visible()
        expect(page.locator("table")).to_contain_text("Ring [phone]")
        click(page, "Add to the inbox")
        follow(page, "See the stories")
        first = page.locator(".card").first
        expect(first).to_contain_text("4 tips")
        assert_accessible(page)
        click(page, "We are checking it")
        follow(page, "Being checked (1)")
        click(page, "Name and note")
        type_into(page.get_by_label("Name", exact=True), "Night ferries")
        click(page, "Save")
        page.reload()
        expect(heading(page, "Night ferries")).to_be_visible()

        page.goto(f"{server.url}/#sources")
        type_into(page.get_by_label("Link", exact=True), f"{web.url}/feed")
        click(page, "Add source")
        expect(first).to_contain_text("1 added")
        assert_accessible(page)
        follow(page, "Inbox")
        follow(page, "Now answerable (1)")
        click(page, "Copy reply")
        assert f"{web.url}/ferry" in clipboard(page) and not services.sent
        assert_accessible(page)
        click(page, "Confirm and reply")
        page.get_by_role("link", name="Answered (2)", exact=True).click()
        follow(page, "4 tips")
        expect(page.locator("main")).to_contain_text("Replied")
        assert [chat for chat, _, _ in services.sent] == [7]

        own_archive.edit(list(own_archive)[-1].id, rating="True")
        expect(first).to_contain_text('changed from "False" to "True"')
        page.get_by_role("checkbox").last.check()
        click(page, "Split ticked tips off")
        expect(first).to_contain_text("1 tip")
        page.get_by_role("checkbox").check()
        click(page, "Erase ticked tips")
        click(page, "Erase")
        expect(heading(page, "The inbox")).to_be_visible()
        follow(page, "Unanswered (2)")
        for box in (0, 1):
            page.get_by_role("checkbox").nth(box).check()
        click(page, "Merge ticked")
        click(page, "Merge")
        expect(first).to_contain_text("2 tips")
        sheet = openpyxl.load_workbook(io.BytesIO(download(page, "Export"))).active
        assert [row[2] for row in sheet.values] == ["count", 3, 2, 1]
        page.get_by_label("Channel").select_option("sms")
        expect(page.locator("main")).to_contain_text("There are none.")


def test_screens_say_at_once_that_there_is_no_verifier(visit, serve, bm25, cli):
    assert "no verifier" in cli("inbox", "list", bm25.path).err
    effects = {
        "inbox": "not answered automatically",
        "scan": "cannot scan",
        "posts": "cannot group",
    }
    with serve(bm25.path) as server, visit(server.url) as page:
        for screen, effect in effects.items():
            page.goto(f"{server.url}/#{screen}")
            expect(page.locator("main .warning")).to_contain_text(effect)
            expect(page.locator("[type=file]")).to_have_count(int(screen == "posts"))
        choose(page, "tips.txt", FERRY.claim)
        expect(page.get_by_role("radio")).to_have_count(2)
        expect(page.get_by_label("See it as groups")).to_have_count(0)


@pytest.fixture
def inbox(own_archive, cli, write):
    cli("inbox", "add", own_archive.path, write("tips.csv", TIPS))
    return Inbox(own_archive)


@pytest.mark.parametrize("locale", ["en-US", "ar", "fr"])
def test_a_phones_first_screen_shows_a_story(visit, serve, inbox, locale):
    phone = {"viewport": {"width": 360, "height": 640}, "locale": locale}
    with serve(inbox.archive.path) as server, visit(f"{server.url}/#inbox", **phone) as page:
        expect(page.locator(".card .claim").first).to_be_in_viewport(ratio=1)
        assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 360]


def test_by_touch_a_story_that_has_left_keeps_its_place(visit, serve, inbox):
    phone = {"viewport": {"width": 380, "height": 740}, "has_touch": True, "is_mobile": True}
    with serve(inbox.archive.path) as server, visit(f"{server.url}/#inbox", **phone) as page:
        place = card(page, "Zebras").bounding_box()
        editing.edit(inbox, story_of(inbox, "Is this true?")["id"], mark="dismissed")
        button(card(page, "Kelby"), "Dismiss").tap()
        expect(page.locator(".gap")).to_have_count(2)
        for _ in range(2):
            page.wait_for_event("response", lambda reply: "inbox/stories?show" in reply.url)
        assert card(page, "Zebras").bounding_box() == pytest.approx(place, abs=1)


def test_the_click_that_leaves_a_date_counts(visit, serve, inbox):
    with serve(inbox.archive.path) as server, visit(f"{server.url}/#inbox") as page:
        expect(card(page, "Kelby")).to_be_visible()
        type_date(page.get_by_label("From", exact=True), "01012024")
        card(page, "Kelby").get_by_role("checkbox").click(delay=100)
        expect(page).to_have_url(re.compile("since=2024-01-01"))
        expect(page.get_by_text("1 story ticked")).to_be_visible()


def test_stories_of_two_lists_are_merged(visit, serve, inbox):
    with serve(inbox.archive.path) as server, visit(f"{server.url}/#inbox") as page:
        card(page, "Zebras").get_by_role("checkbox").check()
        follow(page, "Answered (1)")
        card(page, "garlic").get_by_role("checkbox").check()
        page.reload()
        click(page, "Merge ticked")
        expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_count(2)
        click(page, "Merge")
        follow(page, "All (3)")
        expect(card(page, "2 tips")).to_contain_text("Undo the merge")
        expect(button(page, "Merge ticked")).to_have_count(0)


def test_a_likely_merge_is_offered_refused_and_offered_again_after_an_undo(visit, serve, inbox):
    tips.store(inbox, [tips.Tip(text=text) for text in ONE_RUMOUR])
    with serve(inbox.archive.path) as server, visit(f"{server.url}/#inbox") as page:
        expect(page.locator(".likely a")).to_have_count(2)
        assert set(page.locator(".likely a").all_inner_texts()) == set(ONE_RUMOUR)
        assert_accessible(page)
        offering = page.locator(".card:has(.likely)").first
        link = offering.get_by_role("link", name="1 tip").get_attribute("href")
        click(offering, "Keep apart")
        expect(page.locator(".likely")).to_have_count(0)
        page.goto(f"{server.url}/{link}")
        expect(page.locator(".history")).to_contain_text("kept it apart from a similar story")
        click(page, "Undo")
        click(page, "Merge…")
        click(page, "Merge")
        expect(page.locator("main")).to_contain_text(re.compile("2 tips|Open the merged story"))


def test_days_are_the_browsers_own(visit, serve, inbox):
    """The tip that came at midnight, UTC, on 3 March came on 2 March in Los Angeles."""
    zone = {"timezone_id": "America/Los_Angeles"}
    with serve(inbox.archive.path) as server, visit(f"{server.url}/#inbox", **zone) as page:
        page.get_by_label("Channel").select_option("sms")
        expect(page.locator(".card")).to_have_count(1)
        expect(page.locator(".card")).to_contain_text("Last tip: Mar 2, 2024")
        type_date(page.get_by_label("Until"), "03022024")
        expect(page).to_have_url(re.compile("until=2024-03-02"))
        expect(page.locator(".card")).to_contain_text("La compañía")
        type_date(page.get_by_label("From", exact=True), "03032024")
        expect(page.get_by_role("alert")).to_contain_text("The date range is empty")


def test_nothing_is_erased_before_the_page_has_said_what(visit, serve, inbox):
    with inbox.write() as connection:
        connection.execute(f"UPDATE tips SET stored = stored - {40 * DAY} WHERE channel = 'web'")
    sources.add(inbox.archive, "https://example.org/feed")
    with (
        serve(inbox.archive.path, "--refresh-minutes", "0") as server,
        visit(f"{server.url}/#inbox") as page,
    ):
        for choice, days in (("Cancel", 180), ("Erase and save", 30)):
            click(page, "Settings")
            type_into(page.get_by_label("Days that a tip is kept"), "30")
            page.keyboard.press("Enter")
            expect(page.get_by_role("dialog")).to_contain_text("4 tips are older than that")
            click(page, choice)
            expect(page.get_by_role("dialog")).to_have_count(0)
            assert preferences(inbox)["keep_days"] == days
        page.goto(f"{server.url}/#sources")
        click(page, "Remove")
        expect(page.get_by_role("dialog")).to_contain_text("Its fact-checks stay")
        assert sources.everything(inbox.archive)
        click(page.get_by_role("dialog"), "Remove")
        expect(page.get_by_text("There are no sources.")).to_be_visible()
