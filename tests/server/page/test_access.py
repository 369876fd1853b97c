import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.invented import CLAIMS
from tests.search.test_pictures import screenshot
from tests.server.page.steps import choose, click, follow, look_up


def screens(page):
    """Goes through the page, and stops at each thing that it can show."""
    look_up(page, CLAIMS["arabic"])
    expect(page.locator(".claim").first).to_have_css("direction", "rtl")
    yield
    click(page, "Edit template")
    expect(page.get_by_role("dialog")).to_be_visible()
    yield
    click(page, "Cancel")
    look_up(page, CLAIMS["lemon"].replace("15", "40"))
    choose(page, "a.png", screenshot("Share this now"))
    expect(page.get_by_label("Words in the picture")).to_be_visible()
    page.get_by_text("Filters", exact=True).click()
    yield
    follow(page, "File of tips")
    choose(page, "tips.csv", f"text\n{CLAIMS['garlic']}\nThe moon is for sale by auction")
    expect(page.locator("table")).to_be_visible()
    yield
    for action, sign in (
        ("Look up", "Download the results"),
        ("See it as groups", "Show the posts"),
        ("Keep it in the inbox", "2 tips found"),
        ("Add to the inbox", "See the stories"),
    ):
        click(page, action)
        expect(page.get_by_text(sign)).to_be_visible()
        yield
    follow(page, "See the stories")
    page.get_by_role("checkbox").first.check()
    yield
    for section, sign in (("Transcript", "form"), ("Jobs", ".card"), ("Archive", ".card")):
        follow(page, section)
        expect(page.locator(sign).first).to_be_visible()
        yield
    click(page, "Correct")
    expect(page.get_by_role("dialog")).to_be_visible()
    yield
    click(page, "Cancel")
    follow(page, "Import")
    choose(page, "checks.csv", "claim,url,date\nOwls are drones,https://example.org/owls,never")
    expect(page.locator(".warning")).to_be_visible()
    yield


@pytest.mark.parametrize(("theme", "width"), [("light", 1200), ("dark", 360)])
def test_every_screen_passes_axe_and_fits_its_window(visit, server, theme, width):
    window = {"width": width, "height": 800}
    with visit(server.url, color_scheme=theme, viewport=window) as page:
        for _ in screens(page):
            found = Axe().run(page)
            assert not found.violations_count, f"{page.url}\n{found.generate_report()}"
            assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
