"""The page in the desk's language."""

import re

import pytest
from playwright.sync_api import expect

from tests.desk.test_stories import TIPS
from tests.invented import CLAIMS
from tests.server.page.browsers import IN_BOTH_BROWSERS
from tests.server.page.steps import assert_accessible, choose, heading, look_up, type_into
from tests.server.test_catalogues import CODES, catalogue

ES = catalogue("es", "page")


@IN_BOTH_BROWSERS
def test_it_follows_the_browser_and_a_switch_loses_nothing(visit, server):
    with visit(server.url, locale="es-MX") as page:
        look_up(page, CLAIMS["lemon"])
        expect(heading(page, ES["Checked before"])).to_be_visible()
        expect(page.locator("footer")).to_contain_text(
            ES["A language model translated this page, and no speaker has checked it."]
        )
        type_into(page.locator(".reply textarea"), "Mine")
        page.get_by_label(ES["Language of the page"]).select_option("ar")
        expect(page.locator("main")).to_have_css("direction", "rtl")
        expect(page.locator(".claim").first).to_have_css("direction", "ltr")
        expect(page.locator(".reply textarea")).to_have_value("Mine")
        page.reload()
        expect(heading(page, catalogue("ar", "page")["Checked before"])).to_be_visible()


def test_a_language_that_it_lacks_gives_english(visit, server):
    with visit(server.url, locale="sw-KE") as page:
        expect(heading(page, "Has this been checked?")).to_be_visible()


@pytest.mark.parametrize("code", CODES[1:])
def test_every_screen_fits_a_phone(visit, server, code):
    texts = catalogue(code, "page")
    with visit(server.url, locale=code, viewport={"width": 360, "height": 640}) as page:
        server.post("/api/v1/jobs/tips?filename=tips.csv", content=TIPS).raise_for_status()
        for address, sign in {
            f"search?text={CLAIMS['lemon']}": ".reply",
            "inbox?show=all": ".reply",
            "story?id=1": "[type=checkbox]",
            "report": ".bars",
            "archive": ".card",
            "sources": "form",
        }.items():
            page.goto(f"{server.url}/#{address}")
            expect(page.locator(sign).first).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
            assert not re.search(r"\{\w+\}", page.locator("main").inner_text()), address
        expect(heading(page, texts["Sources"])).to_be_visible()


def latin_words(part):
    return set(re.findall("[A-Za-z]{2,}", part.inner_text()))


def test_the_servers_own_sentences_are_translated_too(visit, server):
    """In Arabic, any Latin word that is left must be the user's own."""
    with visit(server.url, locale="ar") as page:
        look_up(page, CLAIMS["lemon"].replace("15", "40"))
        expect(page.locator(".card .warning").first).to_contain_text("40")
        assert not latin_words(page.locator(".answer"))
        assert not latin_words(page.locator(".card .warning").first)
        assert_accessible(page)

        page.goto(f"{server.url}/#posts?as=tips")
        rows = 'text,time\n"a" b,"\n,2024-01-31\nLe café guérit la fièvre,31/02/2024\nb,c,d\n'
        choose(page, "a.csv", rows.encode("cp1252"))
        expect(page.locator("main .warning")).to_have_count(5)
        for warning in page.locator("main .warning").all():
            assert latin_words(warning) <= {"csv", "UTF", "windows"}, warning.inner_text()
        assert_accessible(page)
