import json
import shutil

import pytest

from dejacheck import Archive, Changes, FactCheck
from tests import invented
from tests.promises import freeze

FOLDERS = sorted(path for path in freeze.FROZEN.glob("*/*") if path.name != "first")


@pytest.fixture(params=FOLDERS, ids=lambda path: f"{path.parent.name}-{path.name}")
def thawed(request, tmp_path):
    expected = json.loads((request.param / "expected.json").read_text(encoding="utf-8"))
    return Archive(shutil.copytree(request.param / "archive", tmp_path / "archive")), expected


def assert_same_answers(archive, expected):
    """Processors round 8-bit products differently, which may swap two nearly equal scores."""
    slack = 0.4 if archive.info().encoders else 1e-4
    for now, then in zip(freeze.answers(archive), expected["answers"], strict=True):
        assert (now["status"], now["notes"]) == (then["status"], then["notes"])
        scores = [match["score"] for match in then["matches"]]
        assert [match["score"] for match in now["matches"]] == pytest.approx(scores, abs=slack)
        for place, (ours, theirs) in enumerate(zip(now["matches"], then["matches"], strict=True)):
            if place == 0 and scores[1:] and scores[0] - scores[1] > 2 * slack:
                assert ours["id"] == theirs["id"]
            if ours["id"] == theirs["id"]:
                assert ours["evidence"] == {"pictures": []} | theirs["evidence"]
                assert ours["probability"] == pytest.approx(theirs["probability"], abs=0.06)


def test_a_frozen_archive_opens_whole_and_ranks_the_same(thawed):
    archive, expected = thawed
    assert freeze.contents(archive) == expected["contents"]
    assert_same_answers(archive, expected)


def test_it_ranks_the_same_from_an_index_and_vectors_that_are_made_today(thawed):
    archive, expected = thawed
    (archive.path / "vectors.sqlite").unlink(missing_ok=True)
    assert archive.check() == []
    assert_same_answers(archive, expected)


def test_its_sources_edits_and_removals_still_hold(thawed):
    archive, _ = thawed
    feed = [record for record in invented.fact_checks() if record.id not in {"voucher", "thai"}]
    changes = archive.add({freeze.FEED: feed}, sync=True)
    assert changes == Changes(unchanged=len(feed) - 2, kept=2, withdrawn=2)
    assert (archive.get("garlic").rating, archive.get("moon")) == ("False", None)


def test_the_first_frozen_archive_opens_whole(tmp_path):
    frozen = freeze.FROZEN / "format-1" / "first"
    archive = Archive(shutil.copytree(frozen / "archive", tmp_path / "archive"))
    expected = json.loads((frozen / "expected.json").read_text(encoding="utf-8"))
    assert [record.to_dict() for record in archive] == expected["fact_checks"]
    assert [item.post for item in archive.feedback()] == expected["feedback"]
    assert archive.info().thresholds == expected["thresholds"]
    best = archive.search(expected["post"]).matches[0]
    assert best.fact_check.id == expected["id"]
    assert best.probability == pytest.approx(expected["probability"], abs=0.03)
    assert archive.add([FactCheck(id="moon", claim="It was removed by the user.")]).kept == 1


def test_info_tells_of_a_newer_system_and_upgrade_moves_to_it(tmp_path, cli, archive):
    old = Archive(shutil.copytree(freeze.FROZEN / "format-1/default/archive", tmp_path / "old"))
    records = list(old)
    assert "dejacheck upgrade" in cli("info", old.path).out
    assert cli("upgrade", old.path).code == 0
    assert "dejacheck upgrade" not in cli("info", old.path).out
    assert (list(old), old.info().encoders) == (records, archive.info().encoders)
    assert old.search(freeze.POSTS[0]).status == "match"
