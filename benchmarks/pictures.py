"""The docs' pictures of the page, with invented content: `python -m benchmarks.pictures`."""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from dejacheck import Archive
from dejacheck.archive import demo
from tests.conftest import serving
from tests.desk.test_stories import TIPS
from tests.server.page.browsers import launch
from tests.server.page.steps import choose, click, follow, look_up

DOCS = Path(__file__).parents[1] / "docs"
TABLE = """Statement,Verdict,Published,Link
Eating raw garlic cures malaria.,False,25/03/2024,https://example.org/garlic
Wolves were released near the schools of Darrow.,False,02/04/2024,https://example.org/wolves
"""


def take(page, name):
    page.screenshot(path=DOCS / f"{name}.png", full_page=True)


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        Archive.create(folder).add(demo.fact_checks())
        browser = launch(playwright)
        page = browser.new_page(viewport={"width": 1100, "height": 600})
        with serving(folder) as server:
            page.goto(server.url)
            look_up(page, demo.POSTS[0])
            take(page, "page")
            page.goto(f"{server.url}/#import")
            choose(page, "checks.csv", TABLE)
            page.wait_for_selector("table")
            take(page, "import")
            page.goto(f"{server.url}/#posts?as=tips")
            choose(page, "tips.csv", TIPS)
            click(page, "Add to the inbox")
            follow(page, "See the stories")
            page.wait_for_selector(".card")
            take(page, "inbox")


if __name__ == "__main__":
    main()
