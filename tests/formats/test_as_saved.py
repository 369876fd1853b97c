"""Code pages, hyperlinks and placeholder texts, as spreadsheets and scrapers leave them."""

import pytest
import xlsxwriter

from dejacheck import ReadOptions, read_fact_checks, read_posts
from dejacheck.formats import placeholders

CLAIMS = {
    "cp1251": ["Чай с мёдом лечит простуду за один день", "В городе закрыли все школы до весны"],
    "cp1256": ["الشاي بالعسل يعالج الزكام في يوم واحد", "أغلقت المدينة جميع المدارس حتى الربيع"],
    "cp1250": ["Herbata z miodem leczy przeziębienie w jeden dzień", "Miasto zamknęło szkoły"],
    "gb18030": ["蜂蜜茶一天就能治好感冒", "全市所有学校停课到明年春天"],
    "cp932": ["はちみつ入りのお茶で風邪は一日で治る", "市内のすべての学校が春まで休校になる"],
    "cp1252": ["El té con miel cura el resfriado en un día", "“Cerrarán” la escuela por 5 €"],
    "mac_roman": ["Le thé au miel guérit le rhume en une journée", "Les écoles sont fermées"],
}


def table(claims):
    return "id,claim,rating\r\n" + "".join(f"{n},{c},False\r\n" for n, c in enumerate(claims))


def read(path, **options):
    problems = []
    records = list(read_fact_checks(path, ReadOptions(**options), on_problem=problems.append))
    return records, [problem.reason for problem in problems]


@pytest.mark.parametrize("encoding", CLAIMS)
def test_a_code_page_is_found_and_named(write, encoding):
    records, (note,) = read(write("a.csv", table(CLAIMS[encoding]).encode(encoding)))
    assert [record.claim for record in records] == CLAIMS[encoding] and "not UTF-8" in note


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("claims", [*CLAIMS.values(), ["Tea cures"] * 30_000 + ["Café"]])
def test_unicode_is_never_taken_for_one(write, encoding, claims):
    text = "\n".join(claims)
    assert read_posts(write("a.txt", text.encode(encoding)))[-1].text == claims[-1]


def test_nothing_is_stored_if_the_encoding_is_unclear(write, cli, tmp_path):
    path = write("a.csv", "claim\nTea costs 5 £ or 6 ¥\n".encode("cp1252"))
    ran = cli("add", tmp_path / "new", path, "--system", "bm25")
    assert ran.code and "--encoding" in ran.err and not (tmp_path / "new").exists()
    assert read(path, encoding="cp1252")[0][0].claim == "Tea costs 5 £ or 6 ¥"


def workbook(path, rows):
    """A pair is a label and its link."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for y, row in enumerate(rows, 2):
            for x, cell in enumerate(row, 1):
                if isinstance(cell, tuple):
                    sheet.write_url(y, x, cell[1], string=cell[0])
                elif cell.startswith("="):
                    sheet.write_formula(y, x, cell, None, "Open")
                else:
                    sheet.write_string(y, x, cell)
    return path


def test_a_fact_checks_link_is_what_lies_behind_the_label(tmp_path):
    site = "https://example.org"
    rows = [
        ["claim", "title", "link", "claim_url", "Notes"],
        ["One", "", ("Read more", f"{site}/1#top"), ("Post", f"{site}/p"), ("Ask", f"{site}/n")],
        ["Two", "", f'=HYPERLINK("{site}/2","Open")'],
        ["Three", ("No, it is not so", f"{site}/3"), ""],
        ["Four", ("Nor this", f"{site}/other"), f"{site}/4"],
        ["Five", "", "Read more"],
    ]
    records, (note,) = read(workbook(tmp_path / "a.xlsx", rows))
    assert [r.url for r in records] == [*(f"{site}/{n}" for n in ("1#top", 2, 3, 4)), ""]
    assert (records[0].appearances, records[0].extra) == (
        (f"{site}/p",),
        {"Notes": f"Ask {site}/n"},
    )
    assert type(records[2].title) is str and "only the words 'Read more'" in note


def test_a_posts_link_follows_its_label(tmp_path):
    link = "https://example.org/video/7"
    rows = [["text"], [("Is this video true?", link)], [("example.org/video/7", link)]]
    texts = [post.text for post in read_posts(workbook(tmp_path / "a.xlsx", rows))]
    assert texts == [f"Is this video true? {link}", "example.org/video/7"]


def test_full_text_is_a_body(write):
    assert read(write("a.csv", "title,full_text\nNo,All of it\n"))[0][0].body == "All of it"


TITLES = [
    "Owls are not drones", "The moon did not turn green", "Rice is not made of plastic",
    "No zebras escaped", "The ferry still runs at night", "Wolves were not set free",
]  # fmt: skip
FAILED = "No content could be extracted"


def test_a_scrapers_placeholder_is_reported_and_not_searched(write, cli, tmp_path):
    rows = "".join(f"{FAILED},{t},https://example.org/{n}\n" for n, t in enumerate(TITLES))
    path = write("a.csv", f"claim,title,url\n{rows}Tea cures flu,It does not,\n{FAILED},,\n")
    records, reasons = read(path)
    assert [record.claim for record in records] == [""] * 6 + ["Tea cures flu"]
    assert records[0].extra == {"repeated_claim": FAILED}
    assert reasons == [
        "it has no claim, title or other text",
        f"7 rows have '{FAILED}' as their claim, so that text is not searched",
    ]


def test_any_text_can_be_a_placeholder_and_a_usual_one_needs_no_repeats(write):
    rows = "".join(f"Lire la suite,{t},https://example.org/{n}\n" for n, t in enumerate(TITLES))
    records, _ = read(write("a.csv", f"claim,title,url\n{rows}Claim not available,It does not,\n"))
    assert {record.claim for record in records} == {""}


def test_a_placeholder_stays_known_in_the_rest_of_a_large_file(write, monkeypatch):
    monkeypatch.setattr(placeholders, "_PART_ROWS", 5)
    records, _ = read(write("a.csv", "claim,title\n" + "".join(f"-,{t}\n" for t in TITLES)))
    assert [(record.claim, record.title) for record in records] == [("", t) for t in TITLES]


def test_a_claim_that_many_have_checked_is_no_placeholder(write):
    titles = [
        "Совы не дроны",
        "No, owls are not drones",
        "Son aves",
        "Eulen spähen nicht",
        "A hoax",
    ]
    rows = "".join(f'Owls are drones,"{t}",https://{n}.example/a\n' for n, t in enumerate(titles))
    records, reasons = read(write("a.csv", f"claim,title,url\n{rows}"))
    assert ({record.claim for record in records}, reasons) == ({"Owls are drones"}, [])
