import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejacheck.text.clean import clean, printable
from dejacheck.text.facts import Wording, substitutions
from dejacheck.text.language import language_code, language_of
from dejacheck.text.lexicon import common_rating, is_chatter
from dejacheck.text.links import canonical_link
from dejacheck.text.passages import drop_repeats, passages, sentences
from dejacheck.text.sounds import sound
from dejacheck.text.tokens import fold, words


@pytest.mark.parametrize(
    ("posted", "plain"),
    [
        ("𝐅𝐫𝐞𝐞 ⓜⓞⓝⓔⓨ ɴᴏᴡ", "Free money now"),
        ("v\u200bacc\u0456ne", "vaccine"),
        ("caf\xc3\xa9 &amp; tea", "café & tea"),
        ("#FakeMoonLanding by @some_one https://example.org/a 🎉", "Fake Moon Landing by some one"),
        ("१५ लाख", "15 लाख"),
        ("Москва", "Москва"),
    ],
)
def test_cleaning(posted, plain):
    assert clean(posted) == plain


def test_words_in_scripts_with_marks_or_no_spaces():
    assert words("नरेंद्र मोदी, प्रधानमंत्री") == ["नरेंद्र", "मोदी", "प्रधानमंत्री"]
    assert "มะพร้าว" in words(clean("ดื่มน้ำมะพร้าวทุกวัน"))
    assert "政府" in words("政府将禁止")


def test_numbers_fold_alike_in_any_locale():
    assert {fold(n) for n in ("1,500,000", "1.500.000", "15,00,000", "1500000")} == {"1500000"}
    assert fold("3,5") == fold("3.5") != fold("35")


@pytest.mark.parametrize("label", ["pt", "por", "pt-BR", "PT_br", "Portuguese"])
def test_language_labels(label):
    assert language_code(label) == "pt"


def test_script_overrides_a_label_only_when_it_contradicts_it():
    assert language_of("सरकार सभी छात्रों को मुफ्त लैपटॉप बांट रही है", "en") == "hi"
    assert language_of("The government gives laptops to all students", "hi") == "en"
    assert language_of("Vacina causa", "gl") == "gl"


def test_one_name_sounds_the_same_in_several_scripts():
    assert sound("Narendra") == sound("नरेंद्र") == sound("Нарендра")


def test_links_lose_tracking_and_nothing_else():
    plain = canonical_link("https://example.org/a?id=3")
    assert canonical_link("http://www.example.org/a/?utm_source=x&id=3&fbclid=y#top") == plain
    assert canonical_link("https://example.org/a?id=4") != plain
    assert canonical_link("https://example.org/") == canonical_link("/relative/path") == ""


@pytest.mark.parametrize("size", [1, 3, 8, 9, 40])
def test_a_repeated_phrase_is_kept_once(size):
    phrase = " ".join(f"word{n}" for n in range(size))
    assert drop_repeats(" ".join([phrase] * 50)) == phrase


def test_abbreviations_do_not_end_a_sentence():
    assert sentences("Dr. Lee left the U.S. Army. Why?") == ["Dr. Lee left the U.S. Army.", "Why?"]


@pytest.mark.parametrize(
    "first",
    [
        "A photograph taken on Jan. 6, 2021, shows the aides.",
        "Rev. Warnock and Sgt. Hale were arrested at 5 p.m. on the steps.",
        "Acme Corp. paid approx. $4 million.",
        "Die Schule wird am 3. Oktober geschlossen.",
        "डॉ. शर्मा ने रु. 500 दिए।",
        "В 2020 г. выплатили 10 тыс. рублей.",
        "The shop was sold to Acme Corp.",
        "The count rose to 31.",
    ],
)
def test_a_shortened_word_ends_a_sentence_only_before_another(first):
    assert sentences(f"{first} Nobody knew.") == [first, "Nobody knew."]


@given(st.integers(1, 400), st.integers(1, 90))
def test_passages_leave_no_word_out(size, sentence):
    text = " ".join(f"w{n}" + "." * (n % sentence == 0) for n in range(size))
    assert {word for part in passages(text) for word in words(part)} == set(words(text))


@given(st.text())
def test_any_text_can_be_cleaned_and_shown(text):
    assert all(part.strip() == part for part in passages(drop_repeats(clean(text))))
    assert not any(
        character < " " or "\x7f" <= character <= "\x9f" for character in printable(text)
    )


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("The mayor of Dunmore closed 12 schools", [("Dunmore", "Eastmere")]),
        ("The mayor of Eastmere closed 40 schools", [("40", "12")]),
        ("The mayor of Eastmeer closed 12 schools", []),
        ("Eastmere's mayor shut 12 schools today", []),
    ],
)
def test_substitutions(post, expected):
    claim = Wording("The mayor of Eastmere closed 12 schools", "en")
    assert substitutions(Wording(post, "en"), claim, claim.stem_set) == expected


def test_ratings_are_never_guessed():
    wordings = [
        "Pants on Fire!",
        "half-true",
        "não_é_bem_assim",
        "VERDADEIRO",
        "Not false",
        "4",
        "",
    ]
    assert list(map(common_rating, wordings)) == [
        "false",
        "misleading",
        "misleading",
        "true",
        "other",
        "other",
        "",
    ]


def test_a_greeting_with_a_claim_is_not_chatter():
    assert is_chatter("Good morning, friends!", "en")
    assert not is_chatter("Good morning messages contain a virus", "en")
