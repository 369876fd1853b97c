import json

import pytest
from playwright.sync_api import expect

from dejacheck import Archive, FactCheck
from dejacheck.ingest import trust
from dejacheck.ingest.feeds import sources
from tests.ingest.test_articles import listed, plain
from tests.server.page.steps import (
    assert_accessible,
    button,
    card,
    choose,
    click,
    download,
    follow,
    heading,
    look_up,
    tab_to,
    type_into,
)

WRITE, READ = "w" * 16, "r" * 16


@pytest.fixture(scope="module")
def desk(tmp_path_factory, serve):
    archive = Archive.create(tmp_path_factory.mktemp("desk"), system="bm25")
    archive.add(FactCheck(id=f"k{n}", claim=f"Kettle number {n} spies on us") for n in range(45))
    archive.add([FactCheck(id="article", body="Owls are drones, says a leaflet. They are not.")])
    with serve(archive.path) as server:
        yield server


def test_the_first_spreadsheet_comes_in_through_the_page(visit, serve, tmp_path):
    sheet = "Что говорят;Rating;Date\nЧеснок лечит малярию за одну ночь;Ложь;03/04/2024\n"
    with serve(tmp_path / "new") as server, visit(server.url) as page:
        follow(page, "Import fact-checks")
        choose(page, "checks.csv", sheet.encode("cp1251"))
        expect(page.get_by_role("alert")).to_be_visible()
        assert "--" not in page.locator("main").inner_text()
        page.get_by_label("Encoding").select_option("cp1251")
        page.get_by_label("Column for Claim").select_option("Что говорят")
        page.get_by_label("Dates such as").select_option("DMY")
        expect(page.locator("td.date")).to_have_text("2024-04-03")
        click(page, "Import")
        expect(page.locator(".figures")).to_have_text("1 added")
        expect(page.locator("#summary span")).to_have_text("1 fact-check")
        follow(page, "Search")
        look_up(page, "Чеснок лечит малярию за одну ночь")
        expect(heading(page, "Checked before")).to_be_visible()


def test_a_taken_id_is_seen_before_the_import_and_a_long_list_of_warnings_goes_on(
    visit, serve, bm25
):
    rows = "".join(f"n{n},Claim number {n},never\n" for n in range(130))
    with serve(bm25.path) as server, visit(f"{server.url}/#import") as page:
        choose(page, "checks.csv", f"id,claim,date\ngarlic,Onions cure colds,\n{rows}")
        expect(page.get_by_text("The archive has 1 id of this file")).to_be_visible()
        type_into(page.get_by_label("Prefix for every id"), "x-")
        click(page, "Import")
        expect(page.locator(".figures")).to_have_text("131 added")
        page.get_by_text("130 warnings").click()
        expect(page.get_by_text("100 of 130 shown")).to_be_visible()
        click(page, "Show more")
        expect(page.locator(".warning")).to_have_count(130)


def test_a_correction_keeps_the_page_of_the_list(visit, desk):
    with visit(f"{desk.url}/#archive?words=kettle") as page:
        follow(page, "Next")
        expect(page.get_by_text("21 to 40 of 45")).to_be_visible()
        click(page, "Correct")
        type_into(page.get_by_role("dialog").get_by_label("Rating"), "Absurd")
        click(page, "Save")
        expect(page.locator(".rating")).to_have_text("Absurd")
        page.reload()
        expect(page.get_by_text("21 to 40 of 45")).to_be_visible()


def test_a_record_with_only_a_body_is_shown_and_corrected(visit, desk):
    with visit(f"{desk.url}/#archive?words=leaflet") as page:
        expect(page.locator(".claim")).to_contain_text("Owls are drones")
        click(page, "Correct")
        type_into(
            page.get_by_role("dialog").get_by_label("Summary"), "A leaflet is wrong about owls."
        )
        click(page, "Save")
        expect(page.locator(".claim")).to_have_text("A leaflet is wrong about owls.")
        page.locator(".card summary").click()
        expect(page.locator(".whole")).to_contain_text("Owls are drones")


def test_adding_and_removing(visit, desk):
    with visit(f"{desk.url}/#archive?words=pigeons") as page:
        click(page, "Add a fact-check")
        type_into(page.get_by_label("Claim, as it was made"), "Pigeons are cameras")
        type_into(page.get_by_label("Link", exact=True), "example.org/pigeons")
        click(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text("A link starts with")
        type_into(page.get_by_label("Link", exact=True), "https://example.org/pigeons")
        click(page, "Save")
        click(page, "Remove")
        click(page.get_by_role("dialog"), "Remove")
        expect(page.get_by_text("No fact-check has all of these words")).to_be_visible()


def test_a_record_is_found_by_its_link_publisher_and_id(visit, desk):
    link = "https://factual.afp.com/doc.34XK9"
    record = {"id": "afp-1", "claim": "Bees vote", "url": link, "publisher": "factcheck_afp"}
    desk.post("/api/v1/fact-checks", json=record).raise_for_status()
    with visit(f"{desk.url}/#archive") as page:
        for words in (f"{link}?utm_source=x", "AFP", "afp-1"):
            type_into(page.get_by_role("searchbox"), words)
            with page.expect_response("**/fact-checks?*"):
                page.keyboard.press("Enter")
            expect(page.locator(".claim")).to_have_text(["Bees vote"])
            expect(page.get_by_role("searchbox")).to_be_focused()


def test_two_editors_correct_one_record_and_neither_is_overruled_unseen(visit, desk):
    link = f"{desk.url}/#archive?words=k3"
    with visit(link) as ana, visit(link) as bo:
        for page, rating in ((ana, "False"), (bo, "Satire")):
            click(page, "Correct")
            type_into(page.get_by_role("dialog").get_by_label("Rating"), rating)
        type_into(ana.get_by_label("Title of the fact-check"), "Kettles are deaf")
        click(ana, "Save")
        expect(bo.locator(".card .rating")).to_have_text("False")
        expect(bo.get_by_role("dialog").get_by_label("Rating")).to_be_focused()
        bo.keyboard.press("Enter")
        expect(bo.get_by_role("alert")).to_contain_text("Rating: False")
        bo.keyboard.press("Enter")
        expect(ana.locator(".card .rating")).to_have_text("Satire")
    assert desk.get("/api/v1/fact-checks/k3").json()["title"] == "Kettles are deaf"


def test_all_feedback_is_listed_by_claim_and_exported_fresh(visit, desk):
    def give(n):
        body = {"post": f"post {n}", "fact_check_id": "k7", "same": True}
        desk.post("/api/v1/feedback", json=body).raise_for_status()

    for n in range(55):
        give(n)
    with visit(f"{desk.url}/#feedback?offset=40") as page:
        expect(page.locator("blockquote").last).to_have_text("post 0")
        expect(page.locator(".claim").last).to_have_text("Kettle number 7 spies on us")
        give(55)
        assert json.loads(download(page, "Export all").splitlines()[-1])["post"] == "post 55"


def test_signing_in_and_out(visit, serve, bm25):
    def sign_in(token):
        type_into(page.get_by_label("token"), token)
        page.keyboard.press("Enter")

    tokens = ("--token", WRITE, "--read-token", READ)
    with serve(bm25.path, *tokens) as server, visit(f"{server.url}/#search?text=garlic") as page:
        sign_in(f"“{READ}”")
        expect(page.get_by_role("alert")).to_contain_text("“")
        page.reload()
        sign_in("x" * 16)
        page.keyboard.press("Escape")
        expect(page.get_by_role("alert")).to_have_text("That token is not right.")
        sign_in(READ)
        expect(page.locator(".claim")).to_contain_text("arlic")
        expect(page.get_by_text("Read-only")).to_be_visible()
        expect(button(page, "Same claim")).to_have_count(0)
        click(page, "Sign out")
        expect(page.locator(".claim")).to_have_count(0)
        page.reload()
        sign_in(WRITE)
        follow(page, "Archive")
        expect(button(page, "Add a fact-check")).to_be_visible()


def test_the_api_page_has_an_example_to_try(visit, desk):
    with visit(f"{desk.url}/docs") as page:
        page.locator(".opblock-post", has_text="/api/v1/search").locator("button").first.click()
        expect(page.locator("textarea")).to_contain_text("Hot lemon water")
        click(page, "Execute")
        expect(page.locator(".live-responses-table")).to_contain_text('"searched"')


@pytest.fixture
def corrected(tmp_path):
    """A desk that has corrected one fact-check of its file, and removed another."""
    archive = Archive.create(tmp_path / "corrected", system="bm25")
    claims = ["Garlic cures malaria", "Owls are drones", "The moon is green"]
    archive.add(FactCheck(id=str(n), claim=claim) for n, claim in enumerate(claims, 1))
    archive.edit("1", claim="Bulbs beat mosquito fever")
    archive.remove("3")
    return archive


SAME_FILE = "id,claim\n1,Garlic cures malaria\n2,Owls are drones\n3,The moon is green\n"
ONE_TAKEN = SAME_FILE.replace("Owls are drones", "Wolves roam Holt") + "4,Bees vote\n"
AS_CORRECTED = {"Bulbs beat mosquito fever", "Owls are drones"}


@pytest.mark.parametrize(
    ("sheet", "choice", "counts", "warnings", "claims"),
    [
        (SAME_FILE, None, ["1 unchanged", "2 kept as they were"], [], AS_CORRECTED),
        (
            ONE_TAKEN, None, ["1 added", "3 kept as they were"], ["rows are left out"],
            AS_CORRECTED | {"Bees vote"},
        ),
        (
            ONE_TAKEN, ("If an id is taken", "Keep both"), ["2 added", "2 kept as they were"],
            ["an id of its own"], AS_CORRECTED | {"Bees vote", "Wolves roam Holt"},
        ),
        (
            ONE_TAKEN, ("If an id is taken", "Overwrite"),
            ["1 added", "1 updated", "2 kept as they were"], ["are overwritten"],
            {"Bulbs beat mosquito fever", "Wolves roam Holt", "Bees vote"},
        ),
        (
            ONE_TAKEN, ("Your corrections", "Undo"),
            ["2 added", "1 updated", "1 kept as they were"],
            ["rows are left out", "to 1 fact-check will be lost", "removed will come back"],
            {"Garlic cures malaria", "Owls are drones", "The moon is green", "Bees vote"},
        ),
    ],
)  # fmt: skip
def test_the_import_does_what_its_preview_and_its_labels_say(
    visit, serve, corrected, sheet, choice, counts, warnings, claims
):
    with serve(corrected.path) as server, visit(f"{server.url}/#import") as page:
        choose(page, "checks.csv", sheet)
        expect(page.locator(".forecast")).to_be_visible()
        if choice:
            tab_to(page.get_by_label(choice[0]))
            page.keyboard.type(choice[1])
        expect(page.locator(".forecast p").first).to_contain_text(f": {', '.join(counts)}.")
        expect(page.locator(".forecast .warning")).to_have_count(len(warnings))
        expect(page.locator(".forecast .warning")).to_contain_text(warnings)
        click(page, "Import")
        expect(page.locator(".figures li")).to_contain_text(counts)
    assert sorted(record.claim for record in corrected) == sorted(claims)


def test_an_editor_decides_on_doubtful_pages_and_trusts_a_site(tmp_path, web, serve, visit, cli):
    archive = Archive.create(tmp_path / "desk", system="bm25")
    archive.add({trust.DATA_COMMONS: [FactCheck(id="a", claim="Tea cures")]})
    own = {"/a": plain("Owls are not <b>drones"), "/b": plain("Our team")}
    sources.add(archive, listed(web, own))
    cli("refresh", archive.path)
    with serve(archive.path) as server, visit(f"{server.url}/#sources") as page:
        expect(heading(page, "Pages to look at (2)")).to_be_visible()
        assert_accessible(page)
        for title, choice in (("Our team", "Leave it out"), ("Owls", "Store as a fact-check")):
            button(card(page, title), choice).click()
            button(page.get_by_role("dialog"), choice).click()
            expect(card(page, title)).to_have_count(0)
        type_into(page.get_by_label("A publisher's site"), "Coast Check")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("is not a publisher's site")
        type_into(page.get_by_label("A publisher's site"), "https://www.example.org/")
        page.keyboard.press("Enter")
        expect(button(page, "Stop trusting")).to_be_visible()
        assert_accessible(page)
    assert [record.url for record in archive] == ["", f"{web.url}/a"]
    assert trust.trusted_sites(archive) == ["example.org"]
