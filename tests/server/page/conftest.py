from contextlib import contextmanager

import pytest
from playwright.sync_api import Locator, Page, expect, sync_playwright

from tests.server.page.browsers import CLIPBOARD, launch

expect.set_options(timeout=60_000)


@pytest.fixture(autouse=True)
def only_real_keys(monkeypatch):
    """`fill` presses no key, so it would pass on a field that nobody can type into."""
    for owner in (Locator, Page):
        monkeypatch.delattr(owner, "fill")


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright, request):
    """Chromium, unless the test is marked `IN_BOTH_BROWSERS`."""
    with launch(playwright, getattr(request, "param", "chromium")) as launched:
        yield launched


@pytest.fixture(scope="module")
def server(archive, serve, browser, tmp_path_factory):
    """Each browser starts from the same archive."""
    copy = archive.backup(tmp_path_factory.mktemp("served") / "archive")
    with serve(copy.path, "--newsroom", "Our Desk") as client:
        yield client


@pytest.fixture
def visit(browser):
    """Opens a link. The page must then throw no error, and ask no other site for anything."""

    @contextmanager
    def opened(url, **options):
        usual = {"permissions": CLIPBOARD[browser.browser_type.name], "locale": "en-US"}
        with browser.new_context(**usual | options) as context:
            page, errors, requests = context.new_page(), [], []
            page.on("pageerror", lambda error: errors.append(error))
            page.on("request", lambda request: requests.append(request.url))
            page.goto(url)
            yield page
            assert not errors
            site = "/".join(url.split("/")[:3])
            assert all(each.startswith((site, "blob:", "data:")) for each in requests)

    return opened


@pytest.fixture
def page(visit, server):
    with visit(server.url) as page:
        expect(page.locator("#post")).to_be_focused()
        yield page
