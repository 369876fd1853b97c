"""Whether "checked before" can be trusted. None of these texts was in the verifier's training."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejacheck import Archive, FactCheck, Filters
from dejacheck.models.cross import CrossEncoder
from tests.invented import CLAIMS, fact_checks

DAM = "Peru has sold the Chaglla dam to Chile for 300 million dollars."
REWORDED = "Chile bought Peru's Chaglla dam, paying $300 million"
COPIES = [
    FactCheck(id="dam", claim=DAM, rating="False", publisher="Andes"),
    FactCheck(id="dam-again", claim="Chile paid Peru 300 million dollars for the Chaglla dam."),
    FactCheck(
        id="dam-es",
        claim="Perú vendió la represa de Chaglla a Chile por 300 millones de dólares.",
        rating="Verdadero",
    ),
]
OTHERS = [
    FactCheck(id="cracks", claim="The Chaglla dam in Peru is about to burst."),
    FactCheck(id="port", claim="Peru has sold the port of Ilo to Bolivia."),
    FactCheck(id="owl", title="No, a giant owl did not carry off a child in Tallinn"),
    FactCheck(id="grant", claim="Calling +44 20 7946 0958 gets you a heating grant."),
    FactCheck(
        id="clip",
        claim="A widely shared clip is genuine.",
        body="Readers asked about it. It is said to show that a glacier crushed a cable car near "
        "Zermatt. The clip comes from a disaster film.",
    ),
]


@pytest.fixture(scope="module")
def desk(archive, tmp_path_factory):
    made = archive.backup(tmp_path_factory.mktemp("desk") / "archive")
    made.add([COPIES[0], *OTHERS])
    return made


def first(archive, post):
    result = archive.search(post, 1)
    return result.status, result.matches[0].fact_check.id, result.matches[0].relation


@pytest.mark.parametrize(
    "post",
    [
        REWORDED,
        f"Forwarded many times: {DAM.upper()} Share!!",
        f"is this true? {DAM.lower()}",
        "Le Pérou a vendu le barrage de Chaglla au Chili pour 300 millions de dollars",
        "पेरू ने चागला बांध 30 करोड़ डॉलर में चिली को बेच दिया",
    ],
)
def test_a_rewording_is_a_match_with_no_warning(desk, post):
    result = desk.search(post, 1)
    assert first(desk, post) == ("match", "dam", "same")
    assert (result.matches[0].verified, result.matches[0].evidence.warnings) == (True, ())


@pytest.mark.parametrize(
    ("post", "words"),
    [
        (DAM.replace("Chile", "Brazil"), "Brazil where the claim has Chile"),
        (DAM.replace("300", "20"), "20 where the claim has 300"),
        (DAM.replace("dam", "mine"), "mine where the claim has dam"),
        ("Chile has sold the Chaglla dam to Peru for 300 million dollars.", "Chile where"),
        ("Chile has bombed the Chaglla dam in Peru", None),
        ("Perú vendió la represa de Chaglla a Ecuador por 300 millones de dólares", None),
    ],
)
def test_a_near_miss_is_not_a_match(desk, post, words):
    result = desk.search(post)
    (dam,) = (match for match in result.matches if match.fact_check.id == "dam")
    assert (result.status != "match", dam.relation) == (True, "related")
    assert words in dam.evidence.warnings[0] if words else not dam.evidence.warnings


@pytest.mark.parametrize(
    "post",
    [
        "Peru has not sold the Chaglla dam to Chile.",
        f"{DAM} Total nonsense, it never happened.",
        "Es mentira que Perú haya vendido la represa de Chaglla a Chile",
    ],
)
def test_a_denial_is_possible_at_most_and_says_why(desk, post):
    assert first(desk, post) == ("possible", "dam", "denies")
    assert "deny" in desk.search(post).notes[0]


def test_a_denial_with_the_fact_checks_link_is_still_a_denial(desk):
    post = "It is not true that raw garlic cures malaria https://example.org/checks/garlic"
    assert first(desk, post) == ("possible", "garlic", "denies")


@pytest.mark.parametrize("post", ["Is this true?", "Our bakery opens at seven on Saturdays"])
def test_a_post_about_nothing_in_the_archive_is_unrelated(archive, post):
    assert first(archive, post)[::2] == ("none", "unrelated")


def test_the_rumour_matches_a_title_that_debunks_it(desk):
    assert first(desk, "A giant owl carried off a child in Tallinn!") == ("match", "owl", "same")


@pytest.mark.parametrize(
    ("claim", "post"),
    [
        ("The ferry sank on 6 May with 80 people aboard.", "Ferry with 80 aboard sank on May 6th"),
        ("COVID-19 tests cost 40 euros in Malta.", "In Malta a covid test costs 40 euros"),
        ("The stadium cost 1,200,000 pounds.", "The stadium cost 1.2 million pounds"),
        (
            "प्रधानमंत्री ने किसानों को मुफ्त बीज देने की घोषणा की।",
            "पीएम ने किसानों को मुफ्त बीज देने का ऐलान किया",
        ),
    ],
)
def test_another_way_to_write_it_gets_no_warning(own_archive, claim, post):
    own_archive.add([FactCheck(id="new", claim=claim)])
    result = own_archive.search(post, 1)
    assert (result.matches[0].relation, result.matches[0].evidence.warnings) == ("same", ())


def test_a_claim_that_only_the_body_has_is_possible(desk):
    result = desk.search("A glacier crushed a cable car near Zermatt", 1)
    assert (result.status, result.matches[0].fact_check.id) == ("possible", "clip")
    assert "quotes this claim" in result.notes[0]


@pytest.mark.parametrize(
    ("post", "status"),
    [
        ("+442079460958", "possible"),
        ("got a call from 020-7946-0958", "possible"),
        ("Call 02079460958 and you get a grant for your heating", "match"),
    ],
)
def test_a_phone_number_however_it_is_spaced(desk, post, status):
    result = desk.search(post, 1)
    assert (result.status, result.matches[0].fact_check.id) == (status, "grant")
    assert not result.matches[0].evidence.warnings


def test_more_fact_checks_of_a_claim_are_one_group_and_as_sure(desk, tmp_path):
    alone = desk.search(REWORDED).matches[0].probability
    more = desk.backup(tmp_path / "more")
    more.add(COPIES[1:])
    matches = {match.fact_check.id: match for match in more.search(REWORDED).matches}
    assert matches["dam"].probability == alone
    assert all(matches[record.id].probability > 0.7 for record in COPIES)
    assert {(matches[r.id].group, matches[r.id].ratings_disagree) for r in COPIES} == {(1, True)}
    assert matches["cracks"].group != 1


def test_opposite_claims_are_not_one_group(own_archive):
    own_archive.add([FactCheck(id="not", claim="Eating raw garlic does not cure malaria.")])
    matches = own_archive.search(CLAIMS["garlic"], 2).matches
    assert [(match.group, match.relation) for match in matches] == [(1, "same"), (2, "denies")]


POSTS = [
    REWORDED,
    "Peru's Chaglla dam will burst soon",
    "#chiledam " + " ".join(CLAIMS.values()),
    "#perusoldthedam to chile",
]
POOL = [*COPIES, *OTHERS, *fact_checks()[:8]]


@pytest.fixture(scope="module")
def in_the_whole_pool(archive, tmp_path_factory):
    """The archive, and every pair's match from a copy that passes no pair over."""
    folder = tmp_path_factory.mktemp("pool")
    (made := Archive.create(folder / "usual")).add(POOL)
    (recipe := folder / "thorough.toml").write_text('extends = "default"\nverifier.skip_below = 0')
    (thorough := made.backup(folder / "thorough")).upgrade(recipe)
    results = thorough.match(POSTS, len(POOL))
    return made, {(r.post.text, m.fact_check.id): m for r in results for m in r.matches}


@settings(max_examples=8)
@given(
    post=st.sampled_from(POSTS),
    removed=st.sets(st.sampled_from(POOL), max_size=len(POOL) - 3),
    rejected=st.sampled_from(POOL),
    k=st.integers(1, 12),
    filters=st.sampled_from([None, Filters(language="en"), Filters(rating="false")]),
)
def test_a_pairs_probability_is_its_own(
    in_the_whole_pool, tmp_path_factory, post, removed, rejected, k, filters
):
    whole, expected = in_the_whole_pool
    changed = whole.backup(tmp_path_factory.mktemp("changed") / "archive")
    changed.give_feedback(post, rejected.id, same=False)
    changed.remove(*(record.id for record in removed))
    changed.add([replace(COPIES[0], id="twin")], embed=False)
    matches = changed.search(post, k, filters=filters).matches
    assert matches[0].probability is not None
    for match in (match for match in matches if match.probability is not None):
        before = expected[post, match.fact_check.id.replace("twin", "dam")]
        assert (match.probability, match.relation) == (before.probability, before.relation)


def test_k_changes_neither_the_status_nor_the_first_match(desk):
    one, many = (desk.search(REWORDED, k) for k in (1, 20))
    assert (one.status, one.matches[0]) == (many.status, many.matches[0])


def test_an_unread_pair_has_a_small_estimate_or_none(own_archive):
    own_archive.add(FactCheck(id=f"n{n}", claim=f"Shop {n} sells garlic.") for n in range(30))
    matches = own_archive.search(CLAIMS["wolves"], 40).matches
    estimated = [match for match in matches[:30] if match.relation and not match.verified]
    assert estimated and all(0 < match.probability < 0.1 for match in estimated)
    assert {(match.probability, match.relation) for match in matches[30:]} == {(None, None)}


@pytest.mark.parametrize(
    "variant",
    ["Forwarded many times\n{}", "{} 😱😱", "*{}*!!!", "Fwd: {}", "Encaminhada com frequência\n{}"],
)
def test_feedback_holds_for_a_trivial_variant(bm25, variant):
    bm25.give_feedback(CLAIMS["bridge"], "bridge", same=False)
    ids = [m.fact_check.id for m in bm25.search(variant.format(CLAIMS["bridge"].upper())).matches]
    assert "bridge" not in ids
    assert bm25.search(CLAIMS["bridge"].replace("900", "9.00")).matches[0].fact_check.id == "bridge"


def test_the_latest_feedback_on_a_variant_counts(bm25):
    bm25.give_feedback("garlic cures it", "wolves", same=False)
    bm25.give_feedback("Garlic cures it!", "wolves", same=True)
    assert bm25.search("garlic cures it").matches[0].fact_check.id == "wolves"


def test_unlikely_pairs_are_skipped_but_every_copy_of_the_claim_is_judged(own_archive):
    deeds = ["inspected", "painted", "visited", "insured", "photographed", "surveyed", "praised"]
    near = [FactCheck(id=d, claim=f"Peru's minister {d} the Chaglla dam.") for d in deeds]
    own_archive.add([*COPIES, *near])
    matches = {match.fact_check.id: match for match in own_archive.search(REWORDED).matches}
    assert {matches[copy.id].relation for copy in COPIES} == {"same"}
    skipped = [match for match in matches.values() if match.probability is None]
    assert skipped and {(m.relation, m.fact_check.id in deeds) for m in skipped} == {(None, True)}


def test_a_forward_with_another_link_is_not_encoded_again(desk, monkeypatch):
    first = desk.search(f"{REWORDED}, they say https://example.com/a")
    monkeypatch.setattr(CrossEncoder, "inputs", lambda *_: pytest.fail("it was encoded again"))
    again = desk.search(f"{REWORDED}, they say 😱 https://example.com/b")
    assert again.matches == first.matches and first.matches[0].verified
