import json

import pytest

from dejacheck import Archive, FactCheck, Filters
from tests import invented

RECORDS = {
    "paris": ("Paris has banned all cars", "en", "Snopes"),
    "parar": ("Governo vai parar de pagar a aposentadoria para todos", "pt", "snopes.com"),
    "forests": ("The forests of the north are on fire", "en", "www.snopes.com"),
    "for": ("Free laptops for every student", "en", "factcheck.org"),
    "fore": ("Le gouvernement fore un puits de pétrole", "fr", "factcheck.kz"),
    "foret": ("La forêt de Valmont a été vendue à Paris", "fr", "AFP"),
    "chinese": ("政府将禁止电动自行车", "zh", "AFP"),
}


@pytest.fixture(scope="module", params=["bm25", "fast"])
def mixed(request, tmp_path_factory):
    archive = Archive.create(tmp_path_factory.mktemp("mixed"), system=request.param)
    archive.add(
        FactCheck(id=id, claim=claim, language=language, publisher=publisher)
        for id, (claim, language, publisher) in RECORDS.items()
    )
    return archive


def found(archive, words="", **filters):
    records, total = archive.catalogue.find(words, Filters(**filters), slice(0, 99))
    assert total == len(records)
    return {record.id for record in records}


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        ("Paris", {"paris", "foret"}),
        ("forest", {"forests"}),
        ("FORET paris", {"foret"}),
        ("自行车", {"chinese"}),
        ("?!", set()),
    ],
)
def test_only_records_that_have_the_words_are_found(mixed, words, ids):
    assert found(mixed, words) == ids


def test_a_name_and_its_site_are_one_publisher(mixed):
    for name in ("Snopes", "snopes.com", "https://www.snopes.com/"):
        assert found(mixed, publisher=name) == {"paris", "parar", "forests"}
    assert found(mixed, publisher="factcheck.org") == {"for"}
    publishers = mixed.catalogue.facets()["publishers"]
    assert publishers == {"Snopes": 3, "AFP": 2, "factcheck.org": 1, "factcheck.kz": 1}
    assert all(len(found(mixed, publisher=name)) == n for name, n in publishers.items())


def test_a_publishers_codes_and_sites_count_as_it(tmp_path):
    ours = ["AFP", "factcheck_afp", "AFP Fact Check", "factual.afp.com", "checamos_afp"]
    others = ["Africa Check", "factcheck.org", "FactCheckNI", "afp.example.org", "Gafp"]
    archive = Archive.create(tmp_path / "a", system="bm25")
    archive.add(FactCheck(id=name, claim=name * 2, publisher=name) for name in [*ours, *others])
    for name in ("AFP", "afp", "factcheck_afp", "AFP Fact Check"):
        assert found(archive, publisher=name) == set(ours)
    assert found(archive, publisher="factual.afp.com") == {"factual.afp.com"}
    publishers = archive.catalogue.facets()["publishers"]
    assert sorted(publishers.values()) == [1, 1, 1, 1, 1, 5]
    assert all(len(found(archive, publisher=name)) == n for name, n in publishers.items())


@pytest.mark.parametrize("system", ["bm25", "fast"])
def test_a_record_is_found_by_its_id_link_or_publisher(tmp_path, system):
    archive = Archive.create(tmp_path / "a", system=system)
    archive.add(invented.fact_checks())
    assert found(archive, "example.org/checks/eolienne ") == {"eolienne"}
    assert found(archive, "http://www.example.org/checks/thai/?utm_source=x") == {"thai"}
    assert found(archive, "https://example.com/watch?v=lemon42") == {"lemon"}
    assert found(archive, "thai") == {"thai"}
    assert found(archive, "eastmere gazette") == {"bicycles"}
    assert found(archive, "thai", language="en") == set()
    archive.remove("thai")
    assert found(archive, "thai") == found(archive, "https://example.org/checks/thai") == set()


def test_find_and_edit_on_the_command_line(bm25, cli):
    def find(*arguments):
        listed = json.loads(cli("find", bm25.path, *arguments, "--json").out)["fact_checks"]
        return [record["id"] for record in listed]

    assert find("raw", "garlic") == ["garlic"]
    assert cli("edit", bm25.path, "garlic", "--claim", "Onions cure it", "--date", "").code == 0
    assert (find("malaria"), find("onion"), bm25.get("garlic").date) == ([], ["garlic"], None)
    assert "--offset 2" in cli("find", bm25.path, "--limit", "2").err
    for wrong in (["garlic"], ["nobody", "--rating", "x"], ["garlic", "--date", "soon"]):
        assert cli("edit", bm25.path, *wrong).code != 0
