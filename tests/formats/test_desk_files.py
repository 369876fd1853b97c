"""Packages, platforms' exports, unknown headers, and markup with faults."""

import bz2
import io
import json
import lzma
import random
import tarfile
import zipfile

import pytest
import xlsxwriter

from dejacheck import InputError, read_fact_checks, read_posts, read_qrels, read_run
from dejacheck.formats import files, output
from dejacheck.text.lexicon import common_rating

FIRST, SECOND = "Cold tea cures a fever in an hour", "The new bridge fell down on Monday"
TABLE = f"claim\n{FIRST}\n{SECOND}\n"


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, text in members.items():
            package.writestr(name, text)
    return buffer.getvalue()


def tarred(members, mode="w:xz"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as package:
        for name, text in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(text)
            package.addfile(info, io.BytesIO(text.encode()))
    return buffer.getvalue()


PACKAGES = {
    "a.csv.zip": zipped({"a.csv": TABLE, "__MACOSX/._a.csv": "\0\0\0\0"}),
    "a.tar.xz": tarred({"in/a.csv": TABLE}),
    "a.TGZ": tarred({"a.csv": TABLE}, "w:gz"),
    "a.csv.xz": lzma.compress(TABLE.encode()),
    "a.csv.bz2": bz2.compress(TABLE.encode()),
}


@pytest.mark.parametrize("name", PACKAGES)
def test_packages_are_read_within_the_limit(write, name, monkeypatch):
    path = write(name, PACKAGES[name])
    assert [record.claim for record in read_fact_checks(path)] == [FIRST, SECOND]
    assert [post.text for post in read_posts(path)] == [FIRST, SECOND]
    with pytest.raises(InputError, match="cannot unpack"):
        read_posts(write(f"cut-{name}", PACKAGES[name][:40]))
    monkeypatch.setattr(files, "SIZE_LIMIT", 5000)
    with pytest.raises(InputError, match="split it"):
        read_posts(write("large.zip", zipped({"a.csv": TABLE * 1000})))


def test_nothing_is_written_or_read_outside_a_package(write, tmp_path):
    outside, picture, problems = tmp_path / "outside.csv", write("own.png", b"picture"), []
    table = f"text,image\n{FIRST},{picture}\n{SECOND},in.png\n"
    path = write("a.tar.xz", tarred({str(outside): TABLE, "a.csv": table, "in.png": "inside"}))
    assert [post.image for post in read_posts(path, on_problem=problems.append)] == [
        None,
        b"inside",
    ]
    assert "leads out" in problems[0].reason
    assert len(read_posts(write("a.zip", zipped({str(outside): TABLE})))) == 2
    assert not outside.exists()


def test_each_file_of_a_package_is_accounted_for(write):
    problems = []
    path = write("a.zip", zipped({"a.csv": TABLE, "b.json": "{", "c.pdf": "x"}))
    assert len(list(read_fact_checks(path, on_problem=problems.append))) == 2
    assert sorted(problem.place for problem in problems) == [f"{path}/b.json", f"{path}/c.pdf"]


@pytest.mark.parametrize(
    ("name", "table", "ids"),
    [
        ("a.csv", f"Tip\n{FIRST}\n{SECOND}\n", ["1", "2"]),
        ("a.csv", f"{FIRST}\n{SECOND}\n", ["1", "2"]),
        ("a.csv", f"क्रम;संदेश\n7;{FIRST}\n8;{SECOND}\n", ["1", "2"]),
        ("a.csv", f"a7,{FIRST}\na8,{SECOND}\n", ["a7", "a8"]),
        ("a.csv", f"Desk,\nID,What should we check for you?\n7,{FIRST}\n8,{SECOND}", ["7", "8"]),
        ("a.tsv", f"ID\tTip\n7\t{FIRST}\n8\t{SECOND}\n", ["7", "8"]),
        ("a.tsv", f"{FIRST}\tweb\n{SECOND}\tweb\n", ["1", "2"]),
    ],
)  # fmt: skip
def test_one_column_of_prose_is_read_whatever_its_header(write, name, table, ids):
    problems = []
    posts = read_posts(write(name, table), on_problem=problems.append)
    assert [(post.id, post.text) for post in posts] == list(zip(ids, [FIRST, SECOND], strict=True))
    assert ["read from the column" in problem.reason for problem in problems] == [True]


def test_commas_in_a_single_column_are_not_delimiters(write):
    lines = [f"Yes, {FIRST}", f"Look, {SECOND}"]
    assert [post.text for post in read_posts(write("a.csv", "\n".join(lines)))] == lines


def test_two_columns_of_prose_need_a_choice(write):
    with pytest.raises(InputError, match="--column"):
        read_posts(write("a.csv", f"Tip,Reply\n{FIRST},{SECOND}\n"))


def workbook(path, cells):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for place, text in cells.items():
            sheet.write(place, text)
    return path


def test_a_workbook_with_an_unknown_header_or_a_stray_cell(tmp_path):
    cells = {"A1": "टिप", "A2": FIRST, "A3": SECOND}
    assert [p.text for p in read_posts(workbook(tmp_path / "a.xlsx", cells))] == [FIRST, SECOND]
    for stray in ("Z1048576", "XFD900"):
        with pytest.raises(InputError, match=stray):
            read_posts(workbook(tmp_path / "b.xlsx", cells | {stray: "x"}))


@pytest.mark.parametrize("size", [300, 5000])
def test_random_bytes_are_refused(write, size):
    with pytest.raises(InputError, match="is not text"):
        read_posts(write("a.txt", random.Random(size).randbytes(size)))


@pytest.mark.parametrize(
    "table",
    [
        f"Page Description,Message,Image Text,Link Text\nAll the daily tips,,{FIRST},\n"
        f"All the daily tips,Read this,,{SECOND}\n",
        f"id,text,link_attachment.name\n1,,{FIRST}\n2,Read this,{SECOND}\n",
    ],
)
def test_the_words_of_pictures_and_links_are_searched(write, table):
    assert [p.text for p in read_posts(write("a.csv", table))] == [FIRST, f"Read this\n{SECOND}"]


@pytest.mark.parametrize(
    "tweet",
    [
        {"id_str": "7", "full_text": "RT @a: Cold…", "retweeted_status": {"full_text": FIRST}},
        {"id": 7, "text": "RT…", "retweeted_status": {"extended_tweet": {"full_text": FIRST}}},
        {"id": "7", "text": "Cold…", "note_tweet": {"text": FIRST}},
        {"tweet": {"id_str": "7", "full_text": FIRST}},
        {
            "data": [{"id": "7", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}],
            "includes": {"tweets": [{"id": "1", "text": FIRST}]},
        },
    ],
)  # fmt: skip
def test_a_tweet_has_its_whole_text(write, tweet):
    assert [(p.id, p.text) for p in read_posts(write("a.jsonl", json.dumps(tweet)))] == [
        ("7", FIRST)
    ]


def page(claim, end="}"):
    rating = '"reviewRating": {"alternateName": "False"}'
    markup = f'{{"@type": "ClaimReview", "claimReviewed": {claim}, {rating}{end}'
    return f'<script type="application/ld+json">{markup}</script>'


@pytest.mark.parametrize(
    ("markup", "claim"),
    [
        (page('"Tea cures"', ",}"), "Tea cures"),
        (page('"He said "tea cures" on air"'), 'He said "tea cures" on air'),
        (page('"Caf\\u00e9 is "free""'), 'Café is "free"'),
        (page('{"@type": "Claim", "text": "Tea cures"}'), "Tea cures"),
    ],
)
def test_markup_with_faults_keeps_its_whole_claim(write, markup, claim):
    for path in (write("a.html", markup), write("a.jsonld", markup[35:-9])):
        assert [(r.claim, r.rating) for r in read_fact_checks(path)] == [(claim, "False")]


def test_markup_that_is_cut_off_is_not_mended(write):
    with pytest.raises(InputError, match="not valid JSON"):
        list(
            read_fact_checks(write("a.jsonld", '{"@type": "ClaimReview", "claimReviewed": "Tea cu'))
        )


def test_a_page_is_read_in_the_charset_that_it_declares(write):
    markup = '<meta charset="windows-1251">' + page('"Чай лечит"')
    assert next(read_fact_checks(write("a.html", markup.encode("cp1251")))).claim == "Чай лечит"


def test_explanation_and_licence_survive_an_export(write, tmp_path):
    rating = {"alternateName": "False", "ratingExplanation": "It is from a film."}
    review = {"@type": "ClaimReview", "claimReviewed": FIRST, "reviewRating": rating}
    path = write("a.json", json.dumps(review | {"sdLicense": "https://example.org/terms"}))
    output.write_fact_checks(tmp_path / "out.jsonld", read_fact_checks(path), files.refuse)
    assert next(read_fact_checks(tmp_path / "out.jsonld")).extra == {
        "rating_explanation": "It is from a film.",
        "license": "https://example.org/terms",
    }


@pytest.mark.parametrize(
    ("common", "ratings"),
    [
        ("false", ["FALSO: é um filme", "Faux. La vidéo est ancienne", "[HOAKS] Video"]),
        ("false", ["YANLIŞ", "مفبرك", "फर्जी", "Rating: False", "FALSCH Das Bild ist alt"]),
        ("misleading", ["Verdadeiro, mas", "Mostly false - it is old", "Yanıltıcı", "भ्रामक। यह"]),
        ("true", ["Doğru", "Verdadero: la cifra es oficial"]),
        ("other", ["True, though only in part", "False flag claims are unproven", "Satire"]),
    ],
)  # fmt: skip
def test_ratings(common, ratings):
    assert [common_rating(rating) for rating in ratings] == [common] * len(ratings)


def test_trec_ids_may_have_spaces(write):
    run = write("a.run", "post one Q0 check 7 1 0.5 mine\npost one Q0 b 2 0.9 mine\n")
    assert read_run(run) == {"post one": ["b", "check 7"]}
    assert read_qrels(write("a.qrels", "post one 0 check 7 1\n")) == {"post one": {"check 7"}}


def test_a_zip_file_with_a_password_says_so(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "tips.zip", "w") as package:
        package.writestr("tips.csv", "text\nGarlic cures malaria\n")
        package.infolist()[0].flag_bits |= 1
    with pytest.raises(InputError, match=r"\(it has a password\): unpack it yourself"):
        read_posts(path)


@pytest.mark.parametrize("command", ["add", "inbox add", "match", "scan"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pdf", b"%PDF-1.4\n1 0 obj\n%%EOF\n"),
        ("renamed.csv", b"%PDF-1.4\n1 0 obj\n%%EOF\n"),
        ("a.DOCX", b"PK\x03\x04" + bytes(range(256))),
        ("a.rtf", b"{\\rtf1 Owls spy}"),
    ],
    ids=["pdf", "renamed", "docx", "rtf"],
)
def test_a_document_is_refused_with_what_to_do(own_archive, cli, write, command, name, content):
    path = write(name, content)
    out = ["--out", path.with_name("out.csv")] if command == "match" else []
    ran = cli(*command.split(), own_archive.path, path, *out)
    if name == "a.pdf" and command in {"inbox add", "match"}:  # It is a post, but a broken one.
        assert "PDF that is damaged" in " ".join(ran.err.split())
        return
    is_read = (command, name) == ("scan", "a.DOCX")  # This one is broken.
    advice = "save it again as .docx" if is_read else "copy its text into a .txt file"
    assert ran.code and advice in " ".join(ran.err.split())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", "hello", "is not a readable spreadsheet: open it in a spreadsheet program"),
        ("a.csv", "", "has no usable post: it is empty, or none of its rows has text"),
    ],
)
def test_a_useless_file_is_refused_in_plain_words(bm25, cli, write, name, content, message):
    assert message in " ".join(cli("inbox", "add", bm25.path, write(name, content)).err.split())
