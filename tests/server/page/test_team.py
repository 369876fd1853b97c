"""A desk of several people: accounts, shared stories, words to senders, and the report."""

import io

import openpyxl
import pytest
from playwright.sync_api import expect

from dejacheck.desk.inbox import editing
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.team import users
from tests.desk.desk import GARLIC, WOLVES, story_of, work
from tests.desk.services import Services
from tests.server.page.steps import (
    assert_accessible,
    button,
    card,
    click,
    clipboard,
    download,
    follow,
    go_back,
    heading,
    type_date,
    type_into,
)
from tests.server.page.test_replying import sent

PASSWORD = "a long password"


def sign_in(page, name, password=PASSWORD):
    type_into(page.locator("main").get_by_label("Name", exact=True), name)
    type_into(page.get_by_label("Password", exact=True), password)
    page.keyboard.press("Enter")


def add_person(page, name):
    click(page, "Add a person")
    type_into(page.get_by_label("Name", exact=True), name)
    type_into(page.get_by_label("Password"), PASSWORD)
    page.keyboard.press("Enter")
    expect(card(page, name)).to_be_visible()


def test_a_team_is_made_on_the_page(serve, visit, bm25):
    with serve(bm25.path) as server, visit(server.url) as ana, visit(server.url) as bo:
        follow(ana, "Team")
        for name in ("Ana", "Bo"):
            add_person(ana, name)
        assert_accessible(ana)
        expect(heading(bo, "Sign in")).to_be_visible()
        sign_in(bo, "Bo", "not the password")
        expect(bo.get_by_role("alert").last).to_contain_text("The name or the password is wrong")
        assert_accessible(bo)
        sign_in(bo, "bo")
        bo.get_by_role("link", name="Bo", exact=True).click()
        second_tab = bo.context.new_page()
        second_tab.goto(f"{server.url}/#inbox")
        expect(heading(second_tab, "No tips yet")).to_be_visible()
        second_tab.close()
        click(bo, "Change your password")
        type_into(bo.get_by_label("Present password"), PASSWORD)
        type_into(bo.get_by_label("New password"), "only Bo knows")
        bo.keyboard.press("Enter")
        expect(heading(bo, "Sign in")).to_be_visible()
        sign_in(bo, "Bo", "only Bo knows")
        expect(heading(bo, "The team")).to_be_visible()
        ana.reload()
        button(card(ana, "Bo"), "Sign out everywhere").click()
        expect(heading(bo, "Sign in")).to_be_visible()

        click(ana, "Add a token")
        type_into(ana.get_by_label("Name", exact=True), "dashboard")
        ana.keyboard.press("Enter")
        click(ana, "Copy the token")
        headers = {"Authorization": f"Bearer {clipboard(ana)}"}
        assert server.get("/metrics", headers=headers).status_code == 200
        session = {"Authorization": f"Bearer {ana.evaluate('localStorage.session')}"}
        click(ana, "Sign out")
        expect(heading(ana, "Sign in")).to_be_visible()
        assert server.get("/metrics", headers=session).status_code == 401


@pytest.fixture
def services(web, monkeypatch, own_archive):
    own_archive.edit("garlic", rating="False")
    found = Services(web)
    for name, value in found.environment.items():
        monkeypatch.setenv(name, value)
    for chat, text in enumerate((GARLIC, WOLVES)):
        found.write(chat, text)
    work(Inbox(own_archive))
    found.press(found.to(1)[-1], 1)
    return found


@pytest.fixture
def desk(services, serve, visit, own_archive):
    for name in ("Ana", "Bo"):
        users.add(own_archive.personal_data, name, PASSWORD)
    with serve(own_archive.path) as server, visit(f"{server.url}/#inbox?show=answered") as page:
        sign_in(page, "Ana")
        yield page


def test_a_story_is_assigned_tagged_found_and_put_back(desk, own_archive):
    inbox = Inbox(own_archive, "Bo")
    expect(card(desk, WOLVES)).to_contain_text("1 sender chose none of the claims")
    button(card(desk, GARLIC), "Assign and tag").click()
    editing.edit(inbox, story_of(inbox, GARLIC)["id"], assignee="Bo", add_tags=["health"])
    desk.get_by_role("dialog").get_by_label("Assigned to").select_option("Ana")
    type_into(desk.get_by_label("Tags, with commas"), "Food, #cures")
    desk.keyboard.press("Enter")
    expect(desk.get_by_role("alert")).to_contain_text("Assigned to: Bo")
    click(desk, "Save")
    expect(card(desk, GARLIC)).to_contain_text("Assigned to Ana#cures#food#health")
    type_into(desk.get_by_role("searchbox"), "MALARIA")
    desk.keyboard.press("Enter")
    expect(desk.get_by_role("link", name="All (1)")).to_be_visible()
    assert_accessible(desk)
    follow(desk, "1 tip")
    entries = desk.locator(".history li")
    expect(entries.last).to_contain_text("Bo assigned it to Bo")
    assert_accessible(desk)
    button(entries.last, "Undo").click()
    expect(desk.locator("#toast")).to_contain_text("undo the later change first")
    button(entries.first, "Undo").click()
    expect(desk.get_by_role("link", name="Assigned to Bo")).to_be_visible()


def test_a_saved_reply_and_a_correction_reach_their_senders(desk, services, own_archive):
    click(desk, "What the bots say")
    click(desk, "Add a saved reply")
    type_into(desk.get_by_label("Name", exact=True), "Is it satire?")
    type_into(desk.get_by_label("Text", exact=True), "This is satire.")
    click(desk, "Save")
    expect(card(desk, "This is satire.")).to_be_visible()
    assert_accessible(desk)
    go_back(desk)
    button(card(desk, WOLVES), "Write to senders").click()
    desk.get_by_label("Message").select_option("Is it satire?")
    expect(desk.get_by_role("dialog")).to_contain_text("This is satire.")
    click(desk, "Send")
    assert sent(services, 1) == [(1, "This is satire.")]
    button(card(desk, GARLIC), "Confirm and reply").click()
    sent(services, 2)
    own_archive.edit("garlic", rating="Misleading")
    desk.reload()
    click(desk, "Send a correction…")
    type_into(desk.get_by_role("textbox", name="Correction"), "We were wrong.")
    assert_accessible(desk)
    click(desk, "Send")
    assert sent(services, 3)[2] == (0, "We were wrong.")
    expect(button(desk, "Send a correction…")).to_have_count(0)
    button(card(desk, WOLVES), "Write to senders").click()
    type_into(desk.get_by_label("Your words"), "Where did you see it?")
    click(desk, "Send")
    assert sent(services, 4)[3] == (1, "Where did you see it?")


@pytest.mark.parametrize("width", [1200, 360])
def test_the_report_is_shown_and_downloaded(services, serve, visit, own_archive, width):
    answer(inbox := Inbox(own_archive), story_of(inbox, GARLIC)["id"], "garlic")
    work(inbox)
    window = {"width": width, "height": 800}
    with serve(own_archive.path) as server, visit(server.url, viewport=window) as page:
        follow(page, "Report")
        expect(page.locator(".figures")).to_contain_text("2 tips50% answered")
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        book = openpyxl.load_workbook(io.BytesIO(download(page, "Download the spreadsheet")))
        assert dict(book["Summary"].values)["Tips"] == 2
        type_date(page.get_by_label("Until"), "01012001")
        expect(page.locator("main")).to_contain_text("No tips came in this period")
        with page.expect_download() as started:
            click(page, "Download as a page")
        assert started.value.suggested_filename == "report-2001-01-01-to-2001-01-01.html"


def test_a_colleagues_rejection_is_shown_before_it_is_overruled(desk, services, own_archive):
    inbox = Inbox(own_archive, "Bo")
    click(card(desk, GARLIC), "Choose its fact-check")
    desk.get_by_role("radio").first.check()
    type_into(desk.get_by_role("dialog").get_by_label("Reply", exact=True), "It is false.")
    editing.reject(inbox, story_of(inbox, GARLIC)["id"], "garlic")
    click(desk.get_by_role("dialog"), "Confirm and reply")
    expect(desk.get_by_role("alert")).to_contain_text("Bo: rejected the fact-check")
    assert not story_of(inbox, GARLIC)["confirmed"]
    click(desk.get_by_role("dialog"), "Confirm and reply")
    assert sent(services, 1) == [(0, "It is false.")]


def test_a_reply_that_is_left_as_it_is_goes_out_in_each_senders_language(desk, services):
    services.write(7, "Comer ajo crudo cura la malaria en tres días")
    expect(card(desk, GARLIC)).to_contain_text("Left as it is")
    button(card(desk, GARLIC), "Confirm and reply").click()
    assert ["veredicto" in text for _, text in sorted(sent(services, 2))] == [False, True]
