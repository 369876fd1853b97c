"""Dicts, frames, Parquet, streams, worker processes and filters."""

import datetime as dt
import json
import multiprocessing
import sqlite3
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas
import polars
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejacheck import (
    Archive,
    FactCheck,
    Filters,
    InputError,
    Post,
    ReadOptions,
    cluster,
    read_fact_checks,
    read_posts,
    read_run,
    to_frame,
    workers,
)
from dejacheck.formats import files, frames
from tests.invented import CLAIMS

GARLIC, MOON = CLAIMS["garlic"], CLAIMS["moon"]
POSTS = {"id": [7, 8, 9], "text": [GARLIC, None, MOON], "created_at": [dt.datetime(2024, 3, 1)] * 3}
RECORDS = {
    "id": [1, 2, 3],
    "claim": ["Tea cures flu", "Tea cures gout", "Tea is taxed twice"],
    "rating": ["False", None, "True"],
    "date": [dt.datetime(2024, 1, 31), None, dt.datetime(2023, 5, 2)],
    "Desk": ["Health", "health", "money"],
    "year": [2024, None, 2023],
    "tags": [["a", "b"], ["b"], None],
}
SHAPES = {
    "pandas": pandas.DataFrame,
    "pandas with its own types": lambda table: pandas.DataFrame(table).convert_dtypes(),
    "pandas with an index": lambda table: pandas.DataFrame(table).set_index("id"),
    "named tuples": lambda table: pandas.DataFrame(table).itertuples(index=False),
    "dicts with NaN": lambda table: pandas.DataFrame(table).to_dict("records"),
    "polars": polars.DataFrame,
    "lazy polars": polars.LazyFrame,
    "arrow": pyarrow.table,
    "columns": dict,
}


def best(results):
    return [result.matches[0].fact_check.id if result.matches else None for result in results]


@pytest.fixture
def empty(tmp_path):
    return Archive.create(tmp_path / "empty", system="bm25")


@pytest.mark.parametrize("shape", SHAPES)
def test_every_row_of_posts_is_answered(bm25, shape):
    results = list(bm25.match(SHAPES[shape](POSTS)))
    assert best(results) == ["garlic", None, "moon"] and "blank" in results[1].error
    assert [result.post.id for result in results] == ["7", "8", "9"]
    assert results[0].post.date == dt.date(2024, 3, 1)


@pytest.mark.parametrize(
    "posts",
    [
        pandas.Series([GARLIC, np.nan]),
        pandas.Series([GARLIC, pandas.NA], dtype="string"),
        polars.Series([GARLIC, None]),
        np.array([GARLIC, ""]),
        [Post(GARLIC), Post(float("nan"))],
        [{"Message": GARLIC}, {"colour": "red"}],
        [GARLIC, ["a", "list"]],
        {"a": GARLIC, "b": ""},
    ],
)
def test_a_missing_or_wrong_post_costs_only_itself(bm25, posts):
    results = list(bm25.match(posts))
    assert best(results) == ["garlic", None] and results[1].error


@pytest.mark.parametrize(
    ("posts", "cause"),
    [
        (pandas.DataFrame({"garlic": [GARLIC]}), "name that column `text`"),
        ({"text": GARLIC}, "put a single one in a list"),
        (Path("posts.csv"), "read_posts"),
        ({"text": [GARLIC], "id": [1, 2]}, "differ in length"),
        (pandas.DataFrame([[GARLIC, MOON]], columns=["text", "text"]), "the same name"),
    ],
)
def test_names_and_keys_are_never_searched(bm25, posts, cause):
    with pytest.raises(InputError, match=cause):
        list(bm25.match(posts))


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_fact_checks_is_stored_alike(empty, shape):
    assert empty.add(SHAPES[shape](RECORDS)).added == 3
    extra = {"Desk": "Health", "year": 2024, "tags": ["a", "b"]}
    day = dt.date(2024, 1, 31)
    assert list(empty)[:2] == [
        FactCheck(id="1", claim="Tea cures flu", rating="False", date=day, extra=extra),
        FactCheck(id="2", claim="Tea cures gout", extra={"Desk": "health", "tags": ["b"]}),
    ]


def test_a_bad_row_stops_an_import_unless_it_is_reported(empty):
    rows, problems = (
        [{"claim": "Tea cures flu"}, {"claim": np.nan}, FactCheck(id="x", claim=MOON)],
        [],
    )
    with pytest.raises(InputError, match="row 2: it has no claim"):
        empty.add(rows)
    assert not len(empty)
    assert empty.add(rows, on_problem=problems.append).added == 2 and len(problems) == 1
    with pytest.raises(InputError, match="in a list"):
        empty.add({"id": "1", "claim": "Tea cures flu"})


def test_a_frame_leaves_what_it_has_no_column_for_and_can_be_synced(empty):
    empty.add({"ours": pandas.DataFrame(RECORDS)})
    changes = empty.add({"ours": [{"id": 1, "claim": "Tea cures flu"}]}, sync=True, replace=True)
    assert changes.withdrawn == 2 and empty.get("1").rating == "False"
    named = read_fact_checks([{"what": "Owls bark"}], ReadOptions(columns={"claim": "what"}))
    assert [record.claim for record in named] == ["Owls bark"]


@pytest.mark.parametrize("library", [pandas, polars])
def test_results_as_a_frame_line_up_with_the_posts(archive, library):
    posts = library.DataFrame(POSTS)
    if library is pandas:
        posts.index = [30, 10, 20]
    frame = to_frame(archive.match(posts), posts)
    joined = posts.join(frame) if library is pandas else posts.hstack(frame)
    matched = joined["status"] == "match"
    assert list((joined[matched] if library is pandas else joined.filter(matched))["id"]) == [7, 9]
    assert len(to_frame(archive.match(posts, 2), posts, all_matches=True)) == 2 + 1 + 2
    assert list(to_frame([], library.__name__).columns) == list(frame.columns)
    with pytest.raises(InputError, match="1 results for 3 rows"):
        to_frame(archive.match([GARLIC]), posts)


def test_a_join_never_pairs_a_post_with_anothers_answer(bm25):
    posts = pandas.DataFrame({"id": [7, 8], "text": [f"{GARLIC} Bicycles", f"{MOON} Wolves"]})
    results = list(bm25.match(posts, 2))
    joined = posts.join(to_frame(results, posts, all_matches=True))
    assert list(joined["id"].astype(str)) == list(joined["post_id"]) == ["7", "7", "8", "8"]
    with pytest.raises(InputError, match="not in their order"):
        to_frame(results, posts[::-1])


def test_cluster_takes_a_frame(archive):
    groups = cluster(archive, pandas.DataFrame({"text": [GARLIC, MOON, GARLIC.upper()]}))
    assert [[post.id for post in group.posts] for group in groups] == [["1", "3"], ["2"]]


def test_the_core_imports_no_library_of_frames(bm25):
    code = f"""import sys, dejacheck
sys.modules.update(pandas=None, polars=None, pyarrow=None)
archive = dejacheck.Archive({str(bm25.path)!r})
archive.add([{{"claim": "Owls bark"}}])
assert next(archive.match([{{"text": "owls"}}])).matches"""
    subprocess.run([sys.executable, "-c", code], check=True)


@given(st.recursive(st.floats() | st.text() | st.dates() | st.decimals() | st.none(), st.lists))
def test_any_cell_can_be_stored_as_json(cell):
    json.dumps(frames.plain(cell), allow_nan=False)


def test_parquet_in_and_out(cli, tmp_path):
    checks, posts, out = (tmp_path / f"{name}.parquet" for name in ("checks", "posts", "out"))
    polars.DataFrame(RECORDS | {"thumb": [b"\xff"] * 3}).write_parquet(checks)
    table = pandas.DataFrame({"id": [2**62, 5, 6], "text": ["tea for gout", None, "tea taxed"]})
    table.iloc[[0, 2, 1]].to_parquet(posts)
    ran = cli("add", tmp_path / "a", checks, "--system", "bm25")
    assert "3 added" in ran.out and "thumb holds bytes" in ran.err
    assert list(Archive(tmp_path / "a")) == list(read_fact_checks(polars.DataFrame(RECORDS)))
    ran = cli("match", tmp_path / "a", posts, "--out", out, "-k", "1", "--unmasked")
    assert "row 3: it has no text" in ran.err
    found = polars.read_parquet(out).select("post_id", "fact_check_id", "date").rows()
    assert found == [(str(2**62), "2", None), ("6", "3", dt.date(2023, 5, 2))]


def test_parquet_that_cannot_be_used_is_named(write, monkeypatch):
    path = write("a.parquet", "id,text\n1,Not Parquet")
    with pytest.raises(InputError, match="not a readable Parquet"):
        read_posts(path)
    polars.DataFrame({"n": [1, 2]}).write_parquet(path)
    with pytest.raises(InputError, match="no text column"):
        read_posts(path)
    with pytest.raises(InputError, match="no claim or title column"):
        list(read_fact_checks(path))
    polars.DataFrame({"text": [GARLIC * 100] * 1000}).write_parquet(path)
    monkeypatch.setattr(files, "SIZE_LIMIT", 1_000_000)
    assert path.stat().st_size < 100_000
    with pytest.raises(InputError, match="holds more than"):
        read_posts(path)


def test_a_stream_is_answered_before_more_of_it_is_read(bm25):
    results = []

    def stream():
        for count in range(3):
            assert len(results) == count
            yield GARLIC
        raise ConnectionError

    with pytest.raises(ConnectionError):
        for result in bm25.match(stream()):
            results.append(result)
    assert best(results) == ["garlic"] * 3


def test_a_stream_is_read_in_the_callers_thread(bm25):
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    rows = database.execute("SELECT 4 AS id, ? AS text UNION SELECT 5, ?", (GARLIC, MOON))
    assert best(bm25.match(rows)) == ["garlic", "moon"]


def look_up(archive, post):
    """With the pool's own threads, and not the slow way out for a pool that has none."""
    return archive.search(post), workers.submit(int).result(timeout=20)


@pytest.mark.parametrize(
    "start", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_an_archive_can_be_sent_to_a_worker_process(archive, start, tmp_path, monkeypatch):
    here = archive.search(GARLIC)
    monkeypatch.chdir(archive.path.parent)
    relative = Archive(archive.path.name)
    with ProcessPoolExecutor(1, multiprocessing.get_context(start)) as pool:
        assert pool.submit(look_up, relative, GARLIC).result(timeout=120) == (here, 0)


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({"rating": ["false", "true"]}, "13"),
        ({"where": {"desk": "HEALTH"}}, "12"),
        ({"where": {"Desk": {"money", "sport"}}}, "3"),
        ({"where": {"year": "2024"}}, "1"),
        ({"where": {"year": np.array([2023, 2024]), "tags": "b"}}, "1"),
        ({"where": {"id": [2, 3]}, "rating": "true"}, "3"),
        ({"where": {"desk": "'; DROP TABLE versions"}}, ""),
    ],
)
def test_filters_take_several_values_and_own_columns(empty, filters, ids):
    empty.add(pandas.DataFrame(RECORDS))
    found = empty.search("tea", filters=Filters(**filters)).matches
    assert "".join(sorted(match.fact_check.id for match in found)) == ids


def test_a_filter_follows_changes_and_never_fails_open(empty):
    empty.add(RECORDS)
    health = Filters(where={"desk": "health"})
    assert len(empty.search("tea", filters=health).matches) == 2
    empty.edit("1", extra={})
    result = empty.search("tea", filters=health)
    assert best([result]) == ["2"] and "1 fact-check(s) with no desk" in result.notes[0]
    with pytest.raises(InputError, match="no fact-check has the column dsek: use one of Desk"):
        empty.search("tea", filters=Filters(where={"dsek": "health"}))
    for wrong in ({"where": {"desk": []}}, {"where": {"desk": None}}, {"publisher": []}):
        with pytest.raises(InputError, match="has no value"):
            Filters(**wrong)


def test_filters_on_the_command_line(cli, bm25):
    bm25.add([{"id": "own", "claim": "La luna será verde", "language": "es", "desk": "sky"}])
    listed = cli("search", bm25.path, "vacina éoliennes luna", "--lang", "pt", "--lang", "fr").out
    assert "id vacina" in listed and "id eolienne" in listed and "id own" not in listed
    assert cli("search", bm25.path, "vacina luna", "--where", "desk=sky").out.count("id ") == 1
    assert "COLUMN=VALUE" in cli("search", bm25.path, "luna", "--where", "sky").err


def test_match_writes_a_submission_with_ten_ids_for_every_post(cli, empty, write):
    empty.add([{"id": n, "claim": f"Claim number w{n}"} for n in range(20)])
    posts = write("posts.csv", "post_id,text\n1,w17\n2,\n3,claim number w3\n")
    ran = cli("match", empty.path, posts, "--out", out := posts.with_suffix(".json"), "-k", "2")
    submitted = json.loads(out.read_text())
    assert {post: len(set(ids)) for post, ids in submitted.items()} == dict.fromkeys("123", 10)
    assert (submitted["1"][0], read_run(out)["3"][0]) == (17, "3")
    assert "2 post(s) had under ten results" in ran.err
