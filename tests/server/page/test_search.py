import re

from playwright.sync_api import expect

from dejacheck import Archive, FactCheck
from tests.invented import CLAIMS
from tests.search.test_pictures import screenshot
from tests.server.page.browsers import IN_BOTH_BROWSERS
from tests.server.page.steps import (
    button,
    click,
    clipboard,
    drop,
    go_back,
    heading,
    look_up,
    paste,
    tab_to,
    type_date,
    type_into,
)

UNCHECKED = "All swimming pools will close next month"


def first_claim(page):
    return page.locator(".claim").first


def reply(page):
    return page.get_by_role("textbox", name="Reply")


@IN_BOTH_BROWSERS
def test_the_answer_its_evidence_and_a_link_to_share(page):
    look_up(page, "Hot lemon water every 15 minutes kills the flu")
    expect(heading(page, "Checked before")).to_be_visible()
    expect(page.locator(".claim mark", has_text="lemon")).to_be_visible()
    click(page, "Copy link")
    other = page.context.new_page()
    other.goto(clipboard(page))
    expect(first_claim(other)).to_have_text(CLAIMS["lemon"])


@IN_BOTH_BROWSERS
def test_back_and_reload_show_each_question_with_its_own_answer(page):
    look_up(page, CLAIMS["garlic"])
    look_up(page, UNCHECKED)
    page.reload()
    expect(heading(page, "Not found")).to_be_visible()
    go_back(page)
    expect(page.locator("#post")).to_have_value(CLAIMS["garlic"])
    expect(first_claim(page)).to_have_text(CLAIMS["garlic"])
    type_into(page.locator("#post"), UNCHECKED)
    expect(page.locator(".answer")).to_be_hidden()
    expect(button(page, "Same claim")).to_have_count(0)
    go_back(page)
    expect(page.locator("#post")).to_have_value("")
    expect(page.locator(".answer")).to_have_count(0)


def test_a_slow_answer_never_replaces_a_later_one(page):
    held = []
    page.route("**/search", lambda route: held.append(route), times=1)
    type_into(page.locator("#post"), CLAIMS["garlic"])
    with page.expect_request("**/search"):
        click(page, "Search")
    look_up(page, UNCHECKED)
    held[0].continue_()
    page.wait_for_timeout(1000)
    expect(heading(page, "Not found")).to_be_visible()


@IN_BOTH_BROWSERS
def test_a_reply_is_shown_and_copied_as_it_was_edited(page):
    look_up(page, CLAIMS["garlic"])
    assert reply(page).input_value().endswith("Read more: https://example.org/checks/garlic")
    type_into(reply(page), "Hello! That is false.")
    click(page, "Copy reply")
    assert clipboard(page) == "Hello! That is false."


@IN_BOTH_BROWSERS
def test_an_edited_reply_outlasts_feedback_another_language_and_a_reload(page):
    look_up(page, CLAIMS["bicycles"])
    type_into(reply(page), "No, it is not.")
    click(page, "Same claim")
    expect(button(page, "Undo")).to_be_focused()
    expect(reply(page)).to_have_value("No, it is not.")
    page.get_by_label("Language of the reply").select_option("es")
    expect(reply(page)).to_have_value(re.compile("veredicto"))
    type_into(reply(page), "No es así.")
    page.get_by_label("Language of the reply").select_option("en")
    page.reload()
    expect(reply(page)).to_have_value("No, it is not.")
    click(page, "Discard my changes")
    expect(reply(page)).to_have_value(re.compile("verdict"))
    click(page, "Undo")
    expect(button(page, "Same claim")).to_be_visible()


def test_every_reply_on_the_page_follows_a_new_template(page, server):
    claim = "The Orlo canal will be filled in to make a car park."
    copies = (FactCheck(id=name, claim=claim, rating="False", publisher=name) for name in "AB")
    Archive(server.folder).add(copies)
    look_up(page, claim)
    click(page, "Edit template")
    type_into(page.get_by_role("dialog").locator("textarea"), "{publisher} says {rating}.")
    click(page, "Save")
    boxes = page.locator(".card").first.locator("textarea")
    for box in (boxes.first, boxes.last):
        expect(box).to_have_value(re.compile(r"^[AB] says False"))
    type_into(boxes.first, "Mine")
    server.delete("/api/v1/templates/en").raise_for_status()  # As a colleague would.
    expect(boxes.last).to_have_value(re.compile("Their verdict"))
    expect(boxes.first).to_have_value("Mine")
    expect(boxes.first).to_be_focused()


def test_a_post_with_another_detail_shows_the_fact_check_that_it_differs_from(page):
    look_up(page, CLAIMS["bridge"].replace("900", "400"))
    expect(heading(page, "Possibly checked before")).to_be_visible()
    expect(page.get_by_text("the post has 400")).to_be_visible()


def test_a_reply_with_an_old_verdict_is_not_copied_unread(page, server):
    look_up(page, CLAIMS["trees"])
    type_into(reply(page), "That is true.")
    Archive(server.folder).edit("trees", rating="False")
    expect(page.locator(".reply .warning")).to_be_visible()
    click(page, "Copy reply")
    expect(page.locator("#toast")).to_contain_text("Read it again")
    click(page, "My reply still holds")
    click(page, "Copy reply")
    assert clipboard(page) == "That is true."


def test_a_rating_stands_apart_from_the_label_of_its_claim(page):
    look_up(page, CLAIMS["lemon"])
    expect(page.locator(".verdict").first).to_have_text("Rating: False")
    assert "False Claim" not in " ".join(page.locator(".card").first.inner_text().split())


@IN_BOTH_BROWSERS
def test_a_date_is_searched_only_once_its_year_is_whole(page):
    look_up(page, CLAIMS["garlic"])
    page.get_by_text("Filters", exact=True).click()
    asked = []
    page.on("request", lambda request: asked.append(request.frame.url))
    type_date(page.get_by_label("From"), "03012024")
    expect(heading(page, "Not found with these filters")).to_be_visible()
    expect(page.get_by_label("From")).to_be_focused()
    assert {re.search("since=(.*)|$", url)[1] for url in asked} - {None} == {"2024-03-01"}
    expect(page.locator(".hidden-matches .claim")).to_have_text(CLAIMS["garlic"])
    go_back(page)
    expect(page.get_by_label("From")).to_have_value("")
    page.get_by_label("From").blur()
    type_date(page.get_by_label("Until"), "03012020")
    click(page, "Search without the filters")
    expect(heading(page, "Checked before")).to_be_visible()
    expect(page.get_by_label("Until")).to_have_value("")


def test_only_a_match_or_a_confirmed_fact_check_has_a_reply(page):
    look_up(page, "Something about garlic from my aunt")
    expect(page.locator(".reply")).to_have_count(0)
    if not page.locator(".card").first.is_visible():
        page.get_by_text("nearby fact-check").click()
    click(page, "Same claim")
    expect(page.locator(".card").first).to_contain_text("Marked as the same claim")
    expect(reply(page)).to_be_visible()
    click(page, "Undo")
    expect(page.locator(".reply")).to_have_count(0)


def test_a_template_is_checked_saved_and_reset(page):
    look_up(page, CLAIMS["vacina"])
    built_in, dialog = reply(page).input_value(), page.get_by_role("dialog")
    click(page, "Edit template")
    expect(dialog.get_by_role("combobox")).to_have_value("pt")
    for text, problem in ((" ", "cannot be blank"), ("É {verdict}", "no field {verdict}")):
        type_into(dialog.locator("textarea"), text)
        click(page, "Save")
        expect(dialog.get_by_role("alert")).to_contain_text(problem)
    type_into(dialog.locator("textarea"), "É {rating}: {url}")
    click(page, "Save")
    expect(reply(page)).to_have_value("É Falso: https://example.org/checks/vacina")
    click(page, "Edit template")
    click(page, "Reset to the built-in one")
    click(page, "Cancel")
    page.reload()
    expect(reply(page)).to_have_value("É Falso: https://example.org/checks/vacina")
    click(page, "Edit template")
    click(page, "Reset to the built-in one")
    click(page, "Save")
    expect(page.locator(".reply textarea")).to_have_value(built_in)


def test_not_found_says_what_was_searched(page):
    look_up(page, "A minha avó fez um bolo de chocolate ontem à tarde")
    expect(page.locator(".answer")).to_contain_text("In Portuguese: 1. Last import:")


def test_a_folded_filter_shows_is_counted_and_can_be_cleared(page):
    look_up(page, CLAIMS["garlic"])
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Language").filter(has_text="Any").select_option("pt")
    expect(page.locator(".answer")).to_contain_text("The filters leave 1 of")
    page.get_by_text("Filters", exact=True).click()
    expect(page.get_by_text("Language: Portuguese")).to_be_visible()
    click(page, "Clear filters")
    expect(heading(page, "Checked before")).to_be_visible()


def test_disputed_ratings_our_own_first_and_text_as_text(page, server):
    claim = "The harbour <img src=x onerror=alert(1)> will be drained in spring"
    ours = {"rating": "False", "publisher": "Our Desk", "url": "javascript:alert(1)"}
    Archive(server.folder).add(
        [
            FactCheck(id="theirs", claim=claim, rating="True"),
            FactCheck(id="ours", claim=claim, **ours),
        ]
    )
    look_up(page, claim)
    card = page.locator(".card").first
    expect(card.locator(".rating")).to_have_text(["False", "True"])
    expect(card.locator(".claim").first).to_have_text(claim)
    assert card.locator("img, a, .reply").count() == 0


def test_a_hidden_fact_check_leaves_a_hint_and_an_undo_after_a_reload(page):
    look_up(page, CLAIMS["wolves"])
    click(page, "Not the same")
    expect(heading(page, "Not found")).to_be_visible()
    page.reload()
    expect(page.locator(".said")).to_contain_text(CLAIMS["wolves"])
    click(page, "Undo")
    expect(heading(page, "Checked before")).to_be_visible()


def test_a_record_that_someone_removes_leaves_the_screen(page, server):
    claim = "The old lighthouse was sold to a casino for one dollar"
    server.post("/api/v1/fact-checks", json={"id": "light", "claim": claim})
    look_up(page, claim)
    expect(heading(page, "Checked before")).to_be_visible()
    server.delete("/api/v1/fact-checks/light")
    expect(heading(page, "Not found")).to_be_visible()


@IN_BOTH_BROWSERS
def test_dropping_anywhere(page):
    drop(page, text=CLAIMS["wolves"])
    expect(first_claim(page)).to_have_text(CLAIMS["wolves"])
    click(page, "New post")
    drop(page, name="a.png", content=screenshot(CLAIMS["garlic"]))
    expect(first_claim(page)).to_have_text(CLAIMS["garlic"])


@IN_BOTH_BROWSERS
def test_pasting_anywhere(page):
    tab_to(button(page, "Search"))
    paste(page, text=CLAIMS["wolves"])
    expect(first_claim(page)).to_have_text(CLAIMS["wolves"])
