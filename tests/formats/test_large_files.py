import gzip
import json

import pytest

from dejacheck import InputError, read_fact_checks
from dejacheck.formats import files, json_items, output, sheets
from tests import invented

A, B, C = ({"claim": f"Claim {name}", "tags": [{"n": 1.5}, None]} for name in "ABC")
REVIEW = {"@type": "ClaimReview", "claimReviewed": "Claim A", "author": {"@id": "#us"}}


@pytest.mark.parametrize(
    ("document", "count"),
    [
        ([A, B], 2),
        ({"first": [A], "none": [], "words": ["a"], "se.cond": [B, C], "size": 3}, 3),
        ({"meta": {"links": [{"rel": "next"}]}, "item s": [A, B]}, 2),
        ({"data": {"north": [A], "south": {"rows": [B]}}, "more": {"rows": [C]}}, 2),
        ({"@context": [{"a": "b"}], "@graph": [REVIEW, {"@id": "#us", "name": "Our Desk"}]}, 1),
        ({"@type": "DataFeed", "dataFeedElement": [{"item": [REVIEW]}]}, 1),
        (A, 1),
    ],
)
def test_a_large_json_file_is_read_as_a_small_one(write, monkeypatch, document, count):
    path = write("a.json", json.dumps(document))
    small = list(read_fact_checks(path))
    monkeypatch.setattr(json_items, "STREAM_FROM", 1)
    assert list(read_fact_checks(path)) == small
    assert len(small) == count


@pytest.mark.parametrize("text", ['{"a": [{"claim": "One"}]', '[{"claim": "One"}] [', "[[" * 99])
def test_a_broken_large_json_file_is_refused(write, monkeypatch, text):
    monkeypatch.setattr(json_items, "STREAM_FROM", 1)
    with pytest.raises(InputError, match="not valid JSON"):
        list(read_fact_checks(write("a.json", text)))


@pytest.mark.parametrize(("count", "notes"), [(4, 0), (5, 1), (13, 1)])
def test_rows_past_a_sheets_end_go_on_more_sheets(tmp_path, monkeypatch, count, notes):
    monkeypatch.setattr(sheets, "SHEET_ROWS", 5)
    problems = []
    output.write_fact_checks(tmp_path / "a.xlsx", invented.numbered(count), problems.append)
    assert list(read_fact_checks(tmp_path / "a.xlsx")) == invented.numbered(count)
    assert len(problems) == notes


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.csv", "a.xlsx", "a.jsonld.gz"])
def test_an_export_past_the_size_limit_is_read_back_or_not_written(tmp_path, monkeypatch, name):
    monkeypatch.setattr(files, "SIZE_LIMIT", 5_000)
    records = [*invented.fact_checks(), *invented.numbered(200)]
    if ".jsonld" not in name and ".jsonl" in name:
        output.write_fact_checks(tmp_path / name, records, files.refuse)
        assert list(read_fact_checks(tmp_path / name)) == records
    else:
        with pytest.raises(InputError, match=r"export to \.jsonl"):
            output.write_fact_checks(tmp_path / name, records, files.refuse)
        assert list(tmp_path.iterdir()) == []


def test_json_lines_have_limits_of_their_own(write, monkeypatch):
    monkeypatch.setattr(files, "SIZE_LIMIT", 5_000)
    monkeypatch.setattr(files, "LINE_LIMIT", 5_000)
    with pytest.raises(InputError, match="holds more than"):
        list(read_fact_checks(write("a.jsonl.gz", gzip.compress(b"\n" * 1_000_000))))
    with pytest.raises(InputError, match="line 2 is longer"):
        list(read_fact_checks(write("a.jsonl", '{"claim": "One"}\n' + "a" * 9_000)))
