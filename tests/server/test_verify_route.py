"""Judging pairs over HTTP, and filters with several values."""

import pytest

from dejacheck import verify
from tests.invented import CLAIMS

GARLIC, BRIDGE = CLAIMS["garlic"], CLAIMS["bridge"]
OWLS = "Owls can see through brick walls at night."


def answers(server, **body):
    results = server.post("/api/v1/verify", json=body).json()["results"]
    return [(each["post_id"], each["fact_check_id"], each["status"]) for each in results]


def test_a_post_against_fact_checks_that_the_archive_does_not_have(server):
    found = answers(server, post=OWLS, fact_checks=[GARLIC, {"id": "o", "title": OWLS}, " "])
    assert found == [("1", "1", "none"), ("1", "o", "match"), ("1", None, None)]


def test_a_stores_own_records_are_taken_and_no_file_is_opened(server, write):
    named = write("a.png", "not a picture")
    record = {"id": 5, "payload": {"statement": OWLS, "rating": None, "media": str(named)}}
    assert answers(server, post={"id": 9, "text": OWLS}, fact_checks=[record]) == [
        ("9", "5", "match")
    ]
    assert verify(OWLS, [record])[0].fact_check.media[0].file is None


def test_pairs(server):
    pairs = [
        {"post": {"id": "a", "text": BRIDGE.replace("900", "400")}, "fact_check": BRIDGE},
        {"post": "", "fact_check": GARLIC},
        {"post": GARLIC, "fact_check": {"claim": GARLIC, "date": "2024-01-31"}},
    ]
    found = answers(server, pairs=pairs)
    assert found == [("a", "1", "possible"), ("2", "2", None), ("3", "3", "match")]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({}, 400),
        ({"post": OWLS, "pairs": []}, 400),
        ({"post": OWLS, "fact_checks": [7]}, 422),
        ({"post": OWLS, "fact_checks": ["x"] * 10_000}, 413),
    ],
)
def test_a_wrong_request_is_refused(server, body, code):
    assert server.post("/api/v1/verify", json=body).status_code == code


def test_filters_take_several_values(server):
    query = {"text": "vacina éoliennes garlic", "language": ["pt", "fr"]}
    for reply in (
        server.get("/api/v1/search", params=query),
        server.post("/api/v1/search", json=query),
    ):
        assert {match["id"] for match in reply.json()["matches"]} == {"vacina", "eolienne"}
    reply = server.post("/api/v1/search", json=query | {"language": None, "where": "id=moon"})
    assert [match["id"] for match in reply.json()["matches"]] == ["moon"]
    assert server.get("/api/v1/search", params=query | {"where": "x=1"}).status_code == 400
