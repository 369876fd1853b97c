"""The splits that the shipped weights and the reported figures rest on."""

from benchmarks import datasets, translations
from dejacheck.research.evaluation import multilingual, twins


def test_a_publishers_two_sites_share_a_slug():
    links = [
        f"https://example.org/{part}old-video-shared-as-new/" for part in ("", "hindi/", "telugu-")
    ]
    assert set(map(twins.slug_of, links)) == {"old video shared as new"}


def test_no_claim_or_its_near_copy_is_in_two_splits(data):
    tune, test = (datasets.split("multilingual", part) for part in ("tune", "test"))
    assert set().union(*tune.qrels.values()).isdisjoint(set().union(*test.qrels.values()))
    assert any(len(answers) > 1 for answers in test.qrels.values())
    assert multilingual.LEFT_OUT not in {post.extra["language"] for post in tune.posts}
    parts = {row.id: row.part for row in translations.xclaim()}
    assert all(parts[copy] == row.part for row in translations.xclaim() for copy in row.copies)
