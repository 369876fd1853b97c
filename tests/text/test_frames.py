"""The claims in a fact-checker's own words, and those that are tied to their day."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejacheck.text.frames import before_rebuttal, framed_claims, opens_with_its_claim
from dejacheck.text.timely import days_it_holds


@pytest.mark.parametrize(
    ("field", "claims"),
    [
        ("A message falsely claims that owls carry rabies. Vets deny it.", ["Owls carry rabies."]),
        ("Viral posts say the ferry will stop running.", ["The ferry will stop running."]),
        ("The claim that owls carry rabies is false.", ["Owls carry rabies"]),
        (
            "A post claims that owls carry rabies. It also claims that bats eat cats. Neither do.",
            ["Owls carry rabies.", "Bats eat cats."],
        ),
        ("Un mensaje afirma falsamente que los búhos tienen rabia.", ["Los búhos tienen rabia."]),
    ],
)
def test_a_frame_is_taken_off(field, claims):
    assert (framed_claims(field), opens_with_its_claim(field)) == (claims, False)


@pytest.mark.parametrize(
    "field",
    [
        "Senator Harlow said that owls carry rabies.",
        "The health ministry claims that owls carry rabies.",
        "A video shows an owl in a bakery.",
        "Insurance claims rose by half last year.",
    ],
)
def test_who_said_it_or_what_shows_it_stays_part_of_the_claim(field):
    assert (framed_claims(field), opens_with_its_claim(field)) == ([], True)


def test_a_rebuttal_is_cut_off():
    field = "Owls carry rabies. They bite at night. There is no evidence of this. Owls are shy."
    assert before_rebuttal(field) == ["Owls carry rabies.", "They bite at night."]


@given(st.lists(st.sampled_from(["A post", "claims", "that", "owls fly", ".", '"', ":", "false"])))
def test_any_words_give_claims_that_are_not_empty(parts):
    assert all(claim.strip() for claim in framed_claims(" ".join(parts)))


@pytest.mark.parametrize(
    ("claim", "language", "days"),
    [
        ("The ferry does not run tomorrow", "en", 2),
        ("Hoy no hay clases", "es", 2),
        ("Morgen fällt die Schule aus", "de", 2),
        ("The bridge closes on Friday", "en", 7),
        ("The bridge closes on Friday 3 May 2024", "en", None),
        ("USA Today printed a fake front page", "en", None),
        ("Hier ist das Wasser giftig", "de", None),
        ("Garlic cures malaria", "en", None),
    ],
)
def test_for_how_long_a_claim_holds(claim, language, days):
    assert days_it_holds(claim, language) == days
