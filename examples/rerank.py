"""Plug a reranker into BM25, and compare it with PTEX on CheckThat! 2A.

Run `dejacheck fetch checkthat22-2a` first. PTEX needs the `train` extra.
"""

import argparse
import tempfile
from pathlib import Path

from rapidfuzz import fuzz, utils

import dejacheck

RECIPE = """
extends = "bm25"

[reranker]
plugin = "overlap"
depth = 5
"""


class Overlap:
    """Prefers the fact-check whose claim shares most of its words with the post."""

    def rerank(self, post, fact_checks):
        return [
            fuzz.token_set_ratio(post, each.claim, processor=utils.default_process)
            for each in fact_checks
        ]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--others", type=int, help="use only this many fact-checks that answer no post")
arguments = parser.parse_args()

data = dejacheck.load_set("checkthat22-2a", "dev")
answers = set().union(*data.qrels.values())
records = [each for each in data.fact_checks if each.id in answers]
records += [each for each in data.fact_checks if each.id not in answers][: arguments.others]

with tempfile.TemporaryDirectory() as folder:
    recipe = Path(folder, "mine.toml")
    recipe.write_text(RECIPE)
    runs = {}
    systems = {
        "ptex": {"system": "ptex", "encoder": "intfloat/e5-small-v2"},
        "bm25": {"system": "bm25"},
        "mine": {"system": recipe, "plugins": {"overlap": Overlap()}},
    }
    for name, settings in systems.items():
        archive = dejacheck.Archive.create(Path(folder, name), **settings)
        archive.add(records)
        runs[name] = list(archive.match(data.posts))

print(dejacheck.compare(runs, data.qrels))
