import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from dejacheck import Archive, FactCheck
from tests.invented import CLAIMS
from tests.search.test_pictures import screenshot

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def page(browser, server):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, errors, requests = context.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(server.url)
    expect(page.locator("#post")).to_be_focused()
    yield page
    assert not errors
    assert all(url.startswith((server.url, "blob:", "data:")) for url in requests)
    context.close()


def look_up(page, text):
    page.locator("#post").fill(text)
    with page.expect_response("**/search"):
        page.keyboard.press("Control+Enter")
    expect(page.locator(".answer")).to_be_visible()


def click(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def clipboard(page):
    expect(page.locator("#toast")).to_contain_text("copied")
    return page.evaluate("navigator.clipboard.readText()")


def upload(page, section, name, text, button):
    page.get_by_role("link", name=section).click()
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.locator(f"form:has(button:text-is('{button}')) [type=file]").set_input_files(file)
    click(page, button)


def test_the_answer_its_evidence_and_a_link_to_share(page):
    look_up(page, "Hot lemon water every 15 minutes kills the flu")
    expect(page.get_by_role("heading", name="Checked before", exact=True)).to_be_visible()
    expect(page.locator(".claim mark", has_text="lemon")).to_be_visible()
    click(page, "Copy link")
    other = page.context.new_page()
    other.goto(clipboard(page))
    expect(other.locator(".claim").first).to_have_text(CLAIMS["lemon"])


def test_a_reply_from_an_edited_template(page):
    look_up(page, CLAIMS["vacina"])
    click(page, "Edit template")
    page.locator("#template-dialog textarea").fill("É {rating}: {url}")
    page.locator("#template-dialog").get_by_role("button", name="Save").click()
    expect(page.locator("#toast")).to_contain_text("saved")
    click(page, "Copy reply")
    assert clipboard(page) == "É Falso: https://example.org/checks/vacina"


def test_not_found_says_what_was_searched(page):
    look_up(page, "A minha avó fez um bolo de chocolate ontem à tarde")
    expect(page.locator(".answer")).to_contain_text(
        "1 of them in Portuguese. The last import was on"
    )


def test_disputed_ratings_our_own_first_and_text_as_text(page, server):
    claim = "The harbour <img src=x onerror=alert(1)> will be drained in spring"
    theirs = FactCheck(id="theirs", claim=claim, rating="True")
    Archive(server.folder).add(
        [
            theirs,
            FactCheck(
                id="ours",
                claim=claim,
                rating="False",
                publisher="Our Desk",
                url="javascript:alert(1)",
            ),
        ]
    )
    look_up(page, claim)
    card = page.locator(".card").first
    expect(card.locator(".rating")).to_have_text(["False", "True"])
    expect(card.get_by_role("button", name="Copy reply")).to_be_disabled()
    expect(card.locator(".claim").first).to_have_text(claim)
    assert card.locator("img, a").count() == 0


def test_feedback_and_undo(page):
    look_up(page, CLAIMS["wolves"])
    click(page, "Not the same")
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()
    click(page, "Undo")
    expect(page.get_by_role("heading", name="Checked before", exact=True)).to_be_visible()


def test_a_screenshot(page):
    page.locator("#image").set_input_files(
        {"name": "a.png", "mimeType": "image/png", "buffer": screenshot(CLAIMS["garlic"])}
    )
    expect(page.locator(".claim").first).to_have_text(CLAIMS["garlic"])


def test_right_to_left_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    look_up(page, CLAIMS["arabic"])
    expect(page.locator(".claim").first).to_have_css("direction", "rtl")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_files_of_posts_and_transcripts(page):
    tips = "\n".join([CLAIMS["garlic"], *["All swimming pools will close next month"] * 2])
    upload(page, "Many posts", "tips.txt", tips, "Look up")
    expect(page.get_by_role("heading", name="3 posts, 2 distinct")).to_be_visible()
    with page.expect_download() as download:
        click(page, "Download the results")
    assert download.value.path().read_bytes().startswith(b"PK")
    upload(page, "What to check", "tips.txt", tips, "Group by claim")
    expect(page.locator("#view-cluster .claim")).to_have_text(
        ["All swimming pools will close next month"]
    )
    upload(page, "Transcript", "talk.txt", f"ANA: {CLAIMS['pension']}", "Scan")
    expect(page.locator("#view-scan .card")).to_contain_text("ANA · line 1")
    upload(page, "Many posts", "tips.pdf", tips, "Look up")
    expect(page.get_by_role("alert")).to_contain_text("filename")


def test_adding_correcting_and_removing(page, server):
    page.get_by_role("link", name="Archive").click()
    page.get_by_text("Add fact-checks from a file").click()
    upload(page, "Archive", "new.csv", "claim\nOwls are drones\n", "Import")
    expect(page.get_by_text("1 added")).to_be_visible()
    page.get_by_placeholder("Find by words").fill("kettles")
    dialog = page.locator("#record-dialog")
    for action, field, value in (
        ("Add a fact-check", "Claim", "Kettles spy on us"),
        ("Correct", "Rating", "Absurd"),
    ):
        click(page, action)
        dialog.get_by_label(field).fill(value)
        dialog.get_by_role("button", name="Save").click()
        expect(page.locator("#list-out .card")).to_have_count(1)
        expect(page.locator("#list-out .card")).to_contain_text(value)
    page.on("dialog", lambda question: question.accept())
    click(page, "Remove")
    expect(page.get_by_text("No fact-check has all of these words.")).to_be_visible()


def test_the_api_docs(page, server):
    page.goto(f"{server.url}/docs")
    expect(page.get_by_text("POST /api/v1/search")).to_be_visible()


def test_a_read_token_gets_a_page_with_no_write_buttons(browser, serve, bm25):
    with serve(bm25.path, "--read-token", "r" * 16) as server, browser.new_page() as page:
        page.goto(f"{server.url}/#search?text=garlic")
        page.get_by_label("Token", exact=True).fill("r" * 16)
        page.keyboard.press("Enter")
        expect(page.locator(".claim")).to_have_text(CLAIMS["garlic"])
        expect(page.get_by_role("button", name="Same claim")).to_have_count(0)
