"""The two sets that have each text in several languages: `xclaim` and `parallel`.

A row goes to one split with all its languages, and with the rows that say the same.
"""

import gzip
import json
from dataclasses import dataclass
from functools import cache

from benchmarks import datasets
from dejacheck import FactCheck, Post
from dejacheck.research.evaluation import twins
from dejacheck.text.language import LATIN, main_script

XCLAIM_LANGUAGES = ("hi", "bn", "pa", "ta", "te")
UNCOVERED_LANGUAGES = (
    "es", "fa", "fil", "it", "ja", "ko", "my", "ru", "si", "sw", "tr", "uk", "ur", "vi", "zh", "pl",
)  # fmt: skip
"""Those of `parallel` that no other set has, and the one that training leaves out."""
_SHARES = {"test": 3, "dev": 1, "train": 2, "tune": 14}


@dataclass(frozen=True)
class Row:
    """One text by language. `copies` holds the ids of the rows with that text, its own too."""

    id: str
    texts: dict[str, str]
    part: str
    copies: frozenset[str]

    @property
    def stored_in(self) -> str:
        """Its language in a mixed archive, where a post's rivals include some in its own."""
        return sorted(self.texts)[int(twins.digest(f"mixed {self.id}"), 16) % len(self.texts)]

    def post(self, language: str) -> Post:
        return Post(self.texts[language], id=f"{self.id}-{language}", extra={"language": language})

    def fact_check(self, language: str) -> FactCheck:
        return FactCheck(id=self.id, claim=self.texts[language])


def _lines(path: str) -> list[dict[str, str]]:
    with gzip.open(datasets.data_folder() / path, "rt", encoding="utf-8") as stream:
        return list(map(json.loads, stream))


@cache
def xclaim() -> list[Row]:
    """The posts whose original is in Latin letters. A few are in other scripts, and left out."""
    lines = [x for x in _lines("xclaim/posts.jsonl.gz") if main_script(x["en"]) == LATIN]
    ids, english = [line.pop("id") for line in lines], [line["en"] for line in lines]
    parts = twins.parts_of(ids, twins.nearly_equal(english, english, twins.ALIKE), _SHARES)
    copies = [{id} for id in ids]
    for one, other in twins.nearly_equal(english, english, twins.SAME):
        copies[one].add(ids[other])
    return list(map(Row, ids, lines, parts, map(frozenset, copies)))


@cache
def parallel() -> list[Row]:
    """News sentences, split by the article that they come from."""
    rows = []
    for number, line in enumerate(_lines("parallel/sentences.jsonl.gz")):
        part = twins.part_of(line.pop("document"), _SHARES)
        rows.append(Row(f"p{number}", line, part, frozenset([f"p{number}"])))
    return rows
