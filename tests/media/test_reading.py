"""The words in pictures, clips and PDFs, however they are turned, coloured or laid out."""

import io

import pytest
from PIL import Image, ImageDraw, ImageFont
from rapidfuzz.distance import Levenshtein

from dejacheck import FactCheck, InputError, Media, Post, read_posts
from dejacheck.media.contents import read_media
from tests import drawn
from tests.drawn import saved, scene
from tests.invented import CLAIMS

DEJAVU = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
LOHIT = "/usr/share/fonts/truetype/lohit-devanagari/Lohit-Devanagari.ttf"
ENGLISH = ["Hot lemon water cures", "cancer within a week"]
HINDI = ["सरकार सभी छात्रों को मुफ्त लैपटॉप", "बांट रही है और यह खबर सच है"]
PERSIAN = ["دولت به همه دانشجویان پول رایگان", "می دهد و این خبر درست است"]
VIETNAMESE = ["Uống nước chanh nóng chữa được", "bệnh ung thư trong một tuần"]


def written(lines, ground=None, ink="black", font=DEJAVU, **style):
    picture = ground.copy() if ground else Image.new("RGB", (800, 300), "white")
    place, letters = (400, 150), ImageFont.truetype(font, 40)
    text = "\n".join(lines)
    ImageDraw.Draw(picture).text(place, text, ink, letters, "mm", spacing=24, **style)
    return picture


def read(picture):
    return read_media(Media(saved(picture)), with_frames=False)


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_turned_text(turn):
    assert read(written(ENGLISH).rotate(turn, expand=True)).words == " ".join(ENGLISH)


@pytest.mark.parametrize("ink", ["white", "black", "yellow"])
def test_text_on_a_transparent_ground(ink):
    assert read(written(ENGLISH, Image.new("RGBA", (800, 300)), ink)).words == " ".join(ENGLISH)


def laid_out(*parts):
    picture = Image.new("RGB", (900, 500), "white")
    for x, y, text in parts:
        ImageDraw.Draw(picture).text((x, y), text, "black", ImageFont.truetype(DEJAVU, 24))
    return picture


def test_columns_are_read_down_between_a_headline_and_a_footer():
    texts = [
        "The Westvale Courier has all the news of the week",
        "All schools will stay closed\nuntil the end of March, the\ncouncil said on Monday.",
        "The harbour has a new crane,\nwhich came by ship from the\nnorth of the country.",
        "Turn the page for the weather and the tide tables",
    ]
    picture = laid_out(*zip((100, 30, 470, 100), (20, 100, 100, 260), texts, strict=True))
    assert read(picture).words.split() == " ".join(texts).split()


def test_a_table_of_short_cells_is_read_across():
    rows = [(30, 50, "Name"), (500, 50, "Winner"), (30, 100, "Prize"), (500, 100, "5000")]
    assert read(laid_out(*rows)).words == "Name Winner Prize 5000"


@pytest.mark.parametrize(("pitch", "start"), [(64, str.lower), (34, str)], ids=["wide", "tight"])
def test_a_table_of_long_cells_is_read_across(pitch, start):
    cells = [
        "Taking quinine pills",
        "cures malaria in a week",
        "Eating raw garlic",
        "gives bad breath",
    ]
    cells = list(map(start, cells))
    parts = ((30 + 400 * (n % 2), 50 + pitch * (n // 2), cell) for n, cell in enumerate(cells))
    assert read(laid_out(*parts)).words == " ".join(cells)


def in_parts(*parts):
    """One line, from the words, colour and font of each part."""
    picture, x = Image.new("RGB", (1000, 120), "white"), 20
    for text, ink, font in parts:
        letters = ImageFont.truetype(font, 40)
        ImageDraw.Draw(picture).text((x, 75), text, ink, letters, "ls")
        x += letters.getlength(text) + 14
    return picture


def test_a_word_in_another_colour_is_not_dropped():
    parts = [(HINDI[0], "black", LOHIT), ("नहीं", "red", LOHIT), ("बांट रही है", "black", LOHIT)]
    assert "नहीं" in read(in_parts(*parts)).words


def test_numbers_and_latin_words_in_another_script_are_kept():
    hindi = [(words, "black", LOHIT) for words in ("सरकार सभी छात्रों को", "रुपये दे रही है")]
    parts = [hindi[0], ("1500", "black", DEJAVU), hindi[1], ("WhatsApp", "black", DEJAVU)]
    assert {"1500", "WhatsApp"} <= set(read(in_parts(*parts)).words.split())


def test_a_picture_that_was_read_in_part_is_only_possible(archive, monkeypatch):
    monkeypatch.setenv("DEJACHECK_OCR_LANGUAGES", "eng")
    picture = Image.new("RGB", (800, 600), "white")
    picture.paste(written([CLAIMS["garlic"][:31], CLAIMS["garlic"][31:]]))
    assert archive.search(Post(image=saved(picture))).status == "match"
    picture.paste(written(HINDI, font=LOHIT), (0, 300))
    assert archive.search(Post(image=saved(picture))).status == "possible"
    assert archive.search(Post(CLAIMS["garlic"], image=saved(picture))).status == "match"


def test_vietnamese_keeps_its_letters_or_says_that_it_lost_them(monkeypatch):
    found = read(written(VIETNAMESE))
    assert (found.words, found.has_unread_text) == (" ".join(VIETNAMESE), False)
    monkeypatch.setenv("DEJACHECK_OCR_LANGUAGES", "eng")
    assert read(written(VIETNAMESE)).has_unread_text


@pytest.mark.parametrize("turn", [0, 180])
@pytest.mark.parametrize(("lines", "font"), [(HINDI, LOHIT), (PERSIAN, DEJAVU)], ids=["hi", "fa"])
def test_another_script_over_a_photo(lines, font, turn):
    picture = written(lines, scene(4, (800, 300)), "white", font, stroke_width=2, stroke_fill=0)
    found = read(picture.rotate(turn))
    assert Levenshtein.normalized_similarity(found.words, " ".join(lines)) > 0.9


def test_wide_capitals_are_not_read_again_as_another_script():
    assert read(written(["W E   W A N T   M O R E"])).words.replace(" ", "") == "WEWANTMORE"


def test_a_script_with_no_pack_is_not_read_as_another(monkeypatch):
    monkeypatch.setenv("DEJACHECK_OCR_LANGUAGES", "eng+fas+vie")
    found = read(written(HINDI, font=LOHIT))
    assert (found.words, found.has_unread_text) == ("", True)


def test_each_text_of_a_clip_is_read_once(tmp_path):
    cards = [[], ENGLISH[:1], ENGLISH, ["Share this with everyone"]]
    frames = [written(lines) for lines in cards for _ in range(4)]
    found = read_media(Media(drawn.recording(tmp_path / "a.mp4", frames, rate=2)))
    assert found.words == f"{' '.join(ENGLISH)} Share this with everyone"


def pdf_of(*pages):
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with PdfPages(buffer := io.BytesIO()) as document:
        for text in pages:
            (page := Figure((8, 11))).text(0.1, 0.8, text)
            document.savefig(page)
    return buffer.getvalue()


def test_a_pdf_gives_the_text_of_all_its_pages():
    pages = ["Notice to all parents", "Page two", "Page three", CLAIMS["garlic"]]
    assert read_media(Media(pdf_of(*pages)), with_frames=False).words.splitlines() == pages


def test_a_pdf_is_a_tip_alone_or_in_a_column(archive, write):
    path = write("notice.pdf", pdf_of(CLAIMS["garlic"]))
    posts = [
        *read_posts(write("notice", path.read_bytes())),
        *read_posts(write("tips.csv", "id,text,media\na,,notice.pdf\n")),
    ]
    assert [result.matches[0].fact_check.id for result in archive.match(posts)] == ["garlic"] * 2


def test_a_scanned_pdf_is_read_and_its_photo_is_found(bm25):
    scan = saved(written(ENGLISH), "PDF", save_all=True, append_images=[scene(1)])
    bm25.add([FactCheck(id="photo", claim="A photo", media=[Media(saved(scene(1)), name="a")])])
    result = bm25.search(Post(media=scan))
    assert result.post.text == " ".join(ENGLISH)
    assert [m.fact_check.id for m in result.matches if m.evidence.pictures] == ["photo"]


def test_a_pdf_whose_text_is_garbled_is_read_as_a_picture(monkeypatch):
    import pypdfium2

    monkeypatch.setattr(pypdfium2.PdfTextPage, "get_text_range", lambda _: "N o ti c e t o a ll")
    found = read_media(Media(pdf_of(*["Notice to all parents"] * 4)), with_frames=False)
    assert found.words.startswith("Notice to all parents\n") and found.has_unread_text


def test_a_broken_pdf_says_so():
    with pytest.raises(InputError, match="damaged, or locked with a password"):
        read_media(Media(pdf_of("Notice")[:300]))
