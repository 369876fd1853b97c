"""`k` says how many matches are shown, and nothing else."""

import datetime as dt
import itertools
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejacheck import Archive, FactCheck, Filters, cluster, scan
from tests import invented
from tests.promises.freeze import client_of

TOLL = "The Karsk tunnel will charge cyclists a toll from next spring."
REWORDINGS = (
    "Cyclists will have to pay a toll in the Karsk tunnel from next spring.",
    "El túnel de Karsk cobrará peaje a los ciclistas desde la próxima primavera.",
)
POSTS = (
    "Raw garlic gets rid of malaria in three days",
    "SHARE!!! hot lemon water every 15 mins kills the flu 🍋",
    "El alcalde de Eastmere va a prohibir las bicicletas en el centro",
    "Port Avalon's new bridge cost taxpayers 400 million dollars",
    "सरकार छात्रों को मुफ्त लैपटॉप दे रही है",
    "Holt charges cyclists",
    "Dunmore closed its only school",
)
KS = (1, 2, 3, 10, 11, 35, 100)


def checks(*ratings, claim=TOLL, name="toll"):
    """The first is the newest, and so ranks first."""
    today = dt.date(2024, 12, 31)
    return [
        FactCheck(id=f"{name}{n}", claim=claim, rating=rating, date=today - dt.timedelta(n))
        for n, rating in enumerate(ratings)
    ]


def flags(archive, post=TOLL, **options):
    return {archive.search(post, k, **options).matches[0].ratings_disagree for k in KS}


@pytest.fixture(params=["default", "fast", "bm25"])
def empty(request, tmp_path):
    return Archive.create(tmp_path / "archive", system=request.param)


@pytest.mark.parametrize(
    ("ratings", "disagree"),
    [
        (["True", "False", "False", "False"], True),
        (["False"] * 12 + ["True"], True),
        (["False"] * 150 + ["True"], True),
        (["Satire or whatever", "", "False", "True"], True),
        (["False", "Falso", "", "Satire or whatever"], False),
    ],
    ids=["second", "thirteenth", "past every list", "unrated first", "agreeing"],
)
def test_ratings_disagree_at_any_k(empty, ratings, disagree):
    empty.add([*checks(*ratings), *invented.fact_checks()])
    assert flags(empty) == {disagree}


@pytest.mark.parametrize("wording", REWORDINGS)
def test_a_rating_in_other_words_disagrees_from_far_down(own_archive, wording):
    own_archive.add([*checks(*["True"] * 12), *checks("False", claim=wording, name="other")])
    assert "other0" not in [match.fact_check.id for match in own_archive.search(TOLL).matches]
    assert flags(own_archive) == {True}
    (note,) = own_archive.search(TOLL, 1).notes
    assert "“False”: other0" in note
    assert own_archive.search(TOLL, 20).notes == ()


def test_another_claims_rating_does_not_disagree(empty):
    other = "The Karsk tunnel will charge lorries a toll of 40 euros."
    empty.add([*checks("True", "True"), *checks("False", claim=other, name="other")])
    assert flags(empty) == {False}


def test_what_is_filtered_out_rejected_or_removed_does_not_disagree(empty):
    empty.add(checks("True", "False"))
    assert flags(empty, filters=Filters(rating="true")) == {False}
    said = empty.give_feedback(TOLL, "toll1", same=False)
    assert flags(empty) == {False}
    empty.undo_feedback(said.id)
    assert flags(empty) == {True}
    empty.remove("toll1")
    assert flags(empty) == {False}


def test_fact_checks_that_share_the_posts_link_disagree(empty):
    link = "https://example.com/watch?v=toll7"
    empty.add(replace(each, appearances=(link,)) for each in checks("True", "False"))
    assert flags(empty, link) == {True}


def test_every_way_in_says_that_ratings_disagree(own_archive):
    own_archive.add(checks("True", "True", "True", "True", "False"))
    (batched,) = own_archive.match([TOLL], 1)
    (finding,) = scan(own_archive, TOLL)
    (group,) = cluster(own_archive, [TOLL])
    assert all(m.ratings_disagree for m in (*batched.matches, *finding.matches, group.best))

    def post(route, **body):
        return client_of(own_archive).post(f"/api/v1/{route}", json=body).json()

    posts = [{"id": "1", "text": TOLL}]
    (searched,) = post("search", text=TOLL, k=1)["matches"]
    (matched,) = post("match", posts=posts, k=1)["results"][0]["matches"]
    scanned = post("scan", text=TOLL)["flagged"][0]["matches"][0]
    grouped = post("cluster", posts=posts)["clusters"][0]["match"]
    assert all(match["ratings_disagree"] for match in (searched, matched, scanned, grouped))
    assert (searched["reply"], matched["reply"]) == (None, None)


TOWNS = ("Karsk", "Dunmore", "Eastmere", "Holt", "Westvale", "Avalon")
DEEDS = (
    "will charge cyclists a toll", "has banned bicycles from its centre", "closed its only school",
    "built a bridge for 900 million dollars", "gives every student a laptop", "has a new tunnel",
)  # fmt: skip
CROWD = [
    FactCheck(id=f"c{n}", claim=f"{start} {town} {deed}.", rating=("True", "False", "")[n % 7 % 3])
    for n, (town, deed, start) in enumerate(
        itertools.product(TOWNS, DEEDS, ("The town of", "The city of", "The council says that"))
    )
]


@pytest.fixture(scope="module", params=["default", "fast", "bm25"])
def crowded(request, tmp_path_factory):
    made = Archive.create(tmp_path_factory.mktemp("crowded"), system=request.param)
    made.add([*CROWD, *invented.fact_checks()])
    return made


@settings(max_examples=6)
@given(
    post=st.sampled_from(POSTS),
    k=st.integers(1, 10),
    more=st.integers(11, 120),
)
def test_a_larger_k_only_adds_matches(crowded, post, k, more):
    few, many = crowded.search(post, k), crowded.search(post, more)
    assert (few.status, few.matches) == (many.status, many.matches[:k])
    scores = [match.score for match in many.matches]
    assert scores == sorted(scores, reverse=True)


def test_a_groups_later_members_do_not_change_whether_its_ratings_disagree(crowded):
    few, many = (crowded.search("Dunmore closed its only school", k).matches for k in (9, 15))
    assert few == many[:9]


def test_a_large_k_is_filled(crowded):
    matches = crowded.search("The town council of the city says so", 100).matches
    assert len({match.fact_check.id for match in matches}) == 100


@pytest.mark.parametrize("system", ["default", "english"])
def test_only_a_users_word_has_a_probability_of_one(tmp_path, system):
    archive, link = Archive.create(tmp_path / "archive", system=system), "https://example.org/t/77"
    archive.add([replace(checks("False")[0], url=link), *invented.fact_checks()])
    for post in (TOLL, link, f"{TOLL} {link}"):
        assert 0.9 < archive.search(post).matches[0].probability < 1
    for post in (TOLL, f"{TOLL} {link}", "Good morning!"):
        archive.give_feedback(post, "moon", same=True)
        sure = [m.fact_check.id for m in archive.search(post).matches if m.probability == 1]
        assert sure == ["moon"]
