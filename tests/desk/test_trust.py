"""What only an open feed vouches for, or what has expired, needs an editor before it is sent."""

import json

import pytest

from dejacheck import FactCheck
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import preferences
from dejacheck.ingest import trust
from tests.desk.desk import client_of, story_of, work

CLAIM = "The owls over Brindle are drones that spy on the farmers."
REVIEW = {
    "@type": "ClaimReview",
    "claimReviewed": CLAIM,
    "url": "https://checks.example.org/owls",
    "author": {"@type": "Organization", "name": "Coast Check"},
    "reviewRating": {"alternateName": "False"},
}


@pytest.fixture
def owls(inbox, cli, write):
    feed = {"@type": "DataFeed", "dataFeedElement": [{"@type": "DataFeedItem", "item": [REVIEW]}]}
    cli("add", inbox.archive.path, write("data.json", json.dumps(feed)))
    return inbox.archive.search(CLAIM).matches[0].fact_check


def reply_to(services, inbox, chat):
    services.write(chat, CLAIM)
    work(inbox)
    return services.kinds(chat)[-1]


@pytest.mark.parametrize(("approve", "kind"), [(True, "choices"), (False, "answer")])
def test_it_is_searched_but_sent_only_once_its_site_is_trusted(
    services, inbox, owls, cli, approve, kind
):
    preferences(inbox, approve_replies=approve)
    assert reply_to(services, inbox, 1) == "received"
    assert story_of(inbox, CLAIM)["fact_check_id"] == owls.id
    cli("sources", "trust", inbox.archive.path, "ample.org")
    assert reply_to(services, inbox, 2) == "received"
    cli("sources", "trust", inbox.archive.path, "https://www.example.org/about")
    assert reply_to(services, inbox, 3) == kind
    cli("sources", "trust", inbox.archive.path, "example.org", "--undo")
    assert reply_to(services, inbox, 4) == "received"


def test_an_editor_can_still_send_it(services, inbox, owls):
    reply_to(services, inbox, 1)
    assert answer(inbox, story_of(inbox, CLAIM)["id"], owls.id).replies == 1


def test_the_desks_own_source_vouches_for_it(services, inbox, owls, cli, write):
    cli("add", inbox.archive.path, write("own.json", json.dumps(REVIEW)))
    assert reply_to(services, inbox, 1) == "choices"


def test_an_earlier_import_of_the_feed_is_known_by_its_link(bm25):
    record = FactCheck(id="owls", claim=CLAIM, url=REVIEW["url"])
    assert not trust.has_open_feed(bm25)
    bm25.add({trust.DATA_COMMONS: [record]})
    assert trust.has_open_feed(bm25) and not trust.is_trusted(bm25, record)


@pytest.mark.parametrize("site", ["Coast Check", "co.uk", ""])
def test_only_a_site_can_be_trusted(inbox, site):
    assert client_of(inbox).post("sources/trust", json={"site": site}).is_client_error
    assert trust.trusted_sites(inbox.archive) == []


def test_an_expired_fact_check_is_not_sent_unattended(services, inbox, cli, write):
    preferences(inbox, approve_replies=False)
    cli("add", inbox.archive.path, write("a.json", json.dumps(REVIEW | {"expires": "2020-01-01"})))
    assert reply_to(services, inbox, 1) == "received"
