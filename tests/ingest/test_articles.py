"""What a feed or a sitemap lists is stored only if it is an article of its own."""

import json

import pytest

from dejacheck.ingest.feeds import pages, refreshing, sources
from tests.ingest.test_refresh import BODY, article, asked, refreshed, review, rss, sitemap


def plain(title, body=BODY, start="<body>"):
    return f"<html><head><title>{title}</title></head>{start}<h1>{title}</h1><p>{body}</p></html>"


def listed(web, own, changed="2024-03-01"):
    web.pages |= own
    web.pages["/map.xml"] = sitemap("urlset", "url", [(web.url + p, changed) for p in own])
    return f"{web.url}/map.xml"


def feed(*items):
    return rss().replace("</channel>", "".join(f"<item>{x}</item>" for x in items) + "</channel>")


def titles(archive):
    return sorted(record.title for record in archive)


def waiting(archive):
    return [page.record.title for page in archive.feeds.waiting().values()]


@pytest.mark.parametrize(
    "path",
    [
        "/tag/covid-19/", "/author/ann-lee/", "/category/health", "/page/2/", "/2024/03/",
        "/?rest_route=/", "/?cat=7", "/wp-json/wp/v2/posts/7", "/about#comment-7",
    ],
)  # fmt: skip
def test_a_part_of_the_site_is_not_even_fetched(archive, web, path):
    source = refreshed(archive, listed(web, {path: article("Health")}))
    assert "not an article" in source.problems[0]
    assert (len(archive), waiting(archive), asked(web)) == (0, [], ["/map.xml"])


@pytest.mark.parametrize(
    "path",
    ["/category/no-the-bridge-did-not-fall", "/topics/health/4711", "/?p=7", "/2024/03/owls"],
)
def test_an_article_may_have_a_link_that_looks_like_one(archive, web, path):
    refreshed(archive, listed(web, {path: article("No, it did not fall")}))
    assert len(archive) == 1


@pytest.mark.parametrize(
    "page",
    [
        plain("Health", start='<body class="archive tag tag-7">'),
        plain("Ann", start='<script type="application/ld+json">{"@type": "ProfilePage"}</script>'),
        '{"name": "Coast Check", "routes": {}}',
    ],
)
def test_a_list_is_known_by_its_markup_too(archive, web, page):
    assert "not an article" in refreshed(archive, listed(web, {"/thema/a": page})).problems[0]
    assert (len(archive), waiting(archive)) == (0, [])


WALLS = [
    {"/a": plain("Your privacy", "We and our 214 partners use cookies. Choose one.")},
    {f"/{n}": plain("Ennen kuin jatkat", "Valitse ensin asetuksesi tältä sivulta.") for n in "ab"},
]


@pytest.mark.parametrize("wall", WALLS, ids=["by its words", "by its repeated title"])
def test_a_wall_is_not_stored_and_its_page_is_tried_again(archive, web, wall):
    source = refreshed(archive, listed(web, wall))
    assert (len(archive), waiting(archive)) == (0, []) and "consent" in source.problems[0]
    web.pages["/a"] = article("No, it did not fall")
    refreshed(archive)
    assert titles(archive) == ["No, it did not fall"]


def test_a_wall_never_replaces_an_article_or_joins_a_feeds_words(archive, web):
    web.pages = {"/feed": rss(f"{web.url}/a", f"{web.url}/b"), "/a": article("Item 0")}
    web.pages["/b"] = WALLS[0]["/a"]
    refreshed(archive, f"{web.url}/feed")
    before = list(archive)
    assert [bool(record.body) for record in before] == [True, False]
    web.pages |= {"/a": web.pages["/b"], "/feed": rss(f"{web.url}/a", note=", updated")}
    refreshed(archive)
    assert list(archive) == before


@pytest.mark.parametrize(
    "instead", [plain("Database Error", "No connection."), (302, {"Location": "/"}, "")]
)
def test_an_outage_is_not_taken_for_a_feeds_article(archive, web, instead):
    web.pages = {"/feed": rss(f"{web.url}/a"), "/a": instead, "/": article("Welcome")}
    assert "in its place" in refreshed(archive, f"{web.url}/feed").problems[0]
    assert [record.body for record in archive] == [""]
    web.pages["/a"] = plain("Item 0 | Desk")
    refreshed(archive)
    web.pages |= {"/a": instead, "/feed": rss(f"{web.url}/a", note=", updated")}
    refreshed(archive)
    assert ["inspected" in record.body for record in archive] == [True]


@pytest.mark.parametrize("page", [article("No"), review("Tea cures")], ids=["article", "review"])
def test_a_sitemaps_page_that_moves_stays_one_record(archive, web, page):
    refreshed(archive, listed(web, {"/old": page}))
    (before,) = archive
    web.pages["/old"] = (301, {"Location": "/new"}, "")
    listed(web, {"/new": page})
    for _ in range(2):
        refreshed(archive)
        (record,) = archive
        assert (record.id, record.url, waiting(archive)) == (before.id, f"{web.url}/new", [])


def test_wordpress_behind_a_cache_that_repeats_its_first_page(archive, web):
    titles = ["Owls are not drones", "Protected: Draft", "Hello world!"]
    posts = [
        {"link": f"{web.url}/{n}", "title": {"rendered": title}} for n, title in enumerate(titles)
    ]
    web.pages["/wp-json/wp/v2/posts"] = json.dumps(posts)
    refreshed(archive, f"{web.url}/wp-json")
    assert (len(archive), waiting(archive)) == (1, titles[1:]) and len(asked(web)) < 9


def test_a_title_is_known_as_repeated_in_a_later_refresh(archive, web):
    refreshed(archive, listed(web, {"/a": article("This week")}))
    listed(web, {"/b": article("This week").replace("bridge", "tunnel")})
    refreshed(archive)
    assert (len(archive), waiting(archive)) == (1, ["This week"])


def test_a_home_page_leads_to_its_articles_and_not_to_its_comments(archive, web):
    links = "".join(
        f'<link rel="alternate" type="application/rss+xml" title="Desk » {name}" href="{path}">'
        for name, path in (("Comments Feed", "/c"), ("Feed", "/feed"))
    )
    web.pages = {
        "/": f"<html><head>{links}</head><body>Our latest: {review('Tea')}</body></html>",
        "/news": f"<html><head>{links}</head><body>We publish ClaimReview.</body></html>",
        "/feed": rss(f"{web.url}/a"),
        "/a": article("Item 0"),
        "/c": feed(f"<title>By Ann</title><link>{web.url}/a#comment-7</link>"),
    }
    for path in ("/", "/news", "/c"):
        sources.add(archive, web.url + path)
    home, news, comments = refreshing.refresh(archive, sources.everything(archive))
    assert (home.kind, news.kind, titles(archive)) == ("feed", "feed", ["Item 0"])
    assert "comment" in comments.problems[0]


def test_doubtful_pages_wait_for_an_editor(archive, web, cli):
    own = {"/a": plain("Owls are not drones"), "/b": article("Sign up for our newsletter")}
    cli("sources", "add", archive.path, listed(web, own))
    assert "2 page(s) wait" in cli("refresh", archive.path).out and not len(archive)
    owls, notice = json.loads(cli("sources", "waiting", archive.path, "--json").out)["pages"]
    assert "notice" in notice["doubt"] and owls["url"] == f"{web.url}/a"
    assert cli("sources", "accept", archive.path, owls["id"], 99).code and not len(archive)
    cli("sources", "accept", archive.path, owls["id"])
    cli("sources", "reject", archive.path, notice["id"])
    assert (titles(archive), waiting(archive)) == (["Owls are not drones"], [])
    own["/a"] = plain("Owls are not drones", f"{BODY} Corrected.")
    listed(web, own, changed="2024-04-01")
    assert refreshed(archive).changes["updated"] == 1
    assert (len(archive), waiting(archive)) == (1, [])


def test_a_page_that_gets_its_review_waits_no_longer(archive, web):
    refreshed(archive, listed(web, {"/a": plain("Tea")}))
    listed(web, {"/a": review("Tea cures")}, changed="2024-04-01")
    refreshed(archive)
    assert (len(archive), waiting(archive)) == (1, [])


@pytest.mark.parametrize("status", [403, 408])
def test_a_refusal_is_tried_again_at_once_and_then_after_a_pause(archive, web, status, monkeypatch):
    refreshed(archive, listed(web, {"/a": (status, {}, ""), "/gone": (404, {}, "")}))
    asked(web)
    for expected in (["/map.xml", "/a"], ["/map.xml"]):
        refreshed(archive)
        assert asked(web) == expected
    web.pages["/a"] = review("Tea cures")
    monkeypatch.setattr(pages, "RETRY_SECONDS", 0)
    assert refreshed(archive).changes["added"] == 1


def test_pages_that_fail_do_not_crowd_out_the_others(archive, web, monkeypatch):
    monkeypatch.setattr(refreshing, "PAGES_PER_REFRESH", 1)
    refreshed(archive, listed(web, {"/a": (403, {}, ""), "/b": review("Tea cures")}))
    assert refreshed(archive).changes["added"] == 1


def test_a_polite_wait_is_not_counted_against_a_page(archive, web, monkeypatch):
    monkeypatch.setattr(refreshing, "SECONDS_PER_PAGE", 0.9)
    web.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 1\n"
    assert refreshed(archive, listed(web, {"/a": review("Tea cures")})).problems == []


RUSSIAN = "Нет, чай не лечит грипп"


@pytest.mark.parametrize("declared", ["", '<meta charset="utf-8">'])
def test_the_charset_in_the_header_is_obeyed(archive, web, declared):
    def served(text, kind):
        return 200, {"Content-Type": f"{kind}; charset=windows-1251"}, text.encode("cp1251")

    markup = json.dumps({"@type": "ClaimReview", "claimReviewed": "Чай"}, ensure_ascii=False)
    web.pages = {
        "/feed": served(rss(f"{web.url}/a", f"{web.url}/b", note=" Чай"), "application/xml"),
        "/a": served(plain("Чай", RUSSIAN).replace("<head>", f"<head>{declared}"), "text/html"),
        "/b": served(f'<html><script type="application/ld+json">{markup}</script>', "text/html"),
    }
    refreshed(archive, f"{web.url}/feed")
    first, second = archive
    assert (first.title, second.claim) == ("Item 0 Чай", "Чай") and RUSSIAN in first.body


def test_a_servers_default_charset_garbles_nothing(archive, web):
    page = plain("Чай", RUSSIAN).replace("<head>", '<head><meta charset="utf-8">')
    web.pages["/a"] = (200, {"Content-Type": "text/html; charset=ISO-8859-1"}, page)
    kind = {"Content-Type": "text/xml; charset=ISO-8859-1"}
    web.pages["/feed"] = (200, kind, rss(f"{web.url}/a", note=" Чай"))
    refreshed(archive, f"{web.url}/feed")
    assert titles(archive) == ["Item 0 Чай"] and RUSSIAN in next(iter(archive)).body


@pytest.mark.parametrize(
    ("written", "language", "day"),
    [
        ("Tue, 05 Nov 2024 10:00:00 +0100", "", "2024-11-05"),
        ("mar, 05 nov 2024 10:00:00 +0100", "", "2024-11-05"),
        ("Di, 05 Mär 2024 10:00:00 +0100", "", "2024-03-05"),
        ("To, 12 Jou 2024 11:34:37 +0000", "", "2024-12-12"),
        ("Ter, 05 Fev 2019 10:00:00 -0300", "pt-BR", "2019-02-05"),
        ("Вт, 05 ноя 2024 10:00:00 +0300", "", "2024-11-05"),
        ("2024年11月5日", "", "2024-11-05"),
        ("wt., 05 lis 2024 10:00:00 +0100", "pl", "2024-11-05"),
        ("sub, 05 lis 2024 10:00:00 +0100", "hr", "2024-10-05"),
        ("Ter, 06 Out 2020 10:00:00 -0300", "", "2020-10-06"),
        ("Sal, 03 Kas 2020 10:00:00 +0300", "", "2020-11-03"),
        ("3 พฤศจิกายน 2563", "", "2020-11-03"),
        ("۱۲ آبان ۱۳۹۹", "", None),
        ("05 lis 2024 10:00:00 +0100", "", None),
    ],
)
def test_a_date_in_any_language(archive, web, written, language, day):
    item = f"<title>No</title><link>{web.url}/a</link><pubDate>{written}</pubDate>"
    web.pages["/feed"] = feed(item).replace(
        "<channel>", f"<channel><language>{language}</language>"
    )
    web.pages["/a"] = plain("No")
    source, (record,) = refreshed(archive, f"{web.url}/feed"), archive
    assert (record.date and str(record.date), bool(source.problems)) == (day, not day)


@pytest.mark.parametrize("page", [article("No"), review("Tea cures")], ids=["article", "review"])
@pytest.mark.parametrize(
    ("guid", "links", "final"),
    [
        ("", ["/a?id=7&amp;utm_campaign=1", "/a?mtm_campaign=2&amp;id=7#xtor=RSS-1"], "/a?id=7"),
        ('<guid isPermaLink="false">post-7</guid>', ["/a", "/b"], "/b"),
    ],
    ids=["tracking", "moved"],
)
def test_an_entry_with_another_link_stays_one_record(archive, web, page, guid, links, final):
    web.pages, ids = {"/a": page, "/b": page}, set()
    sources.add(archive, f"{web.url}/feed")
    for link in links:
        web.pages["/feed"] = feed(f"<title>No</title><link>{web.url}{link}</link>{guid}")
        assert refreshed(archive).problems == []
        (record,) = archive
        ids.add(record.id)
    assert (len(ids), record.url) == (1, web.url + final)


def test_one_guid_on_every_entry_joins_none(archive, web):
    items = (f"<title>{n}</title><link>{web.url}/{n}</link><guid>x</guid>" for n in "ab")
    web.pages["/feed"] = feed(*items)
    refreshed(archive, f"{web.url}/feed")
    assert titles(archive) == ["a", "b"]


@pytest.mark.parametrize(("day", "is_expired"), [("2019-11-01", True), ("2099-01-01", False)])
def test_an_expired_fact_check_says_so(archive, web, cli, tmp_path, day, is_expired):
    web.pages["/a"] = review("Schools close").replace('"claimR', f'"expires": "{day}", "claimR')
    refreshed(archive, f"{web.url}/a")
    assert (f"expired on {day}" in cli("search", archive.path, "Schools close").out) == is_expired
    cli("export", archive.path, "--out", tmp_path / "a.jsonld")
    assert f'"expires": "{day}"' in (tmp_path / "a.jsonld").read_text()
