"""What a user does on the page. Text goes in by real keys, which a handler could cancel."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

MOST_TABS = 200
COMES_BEFORE = 2  # The DOM's DOCUMENT_POSITION_PRECEDING.


def tab_to(control):
    """Move the focus there with the Tab key alone, and never out of the page."""
    expect(control).to_be_visible()
    for _ in range(MOST_TABS):
        place = control.evaluate("node => document.activeElement.compareDocumentPosition(node)")
        if not place:
            return
        control.page.keyboard.press("Shift+Tab" if place & COMES_BEFORE else "Tab")
    raise AssertionError("the Tab key never reaches it")


def type_date(control, month_day_year):
    """Digit by digit, as in the United States."""
    control.focus()  # Shift+Tab would lead to its year.
    control.page.keyboard.type(month_day_year, delay=50)


def type_into(control, text):
    """In place of what it holds."""
    tab_to(control)
    control.page.keyboard.press("ControlOrMeta+a")
    control.page.keyboard.press("Backspace")
    control.page.keyboard.type(text)
    expect(control).to_have_value(text)


def paste_into(control, text):
    tab_to(control)
    control.page.keyboard.press("ControlOrMeta+a")
    paste(control.page, text=text)
    expect(control).to_have_value(text)


def paste(page, *, text="", picture=b""):
    """Through the clipboard, to wherever the focus is."""
    page.evaluate(
        """([text, bytes]) => {
          const type = text ? "text/plain" : "image/png";
          const blob = new Blob([text || new Uint8Array(bytes)], { type });
          return navigator.clipboard.write([new ClipboardItem({ [type]: blob })]);
        }""",
        [text, list(picture)],
    )
    page.keyboard.press("ControlOrMeta+v")


def look_up(page, text):
    type_into(page.locator("#post"), text)
    with page.expect_response("**/search"):
        page.keyboard.press("Control+Enter")
    expect(page.locator(".answer")).to_be_visible()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def click(page, name):
    button(page, name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def go_back(page):
    """In Firefox, Playwright's own waits for a page to load, and none does."""
    page.evaluate(
        "new Promise(done => (addEventListener('popstate', () => done()), history.back()))"
    )


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def clipboard(page):
    expect(page.locator("#toast")).to_contain_text("copied")
    return page.evaluate("navigator.clipboard.readText()")


def choose(page, name, content):
    content = content if isinstance(content, bytes) else content.encode()
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})


def card(page, text):
    return page.locator("article.card", has_text=text)


def assert_accessible(page):
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        found = Axe().run(page)
        assert not found.violations_count, found.generate_report()


def drop(page, *, text="", name="", content=b""):
    """Drop a text or a file, outside every field."""
    page.evaluate(
        """([text, name, bytes]) => {
          const dataTransfer = new DataTransfer();
          if (text) dataTransfer.setData("text/plain", text);
          if (name) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
          const event = new DragEvent("drop", { bubbles: true, cancelable: true, dataTransfer });
          document.querySelector("footer").dispatchEvent(event);
        }""",
        [text, name, list(content)],
    )


def download(page, name):
    with page.expect_download() as started:
        click(page, name)
    return started.value.path().read_bytes()
