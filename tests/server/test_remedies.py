"""Errors carry fields, and nothing over HTTP or on the page names a flag or a command."""

import ast
import io
import pickle
import re
import time
import zipfile
from pathlib import Path

import httpx
import openpyxl
import pytest
from fastapi.testclient import TestClient

import dejacheck
from dejacheck import InputError, Problem, ReadOptions
from dejacheck.archive.store.conflicts import TakenIds
from dejacheck.desk.inbox.merging import WhichAnswer
from dejacheck.errors import Message, Remedy
from dejacheck.ingest.feeds import sources
from dejacheck.ingest.feeds.polite import Later
from dejacheck.ingest.fetching import HttpError
from dejacheck.server.app import create_app
from dejacheck.server.remedies import describe
from dejacheck.server.settings import Settings

SOURCE = Path(dejacheck.__file__).parent
FLAG_OR_COMMAND = re.compile(r"(?<![\w-])--[a-z]|`dejacheck |`add[` ]")
# No request can reach what these say.
COMMAND_LINE_ONLY = (
    "cli/",
    "errors.py",
    "archive/scaling/",
    "ingest/importing.py",
    "media/tesseract.py",  # Tesseract's own flags.
    "models/transformer.py",  # --device
    "research/evaluation/",
    "research/papers/ptex/task.py",
    "research/papers/simba/experiment.py",
    "research/training/",
    "search/recipes/choosing.py",  # --system and --encoder
    "search/recipes/local_models.py",  # backup
    "server/running.py",  # --port
)


@pytest.fixture
def client(bm25):
    app = create_app(bm25, Settings(refresh_minutes=0))
    with TestClient(app, base_url="http://127.0.0.1/api/v1") as opened:
        yield opened


def finished(client, route, name, content, **options):
    job = client.post(route, params={"filename": name, **options}, content=content).json()
    while job["state"] in {"waiting", "running"}:
        time.sleep(0.02)
        job = client.get(f"jobs/{job['id']}/status").json()
    return job


def zipped(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as package:
        for name, text in files.items():
            package.writestr(f"{name}.csv", text)
    return data.getvalue()


@pytest.mark.parametrize("remedy", Remedy)
def test_the_server_has_its_own_words_for_every_remedy(remedy):
    text = describe(Message("the cause", remedy, field="header_row", value="3"))
    assert text.startswith("3: the cause")
    assert not FLAG_OR_COMMAND.search(text)


def test_only_a_remedy_names_a_flag_or_a_command():
    found = []
    for path in SOURCE.rglob("*.py"):
        if path.relative_to(SOURCE).as_posix().startswith(COMMAND_LINE_ONLY):
            continue
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in set(nodes) - docstrings:
            if isinstance(node, ast.Constant) and FLAG_OR_COMMAND.search(str(node.value)):
                found.append(f"{path}, line {node.lineno}")
    assert not found


def test_the_page_and_the_description_of_the_api_name_none(client):
    static = SOURCE / "server" / "static"
    own = (path for path in static.rglob("*") if path.parent.name != "vendor")
    for path in (path for path in own if path.suffix in {".js", ".html", ".json"}):
        assert not FLAG_OR_COMMAND.search(path.read_text(encoding="utf-8")), path
    assert not FLAG_OR_COMMAND.search(client.get("http://127.0.0.1/openapi.json").text)


@pytest.mark.parametrize(
    ("of", "name", "content", "options", "advice"),
    [
        ("fact-checks", "a.csv", "x,y\n1,2\n", {}, ": choose its column"),
        ("fact-checks", "a.zip", zipped(a="x,y\n1,2\n"), {}, ": choose its column"),
        ("fact-checks", "a.zip", zipped(a="x,y\n", b="claim\nOne\n"), {}, ": choose its column"),
        ("fact-checks", "a.zip", zipped(a="x,y\n", b="x,y\n"), {}, "'x,y')): choose its column"),
        ("fact-checks", "a.csv", "x,y\n1,2\n", {"header_row": 1}, "(x, y): choose one"),
        ("fact-checks", "a.csv", "claim,date\nOne,03/04/2024\n", {}, "choose the order of dates"),
        ("fact-checks", "a.csv", b"claim\nCaf\xe9 cures\n", {}, "choose another encoding"),
        ("fact-checks", "a.json", '[{"claim": "A", "media": [{"frames": 1}]}]', {}, "export the"),
        ("posts", "a.csv", "x,y\n1,2\n", {}, "or the row of its header"),
        ("posts", "a.csv", b"\xff\xfe\xfd", {"encoding": "utf-8"}, "choose its encoding"),
        ("tips", "a.csv", "text,time\nOne,03/04/2024\n", {}, "choose the order of dates"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_gets_advice_that_fits_the_page(client, of, name, content, options, advice):
    preview = client.post(
        "previews", params={"filename": name, "of": of, **options}, content=content
    )
    route = {"fact-checks": "imports", "posts": "jobs/cluster", "tips": "jobs/tips"}[of]
    for said in (preview.text, str(finished(client, route, name, content, **options))):
        assert advice in said.replace("\\'", "'")
        assert not FLAG_OR_COMMAND.search(said)


def test_the_notes_of_an_import(client):
    table = "id,claim\na,Garlic cures malaria\nb,Wolves were released\n"
    finished(client, "imports", "a.csv", table)
    client.delete("fact-checks/b")
    table = table.replace("Garlic cures malaria", "The bridge fell down")
    assert finished(client, "imports", "a.csv", table)["error"].endswith("or to overwrite it")
    assert finished(client, "imports", "a.csv", table, on_conflict="overwrite")["problems"] == [
        "fact-check a: it now has another claim; the old one stays in its history",
        "fact-check b: left out, since you removed it; "
        "choosing to undo your removals brings it back",
    ]


def test_the_notes_in_a_results_sheet(client):
    posts = f"text\nGarlic cures malaria\n{'word ' * 20_001}\n"
    job = finished(client, "jobs/match", "a.csv", posts)
    book = openpyxl.load_workbook(io.BytesIO(client.get(f"jobs/{job['id']}/file").content))
    assert "or scan it as a transcript" in str(list(book.active.values))


def test_a_sources_stored_failure_is_worded_for_whoever_reads_it(client, bm25):
    source = sources.add(bm25, "https://example.org/a.csv")
    source.error = Message("it has no claim column", Remedy.NAME_CLAIM_COLUMN)
    source.problems = [Message("not UTF-8", Remedy.CHECK_ENCODING), "and 2 more"]
    sources.save(bm25, source)
    (shown,) = client.get("sources").json()["sources"]
    assert shown["error"] == "it has no claim column: choose its column"
    assert shown["problems"] == [
        "not UTF-8; choose another encoding if it looks wrong",
        "and 2 more",
    ]
    assert sources.everything(bm25) == [source]


def test_a_reply_has_the_field_apart_from_its_description(client):
    error = client.get("search", params={"text": "garlic", "language": "123"}).json()["error"]
    assert error["field"] == "language"
    assert error["description"] == "'123' is not a language code, such as pt"
    assert error["message"] == f"language: {error['description']}"
    forwarded = client.get("archive", headers={"Via": "a proxy"}).json()["error"]
    assert (forwarded["field"], forwarded["remedy"]) == ("Authorization", "SET_TOKEN")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"k": "many"}, "k: it must be a whole number"),
        ({"k": 0}, "k: it must be 1 or more"),
        ({"since": "0002-13-01"}, "since: it must be a date, such as 2024-01-31"),
        ({"text": "a" * 100_000}, "text: it is too long (the limit is 99,999 characters)"),
        ({"text": 7}, "text: it must be text"),
        ({"image": "a"}, "image: it must be in base64"),
        ({"txet": ""}, "txet: there is no such field"),
        ([], "body: it must be a JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_field_is_described_in_our_own_words(client, body, message):
    assert client.post("search", json=body).json()["error"]["message"] == message


def test_in_python_an_error_names_its_option_and_its_remedy():
    with pytest.raises(InputError, match=r"^--header-row -1: the first row is 1") as raised:
        ReadOptions(header_row=-1)
    assert (raised.value.message.field, raised.value.message.value) == ("header_row", "-1")
    problem = Problem("a.csv", Message("not UTF-8", Remedy.CHECK_ENCODING))
    assert str(problem) == "a.csv: not UTF-8; see --encoding"
    assert pickle.loads(pickle.dumps(problem)).message.remedy is Remedy.CHECK_ENCODING


@pytest.mark.parametrize(
    "error",
    [
        InputError("the cause", Remedy.CHOOSE_COLUMN, field="header_row", value="2"),
        TakenIds("a", 3),
        WhichAnswer(["a", "b"]),
        Later("example.org", 120),
        HttpError("https://example.org/", httpx.Response(404)),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_error_comes_back_whole_from_a_worker_process(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))
    assert copy.message.to_dict() == error.message.to_dict()
