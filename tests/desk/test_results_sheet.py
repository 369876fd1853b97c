import datetime as dt
import zipfile

import openpyxl
import pytest
import xlsxwriter

from tests.invented import CLAIMS

OTHER = "All swimming pools will close next month"
DAY, TIME = dt.datetime(2024, 4, 3), dt.datetime(2024, 4, 3, 9, 30)
SHEETS = {
    "March": [
        ["Tips of the week"],
        ["id", "Received", "Shares", "Phone", "Message"],
        [1, DAY, 1200, "0044 20", CLAIMS["garlic"]],
        [2, TIME, 0.5, "=1+1", CLAIMS["garlic"]],
        [],
        [3, DAY, 7, "", ""],
        [4, DAY, True, "", OTHER],
    ],
    "April": [["id", "Message"], [1, CLAIMS["wolves"]], [2, CLAIMS["garlic"]]],
}


@pytest.fixture(params=["command", "server"])
def answered(request, archive, cli, serve, tmp_path):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in SHEETS.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["March"]["D4"].data_type = "s"
    book.save(tips := tmp_path / "tips.xlsx")
    out = tmp_path / "out.xlsx"
    if request.param == "command":
        cli("match", archive.path, tips, "--out", out)
    else:
        with serve(archive.path) as server:
            job = server.post("/api/v1/jobs/match?filename=tips.xlsx", content=tips.read_bytes())
            path = f"/api/v1/jobs/{job.json()['id']}"
            while server.get(f"{path}/status").json()["state"] in {"waiting", "running"}:
                pass
            out.write_bytes(server.get(f"{path}/file").content)
    return openpyxl.load_workbook(out)


def column(sheet, name):
    header, *rows = [row for row in sheet.values if row[0] != "Tips of the week"]
    return [row[header.index(name)] for row in rows]


def test_the_users_sheets_come_back_row_for_row_with_their_answers(answered):
    assert answered.sheetnames == list(SHEETS)
    for name, rows in SHEETS.items():
        for given, back in zip(rows, answered[name].values, strict=True):
            assert [None if cell == "" else cell for cell in given] == list(back[: len(given)])
    march, april = answered
    assert march["D4"].data_type == "s"
    assert column(march, "status") == ["match", "match", None, "skipped", "none"]
    assert column(march, "match 1 id") == ["garlic", "garlic", None, None, None]
    assert column(april, "match 1 id") == ["wolves", "garlic"]
    assert column(march, "match 1 claim")[-1] is column(march, "reply")[-1] is None
    unrated = column(april, "reply")[0]  # With no verdict to give, it must not repeat the claim.
    assert "https://example.org/checks/wolves" in unrated and CLAIMS["wolves"] not in unrated


def test_a_sheet_says_when_its_matches_were_not_verified(bm25, cli, write, tmp_path):
    cli("match", bm25.path, write("a.csv", "text\nMy garlic bread\n"), "--out", tmp_path / "a.xlsx")
    (sheet,) = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert column(sheet, "status") == [None] and "no verifier" in column(sheet, "note")[0]


@pytest.fixture
def styled(tmp_path):
    """As Excel saves them: a formula comes with its value, and a built-in date has no code."""
    with xlsxwriter.Workbook(path := tmp_path / "styled.xlsx") as book:
        sheet = book.add_worksheet("Tips")
        sheet.write_url("A1", "https://example.org/guide", string="Tips of the week")
        sheet.write_row("A3", ["Message", "Seen at", "Part", "Day", "Views", "Who"])
        for row, text in ((4, CLAIMS["garlic"]), (5, OTHER)):
            sheet.write(f"A{row}", text)
            sheet.write(f"C{row}", 0.25, book.add_format({"num_format": "0.0%"}))
            sheet.write(f"D{row}", DAY, book.add_format({"num_format": 14}))
            sheet.write(f"E{row}", 1200, book.add_format({"num_format": '#,##0 "views"'}))
        sheet.write_url("B4", "https://example.org/post/1#top", string="the post")
        sheet.write_formula("B5", '=HYPERLINK("https://example.org/post/2","here")', None, "here")
        sheet.write_url("F4", "mailto:ann@example.org", string="Ann")
        sheet.write_url("F5", "https://wa.me/919811122444", string="Bo")
    return path


@pytest.mark.parametrize("command", ["match", "cluster"])
def test_hyperlinks_and_number_formats_are_kept(archive, cli, styled, tmp_path, command):
    out = tmp_path / "out.xlsx"
    assert cli(command, archive.path, styled, "--out", out).code == 0
    rows = list(openpyxl.load_workbook(out).active.rows)
    header, *body = rows[-3:]
    first, second = ({n.value: cell for n, cell in zip(header, r, strict=True)} for r in body)
    seen = [(row["Seen at"].value, row["Seen at"].hyperlink) for row in (first, second)]
    assert [(text, link.target, link.location) for text, link in seen] == [
        ("the post", "https://example.org/post/1", "top"),
        ("here", "https://example.org/post/2", None),
    ]
    assert [
        (first[name].value, first[name].number_format) for name in ("Part", "Day", "Views")
    ] == [
        (0.25, "0.0%"),
        (DAY, "mm-dd-yy"),  # openpyxl's name for the built-in date.
        (1200, '#,##0 "views"'),
    ]
    assert command == "cluster" or rows[0][0].hyperlink.target == "https://example.org/guide"
    with zipfile.ZipFile(out) as package:
        whole = b"".join(map(package.read, package.namelist()))
    assert b"ann@" not in whole and b"22444" not in whole


def test_unmasked_keeps_the_links_to_senders_too(archive, cli, styled, tmp_path):
    cli("match", archive.path, styled, "--unmasked", "--out", out := tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(out).active["F4"].hyperlink.target == "mailto:ann@example.org"


def test_a_sheet_with_no_header_keeps_its_looks_in_their_rows(bm25, cli, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "bare.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("B2", OTHER)
        sheet.write_url("B3", "https://example.org/1", string=CLAIMS["garlic"])
    cli("match", bm25.path, path, "--header-row", "0", "--out", out := tmp_path / "out.xlsx")
    cells = [cell for cell in openpyxl.load_workbook(out).active["B"] if cell.hyperlink]
    assert [cell.value for cell in cells] == [CLAIMS["garlic"]]


def test_a_post_that_is_possible_for_its_wording_comes_with_its_fact_check(archive, cli, write):
    posts = write("a.csv", f"text\n{CLAIMS['bridge'].replace('900', '400')}\n")
    cli("match", archive.path, posts, "--out", out := posts.with_name("out.xlsx"))
    sheet = openpyxl.load_workbook(out).active
    found = [column(sheet, name) for name in ("status", "match 1 id", "reply")]
    assert found == [["possible"], ["bridge"], [None]]


@pytest.mark.parametrize(
    "target", ["HTTPS://example.org/A", "shots/1.png", "file:///C:/shots/1.png", "tg://join", "#"]
)
def test_a_link_of_any_kind_leaves_its_cell_whole(bm25, cli, tmp_path, target):
    book = openpyxl.Workbook()
    for row in (["text", "seen"], [OTHER, 12]):
        book.active.append(row)
    book.active["B2"].hyperlink = target
    book.save(path := tmp_path / "a.xlsx")
    cli("match", bm25.path, path, "--out", out := tmp_path / "out.xlsx")
    cell = openpyxl.load_workbook(out).active["B2"]
    assert cell.value == 12
    assert target != "HTTPS://example.org/A" or cell.hyperlink.target == "https://example.org/A"
