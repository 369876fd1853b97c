"""The page's main job, with no mouse."""

from playwright.sync_api import expect

from tests.invented import CLAIMS
from tests.server.page.browsers import IN_BOTH_BROWSERS
from tests.server.page.steps import button, clipboard, heading, paste_into, tab_to

pytestmark = IN_BOTH_BROWSERS


def test_a_post_is_typed_corrected_searched_and_answered(page):
    keys = page.keyboard
    keys.type("Raw garlic cures malarai")
    for key in ("Backspace", "ArrowLeft", "i", "End"):
        keys.press(key)
    keys.type("\nin three days")
    expect(page.locator("#post")).to_have_value("Raw garlic cures malaria\nin three days")
    keys.press("Tab")
    expect(button(page, "Search")).to_be_focused()
    keys.press("Enter")
    expect(heading(page, "Checked before")).to_be_visible()
    tab_to(button(page, "Copy reply"))
    keys.press("Space")
    assert "https://example.org/checks/garlic" in clipboard(page)

    paste_into(page.locator("#post"), CLAIMS["laptop"])
    keys.press("Control+Enter")
    expect(page.locator(".claim").first).to_have_text(CLAIMS["laptop"])
