"""Small invented files, under the names that the pages use."""

import csv
import shutil
from functools import cache

import openpyxl

from tests import drawn, invented
from tests.docs.pages import ROOT

EXAMPLES = ROOT / "examples"
SPOKEN = invented.CLAIMS["garlic"]
PAGE = """<script type="application/ld+json">{"@type": "ClaimReview", "url": "https://example.org/w",
"claimReviewed": "Wolves were released near schools.", "reviewRating": {"alternateName": "False"}}
</script>"""


def _example(name):
    return lambda path: shutil.copy(EXAMPLES / name, path)


def _text(text):
    return lambda path: path.write_text(text, encoding="utf-8")


def _workbook(name):
    def write(path):
        book = openpyxl.Workbook()
        for row in csv.reader((EXAMPLES / name).read_text(encoding="utf-8").splitlines()):
            book.active.append(row)
        book.save(path)

    return write


def _saved_pages(path):
    path.mkdir()
    (path / "wolves.html").write_text(PAGE)


@cache
def _samples():
    return drawn.voice()(SPOKEN)


def _speech(path):
    drawn.recording(path, (), _samples())


# Enough for `train`, and none about a town or the library in examples/tips.csv.
_LABELLED = [pair for pair in invented.labelled() if "library" not in pair[0].claim][-24:]
TRAINING_FACT_CHECKS = [record for record, _ in _LABELLED]
_POSTS = "id,text\n" + "".join(f'p-{record.id},"{post}"\n' for record, post in _LABELLED)
_PAIRS = "post_id,fact_check_id\n" + "".join(f"p-{r.id},{r.id}\n" for r, _ in _LABELLED)

WRITERS = {
    "examples": lambda path: shutil.copytree(EXAMPLES, path),
    "fact-checks.csv": _example("fact-checks.csv"),
    "fact-checks.xlsx": _workbook("fact-checks.csv"),
    "saved-pages": _saved_pages,
    "tips.csv": _example("tips.csv"),
    "tips.xlsx": _workbook("tips.csv"),
    "posts.csv": _text(_POSTS),
    "pairs.csv": _text(_PAIRS),
    "queries.tsv": _text(f"q1\t{SPOKEN}\nq2\t{invented.CLAIMS['lemon']}\n"),
    "test.qrels": _text("q1 0 fc-11 1\nq2 0 fc-12 1\n"),
    "captions.txt": _text(f"Good evening to you all.\n{SPOKEN}\n"),
    "debate.vtt": _text(f"WEBVTT\n\n00:00:01.000 --> 00:00:05.000\n{SPOKEN}\n"),
    "screenshot.png": lambda path: drawn.phone(["Raw garlic cures malaria."]).save(path),
    "photo.jpg": lambda path: drawn.scene(1).save(path),
    "voice-note.opus": _speech,
    "speech.m4a": _speech,
}


def write_files_for(code, folder, archive):
    """Those that the code names. A page that does not make its archive gets a copy of `archive`."""
    for name, write in WRITERS.items():
        if name in code:
            write(folder / name)
    for name in ("my-archive", "/srv/archive"):
        first_use = next((line for line in code.splitlines() if name in line), None)
        if first_use and "dejacheck add" not in first_use and "Archive.create" not in first_use:
            target = folder / name.lstrip("/")
            target.parent.mkdir(exist_ok=True)
            archive.backup(target)
