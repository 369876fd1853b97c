import base64
import datetime as dt
import io
import socket
import subprocess
import sys
import time

import httplib2
import openpyxl
import pytest
from fastapi.testclient import TestClient
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError

from dejacheck import Archive, FactCheck
from dejacheck.server.app import create_app
from dejacheck.server.settings import Settings
from tests.invented import CLAIMS
from tests.search.test_pictures import screenshot

WRITE, READ = "w" * 16, "r" * 16


def search(server, text, **more):
    return server.post("/api/v1/search", json={"text": text, **more})


def finished(server, route, name, content):
    job = server.post(f"/api/v1/{route}", params={"filename": name}, content=content).json()
    while job["state"] in {"waiting", "running"}:
        time.sleep(0.05)
        job = server.get(f"/api/v1/jobs/{job['id']}/status").json()
    return job


def test_filters_are_the_same_on_every_route(server):
    filters, text = {"language": "por", "rating": "false"}, CLAIMS["vacina"]
    lists = [
        search(server, text, **filters).json()["matches"],
        server.get("/api/v1/search", params={"text": text, **filters}).json()["matches"],
        server.post("/api/v1/match", json={"posts": [{"text": text}], **filters}).json()["results"][
            0
        ]["matches"],
        server.post("/api/v1/scan", json={"text": f"{text}\n{CLAIMS['lemon']}", **filters}).json()[
            "flagged"
        ][0]["matches"],
        server.get("/api/v1/fact-checks", params=filters).json()["fact_checks"],
    ]
    assert [[record["id"] for record in found] for found in lists] == [["vacina"]] * 5


def test_a_fact_checks_life(server):
    record = {"id": "desk/1", "claim": "Otters can predict earthquakes."}
    assert server.post("/api/v1/fact-checks", json=record).status_code == 201
    assert search(server, record["claim"]).json()["matches"][0]["id"] == "desk/1"
    assert server.post("/api/v1/fact-checks", json=record | {"claim": "Other"}).status_code == 409
    server.patch("/api/v1/fact-checks/desk/1", json={"rating": "False"})
    assert (
        server.get("/api/v1/fact-checks/desk/1").json().items()
        >= (record | {"rating": "False"}).items()
    )
    assert server.delete("/api/v1/fact-checks/desk/1").status_code == 204
    assert server.get("/api/v1/fact-checks/desk/1").status_code == 404


def test_another_process_adds_and_the_server_embeds(server):
    Archive(server.folder).add(
        [FactCheck(id="late", claim="Bees are taxed by the wing.")], embed=False
    )
    assert search(server, "Bees are taxed by the wing").json()["matches"][0]["id"] == "late"
    deadline = time.monotonic() + 120
    while server.get("/api/v1/archive").json()["embedded"] < 1:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert (
        'dejacheck_request_seconds_count{route="search",status="200"}'
        in server.get("/metrics").text
    )


@pytest.mark.parametrize(
    ("body", "code", "field"),
    [
        ({"text": " "}, 400, "text"),
        ({"text": "a", "k": 0}, 422, "k"),
        ({"text": "a", "since": "soon"}, 422, "since"),
        ({"text": "a", "language": "123"}, 400, "language"),
        ({"text": "a" * 100_000}, 413, "text"),
        ({"image": base64.b64encode(b"no picture").decode()}, 400, "image"),
    ],
)
def test_a_bad_request_names_its_field(server, body, code, field):
    reply = server.post("/api/v1/search", json=body)
    assert (reply.status_code, reply.json()["error"]["message"].split(":")[0]) == (code, field)


def test_a_body_past_the_limit(server):
    assert server.post("/api/v1/search", content=iter([b" " * 1_000_000] * 29)).status_code == 413


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_write(server, headers):
    assert server.get("/api/v1/fact-checks", headers=headers).status_code == 403
    assert server.delete("/api/v1/fact-checks/lemon", headers=headers).status_code == 403


def test_an_upload_cannot_open_a_path(server, write):
    path = write("secret.png", screenshot(CLAIMS["garlic"]))
    job = finished(server, "jobs/match", "../../a.csv", f"text,image\nGood morning,{path}\n")
    assert job["result"]["statuses"] == {"none": 1}


def test_repeated_forwards_are_counted_once(server):
    job = finished(
        server,
        "jobs/match",
        "tips.txt",
        "\n".join([CLAIMS["garlic"], CLAIMS["garlic"].upper(), "Hello"]),
    )
    sheet = openpyxl.load_workbook(
        io.BytesIO(server.get(f"/api/v1/jobs/{job['id']}/file").content)
    ).active
    header, *rows = sheet.values
    assert [(row[header.index("copies")], row[header.index("status")]) for row in rows] == [
        (2, "match"),
        (2, "match"),
        (1, "none"),
    ]


def test_tokens_and_the_rate_limit(serve, bm25, cli):
    assert "needs a token" in cli("serve", bm25.path, "--host", "192.0.2.1").err
    with serve(bm25.path, "--token", WRITE, "--read-token", READ, "--rate-limit", "12") as server:

        def code(method, path, token):
            return server.request(
                method, f"/api/v1/{path}", headers={"Authorization": f"Bearer {token}"}
            ).status_code

        assert [code("GET", "fact-checks/moon", token) for token in ("wrong", READ)] == [401, 200]
        assert [code("DELETE", "fact-checks/moon", token) for token in (READ, WRITE)] == [403, 204]
        assert code("GET", "feedback", READ) == 403
        assert server.get(
            "/v1alpha1/claims:search", params={"query": "garlic", "key": READ}
        ).json()["claims"]
        assert 429 in {code("GET", "archive", READ) for _ in range(26)}
        assert server.get("/api/v1/health").status_code == 200


def test_googles_own_client(server):
    today = dt.date.today()
    Archive(server.folder).add(
        FactCheck(
            id=f"g{n}",
            claim=f"Llamas have {n} legs",
            url=f"https://www.example.net/{n}",
            date=today - dt.timedelta(10 * n),
        )
        for n in range(5)
    )
    options = {"api_endpoint": server.url}
    http = httplib2.Http(proxy_info=None)
    claims = build(
        "factchecktools", "v1alpha1", developerKey="any", client_options=options, http=http
    ).claims()
    (found,) = claims.search(
        query="Hot lemon water every 15 minutes kills the flu", languageCode="en-GB"
    ).execute()["claims"]
    review = {
        "url": "https://example.org/checks/lemon",
        "reviewDate": "2024-01-15T00:00:00Z",
        "textualRating": "False",
    }
    review |= {"publisher": {"name": "Example Checks", "site": "example.org"}, "languageCode": "en"}
    assert found == {"text": CLAIMS["lemon"], "claimReview": [review]}
    request, pages = claims.search(query="llama", pageSize=2), []
    while request:
        reply = request.execute()
        pages.append([claim["text"] for claim in reply["claims"]])
        request = claims.search_next(request, reply)
    assert list(map(len, pages)) == [2, 2, 1]
    assert len({text for page in pages for text in page}) == 5
    assert (
        len(
            claims.search(
                reviewPublisherSiteFilter="example.net", maxAgeDays=25, offset=1
            ).execute()["claims"]
        )
        == 2
    )
    assert claims.search(query="xylophone").execute() == {}
    with pytest.raises(HttpError, match="query") as error:
        claims.search().execute()
    assert error.value.status_code == 400


def test_schemathesis(serve, own_archive, tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    token = "w" * 16  # Without one, the first account that it makes would shut it out.
    with serve(own_archive.path, "--rate-limit", "100000", "--token", token) as server:
        options = [
            "--header",
            f"Authorization: Bearer {token}",
            "--checks",
            checks,
            "--exclude-operation-id",
            "add_source_api_v1_sources_post",  # It would fetch made-up links.
            "--max-examples",
            "12",
            "--seed",
            "1",
            "--phases",
            "coverage,fuzzing",
            "--suppress-health-check",
            "all",
        ]
        command = [
            sys.executable,
            "-c",
            "from schemathesis.cli import schemathesis as main; main()",
            "run",
        ]
        ran = subprocess.run(
            [*command, f"{server.url}/openapi.json", *options],
            capture_output=True,
            text=True,
            cwd=tmp_path,
        )
        assert ran.returncode == 0, ran.stdout[-8000:]


def test_a_typed_record_keeps_its_fields_and_a_second_publisher_is_added(bm25, write, cli):
    client = TestClient(create_app(bm25, Settings()), "http://127.0.0.1")
    typed = {"claim": "Owls carry rabies", "rating": "False", "date": "2024-03-01"}
    replies = [
        client.post("/api/v1/fact-checks", json=typed | more)
        for more in ({"publisher": "North"}, {"publisher": "South"}, {"url": "https://a.example/1"})
    ]
    assert [reply.status_code for reply in replies] == [201] * 3
    again = client.post(
        "/api/v1/fact-checks", json=typed | {"publisher": "South", "rating": "True"}
    )
    assert again.status_code == 409 and "correct it" in again.text
    cli("add", bm25.path, write("a.csv", "claim,url\nOwls carry rabies,https://a.example/1\n"))
    for reply in (each.json() for each in replies):
        assert bm25.get(reply["id"]).to_dict().items() <= reply.items()


def test_a_record_that_was_read_can_be_sent_back(bm25):
    client = TestClient(create_app(bm25, Settings()), "http://127.0.0.1")
    record = client.get("/api/v1/fact-checks/lemon").json()
    assert client.post("/api/v1/fact-checks", json=record | {"id": "copy"}).status_code == 201
    del record["id"]
    changed = client.patch("/api/v1/fact-checks/lemon", json=record | {"rating": "True"})
    assert changed.json()["common_rating"] == "true"


def test_a_failure_is_logged_with_its_traceback_and_without_the_post(bm25, monkeypatch, caplog):
    def broken(self, posts, *arguments, **options):
        raise KeyError([post.text for post in posts])

    monkeypatch.setattr(type(bm25), "match", broken)
    post = "private words"
    with TestClient(create_app(bm25, Settings()), "http://127.0.0.1") as client:
        assert client.post("/api/v1/search", json={"text": post}).status_code == 500
        job = client.post("/api/v1/jobs/match?filename=a.txt", content=post).json()
        while job["state"] in {"waiting", "running"}:
            job = client.get(f"/api/v1/jobs/{job['id']}/status").json()
    assert job["state"] == "failed"
    assert caplog.text.count("in broken") == caplog.text.count("\nKeyError") == 2
    assert post not in caplog.text + job["error"]


def test_an_aborted_upload_is_one_line_in_the_log(bm25):
    command = [sys.executable, "-m", "dejacheck", "serve", bm25.path, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(process.stderr.readline().rpartition(":")[2])
            with socket.create_connection(("127.0.0.1", port)) as client:
                client.sendall(
                    b"POST /api/v1/imports?filename=a.csv HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n"
                    b"Content-Length: 9999\r\nExpect: 100-continue\r\n\r\n" % port
                )
                assert b"100 Continue" in client.recv(100)
            assert "went away" in process.stderr.readline()
        finally:
            process.terminate()
        assert process.stderr.read() == ""
