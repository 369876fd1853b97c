"""The kinds of post that matching often gets wrong."""

import datetime as dt
import random
from dataclasses import replace

import pytest

from dejacheck import Archive, FactCheck, Filters, InputError, Post
from dejacheck.search.verifier.embedder import document_of
from dejacheck.search.verifier.pairs import Pair
from dejacheck.search.verifier.verdicts import Verifier
from tests.invented import CLAIMS

LEMON = CLAIMS["lemon"]
BOLD = {ord("a") + n: 0x1D41A + n for n in range(26)}


def best(archive, post, **options):
    return archive.search(post, **options).matches[0].fact_check.id


@pytest.mark.parametrize("post", ["https://example.net/unknown?x=1", "😂😂🔥", "?!…"])
def test_nothing_to_search_by(archive, post):
    result = archive.search(post)
    assert (result.status, result.matches) == ("no_text", ())


@pytest.mark.parametrize(
    "post",
    [
        "Good morning everyone, have a nice day! 🙏",
        "Bom dia, pessoal!",
        "Log in or sign up to view. See posts, photos and more on Facebook.",
        "Our bakery opens at seven on Saturdays from next month",
        "मेरी बिल्ली आज पूरे दिन सोती रही",
    ],
)
def test_not_checked_but_candidates_are_listed(archive, post):
    result = archive.search(post)
    assert result.status == "none"
    assert result.matches


@pytest.mark.parametrize(
    "post",
    [
        "http://www.example.org/checks/lemon/?utm_source=chat&fbclid=1",
        "is this true? example.com/watch?v=lemon42&si=abc",
    ],
)
def test_a_known_link(archive, post):
    result = archive.search(post)
    assert (result.status, result.matches[0].fact_check.id) == ("match", "lemon")
    assert result.matches[0].evidence.links


@pytest.mark.parametrize("post", ["water", "flu virus", "the mayor", "free voucher"])
def test_one_or_two_words_are_never_a_match(archive, post):
    assert archive.search(post).status in {"possible", "none"}


@pytest.mark.parametrize(
    "post",
    [
        LEMON,
        LEMON.upper(),
        "drinking... hot lemon-water, every 15 minutes, KILLS the flu virus!!!",
        LEMON.lower().translate(BOLD),
        "Drinkng hot lemmon watter evry 15 minuts kils the flu viris",
        "🍋🔥" * 200 + LEMON + "🙏" * 300,
        LEMON.replace(" ", "\n"),
        f"सावधान! {LEMON} 注意",
    ],
)
def test_other_spellings_of_a_claim(archive, post):
    result = archive.search(post)
    assert (result.status, result.matches[0].fact_check.id) == ("match", "lemon")


@pytest.mark.parametrize(
    "post",
    [
        "#HotLemonWaterKillsTheFluVirus",
        "#hotlemonwaterkillsthefluvirus",
        "सावधान! hot lemon water kills the flu virus 注意",
    ],
)
def test_a_claim_without_its_details_is_found_and_at_least_possible(archive, post):
    result = archive.search(post)
    assert result.matches[0].fact_check.id == "lemon"
    assert result.status in {"match", "possible"}


@pytest.mark.parametrize(
    ("neighbour", "is_judged_too"),
    [
        ("We all had rice and lentils for lunch at my place that day.", False),
        ("The whole story that you sent me about this today is fake.", True),
        ("But my own doctor told me last week that it does not.", True),
    ],
)
def test_a_neighbour_in_another_script_counts_only_if_it_may_deny_the_claim(
    archive, neighbour, is_judged_too
):
    claim = "कच्चा लहसुन खाने से तीन दिन में मलेरिया ठीक हो जाता है।"
    start = " ".join(f"On day {n} my aunt painted fence {n} for {n} hours." for n in range(10))
    verifier = Verifier(archive.system)
    post = verifier.embedder.post(Post(f"{start}\n{claim}\n{neighbour}"))
    document = document_of(archive.get("garlic"))
    pair = Pair(post, document, verifier.embedder.documents([document])[0])
    judged = pair.rough_reading.passage.text
    assert claim in judged and "fence" not in judged
    assert (neighbour in judged) == is_judged_too


def test_a_claim_after_a_thousand_words(archive):
    rng = random.Random(1)
    who = ["My aunt", "Our neighbour", "The gardener", "A cousin", "The old teacher", "Her friend"]
    did = ["painted", "repaired", "borrowed", "described", "carried", "polished", "misplaced"]
    what = [
        "a wooden chair",
        "the garden gate",
        "some curtains",
        "an umbrella",
        "the piano",
        "a basket",
    ]
    when = [
        "before lunch",
        "on a quiet evening",
        "after the rain",
        "during the holidays",
        "at dawn",
    ]
    filler = " ".join(" ".join(map(rng.choice, (who, did, what, when))) + "." for _ in range(125))
    result = archive.search(f"{filler} {CLAIMS['pension']} {filler[:300]}")
    assert (result.status, result.matches[0].fact_check.id) == ("match", "pension")
    assert result.matches[0].evidence.passage == CLAIMS["pension"]


def test_repeating_a_phrase_gains_nothing(archive):
    once, often = (archive.search("hot lemon water " * times).matches[0] for times in (1, 50))
    assert (often.score, often.probability) == (once.score, once.probability)


@pytest.mark.parametrize(
    ("post", "id"),
    [
        ("Hurricane Zelda montage", "shark"),
        ("trickle wattmeter", "phone"),
        ("hornbeam larch", "trees"),
        ("sarkar sabhi chhatron ko muft laptop baant rahi hai", "laptop"),
        ("น้ำมะพร้าวรักษามะเร็ง", "thai"),
        ("听说下个月禁止电动自行车", "chinese"),
    ],
)
def test_found_where_the_words_allow(archive, post, id):
    assert best(archive, post) == id


@pytest.mark.parametrize(
    ("post", "id"),
    [
        ("Comer ajo crudo cura la malaria en tres días", "garlic"),
        ("कच्चा लहसुन खाने से तीन दिन में मलेरिया ठीक हो जाता है", "garlic"),
        ("The flu vaccine causes infertility in young women", "vacina"),
        ("The government is handing out free laptops to all students", "laptop"),
        ("Правительство отменяет школьные экзамены в этом году", "arabic"),
    ],
)
def test_across_languages(archive, post, id):
    result = archive.search(post)
    assert (result.status, result.matches[0].fact_check.id) == ("match", id)


def test_a_match_says_why(archive, monkeypatch):
    # A pair that is skipped has no probability, and rounding decides which pairs those are.
    monkeypatch.setattr(Verifier, "is_unlikely", lambda verifier, pair: False)
    result = archive.search("Taxpayers paid 900 million dollars for the new bridge in Port Avalon")
    evidence = result.matches[0].evidence
    assert result.status == "match"
    assert (evidence.names, evidence.numbers, evidence.warnings) == (
        ("Port", "Avalon"),
        ("900",),
        (),
    )
    assert "bridge" in evidence.words
    assert all(match.probability < 0.1 for match in result.matches[1:])


@pytest.mark.parametrize(
    ("post", "warning"),
    [
        (CLAIMS["bridge"].replace("900", "40"), "40"),
        (CLAIMS["bicycles"].replace("Eastmere", "Dunmore"), "Dunmore"),
    ],
)
def test_another_number_or_place_is_not_a_match(archive, post, warning):
    result = archive.search(post)
    assert result.status != "match"
    assert warning in result.matches[0].evidence.warnings[0]


def test_a_negation_is_pointed_out(archive):
    (warning,) = (
        archive.search("Eating raw garlic does not cure malaria").matches[0].evidence.warnings
    )
    assert "denies" in warning


def test_filters_apply_before_the_cut(archive):
    results = [
        archive.search(LEMON, 1, filters=Filters(language=code)) for code in ("pt", "por", "pt-BR")
    ]
    assert results[0] == results[1] == results[2]
    assert results[0].matches[0].fact_check.id == "vacina"
    assert best(archive, LEMON, filters=Filters(language="hi")) == "laptop"
    assert best(archive, LEMON, filters=Filters(rating="true")) == "trees"
    assert best(archive, LEMON, filters=Filters(publisher="eastmere gazette")) == "bicycles"


def test_a_filter_counts_the_records_with_no_value(archive):
    day = dt.date(2024, 1, 15)
    result = archive.search(CLAIMS["moon"], 50, filters=Filters(since=day, until=day))
    assert len(result.matches) == len(CLAIMS) - 1
    assert result.notes == ("The date filter left out 1 fact-check(s) with no date.",)


def test_copies_are_grouped_with_the_newer_first(own_archive):
    first = own_archive.get("garlic")
    copies = [("newest", 2025, "True"), ("oldest", 2020, "False")]
    own_archive.add(
        replace(first, id=id, date=dt.date(year, 1, 1), rating=rating)
        for id, year, rating in copies
    )
    matches = own_archive.search(first.claim).matches
    assert [match.fact_check.id for match in matches[:3]] == ["newest", "garlic", "oldest"]
    assert [(match.group, match.ratings_disagree) for match in matches[:4]] == [
        *[(1, True)] * 3,
        (2, False),
    ]


def test_thresholds_belong_to_the_archive(own_archive):
    own_archive.set_thresholds(match=0, possible=0)
    assert (
        Archive(own_archive.path).search("Our bakery opens at seven on Saturdays").status == "match"
    )
    with pytest.raises(InputError):
        own_archive.set_thresholds(possible=0.5)


def test_feedback_takes_effect_and_can_be_undone(own_archive):
    rejection = own_archive.give_feedback(LEMON, "lemon", same=False)
    assert "lemon" not in [
        match.fact_check.id for match in own_archive.search(LEMON.lower()).matches
    ]
    own_archive.undo_feedback(rejection.id)
    assert best(own_archive, LEMON) == "lemon"
    own_archive.give_feedback(LEMON, "wolves", same=True)
    assert best(own_archive, LEMON) == "wolves"


def test_a_refused_post_concerns_its_own_row(archive):
    results = list(archive.match(["x" * 100_000, LEMON, " ", Post(image=b"not a picture")]))
    assert [bool(result.error) for result in results] == [True, False, True, True]
    assert results[1] == archive.search(LEMON)


@pytest.mark.parametrize("size", [0, 1, 2])
def test_tiny_archives(tmp_path, size):
    tiny = Archive.create(tmp_path)
    tiny.add([FactCheck(id=id, claim=CLAIMS[id]) for id in ("garlic", "wolves")[:size]])
    assert tiny.search("Our bakery opens at seven on Saturdays").status == "none"
    assert tiny.search(CLAIMS["garlic"]).status == ("match" if size else "none")


def test_a_supplied_translation_is_searched_too(archive):
    assert (
        best(archive, Post("Mbwa mwitu waliachiliwa kwa siri", english=CLAIMS["wolves"]))
        == "wolves"
    )
