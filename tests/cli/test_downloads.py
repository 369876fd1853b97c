import gzip
import io
import json
import tarfile

import pytest

from dejacheck import SetupError, load_set
from dejacheck.research.evaluation import sets
from dejacheck.research.evaluation.fetching import checksum, record_number

LINES = '{"claim": "Cold tea cures a fever"}\n'


@pytest.mark.parametrize(
    "pages",
    [
        {"/a.jsonl": (302, {"Location": "/blob"}, ""), "/blob": LINES},
        {
            "/get": (302, {"Location": "/b.jsonl.gz"}, ""),
            "/b.jsonl.gz": gzip.compress(LINES.encode()),
        },
        {"/get.csv": (200, {"Content-Disposition": 'attachment; filename="../a.jsonl"'}, LINES)},
        {
            "/get": (
                200,
                {"Content-Disposition": "attachment; filename*=UTF-8''%C3%A9.jsonl"},
                LINES,
            )
        },
    ],
)
def test_a_link_keeps_its_format(web, cli, bm25, pages):
    web.pages = pages
    assert cli("add", bm25.path, web.url + next(iter(pages))).code == 0
    assert list(bm25)[-1].claim == "Cold tea cures a fever"


def google_page(number, last):
    claim = {
        "text": f"Page {number} says so",
        "claimReview": [{"url": f"https://a.example/{number}"}],
    }
    return json.dumps(
        {"claims": [claim]} | ({} if number == last else {"nextPageToken": f"t{number + 1}"})
    )


def test_all_of_googles_pages_are_read(web, cli, bm25, write):
    for number in range(3):
        path = "/claims?key=k" + f"&pageToken=t{number}" * bool(number)
        web.pages[path] = (200, {"Content-Type": "application/json"}, google_page(number, 2))
    assert cli("add", bm25.path, f"{web.url}/claims?key=k").code == 0
    assert [record.claim for record in bm25][-3:] == [f"Page {n} says so" for n in range(3)]
    assert "one page" in cli("add", bm25.path, write("saved.json", google_page(7, 9))).err


@pytest.mark.parametrize("scheme", ["socks5", "socks4"])
def test_a_proxy_that_fails_is_named(web, cli, bm25, monkeypatch, scheme):
    for name in ("no_proxy", "NO_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("dejacheck.ingest.fetching.TIMEOUT_SECONDS", 0.3)
    web.RequestHandlerClass.handle = lambda self: self.wfile.write(b"no proxy here")
    monkeypatch.setenv("ALL_PROXY", web.url.replace("http", scheme))
    ran = cli("add", bm25.path, f"{web.url}/a.csv")
    assert ran.code == 1 and "proxy" in ran.err


@pytest.fixture
def small_set(monkeypatch, tmp_path):
    records = [{"vclaim_id": f"v{n}", "vclaim": f"Claim number {n}"} for n in range(3)]
    own = {"dev.qrels": "p1\t0\tv1\t1\n", "dev.queries.tsv": "p1\tA post\np2\tAnother\n"}
    source = sets.Source(
        "desk/set",
        "For research.",
        {name: checksum(text.encode()) for name, text in own.items()},
        records="*.json",
        records_digest=f"{sum(map(record_number, records)):x}",
        left_out=["body"],
        splits={"dev": "dev.queries.tsv"},
    )
    monkeypatch.setattr(sets, "sources", lambda: {"small": source})
    monkeypatch.delenv("DEJACHECK_DATA", raising=False)
    monkeypatch.setenv("DEJACHECK_CACHE", str(tmp_path))
    members = {f"top/data/their-{name}": text for name, text in own.items()}
    members |= {f"top/v/{r['vclaim_id']}.json": json.dumps(r | {"body": "x"}) for r in records}
    return members | {"top/other/v0.json": "{}"}


def packed(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as package:
        for name, text in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(text)
            package.addfile(info, io.BytesIO(text.encode()))
    return buffer.getvalue()


def test_a_set_is_fetched_once_and_loads(web, cli, small_set):
    with pytest.raises(SetupError, match="dejacheck fetch small"):
        load_set("small")
    web.pages["/desk/set/tar.gz/HEAD"] = packed(small_set)
    for _ in range(2):
        ran = cli("fetch", "--mirror", web.url)
        assert ran.code == 0 and "For research." in ran.out
    loaded = load_set("small")
    assert (len(loaded.fact_checks), len(loaded.posts), loaded.qrels) == (3, 1, {"p1": {"v1"}})
    assert len(web.asked) == 1


@pytest.mark.parametrize("changed", ["top/data/their-dev.qrels", "top/v/v2.json"])
def test_a_changed_source_stores_nothing(web, cli, small_set, changed):
    web.pages["/desk/set/tar.gz/HEAD"] = packed(small_set | {changed: "{}"})
    ran = cli("fetch", "--mirror", web.url)
    assert ran.code == 1 and "checksum" in ran.err
    assert not list(sets.data_folder().iterdir())


def test_the_listed_checksums_are_those_of_the_real_sets(data):
    for name, source in sets.sources().items():
        assert {f: checksum((data / name / f).read_bytes()) for f in source.files} == source.files
