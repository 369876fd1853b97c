"""A post with a picture or a recording, and the pictures of a fact-check."""

import re

import pytest
from playwright.sync_api import expect

from dejacheck import Archive, FactCheck, Media
from tests import drawn
from tests.invented import CLAIMS
from tests.search.test_pictures import screenshot
from tests.server.page.browsers import IN_BOTH_BROWSERS
from tests.server.page.steps import (
    button,
    choose,
    click,
    drop,
    follow,
    go_back,
    heading,
    look_up,
    paste,
    type_into,
)

DAM, OTHER_CAPTION = "The dam at Keld has burst.", "Soldiers are looting the shops of Marlow today"


def photo(number):
    return drawn.saved(drawn.scene(number), "JPEG")


@pytest.fixture(scope="module")
def with_photo(server):
    record = FactCheck(id="dam", claim=DAM, rating="False", media=[Media(photo(6), name="dam.jpg")])
    Archive(server.folder).add([record])


def test_a_dropped_picture_is_kept_and_then_shown_beside_a_copy(visit, serve, own_archive):
    with serve(own_archive.path) as server, visit(server.url) as page:
        follow(page, "Archive")
        click(page, "Add a fact-check")
        type_into(page.get_by_label("Claim, as it was made"), DAM)
        choose(page, "dam.jpg", photo(6))
        click(page, "Save")
        expect(page.get_by_alt_text("dam.jpg")).to_be_visible()
        follow(page, "Search")
        expect(page.locator("#post")).to_be_visible()
        copy = drawn.EDITS["cropped"](drawn.scene(6))
        drop(page, name="tip.jpg", content=drawn.saved(copy, "JPEG"))
        expect(heading(page, "Checked before")).to_be_visible()
        expect(page.locator(".shared figcaption")).to_have_text(
            ["In the post", "In the fact-check"]
        )
        # A picture has no size until it is decoded, and decoding a broken one fails.
        widths = "all => Promise.all(all.map(i => i.decode().then(() => i.naturalWidth > 0)))"
        assert page.locator(".shared img").evaluate_all(widths) == [True, True]


@IN_BOTH_BROWSERS
def test_a_caption_and_its_picture_are_one_post_that_can_be_confirmed(page, with_photo):
    type_into(page.locator("#post"), OTHER_CAPTION)
    choose(page, "tip.jpg", photo(6))
    expect(heading(page, "Possibly checked before")).to_be_visible()
    expect(page.locator("#post")).to_have_value(OTHER_CAPTION)
    expect(page.locator(".reply")).to_have_count(0)
    click(page, "Same claim")
    expect(page.get_by_role("textbox", name="Reply")).to_have_value(re.compile("verdict: False"))
    # What was said of this picture holds neither for the caption alone, nor with another picture.
    choose(page, "other.jpg", photo(2))
    expect(heading(page, "Not found")).to_be_visible()
    click(page, "Take out")
    expect(page.locator(".attachment")).to_have_count(0)
    expect(heading(page, "Not found")).to_be_visible()
    go_back(page)
    go_back(page)
    click(page, "Undo")
    expect(heading(page, "Possibly checked before")).to_be_visible()


@IN_BOTH_BROWSERS
def test_a_picture_is_searched_again_and_a_filter_says_what_it_hid(page, with_photo):
    choose(page, "tip.jpg", photo(6))
    expect(heading(page, "Checked before")).to_be_visible()
    page.reload()
    expect(heading(page, "Checked before")).to_be_visible()
    with page.expect_response("**/search"):
        click(page, "Search")
    expect(heading(page, "Checked before")).to_be_visible()
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Language").filter(has_text="Any").select_option("pt")
    expect(heading(page, "Not found with these filters")).to_be_visible()
    expect(page.locator(".hidden-matches .claim")).to_have_text(DAM)
    expect(page.locator("main")).not_to_contain_text("No fact-check holds")


def test_a_link_whose_file_is_in_another_browser_gets_no_answer_for_its_words(page, visit):
    type_into(page.locator("#post"), CLAIMS["garlic"])
    choose(page, "tip.jpg", photo(2))
    expect(page.locator(".answer")).to_be_visible()
    expect(button(page, "Copy link")).to_have_count(0)
    with visit(page.url) as other:
        expect(other.get_by_role("alert")).to_contain_text("not in this browser")
        expect(other.locator(".answer")).to_have_count(0)


def test_the_words_of_a_pasted_screenshot_can_be_corrected(page):
    """With no window, Firefox's clipboard holds no picture."""
    paste(page, picture=screenshot(CLAIMS["garlic"]))
    words = page.get_by_label("Words in the picture")
    expect(words).to_have_value(re.compile("arlic"))
    expect(page.locator(".claim").first).to_have_text(CLAIMS["garlic"])
    type_into(words, CLAIMS["wolves"])
    expect(page.locator(".answer")).to_have_count(0)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".claim").first).to_have_text(CLAIMS["wolves"])
    page.reload()
    expect(words).to_have_value(CLAIMS["wolves"])
    expect(page.locator(".claim").first).to_have_text(CLAIMS["wolves"])


@pytest.mark.parametrize(
    ("content", "cause"), [(b"not a picture", "unreadable"), (bytes(20_000_001), "too large")],
    ids=["broken", "large"],
)  # fmt: skip
def test_a_refused_file_is_named_and_leaves_the_caption(page, content, cause):
    type_into(page.locator("#post"), CLAIMS["garlic"])
    choose(page, "a.png", content)
    expect(page.get_by_role("alert")).to_have_text(re.compile(f"^a.png.*{cause}"))
    expect(page.locator("#post")).to_have_value(CLAIMS["garlic"])
    expect(page.locator(".answer, .attachment")).to_have_count(0)
    look_up(page, CLAIMS["wolves"])
    expect(page.locator(".claim").first).to_have_text(CLAIMS["wolves"])


def test_a_voice_note_is_heard_again_under_a_filter_that_is_set_meanwhile(page, tmp_path):
    note = drawn.recording(tmp_path / "a.opus", (), drawn.voice()(CLAIMS["garlic"]))
    page.get_by_text("Filters", exact=True).click()
    page.route("**/search", lambda route: None, times=1)
    choose(page, note.name, note.read_bytes())
    expect(page.get_by_text("Listening…")).to_be_visible()
    page.get_by_label("Language").filter(has_text="Any").select_option("en")
    expect(page.locator(".claim").first).to_have_text(CLAIMS["garlic"])
    expect(page.get_by_label("Words in the recording")).to_have_value(re.compile("garlic"))


def test_one_bad_file_among_three_is_named_and_save_stays_in_view(visit, serve, bm25):
    window = {"width": 800, "height": 500}
    with serve(bm25.path) as server, visit(f"{server.url}/#archive", viewport=window) as page:
        click(page, "Add a fact-check")
        type_into(page.get_by_label("Claim, as it was made"), DAM)
        for name, content in (("1.jpg", photo(1)), ("2.jpg", b"broken"), ("3.jpg", photo(3))):
            choose(page, name, content)
        click(page, "Save")
        expect(page.get_by_role("alert")).to_have_text(re.compile("^2.jpg: .*unreadable"))
        for part in (page.get_by_role("alert"), button(page, "Save")):
            expect(part).to_be_in_viewport(ratio=1)
        button(page, "Take out").nth(1).click()
        click(page, "Save")
        expect(page.locator(".card .thumbnail")).to_have_count(2)


def test_two_photos_with_one_name_both_stay_and_either_can_be_taken_out(visit, serve, bm25):
    def save(change):
        click(page, "Correct")
        expect(page.get_by_role("dialog")).to_be_visible()
        change()
        with page.expect_response(lambda reply: reply.request.method == "PATCH"):
            click(page, "Save")
        expect(page.get_by_role("dialog")).to_have_count(0)
        return [each.digest for each in bm25.get("garlic").media]

    with serve(bm25.path) as server, visit(f"{server.url}/#archive?words=garlic") as page:
        for number in (1, 2, 3):
            digests = save(lambda number=number: choose(page, "image.jpg", photo(number)))
            assert len(set(digests)) == number
        assert save(lambda: click(page, "Take out")) == digests[1:]
