import io

import docx
import openpyxl
from playwright.sync_api import expect

from dejacheck import Archive, FactCheck
from tests.invented import CLAIMS
from tests.server.page.browsers import IN_BOTH_BROWSERS
from tests.server.page.steps import (
    button,
    card,
    choose,
    click,
    download,
    drop,
    follow,
    go_back,
    heading,
    paste_into,
    type_into,
)

POOLS = "All swimming pools will close next month"
TIPS = "\n".join([CLAIMS["garlic"], POOLS, POOLS])
LONG = "\n".join(f"{CLAIMS['garlic']} So says neighbour number {n}." for n in range(5000))


def start(page, name, content, way="See it as rows"):
    follow(page, "File of tips")
    choose(page, name, content)
    page.get_by_label(way).check()
    click(page, "Look up")


def lists(page):
    return page.get_by_role("navigation", name="Lists").get_by_role("link")


def sheet_of(page, name):
    return openpyxl.load_workbook(io.BytesIO(download(page, name))).active


@IN_BOTH_BROWSERS
def test_one_file_is_seen_as_rows_and_as_groups_and_then_kept(page):
    table = f"text,said\n-,{CLAIMS['garlic']}\n-,{POOLS} Ring 415-555-0133\n-,{POOLS}\n-,\n"
    follow(page, "File of tips")
    choose(page, "tips.csv", table)
    page.get_by_label("Column for Post").select_option("said")
    page.reload()
    expect(page.get_by_label("Column for Post")).to_have_value("said")
    click(page, "Look up")
    expect(lists(page)).to_have_text(
        ["All (4)", "Checked before (1)", "Not found (2)", "Not looked up (1)"]
    )
    expect(page.locator(".card").last).to_contain_text("It has no text")
    follow(page, "Not found (2)")
    expect(page.locator(".claim")).to_have_text([f"{POOLS} Ring [phone]", POOLS])
    rows = page.url.partition("&")[0]
    page.reload()
    click(page, "See it as groups")
    expect(lists(page).first).to_contain_text("No fact-check yet")
    click(page, "See it as rows")
    expect(page).to_have_url(rows)  # It is not looked up a second time.
    click(page, "Keep it in the inbox")
    expect(heading(page, "3 tips found")).to_be_visible()
    click(page, "Add to the inbox")
    follow(page, "See the stories")
    expect(card(page, CLAIMS["garlic"])).to_contain_text("Answered")


def test_back_returns_to_the_row_and_its_answer_can_be_renewed(page):
    start(page, "tips.txt", "\n".join([*[POOLS] * 15, CLAIMS["voucher"]]))
    follow(page, "Open, with its reply")
    click(page, "Not the same")
    expect(heading(page, "Not found")).to_be_visible()
    go_back(page)
    expect(card(page, "Post 16")).to_be_in_viewport()
    click(page, "Start again")
    expect(lists(page)).to_have_text(["All (16)", "Not found (16)"])


def test_a_result_opens_in_another_browser_which_says_that_it_lacks_the_file(page, visit):
    start(page, "tips.txt", TIPS)
    expect(lists(page).first).to_have_text("All (3)")
    with visit(page.url) as other:
        expect(other.get_by_text("This browser does not have the file")).to_be_visible()
        assert sheet_of(other, "Download the results").max_row == 4


def test_the_header_can_be_chosen(page):
    follow(page, "File of tips")
    choose(page, "tips.csv", f"id,text\nWho,Rumour\nAnn,{CLAIMS['garlic']}\nBo,{POOLS}\n")
    expect(heading(page, "3 posts found")).to_be_visible()
    type_into(page.get_by_label("Row of the header"), "2")
    page.keyboard.press("Tab")
    expect(page.locator("td")).to_have_text([CLAIMS["garlic"], POOLS])
    click(page, "Look up")
    expect(lists(page)).to_have_text(["All (2)", "Checked before (1)", "Not found (1)"])


def test_a_table_can_be_said_to_have_no_header(page):
    follow(page, "File of tips")
    choose(page, "tips.csv", f"Ann,Owls spy\nBo,{CLAIMS['garlic']}\n")
    expect(heading(page, "1 post found")).to_be_visible()
    type_into(page.get_by_label("Row of the header"), "0")
    page.keyboard.press("Tab")
    expect(page.locator("td")).to_have_text(["Owls spy", CLAIMS["garlic"]])
    click(page, "Look up")
    expect(heading(page, "2 posts, 2 distinct")).to_be_visible()


def test_the_column_is_shown_and_can_be_changed(page):
    follow(page, "File of tips")
    choose(page, "tips.csv", f"text,said\nsee attached,{CLAIMS['garlic']}\nsee it,{POOLS}\n")
    expect(page.locator("td")).to_have_text([CLAIMS["garlic"], POOLS])
    page.get_by_label("Column for Post").select_option("text")
    expect(page.locator("td")).to_have_text(["see attached", "see it"])
    page.get_by_label("Column for Post").select_option("said")
    expect(page.locator("td")).to_have_text([CLAIMS["garlic"], POOLS])
    click(page, "Look up")
    expect(lists(page)).to_have_text(["All (2)", "Checked before (1)", "Not found (1)"])
    rows = sheet_of(page, "Download the results").values
    assert [row[0] + " " + row[2] for row in rows] == [
        "text status", "see attached match", "see it none",
    ]  # fmt: skip
    follow(page, "Choose another file")
    choose(page, "more.csv", f"message\n{POOLS}\n")
    expect(page.get_by_label("Column for Post")).to_have_value("message")


def test_a_refused_file_and_then_a_dropped_one(page):
    follow(page, "File of tips")
    choose(page, "tips.pdf", TIPS)
    expect(page.get_by_role("alert")).to_contain_text("copy its text into a .txt file")
    choose(page, "tips.exe", TIPS)
    expect(page.get_by_role("alert")).to_contain_text("cannot read this kind of file")
    expect(button(page, "Look up")).to_be_disabled()
    drop(page, name="tips.txt", content=TIPS.encode())
    click(page, "Look up")
    expect(heading(page, "3 posts, 2 distinct")).to_be_visible()


def test_a_job_outlives_a_reload_and_a_lost_network_and_can_be_cancelled(page):
    start(page, "long.txt", LONG)
    progress = page.get_by_text("of 5,000")
    expect(progress).to_be_visible()
    page.reload()
    expect(progress).to_be_visible()
    page.context.set_offline(True)
    expect(page.get_by_text("The job will show when it is back")).to_be_visible()
    expect(page.locator("header")).to_contain_text("The server cannot be reached")
    page.context.set_offline(False)
    expect(progress).to_be_visible()
    start(page, "short.txt", TIPS)
    expect(page.get_by_text("Waiting for an earlier job")).to_be_visible()
    follow(page, "Jobs")
    long, short = (page.locator(".card", has_text=name) for name in ("long.txt", "short.txt"))
    click(long, "Cancel")
    expect(long).to_contain_text("Cancelled")
    follow(short, "Open")
    expect(heading(page, "3 posts, 2 distinct")).to_be_visible()


@IN_BOTH_BROWSERS
def test_a_pasted_transcript_outlasts_back_and_a_word_file_in_its_place(page):
    said = f"ANA: {CLAIMS['pension']}"
    follow(page, "Transcript")
    box = page.get_by_label("Paste the transcript")
    paste_into(box, said)
    click(page, "Scan")
    expect(page.locator(".card")).to_contain_text("ANA · line 1")
    go_back(page)
    expect(box).to_have_value(said)
    document = docx.Document()
    document.add_paragraph(f"BEN: {CLAIMS['garlic']}")
    document.save(data := io.BytesIO())
    choose(page, "talk.docx", data.getvalue())
    expect(box).to_have_count(0)
    click(page, "Scan")
    expect(page.locator(".card")).to_contain_text("BEN · line 1")
    go_back(page)
    click(page, "Take out")
    expect(box).to_have_value(said)


def test_no_message_is_a_parsers_or_a_validators_own(page):
    follow(page, "File of tips")
    choose(page, "tips.zip", "PK, but no more")
    expect(page.get_by_role("alert")).to_have_text(
        "tips.zip is damaged or has a password: unpack it yourself"
    )
    choose(page, "tips.csv", f'id,text\n1,"{POOLS}" they say,"\n2,{POOLS}\n')
    expect(page.locator("main .warning")).to_have_text(
        "tips.csv, line 2: its quotation marks do not pair up"
    )
    type_into(page.get_by_label("Row of the header"), "two")
    expect(page.get_by_role("alert")).to_have_text("Row of the header: it must be a whole number")
    type_into(page.get_by_label("Row of the header"), "9")
    expect(page.get_by_role("alert")).to_have_text("That row of tips.csv is blank or not there")
    expect(button(page, "Look up")).to_be_disabled()


def test_a_group_opens_to_show_all_its_posts(page):
    tips = "\n".join([CLAIMS["garlic"], *[POOLS] * 25, "is this true?"])
    start(page, "tips.txt", tips, "See it as groups")
    expect(page.locator(".claim")).to_have_text([POOLS])
    page.get_by_text("Show the posts").click()
    expect(page.get_by_text("20 of 25 shown")).to_be_visible()
    click(page, "Show more")
    expect(page.locator(".whole")).to_have_count(25)
    follow(page, "Checked before (1)")
    page.reload()
    expect(page.locator(".claim").first).to_have_text(CLAIMS["garlic"])


def test_a_group_and_a_sentence_say_that_ratings_disagree(page, server):
    claim = "The Karsk tunnel will charge cyclists a toll."
    Archive(server.folder).add(FactCheck(id=r, claim=claim, rating=r) for r in ("True", "False"))
    start(page, "tips.txt", claim, "See it as groups")
    follow(page, "Checked before (1)")
    expect(page.locator(".warning")).to_contain_text("disagree on its rating")
    follow(page, "Transcript")
    choose(page, "talk.txt", claim)
    click(page, "Scan")
    expect(page.locator(".card blockquote")).to_have_text(claim)
    expect(page.locator(".warning").first).to_contain_text("disagree on its rating")


def test_a_file_with_no_claims_is_not_called_checked(page):
    start(page, "tips.txt", "is this true?\nhello", "See it as groups")
    expect(page.get_by_text("No post in this file makes a claim")).to_be_visible()
