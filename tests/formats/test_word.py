import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from dejacheck import InputError
from dejacheck.formats import word
from dejacheck.formats.transcripts import read_sentences

W = nsdecls("w")


def said(document, tmp_path):
    document.save(path := tmp_path / "talk.docx")
    return [(s.speaker, s.place, s.text) for s in read_sentences(word.read_lines(path))]


def test_a_name_and_a_time_on_their_own_line_as_teams_writes_them(tmp_path):
    document = docx.Document()
    document.add_paragraph("\nAna Lima   0:03\nWe planted two million trees.\nThey all grew.")
    document.add_paragraph("\nBo Chen   1:15\nThat is not so.")
    assert said(document, tmp_path) == [
        ("Ana Lima", "0:03", "We planted two million trees."),
        ("Ana Lima", "0:03", "They all grew."),
        ("Bo Chen", "1:15", "That is not so."),
    ]


def test_a_table_of_times_speakers_and_speech(tmp_path):
    document = docx.Document()
    rows = [("00:01:05", "ANA", "Taxes fell by half."), ("00:02:10", "BO:", "They rose.\nTwice.")]
    for row, texts in zip(document.add_table(2, 3).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    assert said(document, tmp_path) == [
        ("ANA", "00:01:05", "Taxes fell by half."),
        ("BO", "00:02:10", "They rose."),
        ("BO", "00:02:10", "Twice."),
    ]


def test_tracked_changes_links_and_content_controls_read_as_they_are_shown(tmp_path):
    document = docx.Document()
    paragraph = f"""<w:sdt {W}><w:sdtContent><w:p>
        <w:r><w:t xml:space="preserve">We planted </w:t></w:r>
        <w:del><w:r><w:delText>two</w:delText></w:r></w:del>
        <w:ins><w:r><w:t>nine</w:t></w:r></w:ins>
        <w:moveFrom><w:r><w:t> old</w:t></w:r></w:moveFrom>
        <w:hyperlink><w:r><w:t xml:space="preserve"> million trees.</w:t></w:r></w:hyperlink>
    </w:p></w:sdtContent></w:sdt>"""
    document.element.body.insert(0, parse_xml(paragraph))
    assert said(document, tmp_path) == [("", "line 1", "We planted nine million trees.")]


@pytest.mark.parametrize("members", [None, {"a.txt": "text"}, {"[Content_Types].xml": "<open"}])
def test_a_file_that_is_none_gets_advice(tmp_path, members):
    (path := tmp_path / "a.docx").write_text("only text")
    if members:
        with zipfile.ZipFile(path, "w") as package:
            for name, text in members.items():
                package.writestr(name, text)
    with pytest.raises(InputError, match="not a readable Word file"):
        word.read_lines(path)


def test_one_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    docx.Document().save(path := tmp_path / "a.docx")
    monkeypatch.setattr(word, "_UNPACKED_LIMIT", 1000)
    with pytest.raises(InputError, match="holds more than"):
        word.read_lines(path)
