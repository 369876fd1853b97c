import gzip
import json
import time

import pytest

from dejacheck.ingest.feeds import addresses, refreshing, sources
from tests.site import local_site

BODY = "Engineers inspected the bridge on Monday, and found it sound in every part. " * 5


def article(title):
    return f"""<html><head><title>{title}</title><meta name="description" content="It stands.">
    <meta property="article:published_time" content="2024-03-01T10:00:00Z"></head>
    <body><nav>Home</nav><article><h1>{title}</h1><p>{BODY}</p></article></body></html>"""


def review(claim, rating="False"):
    markup = {"@type": "ClaimReview", "claimReviewed": claim, "reviewRating": {"name": rating}}
    return f'<html><script type="application/ld+json">{json.dumps(markup)}</script></html>'


def rss(*links, note=""):
    items = (
        f"<item><title>Item {n}{note}</title><link>{x}</link></item>" for n, x in enumerate(links)
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{"".join(items)}</channel></rss>'


def sitemap(kind, inner, links):
    listed = "".join(f"<{inner}><loc>{x}</loc><lastmod>{t}</lastmod></{inner}>" for x, t in links)
    return f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</{kind}>'


def refreshed(archive, link=None, allow_private=False, **settings):
    if link:
        sources.add(archive, link, **settings)
    return next(
        refreshing.refresh(archive, sources.everything(archive), allow_private=allow_private)
    )


def asked(web):
    paths = [path for path, _ in web.asked if path != "/robots.txt"]
    web.asked.clear()
    return paths


def test_a_feed_gives_reviews_and_plain_articles_and_follows_corrections(archive, web, cli):
    links = [f"{web.url}/a", f"{web.url}/b"]
    web.pages = {
        "/feed": rss(*links),
        "/a": review("Tea cures"),
        "/b": article("No, it did not fall"),
    }
    assert cli("sources", "add", archive.path, f"{web.url}/feed").code == 0
    assert "2 added" in cli("refresh", archive.path).out
    checked, plain = archive
    assert (checked.claim, checked.url) == ("Tea cures", links[0])
    assert (plain.claim, plain.title, plain.summary) == ("", "Item 1", "It stands.")
    assert str(plain.date) == "2024-03-01" and "inspected" in plain.body
    asked(web)
    assert not any(refreshed(archive).changes.values()) and asked(web) == ["/feed"]
    web.pages |= {"/feed": rss(*links, note=", updated"), "/a": review("Tea cures", "True")}
    assert refreshed(archive).changes["updated"] == 2
    assert (archive.get(checked.id).rating, len(archive)) == ("True", 2)
    assert cli("sources", "remove", archive.path, "1").code == 0 and len(archive) == 2


def test_a_sitemap_is_read_over_several_refreshes(archive, web, monkeypatch):
    monkeypatch.setattr(refreshing, "PAGES_PER_REFRESH", 2)
    pages = [(f"{web.url}/check/{n}", f"2024-03-0{n}") for n in (1, 2, 3)]
    inner = sitemap("urlset", "url", [*pages, (f"{web.url}/about", "")])
    web.pages = {f"/check/{n}": article(f"Check {n}") for n in (1, 2, 3)} | {
        "/map.xml": sitemap("sitemapindex", "sitemap", [(f"{web.url}/in.xml.gz", "2024")]),
        "/in.xml.gz": gzip.compress(inner.encode()),
    }
    refreshed(archive, f"{web.url}/map.xml", only="/check/")
    assert [record.title for record in archive] == ["Check 3", "Check 2"]
    assert refreshed(archive).changes["added"] == 1 and "/about" not in asked(web)
    refreshed(archive)
    assert asked(web) == ["/map.xml"]


def test_wordpress_is_found_from_its_home_page_and_read_to_its_end(archive, web):
    def posts(request):
        page = int(request.path.partition("&page=")[2].partition("&")[0] or 1)
        post = {"link": f"{web.url}/{page}", "date": "2024-03-01T10:00:00", "modified": "1"}
        post |= {
            "title": {"rendered": f"Tom &amp; {page}"},
            "content": {"rendered": "<p>A</p><p>B</p>"},
        }
        return json.dumps([post]) if page < 3 else (400, {}, "{}")

    home = f'<html><link rel="https://api.w.org/" href="{web.url}/wp-json/"></html>'
    web.pages = {"/": home, "/wp-json/wp/v2/posts": posts, "/2": review("Tea cures")}
    assert refreshed(archive, f"{web.url}/").error is None
    assert [(r.claim, r.title, r.body) for r in archive] == [
        ("", "Tom & 1", "A B"),
        ("Tea cures", "", ""),
    ]


def test_a_key_is_used_but_is_not_in_the_archive(archive, web, cli):
    first = {"claims": [{"text": "One", "claimReview": [{"url": "https://a.example/1"}]}]}
    kind = {"Content-Type": "application/json"}
    web.pages = {
        "/claims?key=HUSH": (200, kind, json.dumps(first | {"nextPageToken": "t"})),
        "/claims?key=HUSH&pageToken=t": (200, kind, json.dumps(first).replace("One", "Two")),
    }
    assert refreshed(archive, f"{web.url}/claims?key=HUSH").changes["added"] == 2
    assert "HUSH" not in cli("sources", "list", archive.path, "--json").out
    assert not any(b"HUSH" in path.read_bytes() for path in archive.path.glob("*.sqlite*"))


@pytest.mark.parametrize("broken", [(500, {}, ""), "<html>Down for now</html>", "claim\n"])
def test_a_failing_source_shows_its_cause_and_withdraws_nothing(archive, web, cli, broken):
    def table(request):
        is_known = request.headers["If-None-Match"] == "1"
        return (304, {}, "") if is_known else (200, {"ETag": "1"}, "claim\nOne\nTwo\n")

    web.pages["/a.csv"] = table
    assert refreshed(archive, f"{web.url}/a.csv", sync=True).changes["added"] == 2
    assert refreshed(archive).changes == {}
    web.pages["/a.csv"] = broken
    assert cli("refresh", archive.path).code == 1 and len(archive) == 2
    assert "Failed: " in cli("sources", "list", archive.path).out


def test_robots_and_other_sites_are_left_alone(archive, web):
    with local_site() as other:
        web.pages = {
            "/robots.txt": "User-agent: *\nDisallow: /*private\n",
            "/feed": rss(f"{web.url}/a/private", f"{other.url}/b", f"{web.url}/moved"),
            "/moved": (302, {"Location": f"{other.url}/c"}, ""),
        }
        source = refreshed(archive, f"{web.url}/feed")
        assert (asked(web), other.asked) == (["/feed", "/moved"], [])
    assert [record.title for record in archive] == ["Item 0", "Item 1", "Item 2"]
    assert "robots.txt" in source.problems[0] and "another site" in source.problems[2]


def test_delays_and_retry_after_are_kept(archive, web, monkeypatch):
    waits, answers = [], iter([(429, {"Retry-After": "7"}, ""), rss(f"{web.url}/a")])
    monkeypatch.setattr(time, "sleep", waits.append)
    web.pages = {
        "/robots.txt": "User-agent: dejacheck\nCrawl-delay: 3\n",
        "/feed": lambda request: next(answers),
        "/a": (503, {"Retry-After": "3600"}, ""),
    }
    assert "wait 60 minute" in refreshed(archive, f"{web.url}/feed").error
    assert [round(wait) for wait in waits] == [0, 3, 7, 3] and asked(web)
    assert refreshed(archive).error and not asked(web)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_a_source_from_the_server_reaches_no_private_address(archive, web, host):
    web.pages["/a.csv"] = "claim\nOne\n"
    link = f"http://{host}:{web.server_port}/a.csv"
    assert "private or loopback" in refreshed(archive, link, is_guarded=True).error
    assert not web.asked
    assert refreshed(archive, allow_private=True).error is None


def test_nor_after_a_redirect(archive, web, monkeypatch):
    """The first of two local servers passes for a public one."""
    with local_site() as inner:
        checked = iter([True, True])
        monkeypatch.setattr(addresses, "is_public", lambda address: next(checked, False))
        web.pages["/a.csv"] = (302, {"Location": f"{inner.url}/a.csv"}, "")
        assert (
            "private or loopback" in refreshed(archive, f"{web.url}/a.csv", is_guarded=True).error
        )
        assert (asked(web), inner.asked) == (["/a.csv"], [])


def test_which_addresses_are_public():
    private = ["10.0.0.1", "100.64.0.1", "::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "fe80::1%lo"]
    assert [each for each in [*private, "8.8.8.8"] if addresses.is_public(each)] == ["8.8.8.8"]


def test_the_server_refuses_a_private_source_unless_it_is_allowed(archive, web, serve):
    with serve(archive.path) as client:
        assert client.post("/api/v1/sources", json={"url": f"{web.url}/a.csv"}).status_code == 400
    assert not web.asked and not sources.everything(archive)


def test_a_file_with_its_ids_on_other_claims_overwrites_and_withdraws_nothing(archive, web):
    def table(*rows):
        text = "\n".join(["id,claim", *rows])
        tag = str(len(text))
        return lambda request: (
            (304, {}, "") if request.headers["If-None-Match"] == tag else (200, {"ETag": tag}, text)
        )

    web.pages["/a.csv"] = table("1,Tea cures flu", "2,Owls are drones", "3,The moon is green")
    refreshed(archive, f"{web.url}/a.csv", sync=True)
    before = list(archive)
    web.pages["/a.csv"] = table("1,Wolves roam Holt", "2,The moon is green", "7,Bees vote")
    for _ in range(2):
        assert "belongs to another claim" in refreshed(archive).problems[0]
        assert list(archive)[:3] == before and archive.get("7")
    archive.remove("1")
    refreshed(archive)
    assert archive.get("1").claim == "Wolves roam Holt"


def test_a_page_may_get_a_new_headline_but_not_become_another_article(archive, web):
    def publish(page, day):
        web.pages = {"/a": page, "/map.xml": sitemap("urlset", "url", [(f"{web.url}/a", day)])}
        return refreshed(archive, f"{web.url}/map.xml")

    publish(article("Did the bridge fall?"), "2024-03-01")
    assert publish(article("Viral collapse clip is old"), "2024-03-02").changes["updated"] == 1
    (record,) = archive
    other = article("Owls are not drones").replace(BODY, "A vet showed us twelve live owls. " * 9)
    assert "belongs to another claim" in publish(other, "2024-03-03").problems[0]
    assert list(archive) == [record]
    archive.remove(record.id)
    refreshed(archive)
    assert [each.title for each in archive] == ["Owls are not drones"]


@pytest.mark.parametrize(
    "markup", ['{"@type": "ClaimReview", "claimRev', '{"@type": "ClaimReview"}']
)
def test_a_page_whose_markup_broke_keeps_its_claim(archive, web, markup):
    web.pages = {"/feed": rss(f"{web.url}/a"), "/a": review("Tea cures")}
    refreshed(archive, f"{web.url}/feed")
    script = f'<script type="application/ld+json">{markup}</script></head>'
    web.pages["/a"] = article("No, tea does not cure").replace("</head>", script)
    web.pages["/feed"] = rss(f"{web.url}/a", note=", updated")
    assert refreshed(archive).problems
    assert "Tea cures" in [record.claim for record in archive]


def test_a_sitemap_that_is_called_unchanged_unasked_spoils_only_itself(archive, web):
    inner = [(f"{web.url}/{name}.xml", "2024") for name in ("odd", "good")]
    web.pages = {
        "/map.xml": sitemap("sitemapindex", "sitemap", inner),
        "/odd.xml": (304, {}, ""),
        "/good.xml": sitemap("urlset", "url", [(f"{web.url}/check/1", "2024-03-01")]),
        "/check/1": article("Check 1"),
    }
    source = refreshed(archive, f"{web.url}/map.xml")
    assert [record.title for record in archive] == ["Check 1"]
    assert "odd.xml" in str(source.problems)
