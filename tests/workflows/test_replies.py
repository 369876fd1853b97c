import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejacheck import FactCheck, InputError
from dejacheck.text.ratings import rating_in_words
from dejacheck.workflows.replies import Replies, set_template
from tests.invented import CLAIMS

TITLE = "It is not true that the mayor owns a Ferrari"
URL = "https://example.org/1"


def reply(archive, **fields):
    return Replies(archive).text(FactCheck(id="1", **fields), "en")


def test_a_title_is_never_quoted_as_the_claim_or_set_beside_the_rating(bm25):
    record = FactCheck(id="1", title=TITLE, rating="Zzz", publisher="Desk", url=URL)
    assert Replies(bm25).text(record, "en") == (
        f'Desk has published a fact-check on this, headed "{TITLE}" Read more: {URL}'
    )
    set_template(bm25, "sw", "Dai: {claim}. Uamuzi: {rating}. {url}")
    replies = Replies(bm25)
    for language in replies.templates:
        text = replies.text(record, language)
        assert TITLE in text and URL in text and "Zzz" not in text and "Dai" not in text


def test_a_sentence_with_an_empty_field_is_left_out(bm25):
    assert reply(bm25, claim="Owls are drones.", url=URL) == (
        f'example.org checked this claim: "Owls are drones." Read more: {URL}'
    )
    assert reply(bm25, claim="Owls are drones.", rating="3", url="javascript:1") == (
        'A fact-checker checked this claim: "Owls are drones."'
    )


def test_no_built_in_template_leaves_a_gap_or_loses_the_claim(archive):
    replies = Replies(archive)

    @given(*[st.booleans()] * 3)
    def check(has_rating, has_publisher, has_link):
        fields = {"rating": "Zzz" * has_rating, "publisher": "Desk" * has_publisher}
        record = FactCheck(id="1", claim="Owls {url} fly", url=URL * has_link, **fields)
        for language in replies.templates:
            text = replies.text(record, language)
            assert "Owls {url} fly" in text and ": ." not in text and not text.endswith(":")
            assert ("Zzz" in text, URL in text) == (has_rating, has_link)

    check()


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("pants-fire", "Pants on fire"),
        ("MOSTLY_TRUE", "Mostly true"),
        ("halfTrue", "Half true"),
        ("Fuera de contexto", "Fuera de contexto"),
        ("2", ""),
    ],
)
def test_a_rating_in_words(code, words):
    assert rating_in_words(code) == words


@pytest.mark.parametrize("text", ["", " \n", "{verdict}", "{claim", "{}"])
def test_a_bad_template_is_refused(bm25, text):
    before = Replies(bm25).templates
    with pytest.raises(InputError):
        set_template(bm25, "en", text)
    assert Replies(bm25).templates == before


def test_only_a_match_has_a_ready_reply(archive):
    replies = Replies(archive)
    for post, ready in ((CLAIMS["garlic"], ["garlic"]), ("I like garlic with my dinner", [])):
        result = archive.search(post)
        assert [m.fact_check.id for m in result.matches if replies.ready(result, m)] == ready
