"""A post's claims against a fact-check's. None of these texts was in the verifier's training."""

import datetime as dt
import json
from dataclasses import replace

import pytest

from dejacheck import FactCheck, InputError, Post, read_posts
from tests.desk.desk import GARLIC, WOLVES
from tests.invented import CLAIMS

FERRY = "the Kelby ferry will stop all night crossings"
REBUTTAL = "The harbour master said that the timetable is printed in April."
WRAPPER = (
    "ATTENTION!! Send this to everyone you love. It is real, my cousin heard it on the radio. {} "
    "Don't break the chain, the more people know the better. God bless you all."
)
SCAM = (
    "Tarnbank: your card was frozen after 3 failed logins. Pay a £12.40 release charge within "
    "6 hours at https://tarn-release.example.top/q1 to keep your account."
)
CHECKED_ON = dt.date(2021, 2, 3)
RECORDS = [
    FactCheck(id="ferry", claim=f"A viral message falsely claims that {FERRY}. {REBUTTAL}"),
    FactCheck(
        id="two",
        claim="A post claims that Orlen's dentists must now work for free. It also claims that "
        "sugar will be rationed in Orlen. Both are untrue.",
    ),
    FactCheck(id="chain", claim=WRAPPER.format("Thieves mark front doors with blue chalk.")),
    FactCheck(id="scam", claim=SCAM, rating="Scam", date=CHECKED_ON),
    FactCheck(id="jobs", claim="Youth unemployment in Lakeshire has fallen to 4 percent."),
    FactCheck(id="rent", claim="Rents in Ostrel have soared this decade. They are up 80 percent."),
    FactCheck(id="snow", claim="No trams will run in Ostrel tomorrow.", date=CHECKED_ON),
    FactCheck(id="mill", claim="The old mill of Harn burned down.", rating="True", date=CHECKED_ON),
    FactCheck(id="tower", claim="The clock tower of Brenna was hit by lightning and fell."),
    FactCheck(id="fires", claim="Arsonists started the wildfires in the Sarn valley."),
]


@pytest.fixture(scope="module")
def desk(archive, tmp_path_factory):
    made = archive.backup(tmp_path_factory.mktemp("claims") / "archive")
    made.add(RECORDS)
    return made


def first(archive, post):
    result = archive.search(post, 1)
    return result.status, result.matches[0].fact_check.id


@pytest.mark.parametrize(
    ("post", "id"),
    [
        ("No more night crossings on the Kelby ferry!", "ferry"),
        ("El ferri de Kelby suspenderá todas las travesías nocturnas", "ferry"),
        ("Dentists in Orlen now have to work for free", "two"),
        ("They are going to ration sugar in Orlen", "two"),
        ("Burglars are marking front doors with blue chalk", "chain"),
    ],
)
def test_each_claim_that_a_fact_check_states_is_matched(desk, post, id):
    assert first(desk, post) == ("match", id)


@pytest.mark.parametrize("post", [REBUTTAL, "The Kelby ferry will not stop its night crossings"])
def test_the_rebuttal_is_no_match(desk, post):
    assert desk.search(post).status != "match"


def test_more_text_about_a_fact_check_does_not_lower_its_verdict(own_archive):
    bare = FactCheck(id="bare", claim="The Kelby ferry will stop all night crossings.")
    article = f"{REBUTTAL} Nothing of the kind is planned. Passengers had been worried for weeks."
    fuller = replace(bare, id="full", title="A sea of rumours", summary=REBUTTAL, body=article)
    own_archive.add([bare, fuller])
    matches = own_archive.search("Kelby's ferry is ending its night crossings", 2).matches
    found = {match.fact_check.id: match.probability for match in matches}
    assert found["full"] >= found["bare"] > 0.7


@pytest.mark.parametrize("claim", ["", "The reservoir at Wend is nearly empty."])
def test_a_chain_letters_wrapper_matches_nothing(desk, claim):
    assert desk.search(WRAPPER.format(claim)).status == "none"


def test_a_claim_is_matched_inside_another_letters_wrapper(desk):
    result = desk.search(WRAPPER.format(f"{GARLIC}."))
    assert (result.status, result.matches[0].fact_check.id) == ("match", "garlic")
    assert result.unchecked == ()


@pytest.mark.parametrize("k", [1, 3])
def test_each_claim_of_a_forward_is_answered(own_archive, k):
    own_archive.add(FactCheck(id=f"copy {n}", claim=CLAIMS["wolves"]) for n in range(40))
    new = "The airport of Melk has run out of jet fuel."
    result = own_archive.search(f"{WOLVES}. {new} {GARLIC}.", k)
    claims = [match.fact_check.claim for match in result.matches[:2]]
    assert (result.status, result.unchecked) == ("match", (new,))
    assert new in result.matches[0].evidence.warnings[-1]
    if k == 1:
        assert "Other claims of the post were checked too" in result.notes[0]
    else:
        assert set(claims) == {CLAIMS["wolves"], CLAIMS["garlic"]}


WATER = "The city of Brenmouth will cut off tap water for three days."
BUSES = "Bus fares in Brenmouth are doubling in January."


def test_a_second_claim_on_a_nearby_subject_is_unchecked_until_it_has_a_fact_check(own_archive):
    own_archive.add([FactCheck(id="water", claim=WATER)])
    result = own_archive.search(f"{WATER} {BUSES}")
    assert (result.status, result.unchecked) == ("match", (BUSES,))
    own_archive.add([FactCheck(id="buses", claim=BUSES)])
    result = own_archive.search(f"{WATER} {BUSES}", 2)
    assert {match.fact_check.id for match in result.matches} == {"water", "buses"}
    assert result.unchecked == ()


@pytest.mark.parametrize(
    "more",
    [
        "It is also selling the harbour to a foreign bank.",
        "The clinic there is losing its dentist too.",
        "And the property tax is doubling.",
    ],
)
def test_a_sentence_that_says_also_is_a_claim_of_its_own(own_archive, more):
    own_archive.add([FactCheck(id="water", claim=WATER)])
    assert own_archive.search(f"{WATER} {more}").unchecked == (more,)


@pytest.mark.parametrize(
    "remark",
    [
        "Fill your bottles and buckets while you can.",
        "What a disgrace, after all the taxes we pay.",
        "No water will come out of any tap in Brenmouth.",
    ],
)
def test_a_remark_on_the_checked_claim_is_not_unchecked(own_archive, remark):
    own_archive.add([FactCheck(id="water", claim=WATER)])
    result = own_archive.search(f"{WATER} {remark}")
    assert (result.status, result.unchecked) == ("match", ())


def test_an_unchecked_claim_is_masked(desk, cli):
    post = f"{GARLIC}. The lottery office pays out winnings if you mail ann.lee@example.org first."
    found = json.loads(out := cli("search", desk.path, post, "--json").out)
    assert "lottery" in found["unchecked"][0] and "ann.lee" not in out


def test_a_scams_variant_is_possible_and_names_what_differs(desk):
    post = SCAM.replace("12.40", "7.95").replace("Tarnbank", "Velbank")
    result = desk.search(post.replace("tarn-release", "vel-help"), 1)
    warnings = " ".join(result.matches[0].evidence.warnings)
    assert (result.status, result.matches[0].fact_check.id) == ("possible", "scam")
    for ours, theirs in (("7.95", "12.40"), ("Velbank", "Tarnbank"), ("vel-help", "tarn-release")):
        assert ours in warnings and theirs in warnings


def test_a_scam_in_other_words_names_its_other_amount(desk):
    post = "Tarnbank froze your card after 3 failed logins. To keep your account, send £7.95 now."
    (match,) = desk.search(post, 1).matches
    assert match.fact_check.id == "scam"
    assert "the post has 7.95 where the claim has 12.40" in " ".join(match.evidence.warnings)


@pytest.mark.parametrize(
    ("post", "id", "number"),
    [
        ("Youth unemployment in Lakeshire has fallen to 14 percent.", "jobs", "14"),
        ("Rents in Ostrel have soared this decade. They are up 35 percent.", "rent", "35"),
    ],
)
def test_a_statistic_with_another_number_is_possible_and_no_more(desk, post, id, number):
    assert first(desk, post) == ("possible", id)
    assert f"the post has {number} where" in desk.search(post).matches[0].evidence.warnings[0]


@pytest.mark.parametrize(
    ("text", "days", "status"),
    [
        ("Ostrel's trams won't run tomorrow", 1, "match"),
        ("Ostrel's trams won't run tomorrow", 800, "possible"),
        ("Harn's old mill burned down today", 800, "possible"),
        ("Harn's old mill burned down", 800, "match"),
        (SCAM + " Do it today.", 800, "match"),
    ],
)
def test_a_claim_that_is_tied_to_its_day(desk, text, days, status):
    result = desk.search(Post(text, date=CHECKED_ON + dt.timedelta(days)), 1)
    assert result.status == status
    assert ("is 2 years old" in " ".join(result.notes)) == (status == "possible")


def test_a_fresh_fact_check_of_such_a_claim_leads_the_old_one(desk, tmp_path):
    archive = desk.backup(tmp_path / "fresh")
    archive.add([FactCheck(id="now", claim="Ostrel has no trams tomorrow.", date=dt.date.today())])
    result = archive.search("No trams will run in Ostrel tomorrow.", 2)
    assert (result.status, [m.fact_check.id for m in result.matches]) == ("match", ["now", "snow"])
    assert result.matches[1].probability < archive.thresholds()["match"]


def test_a_posts_date_comes_from_an_option_or_a_column(desk, cli, write):
    text = "No trams will run in Ostrel tomorrow"
    assert "years old" in cli("search", desk.path, text).err
    assert "Checked before" in cli("search", desk.path, text, "--date", "2021-02-04").out
    assert "not a date" in cli("search", desk.path, text, "--date", "soon").err
    rows = ["2021-02-04T23:10:00+01:00", "03/04/2021", "44231", "", "soon", "2999-01-01"]
    posts = read_posts(write("posts.csv", "text,Date\n" + "".join(f"{text},{x}\n" for x in rows)))
    days = [dt.date(2021, 2, 4), dt.date(2021, 4, 3), dt.date(2021, 2, 4), None, None, None]
    assert [post.date for post in posts] == days
    with pytest.raises(InputError, match="date"):
        Post(text, date="2021-02-04")


@pytest.mark.parametrize(
    ("post", "id"),
    [
        ("The clock tower of Brenna was hit by lightning and fell today", "tower"),
        ("Just now: lightning hit the clock tower of Brenna and it fell", "tower"),
        (f"{GARLIC}. Pharmacists hide it.", "garlic"),
        (f"{GARLIC}, but they will tell you it's a lie", "garlic"),
        ("Arsonists started the fires in the Sarn valley", "fires"),
        ("Is it true that arsonists started the wildfires in the Sarn valley?", "fires"),
    ],
)
def test_words_that_change_nothing(desk, post, id):
    assert first(desk, post) == ("match", id)


def test_a_post_without_the_word_that_narrows_a_claim_is_no_match(desk):
    assert first(desk, "Unemployment in Lakeshire has fallen to 4 percent.") == ("possible", "jobs")


def test_possible_is_never_unrelated(desk, tmp_path):
    archive = desk.backup(tmp_path / "lax")
    archive.set_thresholds(possible=0.0001)
    result = archive.search("Our bakery opens at seven")
    assert (result.status, result.matches[0].relation) == ("possible", "related")
