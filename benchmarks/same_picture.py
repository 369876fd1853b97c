"""Finding edited copies of pictures: `python -m benchmarks.same_picture [dev]`.

The edits are ImageMagick's and Chromium's. Settings are chosen on the `dev` photos.
"""

import base64
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks import archives, debian
from dejacheck import FactCheck, Media, Post
from dejacheck.media.fingerprints import picture_frames
from dejacheck.media.pictures import open_picture
from dejacheck.records import Frame
from tests.server.page.browsers import launch

UNRELATED, SIZE = 1500, 100_000
EDITS = {
    "Recompressed at quality 20": "-quality 20",
    "Resized to 30%": "-resize 30%",
    "Mirrored": "-flop",
    "Grey": "-colorspace Gray",
    "Cropped to 60% of the area": "-gravity {corner} -crop 77.5%x77.5%+0+0 +repage",
    "Captioned": "-font DejaVu-Sans-Bold -pointsize {letters} -fill yellow -undercolor black "
    "-gravity north -annotate +0+30 UNBELIEVABLE -gravity south -annotate +0+30 SHARE!",
    "With a border": "-bordercolor white -border 15%",
}
CHAT = """<body style="margin:0;font:15px sans-serif;background:#0b141a;color:#e9edef">
<div style="background:#202c33;padding:18px">Family group</div>
<p style="margin:14px;padding:9px;width:50%;background:#202c33;border-radius:8px">Good morning all
<p style="margin:14px 14px 14px 22%;padding:4px;background:#005c4b;border-radius:8px">
<img src="data:image/jpeg;base64,{data}" style="width:100%;border-radius:6px"><br>Seen this? 10:42
<div style="position:fixed;bottom:0;width:100%;background:#202c33;padding:16px">Message</div>"""


def converted(path, options):
    command = ["convert", path, *options.split(), "jpg:-"]
    return subprocess.run(command, capture_output=True, check=True).stdout


def holders(archive, post):
    return {
        match.fact_check.id for match in archive.search(post).matches if match.evidence.pictures
    }


def copies(photos):
    sizes = [Image.open(photo).size for photo in photos]
    for label, options in EDITS.items():
        corners = random.Random(0).choices(["northwest", "southeast", "center"], k=len(photos))
        edited = (
            converted(photo, options.format(corner=corner, letters=max(size) // 14))
            for photo, corner, size in zip(photos, corners, sizes, strict=True)
        )
        yield label, list(edited)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        page = browser.new_page(viewport={"width": 390, "height": 844}, device_scale_factor=2)
        shots = []
        for photo in photos:
            page.set_content(CHAT.format(data=base64.b64encode(photo.read_bytes()).decode()))
            shots.append(page.screenshot(type="jpeg", quality=70))
    yield "Inside a phone's screenshot", shots


def unrelated():
    """The photos, diagrams and screenshots of OpenCV's manual."""
    paths = [p for p in debian.files_in("opencv-doc", ".jpg", ".png") if "html" in p.parts]
    large = (path for path in paths if min(Image.open(path).size) >= 64)
    chosen = sorted(large, key=lambda path: path.suffix)[:UNRELATED]
    return [Media(name=p.name, frames=picture_frames(open_picture(p, 1024))) for p in chosen]


def synthetic(count):
    generator = np.random.default_rng(0)
    for _ in range(count):
        vector = base64.b64encode(generator.bytes(384)).decode()
        yield Media(name="-", frames=(Frame(generator.bytes(32).hex(), 0, "photo", vector),))


def main(part="test"):
    originals = debian.photos(part)
    with tempfile.TemporaryDirectory() as scratch:
        photos = [Path(scratch, f"{n}.jpg") for n in range(len(originals))]
        for photo, original in zip(photos, originals, strict=True):
            photo.write_bytes(converted(original, "-auto-orient -thumbnail 1280x1280> -quality 90"))
        records = [FactCheck(id=p.stem, claim=f"Photo {p.stem}", media=[p]) for p in photos]
        archive, others = archives.build("pictures", records, "default"), unrelated()
        wrong = sum(r.status != "no_text" for r in archive.match(Post(media=m) for m in others))
        print(f"Unrelated pictures with `match` or `possible`: {wrong} of {len(others):,}")
        held = enumerate([*others, *synthetic(SIZE - len(others) - len(photos))])
        archive.add(FactCheck(id=f"o{n}", claim=f"Claim {n % 50}", media=[m]) for n, m in held)
        rows, mistaken = [], 0
        for label, edited in copies(photos):
            missed, times = [], []
            for photo, original, data in zip(photos, originals, edited, strict=True):
                start = time.perf_counter()
                found = holders(archive, Post(image=data))
                times.append(1000 * (time.perf_counter() - start))
                for other in found - {photo.stem}:
                    mistaken += 1
                    print(
                        label, original.name, "also found", other, archive.get(other).media[0].name
                    )
                missed += [original.as_posix()[-50:]] * (photo.stem not in found)
            rows.append(
                [label, len(photos) - len(missed), *np.percentile(times, [50, 95]).astype(int)]
            )
            print(label, "missed:", *missed, flush=True)
    print(archives.markdown([f"{len(photos)} photos", "Found", "Median ms", "p95 ms"], rows))
    print(f"Other pictures that the {len(rows) * len(photos):,} copies found: {mistaken}")


if __name__ == "__main__":
    main(*sys.argv[1:])
