"""Reading rendered posts: `python -m benchmarks.screenshots`.

It needs fonts for its scripts, such as fonts-noto-core and fonts-wqy-microhei.
"""

import base64
import html
import os
import random
import shutil
import tempfile
import time
from pathlib import Path
from statistics import fmean

from playwright.sync_api import sync_playwright
from rapidfuzz.distance import Levenshtein

from benchmarks import archives, debian, translations
from dejacheck.media.ocr import read_words
from dejacheck.media.pictures import open_picture
from dejacheck.media.tesseract import read_with_tesseract
from tests import drawn
from tests.server.page.browsers import launch

POSTS = 12
STYLES = {
    "light": "background:white;color:#111",
    "dark": "background:#15202b;color:#e7e9ea",
    "over a photo": "background:url(data:image/jpeg;base64,{photo}) center/cover;color:white;"
    "font-weight:bold;text-shadow:0 0 3px black",
}
ENGINES = {
    "Tesseract alone": read_with_tesseract,
    "With the media extra": lambda picture: read_words(picture)[0],
}


def texts():
    claims, news = translations.xclaim(), translations.parallel()
    sources = {
        "Latin": (news, "es"),
        "Vietnamese": (news, "vi"),
        "Devanagari": (claims, "hi"),
        "Persian": (news, "fa"),
        "Urdu": (news, "ur"),
        "Chinese": (news, "zh"),
    }
    for script, (rows, language) in sources.items():
        own = (row.texts.get(language, "") for row in rows if row.part == "test")
        yield script, [text for text in own if 40 < len(text) < 160][:POSTS]


def accuracy(read, written):
    return Levenshtein.normalized_similarity("".join(read.split()), "".join(written.split()))


def main():
    chosen = random.Random(0).sample(debian.photos("test"), POSTS)
    photos = [drawn.saved(open_picture(path, 800), "JPEG") for path in chosen]
    rows, seconds = [], {name: [] for name in ENGINES}
    with tempfile.TemporaryDirectory() as packs, sync_playwright() as playwright:
        for pack in ("eng", "spa", "hin", "fas", "urd", "vie", "chi-sim"):
            shutil.copy(*debian.files_in(f"tesseract-ocr-{pack}", ".traineddata"), packs)
        Path(packs, "configs").mkdir()
        Path(packs, "configs", "tsv").write_text("tessedit_create_tsv 1\n")
        os.environ["TESSDATA_PREFIX"] = packs
        browser = launch(playwright)
        page = browser.new_page(viewport={"width": 390, "height": 300}, device_scale_factor=2)
        for script, posts in texts():
            for label, style in STYLES.items():
                scores = {name: [] for name in ENGINES}
                for text, photo in zip(posts, photos, strict=True):
                    own = style.format(photo=base64.b64encode(photo).decode())
                    own += ";font-size:17px;font-family:sans-serif;padding:16px;height:250px"
                    page.set_content(f'<body dir=auto style="{own}">{html.escape(text)}')
                    picture = open_picture(page.screenshot(type="jpeg", quality=75), 1600)
                    for name, read in ENGINES.items():
                        start = time.perf_counter()
                        scores[name].append(accuracy(read(picture), text))
                        seconds[name].append(time.perf_counter() - start)
                rows.append([f"{script}, {label}", *(f"{fmean(s):.2f}" for s in scores.values())])
    rows.append(["Seconds a picture", *(f"{fmean(each):.1f}" for each in seconds.values())])
    print(archives.markdown(["Characters right", *ENGINES], rows))


if __name__ == "__main__":
    main()
