"""Google's Fact Check API, as a source and with `add`."""

import json

import httpx
import pytest

from dejacheck.ingest.feeds import refreshing
from tests.ingest.test_refresh import refreshed

PATH, KEY = "/v1alpha1/claims:search", "a-secret-key"
JSON = {"Content-Type": "application/json"}


def error(status, message):
    return status, JSON, json.dumps({"error": {"code": status, "message": message}})


class Api:
    """`pages` lists each page's claims. `faults` holds a page's replies before its right one."""

    def __init__(self, web, *pages):
        self.pages, self.faults, self.asked = list(pages), {}, []
        self.link = f"{web.url}{PATH}?query=a&key={KEY}"
        web.pages[PATH] = self

    def __call__(self, request):
        self.size = (query := httpx.URL(request.path).params).get("pageSize")
        self.asked.append(number := int(query.get("pageToken", 0)))
        if self.faults.get(number):
            return self.faults[number].pop(0)
        claims = [
            {"text": text, "claimReview": [{"url": f"https://a.example/{text}"}]}
            for text in self.pages[number]
        ]
        more = {"nextPageToken": str(number + 1)} if number + 1 < len(self.pages) else {}
        return 200, JSON, json.dumps(({"claims": claims} if claims else {}) | more)


def claims(archive):
    return "".join(sorted(record.claim for record in archive))


def test_pages_are_large_and_an_empty_one_does_not_end_them(archive, web):
    api = Api(web, "", "ab", "", "c", "")
    assert refreshed(archive, api.link).error is None
    assert claims(archive) == "abc" and int(api.size) >= 100


def test_no_hits_are_no_failure(archive, web, cli):
    api = Api(web, "")
    assert refreshed(archive, api.link).error is None
    assert cli("add", archive.path, api.link).code == 0


def test_a_passing_error_is_retried(archive, web):
    api = Api(web, "a", "b")
    api.faults = {0: [error(503, "Busy")], 1: [error(500, "Oops")] * 2}
    assert refreshed(archive, api.link).error is None and claims(archive) == "ab"


def test_an_error_keeps_the_earlier_pages_and_withdraws_nothing(archive, web):
    api = Api(web, "abcde", "f", "g")
    refreshed(archive, api.link, sync=True)
    api.pages[0], api.asked = "abcdh", []
    api.faults[1] = [error(403, f"Consumer 'api_key:{KEY}' has been suspended.")]
    failure = refreshed(archive).error
    assert "has been suspended" in failure and KEY not in failure
    assert claims(archive) == "abcdefgh"
    assert refreshed(archive).error is None and api.asked == [0, 1, 1, 2]
    assert claims(archive) == "abcdefgh"
    refreshed(archive)
    assert claims(archive) == "abcdfgh"


def test_a_large_source_is_finished_over_several_refreshes(archive, web, monkeypatch):
    monkeypatch.setattr(refreshing, "SECONDS_PER_SOURCE", 0)
    api = Api(web, *"abc")
    assert "reads more" in refreshed(archive, api.link).problems[0]
    refreshed(archive)
    assert refreshed(archive).problems == [] and (claims(archive), api.asked) == ("abc", [0, 1, 2])


def test_a_token_that_has_expired_starts_it_again(archive, web):
    api = Api(web, "a", "b")
    api.faults[1] = [error(403, "No"), error(400, "Invalid page token")]
    refreshed(archive, api.link)
    assert refreshed(archive).error is None and claims(archive) == "ab"


@pytest.mark.parametrize("options", [[], ["--sync"]])
def test_add_goes_on_from_where_it_stopped(archive, web, cli, options):
    api = Api(web, "a", "b")
    api.faults[1] = [error(403, "Quota is used up")]
    ran = cli("add", archive.path, api.link, *options)
    assert "Quota is used up" in ran.err and "add it again" in ran.err and claims(archive) == "a"
    cli("add", archive.path, api.link, *options)
    assert (claims(archive), api.asked) == ("ab", [0, 1, 1])
