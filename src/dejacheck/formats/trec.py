"""TREC runs and qrels, and files of pairs that serve as qrels."""

import math
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from dejacheck.errors import InputError
from dejacheck.formats import files, json_items, tables
from dejacheck.formats.columns import Columns
from dejacheck.formats.files import OnProblem
from dejacheck.records import Problem, Result

Run = dict[str, list[str]]
"""Each post's fact-check ids, best first."""
Qrels = dict[str, set[str]]
"""Each judged post's relevant fact-check ids."""

_PAIR_COLUMNS = {
    "post": "post_id iclaim_id tweet_id query_id qid post",
    "fact_check": "fact_check_id vclaim_id claim_id doc_id corpus_id fact_check",
    "relevance": "relevance rel score label",
}


def _split(path: Path) -> Iterator[tuple[str, list[str]]]:
    for number, line in enumerate(tables.split_lines(files.read_text(path)), 1):
        if line.strip() and not line.startswith("#"):
            splits = (line.strip().split(mark) for mark in ("\t", None, ",", ";"))
            cells = next((found for found in splits if len(found) > 3), [])
            yield f"{path}, line {number}", [cell.strip().strip('"') for cell in cells]


def _id_lists(path: Path) -> Run:
    """A SemEval submission or gold file: an object of lists of ids."""
    try:
        data = json_items.loads(files.read_text(path))
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error})") from None
    if (
        not isinstance(data, dict)
        or not data
        or not all(isinstance(v, list) for v in data.values())
    ):
        raise InputError(f'{path} must have the form {{"post id": [fact-check ids]}}')
    return {post: list(dict.fromkeys(map(str, ids))) for post, ids in data.items()}


def read_run(path: str | os.PathLike[str], *, on_problem: OnProblem = files.refuse) -> Run:
    """Like the official scorer, this ignores ranks and sorts by score, then id, both descending."""
    if files.suffix_of(Path(path)) == ".json":
        return _id_lists(Path(path))
    scores: dict[str, dict[str, float]] = {}
    for place, cells in _split(Path(path)):
        try:
            score = float(cells[4]) if len(cells) == 6 else math.nan
        except ValueError:
            score = math.nan
        if math.isnan(score):
            on_problem(Problem(place, "not `qid Q0 docid rank score tag`"))
        else:
            found = scores.setdefault(cells[0], {})
            found[cells[2]] = max(score, found.get(cells[2], score))
    if not scores:
        raise InputError(f"{path} is not a run: its rows must be `qid Q0 docid rank score tag`")
    return {
        post: sorted(found, key=lambda id: (found[id], id), reverse=True)
        for post, found in scores.items()
    }


def read_pairs(path: Path, on_problem: OnProblem) -> Iterator[tuple[str, str, str, bool]]:
    """Each judgement's place, post id, fact-check id, and whether it is relevant."""
    if files.suffix_of(path) == ".json":
        for post, ids in _id_lists(path).items():
            yield from ((f"{path}, post {post}", post, id, True) for id in ids)
        return
    columns = Columns(_PAIR_COLUMNS, {"post"}, {})

    def score(names: list[str]) -> int:
        return columns.score(names) * ("fact_check" in columns.mapping(names))

    if rows := tables.read_table(path, score, None, on_problem):
        named = (
            (place, {k: row[c] for k, c in columns.mapping(row).items()}) for place, row in rows
        )
        found: Iterable[tuple[str, list[str]]] = (
            (place, [row["post"], "0", row["fact_check"], row.get("relevance", "1")])
            for place, row in named
        )
    else:
        found = _split(path)
    for place, cells in found:
        if len(cells) == 4 and all(cells) and re.fullmatch(r"-?\d+(?:\.\d+)?", cells[3]):
            yield place, cells[0], cells[2], float(cells[3]) > 0
        else:
            on_problem(
                Problem(place, "not `qid 0 docid relevance`, nor a post and a fact-check id")
            )


def read_qrels(path: str | os.PathLike[str], *, on_problem: OnProblem = files.refuse) -> Qrels:
    """TREC qrels, or a table with `post_id` and `fact_check_id`. A repeated pair counts once."""
    qrels: Qrels = {}
    for _, post, fact_check, relevant in read_pairs(Path(path), on_problem):
        qrels.setdefault(post, set()).update([fact_check] if relevant else [])
    if not qrels:
        raise InputError(f"{path} has no judgements: its rows must be `qid 0 docid relevance`")
    return qrels


def run_lines(result: Result, tag: str) -> Iterator[str]:
    """Scorers sort by score, so each is written strictly below the last, which keeps our order."""
    previous = math.inf
    for rank, match in enumerate(result.matches, 1):
        previous = min(round(match.score, 4), previous - 1e-4)
        cells = (result.post.id, "Q0", match.fact_check.id, str(rank), f"{previous:.4f}", tag)
        yield "\t".join(re.sub(r"[\t\r\n]", " ", cell) for cell in cells) + "\n"
