import datetime as dt
import gzip
import json
import zipfile

import pytest
import xlsxwriter

from dejacheck import InputError, ReadOptions, read_fact_checks
from dejacheck.formats import files, json_items

CLEAN = (
    "id,claim,rating,date\n"
    '12345678901234567890,"Café, ""açúcar"" e pão",Falso,2024-03-25\n'
    "2,Água cura,Falso,2024-03-04\n"
)
SEMICOLONS = (
    "ID;Claim;Rating;Date\r\n"
    '12345678901234567890;"Café, ""açúcar"" e pão";Falso;25/03/2024\r\n'
    "2;Água cura;Falso;04/03/2024\r\n"
)


def read(path, **options):
    problems = []
    return list(
        read_fact_checks(path, ReadOptions(**options), on_problem=problems.append)
    ), problems


@pytest.mark.parametrize(
    "content",
    [
        SEMICOLONS,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        SEMICOLONS.encode("cp1252"),
        "Our fact-checks, 2024\n\n" + CLEAN.replace("\n2,", "\n,,,\n\n2,"),
        "sep=;\n" + SEMICOLONS,
        CLEAN.replace("2024-03-25", '"March 25, 2024"').replace("2024-03-04", "4 de março de 2024"),
        CLEAN.replace("2024-03-25", "3/25/24").replace("2024-03-04", "3/4/24"),
        CLEAN.replace("2024-03-25", "45376").replace("2024-03-04", "04.03.2024"),
        CLEAN.replace("\n", "\r"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, content):
    expected, _ = read(write("clean.csv", CLEAN))
    assert (expected[0].id, expected[0].claim) == ("12345678901234567890", 'Café, "açúcar" e pão')
    assert expected[1].date == dt.date(2024, 3, 4)
    assert read(write("saved.csv", content))[0] == expected


def test_a_spreadsheet_with_a_title_typed_cells_and_a_sheet_of_notes(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write(0, 0, "Notes only")
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Our list")
        sheet.write_row(2, 0, ["Id", "Statement", "Published"])
        sheet.write_row(3, 0, [7, "Water cures"])
        sheet.write_datetime(
            3, 2, dt.datetime(2024, 3, 4), book.add_format({"num_format": "d/m/yy"})
        )
    ((record,), _) = read(tmp_path / "a.xlsx")
    assert (record.id, record.claim, record.date) == ("7", "Water cures", dt.date(2024, 3, 4))


def test_ambiguous_dates_name_the_option(write):
    path = write("a.csv", "claim,date\nOne,03/04/2024\n")
    with pytest.raises(InputError, match=r"line 2: 03/04/2024.*--date-order"):
        read(path)
    assert read(path, date_order="MDY")[0][0].date == dt.date(2024, 3, 4)


def test_an_unusual_column_is_named_by_the_user(write):
    path = write("a.csv", "Código,O que disseram\n1,Água cura\n")
    with pytest.raises(InputError, match="--column claim="):
        read(path)
    ((record,), _) = read(path, columns={"claim": "o que disseram"})
    assert (record.claim, record.extra) == ("Água cura", {"Código": "1"})


def test_bad_rows_are_reported_and_cost_only_themselves(write):
    content = 'id,claim\n1,One\n2,\n3,"Unclosed\n4,Too,many\n5,Five\n5,Another claim\n'
    records, problems = read(write("a.csv", content))
    assert [record.id for record in records] == ["1", "5"]
    assert sorted(problem.place[-1] for problem in problems) == ["3", "4", "5", "7"]
    with pytest.raises(InputError, match="csv, line"):
        list(read_fact_checks(write("a.csv", content)))


def test_checkthat_json_in_a_folder_and_gzipped_lines(write):
    row = {"vclaim_id": "v1", "vclaim": "A claim", "truth_label": "false", "shelf": [1, 2]}
    row["date"] = "stated on October 15, 2019 in a speech:"
    write("folder/bad.json", "{")
    (record,), (problem,) = read(write("folder/v1.json", json.dumps(row, indent=1)).parent)
    assert (record.claim, record.rating, record.date) == ("A claim", "false", dt.date(2019, 10, 15))
    assert record.extra == {"shelf": [1, 2], "date_text": row["date"]}
    assert problem.place.endswith("bad.json")
    assert read(write("a.jsonl.gz", gzip.compress(json.dumps(row).encode())))[0] == [record]


@pytest.mark.parametrize(
    "content",
    [
        "ID,Title,Summary,URL,Language,Report Status,Imported?\n4,No it is not,Why,https://example.org/a,en,published,no",
        "Fact-check title,Fact-check summary,Fact-check URL,Tags,Workspace,Updated at,Rating\n"
        "No it is not,Why,https://example.org/a,,Desk,2024-01-02,False",
    ],
)
def test_a_meedan_title_is_not_taken_for_the_claim(write, content):
    ((record,), _) = read(write("a.csv", content))
    assert (record.claim, record.title, record.summary) == ("", "No it is not", "Why")
    assert record.url == "https://example.org/a"


def review(claim, **more):
    return {
        "@type": ["Review", "ClaimReview"],
        "claimReviewed": claim,
        "url": "https://example.org/a",
    } | more


def test_several_claims_on_a_page_beside_a_broken_block(write):
    graph = [
        review("It&#039;s one", reviewRating="False", author={"@id": "#us"}),
        review("Two", reviewRating={"alternateName": [{"@value": "Fake"}]}),
        {"@id": "#us", "@type": "Organization", "name": "Desk"},
    ]
    blocks = ['{"@type": "ClaimReview", ', f"//<![CDATA[\n{json.dumps({'@graph': graph})}\n//]]>"]
    page = "".join(f'<script type="application/ld+json">{block}</script>' for block in blocks)
    records, problems = read(write("a.html", page))
    found = [(r.claim, r.rating, r.publisher) for r in records]
    assert found == [("It's one", "False", "Desk"), ("Two", "Fake", "example.org")]
    assert len({record.id for record in records}) == 2
    assert len(problems) == 1


def test_microdata(write):
    page = """<div itemscope itemtype="https://schema.org/ClaimReview">
    <p itemprop="claimReviewed">One</p>
    <p itemprop="reviewRating" itemscope>
    <meta itemprop="alternateName" content="False"></p></div>"""
    assert [(r.claim, r.rating) for r in read(write("a.html", page))[0]] == [("One", "False")]


def test_a_streamed_feed_reads_like_a_small_one(write, monkeypatch):
    items = [
        {"item": [review('One "[{\\')]},
        {"item": None},
        {"item": [{"@type": "Other"}, review("Two")]},
    ]
    path = write("feed.json", json.dumps({"@type": "DataFeed", "dataFeedElement": items}))
    small, _ = read(path)
    monkeypatch.setattr(json_items, "STREAM_FROM", 10)
    assert len(small) == 2
    assert read(path)[0] == small


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("depth", [70, 200_000])
def test_deep_nesting_is_refused(write, monkeypatch, streamed, depth):
    if streamed:
        monkeypatch.setattr(json_items, "STREAM_FROM", 10)
    with pytest.raises(InputError, match="nested"):
        read(write("a.json", '[{"claim": "a", "x": ' + "[" * depth + "]" * depth + "}]"))


def test_unpacked_size_is_limited(write, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "SIZE_LIMIT", 50_000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("sheet.xml", " " * 100_000)
    for path in (tmp_path / "a.xlsx", write("a.csv.gz", gzip.compress(b"a" * 100_000))):
        with pytest.raises(InputError, match="holds more than"):
            read(path)


def test_multiclaim_literals_are_parsed_and_never_run(write):
    good = "\"('Água\ncura', 'Water cures', [('por', 1.0)])\",\"[(1611619140.0, 'https://example.org/a')]\","
    bad = ["__import__('os').getcwd()", "(" * 500 + ")" * 500, "-" * 5000 + "1"]
    rows = [f"1,{good}", *(f'{n},"{cell}",[],' for n, cell in enumerate(bad, 2))]
    (record,), problems = read(
        write("a.csv", "fact_check_id,claim,instances,title\n" + "\n".join(rows))
    )
    assert (record.claim, record.claim_english, record.language) == (
        "Água\ncura",
        "Water cures",
        "por",
    )
    assert (record.url, record.date) == ("https://example.org/a", dt.date(2021, 1, 25))
    assert len(problems) == 3


def test_every_real_page_and_export(data):
    paths = [*(data / "claimreview").glob("*.*"), *(data / "exports").glob("*sv")]
    assert len(paths) >= 22
    for path in paths:
        records, _ = read(path)
        assert all(r.url.startswith("http") and r.publisher for r in records), path
        for field in ("claim", "rating", "date"):
            assert sum(bool(getattr(r, field)) for r in records) >= 0.95 * len(records), (
                path,
                field,
            )
