import subprocess
import sys

import bm25s
import numpy as np
import pytest

import dejacheck
from dejacheck import Archive, FactCheck, InputError, extensions
from dejacheck.search.features.pair_features import DERIVED_FEATURES, PAIR_FEATURES
from dejacheck.search.recipes import files as recipe_files
from dejacheck.search.recipes.choosing import load_system
from dejacheck.search.recipes.columns import FEATURES
from dejacheck.text.tokens import stems, words
from tests import invented
from tests.invented import CLAIMS

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.mark.parametrize("name", recipe_files.built_in_names())
def test_every_built_in_recipe_survives_being_stored(name):
    system = load_system(name)
    assert type(system).from_json(system.to_json(), system.parts).recipe == system.recipe
    assert bool(system.fitted) == (name in {"default", "fast", "english", "llm"})
    assert bool(system.recipe.verifier) == (name in {"default", "english", "large", "llm"})


def test_bm25_agrees_with_bm25s(tmp_path):
    claims = [*list(CLAIMS.values())[:12], "The flu, the flu and the lemon flu in the city."]
    archive = Archive.create(tmp_path, system="bm25")
    archive.add(FactCheck(id=str(n), claim=claim, language="en") for n, claim in enumerate(claims))
    reference = bm25s.BM25(k1=1.2, b=0.75)
    reference.index([stems(claim, "en") for claim in claims], show_progress=False)
    post = "Lemons kill the flu in every city"
    result, expected = archive.search(post, 20), reference.get_scores(stems(post, "en"))
    assert len(result.matches) == np.count_nonzero(expected)
    for match in result.matches:
        assert match.score == pytest.approx(expected[int(match.fact_check.id)], abs=1e-4)
    assert (result.status, result.matches[0].probability) == (None, None)


@pytest.mark.parametrize(
    "options",
    [{"system": "english"}, {"encoder": SMALL}, {"adapter": False}, {"system": "verified-bm25"}],
    ids=str,
)
def test_a_verdict_depends_on_its_pair_and_not_on_the_ranking(archive, tmp_path, write, options):
    if options.get("system") == "verified-bm25":
        options = {"system": write("mine.toml", "extends = 'bm25'\n[verifier]")}
    other = Archive.create(tmp_path / "other", **options)
    other.add(invented.fact_checks())
    for post, status in (
        ("Raw garlic gets rid of malaria in three days", "match"),
        ("Eating raw garlic does not cure malaria", "possible"),
        (CLAIMS["bridge"].replace("900", "40"), "possible"),
    ):
        ours, usual = other.search(post), archive.search(post)
        assert ours.status == usual.status == status
        assert ours.matches[0].fact_check.id == usual.matches[0].fact_check.id
        assert ours.matches[0].probability == usual.matches[0].probability


@pytest.mark.parametrize("system", ["fast", "bm25"])
def test_a_system_with_no_verifier_ranks_and_gives_no_status(tmp_path, cli, system):
    archive = Archive.create(tmp_path, system=system)
    archive.add(invented.fact_checks())
    archive.give_feedback("Wolves at the gate!", "wolves", same=True)
    posts = {CLAIMS["garlic"]: "garlic", "Wolves at the gate!": "wolves"}
    posts["https://example.com/watch?v=lemon42"] = "lemon"
    for post, id in posts.items():
        result = archive.search(post)
        assert (result.status, result.matches[0].fact_check.id) == (None, id)
        assert {(match.probability, match.relation) for match in result.matches} == {(None, None)}
    assert "no verifier" in cli("search", tmp_path, "garlic").out.splitlines()[0]
    assert (archive.info().calibrated, archive.info().thresholds) == (False, {})
    for refused in (
        lambda: archive.set_thresholds(match=0.9),
        lambda: list(dejacheck.scan(archive, CLAIMS["garlic"])),
        lambda: dejacheck.cluster(archive, [CLAIMS["garlic"]]),
    ):
        with pytest.raises(InputError, match="verifier"):
            refused()


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("extends = 'bm25'\n[scorer]\nweights = { nothing = 1 }", "names nothing"),
        ("extends = 'bm25'\n[prepare]\ncolour = 1", "prepare.colour"),
        ("extends = 'mine.toml'", "circle"),
        ("extends = 'fast'\nprepare.spelling = true", "prepare.spelling: there is no such key"),
        ("extends = 'fast'\nverifier.fitted = 'built-in:nothing'", "no file nothing"),
        ("retrievers = 3", "retrievers"),
        ("[", "not valid TOML"),
    ],
)
def test_a_bad_recipe_names_its_fault(write, tmp_path, recipe, cause):
    with pytest.raises(InputError, match=cause):
        Archive.create(tmp_path / "a", system=write("mine.toml", recipe))


def test_an_archive_answers_before_it_is_embedded(tmp_path):
    archive = Archive.create(tmp_path)
    archive.add([*invented.fact_checks(), *invented.numbered(150)], embed=False)
    early = archive.search("Raw garlic gets rid of malaria in three days")
    assert (early.status, early.matches[0].fact_check.id) == ("match", "garlic")
    assert "0% of the archive is embedded" in early.notes[0]
    archive.embed()
    assert archive.search(early.post).notes == ()


def test_unchanged_text_is_not_embedded_again(own_archive):
    stages = []
    record = own_archive.edit("garlic", rating="False")
    own_archive.add(
        [FactCheck(id="copy", claim=record.claim)], progress=lambda stage, *_: stages.append(stage)
    )
    assert "embedding" not in stages
    assert own_archive.info().embedded == 1


def test_the_old_system_answers_during_an_upgrade(bm25):
    reader, seen = Archive(bm25.path), set()
    bm25.upgrade("english", progress=lambda *_: seen.add(reader.search(CLAIMS["garlic"]).status))
    assert seen == {None}
    assert reader.search(CLAIMS["garlic"]).status == "match"
    assert list(reader) == invented.fact_checks()


def test_every_feature_that_a_recipe_may_name_is_computed():
    assert sorted(FEATURES) == sorted([*PAIR_FEATURES, *DERIVED_FEATURES])


@pytest.mark.parametrize(
    ("lines", "found"),
    [("", True), ("links = false", False), ("prepare.style = 'none'", False),
     ("links = true\nprepare.style = 'none'", True)],
)  # fmt: skip
def test_links_have_a_switch_of_their_own(write, tmp_path, lines, found):
    archive = Archive.create(tmp_path / "a", system=write("a.toml", f"extends = 'bm25'\n{lines}"))
    archive.add(invented.fact_checks())
    matches = archive.search("https://example.com/watch?v=lemon42").matches
    assert [match.fact_check.id for match in matches] == ["lemon"] * found


def test_a_recipes_own_weights_apply(write, tmp_path):
    recipe = write("a.toml", "extends = 'fast'\n[scorer]\nweights = { claim_length = 1.0 }")
    archive = Archive.create(tmp_path / "a", system=recipe)
    archive.add(invented.fact_checks())
    result = archive.search(CLAIMS["garlic"])
    assert result.matches[0].score == pytest.approx(
        np.log1p(len(words(result.matches[0].fact_check.claim))), abs=1e-4
    )


def test_large_has_the_weights_of_the_system_that_it_extends():
    assert load_system("large").weights.items() > load_system("default").weights.items()


@pytest.mark.parametrize(
    ("changes", "verifies"),
    [
        ("verifier.depth = 8", True),
        ("retrievers.body = false", True),
        ("prepare.passages = false", True),
        ("scorer.weights = { bm25 = 1.0 }", True),
        ("reranker.plugin = 'mine:Model'", True),
        (f"retrievers.multilingual.encoder = {{ model = '{SMALL}' }}", True),
        ("verifier = false", False),
    ],
)
def test_a_recipe_keeps_the_verifier_unless_it_says_otherwise(write, changes, verifies):
    system = load_system(write("mine.toml", f"extends = 'default'\n{changes}"))
    assert bool(system.recipe.verifier) == verifies


def test_the_default_system_loads_none_of_the_papers_code(archive):
    script = (
        f"import sys, dejacheck; dejacheck.Archive({str(archive.path)!r}).search('Garlic')\n"
        "print(sorted(name for name in sys.modules if name.startswith('dejacheck.research')))"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout == "[]\n"


def test_every_extension_names_something_that_exists():
    tables = [t for t in vars(extensions).values() if isinstance(t, extensions.Extensions)]
    # That one needs TensorFlow, and test_ptex.py runs it in a process of its own.
    tables = [table for table in tables if table is not extensions.ENCODER_TRAINERS]
    assert len(tables) > 5 and all(table[name] for table in tables for name in table)
