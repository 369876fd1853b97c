"""An archive of any released format opens whole, and answers with today's verifier."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from dejacheck import Archive, Changes, FactCheck
from dejacheck.search.recipes.choosing import load_system
from dejacheck.search.recipes.system import DEFAULT_THRESHOLDS, BuiltInChoice
from tests import invented
from tests.promises import freeze

FOLDERS = sorted(
    path.parent for path in freeze.FROZEN.glob("*/*/archive") if path.parent.name != "first"
)
POST = "Raw garlic gets rid of malaria in three days"
SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def expected_of(frozen):
    return json.loads((frozen / "expected.json").read_text(encoding="utf-8"))


def stored(folder, select):
    """As the release wrote it."""
    path = f"file:{folder / 'archive.sqlite'}?immutable=1"
    with closing(sqlite3.connect(path, uri=True)) as connection:
        return connection.execute(select).fetchall()


@pytest.fixture(params=FOLDERS, ids=lambda path: f"{path.parent.name}-{path.name}")
def frozen(request):
    return request.param


@pytest.fixture
def thawed(frozen, tmp_path):
    return Archive(shutil.copytree(frozen / "archive", tmp_path / "archive"))


def assert_whole(archive, frozen):
    now, then = freeze.contents(archive), expected_of(frozen)["contents"]
    assert now["fact_checks"] == then["fact_checks"]
    assert now["templates"] == then["templates"]
    assert now["feedback"] == freeze.masked_feedback(then["feedback"])


def assert_answers(archive):
    result = archive.search(POST)
    status = None if archive.info().system == "bm25" else "match"
    assert (result.status, result.matches[0].fact_check.id) == (status, "garlic")
    assert archive.search("Wolves at the school gate!").matches[0].fact_check.id == "wolves"
    rejected = archive.search("A shark on the motorway").matches
    assert "shark" not in [match.fact_check.id for match in rejected]


def test_it_opens_whole_and_answers_before_and_after_it_is_embedded_again(thawed, frozen):
    assert_whole(thawed, frozen)
    assert_answers(thawed)
    (thawed.path / "vectors.sqlite").unlink(missing_ok=True)
    assert thawed.check() == []
    assert (thawed.info().embedded, thawed.info().has_newer_system) == (1, False)
    assert_whole(thawed, frozen)
    assert_answers(thawed)


def test_its_sources_edits_and_removals_still_hold(thawed):
    feed = [record for record in invented.fact_checks() if record.id not in {"voucher", "thai"}]
    changes = thawed.add({freeze.FEED: feed}, sync=True, embed=False)
    assert changes == Changes(unchanged=len(feed) - 2, kept=2, withdrawn=2)
    assert (thawed.get("garlic").rating, thawed.get("moon")) == ("False", None)


def test_thresholds_are_kept_only_if_they_were_the_verifiers(thawed, frozen):
    assert frozen.name == "bm25" or expected_of(frozen)["contents"]["info"][3]["match"] == 0.8
    wanted = {"bm25": {}, "desk": DEFAULT_THRESHOLDS | {"match": 0.8}}
    assert thawed.info().thresholds == wanted.get(frozen.name, DEFAULT_THRESHOLDS)


def test_a_built_in_system_follows_and_a_trained_one_keeps_its_weights(thawed, frozen):
    thawed.embed()
    if frozen.name == "trained":
        ((fit,),) = stored(frozen / "archive", "SELECT data FROM parts")
        assert thawed.system.weights == json.loads(fit)["weights"] != load_system("english").weights
        assert thawed.system.built_in is None
    else:
        name = "default" if frozen.name == "desk" else frozen.name
        assert thawed.system.digest == load_system(name).digest


def test_the_first_frozen_archive_opens_whole(tmp_path):
    frozen = freeze.FROZEN / "format-1" / "first"
    archive = Archive(shutil.copytree(frozen / "archive", tmp_path / "archive"))
    expected = expected_of(frozen)
    assert [record.to_dict() for record in archive] == expected["fact_checks"]
    assert [item.post for item in archive.feedback()] == expected["feedback"]
    assert archive.search(expected["post"]).matches[0].fact_check.id == expected["id"]
    assert archive.add([FactCheck(id="moon", claim="It was removed by the user.")]).kept == 1


def test_a_folder_that_a_release_trained_still_serves_as_a_system(tmp_path):
    folder = freeze.FROZEN / "format-4" / "trained" / "system"
    archive = Archive.create(tmp_path / "archive", system=folder)
    archive.add(invented.fact_checks())
    assert archive.system.weights == json.loads((folder / "scorer.json").read_text())["weights"]
    assert archive.search(POST).status == "match"


def released_with(tmp_path, frozen, change):
    """A frozen archive whose stored recipe is as the release wrote it for another choice."""
    folder = shutil.copytree(freeze.FROZEN / frozen / "archive", tmp_path / "archive")
    ((recipe,),) = stored(folder, "SELECT value FROM settings WHERE key = 'system'")
    change(recipe := json.loads(recipe))
    with closing(sqlite3.connect(folder / "archive.sqlite")) as connection, connection:
        update = "UPDATE settings SET value = ? WHERE key = 'system'"
        connection.execute(update, (json.dumps(recipe),))
    return Archive(folder)


def encoder_of(recipe):
    return recipe["retrievers"]["multilingual"]["encoder"]


def with_no_adapter(recipe):
    recipe["verifier"] = encoder_of(recipe)["adapter"] = None


def with_another_encoder(recipe):
    with_no_adapter(recipe)
    encoder_of(recipe).update(model=SMALL, revision="abc")


def as_fast(recipe):
    recipe.update(name="fast", description="The ranking of `default` with no…", verifier=None)


def as_own_recipe(recipe):
    recipe.update(name="mine", verifier=None)


def as_own_recipe_on_fast(recipe):
    as_fast(recipe)
    recipe.update(name="mine")


def as_calibrated(recipe):
    recipe.update(
        name="default-trained", verifier=recipe["verifier"] | {"shift": -1.5, "floor": 0.2}
    )


@pytest.mark.parametrize(
    ("change", "built_in", "has_verifier"),
    [
        (with_no_adapter, BuiltInChoice("default", has_adapter=False), True),
        (with_another_encoder, BuiltInChoice("default", has_own_encoder=True), True),
        (as_fast, BuiltInChoice("fast"), False),
        (as_own_recipe, None, True),
        (as_own_recipe_on_fast, None, False),
        (lambda recipe: recipe.update(description=""), None, True),
    ],
)
def test_the_choices_of_a_released_archive_are_kept(tmp_path, change, built_in, has_verifier):
    archive = released_with(tmp_path, "format-4/desk", change)
    assert (archive.system.built_in, archive.info().calibrated) == (built_in, has_verifier)
    assert not archive.info().has_newer_system


def test_a_desk_keeps_its_settings_but_not_the_calibration_of_the_old_verifier(tmp_path):
    archive = released_with(tmp_path, "format-4/desk", as_calibrated)
    verifier = archive.system.recipe.verifier
    assert verifier == load_system("default").recipe.verifier.model_copy(update={"floor": 0.2})
    assert archive.info().thresholds["match"] == 0.8
    assert archive.search(POST).matches[0].fact_check.id == "garlic"


def test_a_local_copy_of_the_verifiers_model_stays_in_use(tmp_path):
    def change(recipe):
        recipe["name"], recipe["verifier"]["model"]["model"] = "mine", str(tmp_path / "copy")

    archive = released_with(tmp_path, "format-4/desk", change)
    assert archive.system.recipe.verifier.model.model == str(tmp_path / "copy")


def test_two_encoders_becomes_default(tmp_path, archive):
    def change(recipe):
        recipe.update(name="two-encoders", description="Version 1 of `default`: a tuned…")

    old = released_with(tmp_path, "format-1/default", change)
    assert old.search(POST).status == "match"
    old.embed()
    assert (old.info().system, old.info().encoders) == ("default", archive.info().encoders)
