"""Every post that is grouped is also looked up, and counted."""

import csv
import re

from dejacheck import Archive, FactCheck, Post, cluster
from dejacheck.desk.cluster import unchecked
from dejacheck.records import POST_LIMIT
from tests import invented
from tests.invented import CLAIMS


def test_a_single_post_after_thousands_of_groups_is_looked_up(tmp_path):
    archive = Archive.create(tmp_path / "archive", system="english")
    archive.add(invented.fact_checks())
    # Each unknown link is a group of its own, and takes no model.
    links = [f"https://example.net/videos/{number}" for number in range(10_000, 15_050)]
    groups = cluster(archive, [*links, "https://example.org/checks/moon"])
    (checked,) = (group for group in groups if group.status == "match")
    assert checked.best.fact_check.id == "moon"
    assert [group.posts[0].text for group in unchecked(groups)] == links


def test_a_post_that_is_too_long_is_reported_and_grouped_by_its_start(archive):
    def too_long(start):
        return start + " la" * POST_LIMIT

    texts = [too_long("https://example.org/checks/moon"), too_long("Owls are drones, they say.")]
    posts, problems = [Post(text, id=str(n)) for n, text in enumerate(texts)], []
    groups = cluster(archive, posts, on_problem=problems.append)
    assert [problem.place for problem in problems] == ["post 0", "post 1"]
    assert {group.posts: group.status for group in groups} == {
        (posts[0],): "match",
        (posts[1],): "none",
    }


def test_the_commands_lines_add_up_to_all_the_posts(cli, archive, write):
    unknown = ["Owls are drones", "The ferry to Malta has sunk", "Bread will be rationed in May"]
    texts = [*unknown, unknown[0], CLAIMS["garlic"], CLAIMS["garlic"], CLAIMS["moon"], "hello"]
    ran = cli("cluster", archive.path, write("tips.txt", "\n".join(texts)), "--top", "1")
    assert ran.out.startswith("8 posts in 6 groups")
    assert re.findall(r"(\d+) post\(s\)", ran.out) == ["2", "2", "3", "1"]


def test_a_missing_picture_is_unread_and_a_blank_row_is_counted(cli, archive, write, tmp_path):
    rows = [
        "id,text,image", "a,,gone.png", "b,is this true?,gone.png", "c,hello,", "d,,",
        "e,Owls are drones,gone.png",
    ]  # fmt: skip
    out = tmp_path / "groups.csv"
    ran = cli("cluster", archive.path, write("tips.csv", "\n".join(rows)), "--out", out)
    assert ran.out.splitlines()[-3:] == [
        "2 post(s) have a file that could not be read.",
        "1 post(s) make no claim.",
        "1 more row(s) were skipped, and are in no group.",
    ]
    assert "line 5: it has no text" in " ".join(ran.err.split())
    with out.open(encoding="utf-8-sig") as stream:
        statuses = {row["post_id"]: row["status"] for row in csv.DictReader(stream)}
    assert statuses == {"e": "none", "a": "unread", "b": "unread", "c": "no_text"}


def test_the_sheet_and_the_terminal_say_that_ratings_disagree(cli, own_archive, write, tmp_path):
    claim = "The Karsk tunnel will charge cyclists a toll."
    own_archive.add(FactCheck(id=r, claim=claim, rating=r) for r in ("True", "False"))
    posts = write("tips.txt", claim)
    cli("cluster", own_archive.path, posts, "--out", tmp_path / "groups.csv")
    with (tmp_path / "groups.csv").open(encoding="utf-8-sig") as stream:
        (row,) = csv.DictReader(stream)
    assert "disagree on its rating" in row["warnings"]
    assert "disagree on its rating" in cli("scan", own_archive.path, posts).out


def test_of_two_wordings_the_earlier_leads_on_any_processor(archive):
    texts = ["The ferry to Malta sank in a storm", "A storm has sunk the Malta ferry"]
    for posts in (texts, texts[::-1]):
        (group,) = cluster(archive, posts)
        assert [post.text for post in group.posts] == posts


SOCKS = "Onions in your socks cure pneumonia."
FEES = ["Banks will charge 5 euros a withdrawal.", "Los bancos cobrarán 5 euros por retirada"]


def sets_of(groups):
    return {frozenset(post.text for post in group.posts): group.status for group in groups}


def test_a_post_with_two_claims_does_not_make_the_new_one_checked(own_archive):
    own_archive.add([FactCheck(id="socks", claim=SOCKS)])
    both = f"{SOCKS} {FEES[0]}"
    assert sets_of(cluster(own_archive, [SOCKS, both, FEES[1]])) == {
        frozenset([SOCKS]): "match",
        frozenset([both, FEES[1]]): "none",
    }


def test_a_post_with_two_claims_does_not_join_them(archive):
    groups = sets_of(cluster(archive, [SOCKS, f"{SOCKS} {FEES[0]}", FEES[1]]))
    assert not any({SOCKS, FEES[1]} <= texts for texts in groups)


def test_every_post_of_a_checked_group_matches_by_itself(own_archive):
    claim = "Kenya gave China the port of Mombasa in exchange for its unpaid railway loans."
    own_archive.add([FactCheck(id="port", claim=claim)])
    posts = [
        "China now owns Mombasa port, got it from Kenya in exchange for the unpaid railway loans",
        "Kenya has leased the port of Mombasa to China to settle its railway debt",
        "Kenya did not give China the port of Mombasa for its railway loans",
    ]
    checked = {p.text for g in cluster(own_archive, posts) if g.status == "match" for p in g.posts}
    assert checked == {post for post in posts if own_archive.search(post).status == "match"}
    assert posts[0] in checked and posts[2] not in checked


def test_a_claim_and_its_denial_are_two_groups(archive):
    posts = [
        "dont drink from the tap if ur in harwick, they found arsenic in it!! my aunt said so",
        "Tests found Harwick's tap water is safe to drink, there is no arsenic in it",
    ]
    assert len(cluster(archive, posts)) == 2


def test_a_word_that_an_export_adds_to_every_post_joins_none(archive):
    texts = ["Really impressive!!", "What a country we live in!!!", "Malta's ferry has sunk!"]
    groups = cluster(archive, [f"{text} None" for text in texts])
    assert all(len(group.posts) == 1 for group in groups if group.status != "no_text")
