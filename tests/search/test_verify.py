"""The verifier with no archive."""

import csv
import datetime as dt
import json
import subprocess
import sys
from pathlib import Path

import pandas
import polars
import pytest

from dejacheck import FactCheck, InputError, Post, to_frame, verify
from tests.invented import CLAIMS

GARLIC, BRIDGE = CLAIMS["garlic"], CLAIMS["bridge"]
CHEAPER = BRIDGE.replace("900", "400")


def test_each_pair_gets_its_probability_relation_and_evidence_in_order():
    other, same, variant = verify(CHEAPER, [GARLIC, CHEAPER, BRIDGE])
    assert (other.status, other.relation, other.fact_check.id) == ("none", "unrelated", "1")
    assert (same.status, same.relation, same.verified) == ("match", "same", True)
    assert same.probability > 0.9 > 0.15 > other.probability
    assert (variant.status, variant.relation) == ("possible", "related")
    assert "the post has 400 where the claim has 900" in variant.evidence.warnings[0]
    assert "Avalon" in variant.evidence.names


@pytest.mark.parametrize(
    "post",
    [
        "Comer ajo crudo cura la malaria en tres días",
        "It is false that raw garlic cures malaria",
        CHEAPER,
        "Look https://example.com/watch?v=lemon42",
        "https://example.org/checks/moon",
        "Good morning everyone",
        "garlic malaria",
        f"{GARLIC} Also, the governor of Tarn has sold the state's only airport to his brother.",
    ],
)
def test_it_agrees_with_a_search(archive, post):
    found = archive.search(post, 3)
    judged = [match for match in found.matches if match.probability is not None]
    pairs = verify(post, [archive.get(match.fact_check.id) for match in judged])
    assert (pairs[0].status, pairs[0].unchecked) == (found.status, found.unchecked)
    for match, pair in zip(judged, pairs, strict=True):
        assert (pair.probability, pair.relation) == (match.probability, match.relation)
        assert pair.evidence.warnings == match.evidence.warnings


def test_an_old_fact_check_of_a_claim_about_tomorrow_is_no_match():
    text, day = "All schools in Eastmere are closed tomorrow because of snow", dt.date(2020, 1, 5)
    record = {"claim": text, "date": day.isoformat()}
    assert verify(Post(text, date=day), [record])[0].status == "match"
    assert verify(text, [record])[0].status == "possible"


@pytest.mark.parametrize(
    ("dates", "status"),
    [
        ({"date": "2020-03-01", "post_date": "2024-01-01"}, "possible"),
        ({"date": "2020-03-01", "post_date": "2020-03-01"}, "match"),
        ({"fact_check_date": "2020-03-01"}, "possible"),
        ({"fact_check_date": "2020-03-01", "date": "2024-01-01"}, "possible"),
        ({"fact_check_date": "2020-03-01", "date": "2020-03-01"}, "match"),
        ({"metadata": {"published": "2020-03-01T10:00:00Z"}}, "possible"),
    ],
)
def test_each_side_of_a_row_gets_its_own_date_and_id(dates, status):
    text = "Schools in Eastmere are closed tomorrow."
    (pair,) = verify([{"post_id": "p", "id": "f", "post": text, "claim": text} | dates])
    assert (pair.status, pair.post.id, pair.fact_check.id) == (status, "p", "f")


@pytest.mark.parametrize(
    ("post", "other", "same"),
    [
        (BRIDGE.replace("900", "{}"), "four hundred", "nine hundred"),
        ("El nuevo puente de Port Avalon costó {} millones de dólares.", "cuatrocientos", "900"),
        (
            "El nuevo puente de Port Avalon costó {} millones de dólares.",
            "seiscientos",
            "novecientos",
        ),
        ("Die neue Brücke in Port Avalon kostete 900 {} Dollar.", "Milliarden", "Millionen"),
        ("Le nouveau pont de Port Avalon a coûté 900 {} de dollars.", "milliards", "millions"),
    ],
)
def test_another_large_amount_is_no_match_in_words_or_in_another_language(post, other, same):
    wrong, right = verify([(post.format(other), BRIDGE), (post.format(same), BRIDGE)])
    assert (wrong.status, right.status) == ("possible", "match")
    assert "differs" in wrong.evidence.warnings[0]


def test_every_shape_gives_the_same():
    expected = verify(CHEAPER, [BRIDGE])[0].probability
    table = {"post": [CHEAPER], "claim": [BRIDGE]}
    shapes = [
        (CHEAPER, BRIDGE),
        (Post(CHEAPER), [FactCheck(id="a", claim=BRIDGE)]),
        ({"text": CHEAPER}, {"claim": BRIDGE}),
        (CHEAPER, pandas.DataFrame({"Statement": [BRIDGE]})),
        (CHEAPER, polars.Series([BRIDGE])),
        ([(CHEAPER, BRIDGE)],),
        (zip([CHEAPER], [{"claim": BRIDGE}], strict=True),),
        ([{"post": Post(CHEAPER), "fact_check": {"claim": BRIDGE}}],),
        (table,),
        (pandas.DataFrame(table),),
        (polars.DataFrame(table),),
    ]
    for arguments in shapes:
        assert [each.probability for each in verify(*arguments)] == [expected], arguments


def test_a_bad_pair_costs_only_itself():
    pairs = [(GARLIC, float("nan")), (None, GARLIC), "one text", (GARLIC, " "), (GARLIC, GARLIC)]
    *bad, good = results = verify(pairs)
    assert all(each.error and each.status is None and each.probability is None for each in bad)
    assert good.status == "match"
    assert to_frame(results)["error"].notna().tolist() == [True] * 4 + [False]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((" ", [GARLIC]), "blank"), (("x" * 100_000, [GARLIC]), "too long"), ((GARLIC,), "after")],
)
def test_a_wrong_call_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        verify(*arguments)


def test_no_candidates_give_no_results():
    assert verify(GARLIC, []) == verify([]) == []


def test_the_command(cli, write):
    ran = cli("verify", CHEAPER, GARLIC, BRIDGE)
    assert ran.out.index("no match") < ran.out.index("possible") < ran.out.index("has 400")
    file = write("checks.csv", f"id,claim\ng,{GARLIC}\n")
    ran = cli("verify", "-", "--fact-checks", file, "--json", stdin=GARLIC.encode())
    (result,) = json.loads(ran.out)["results"]
    assert (result["fact_check_id"], result["status"]) == ("g", "match")
    assert cli("verify", GARLIC).code == cli("verify", "--pairs", file).code == 1


def test_a_file_of_pairs_is_answered_row_by_row_and_masked(cli, write):
    rows = f"a;{GARLIC} Call +44 7911 123456;{GARLIC}\nb;;{GARLIC}\nc;{CHEAPER};{BRIDGE}\n"
    file = write("pairs.csv", f"Post ID;Post;Claim\n{rows}")
    ran = cli("verify", "--pairs", file, "--out", out := file.with_name("out.csv"))
    found = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert [(r["post_id"], r["status"]) for r in found] == [
        ("a", "match"),
        ("b", ""),
        ("c", "possible"),
    ]
    assert "blank" in found[1]["error"] and "1 skipped" in ran.err and "7911" not in out.read_text()


def test_the_example_behind_faiss():
    example = Path(__file__).parents[2] / "examples" / "behind_faiss.py"
    lines = subprocess.check_output([sys.executable, example], text=True).splitlines()
    answers = [line.split()[:2] for line in lines if line.startswith("  ")]
    assert answers == [["match", "fc-1"], ["possible", "fc-2"], ["none", "nearest"]]
