"""A server among clients that stall, with its settings file and its metrics."""

import asyncio
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import httpx
import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from dejacheck.cli import serving
from dejacheck.desk.inbox import tips
from dejacheck.desk.inbox.database import Inbox
from dejacheck.ingest.feeds import sources
from dejacheck.server import guard
from dejacheck.server.app import create_app
from dejacheck.server.jobs import OPEN_JOBS
from dejacheck.server.service import Service
from dejacheck.server.settings import Settings
from dejacheck.workers import core_count
from tests.desk.desk import GARLIC, work
from tests.desk.services import Services, deliver
from tests.docs.pages import ROOT

IMPATIENT = (
    "import dejacheck.server.settings as s, dejacheck.cli.app as a; s.STALL_SECONDS = 1; a.main()"
)


def started(stack, archive, *program):
    command = [sys.executable, *program, "serve", archive.path, "--port", "0"]
    process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
    stack.callback(process.kill)
    port = next(line for line in process.stderr if "Serving at" in line).rpartition(":")[2]
    return process, int(port)


def connection(stack, port, text):
    made = stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=60))
    made.sendall(text.encode())
    return made


def upload(port):
    return (
        f"POST /api/v1/jobs/match?filename=a.csv HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n"
        "Content-Length: 100000\r\n\r\ntext\n"
    )


def test_stalled_uploads_count_as_jobs_and_do_not_block_a_shutdown(bm25):
    with ExitStack() as stack:
        process, port = started(stack, bm25, "-m", "dejacheck")
        for text in (*[upload(port)] * OPEN_JOBS, "GET / HT"):
            connection(stack, port, text)
        link = f"http://127.0.0.1:{port}/api/v1/jobs/match?filename=a.csv"
        httpx.get(f"http://127.0.0.1:{port}/api/v1/archive")
        time.sleep(1)
        assert httpx.post(link, content="text\nOwls").status_code == 429
        process.terminate()
        process.wait(30)
        assert "Traceback" not in process.stderr.read()


def test_a_client_that_stalls_is_dropped_and_frees_its_place(bm25):
    with ExitStack() as stack:
        _, port = started(stack, bm25, "-c", IMPATIENT)
        silent = [connection(stack, port, text) for text in ("", "GET / HTTP/1.1\r\nHo")]
        uploads = [connection(stack, port, upload(port)) for _ in range(OPEN_JOBS)]
        assert [each.recv(12) for each in silent] == [b"", b""]
        assert {each.recv(12) for each in uploads} == {b"HTTP/1.1 408"}
        link = f"http://127.0.0.1:{port}/api/v1/jobs/match?filename=a.csv"
        assert httpx.post(link, content="text\nOwls").status_code == 202


def test_a_body_that_only_drips_is_refused(monkeypatch):
    async def drip():
        await asyncio.sleep(0.02)
        return {"type": "http.request", "body": b"x", "more_body": True}

    async def read():
        body = guard._Body(drip, 10**6)
        for _ in range(100):
            await body.receive()

    monkeypatch.setattr(guard, "STALL_SECONDS", 0.3)
    with pytest.raises(guard.HTTPException, match="408"):
        asyncio.run(read())


def test_a_search_for_words_does_not_wait_for_files(bm25):
    async def both():
        service, read = Service(bm25, Settings()), threading.Event()
        files = [
            asyncio.create_task(service.compute_with_file(read.wait))
            for _ in range(3 * core_count())
        ]
        try:
            return await asyncio.wait_for(service.compute(lambda: "found", is_urgent=True), 60)
        finally:
            read.set()
            await asyncio.gather(*files)

    assert asyncio.run(both()) == "found"


def test_metrics_show_the_backlog_failed_replies_and_stale_sources(bm25, web, monkeypatch):
    services, inbox = Services(web), Inbox(bm25)
    for name, value in services.environment.items():
        monkeypatch.setenv(name, value)
    services.write(1, GARLIC)
    services.faults.append((403, {}))
    work(inbox)
    tips.store(inbox, [tips.Tip(text="Owls are drones")])
    sources.add(bm25, f"{web.url}/feed")
    client = TestClient(create_app(bm25, Settings()), "http://127.0.0.1")
    deliver(client, services.from_whatsapp("447911123456", GARLIC))
    families = text_string_to_metric_families(client.get("/metrics").text)
    found = {(s.name[10:], *s.labels.values()): s.value for f in families for s in f.samples}
    wanted = {
        ("backlog", "messages"): 1, ("backlog", "lookups"): 1, ("backlog", "replies"): 0,
        ("stories", "unanswered"): 2, ("replies", "sent"): 1, ("failed_replies",): 1,
        ("stale_sources",): 1, ("fact_checks",): len(bm25),
    }  # fmt: skip
    assert {key: found[key] for key in wanted} == wanted


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_settings_file_sets_the_server_up(bm25, serve, write, monkeypatch, encoding):
    text = (
        '# Ours\r\nDEJACHECK_NEWSROOM="Café Checks"\r\nDEJACHECK_TOKEN = a-secret$HOME-of-16\r\n'
        "export DEJACHECK_ALLOW_HOSTS=a.example.org, b.example.org\r\nDEJACHECK_TELEGRAM_TOKEN=\r\n"
        "DEJACHECK_READ_TOKEN=from-the-file-and-loses\r\n"
    )
    monkeypatch.setenv("DEJACHECK_READ_TOKEN", "r" * 16)
    with serve(bm25.path, "--settings", write("desk.env", text.encode(encoding))) as client:
        for token, can_write in (("a-secret$HOME-of-16", True), ("r" * 16, False)):
            headers = {"Authorization": f"Bearer {token}", "Host": "b.example.org"}
            shown = client.get("/api/v1/archive", headers=headers).json()
            assert (shown["newsroom"], shown["can_write"]) == ("Café Checks", can_write)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (
            "DEJACHECK_TELEGRAM_TOKN=secret",
            "no setting DEJACHECK_TELEGRAM_TOKN. The nearest is DEJACHECK_TELEGRAM_TOKEN",
        ),
        ("DEJACHECK_TOKEN: secret", "line 3: write each setting as NAME=value"),
        ("DEJACHECK_WHATSAPP_TOKEN=secret", "also set DEJACHECK_WHATSAPP_APP_SECRET"),
    ],
)
def test_a_mistake_in_the_settings_is_named_without_its_secret(
    bm25, cli, write, monkeypatch, line, cause
):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    ran = cli("serve", bm25.path, "--settings", write("desk.env", f"# Ours\n\n{line}\n"))
    assert cause in ran.err and "secret" not in ran.err


def test_the_settings_file_knows_every_variable():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("src/**/*.py"))
    named = set(re.findall(r'"DEJACHECK_([A-Z_]+)"', source))
    assert named and named <= set(serving.SETTINGS.split())
