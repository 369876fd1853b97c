"""Who may end a job, what its name gives away, and what it leaves on the disk."""

import io
import os
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from dejacheck.drafts import private_scratch, sweep_scratch
from dejacheck.server import job_store, jobs
from dejacheck.server.app import create_app
from dejacheck.server.settings import Settings

WRITER, READER = ({"Authorization": f"Bearer {letter * 16}"} for letter in "wr")
POSTS = "text\nGarlic cures malaria\n"


@pytest.fixture
def temp(tmp_path, monkeypatch):
    """The temp folder, of this process and of those that it starts."""
    (folder := tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def client(own_archive, temp):
    app = create_app(own_archive, Settings(token="w" * 16, read_token="r" * 16))
    with TestClient(app, base_url="http://127.0.0.1/api/v1", headers=WRITER) as opened:
        yield opened


def finished(client, route, name, content, headers=WRITER):
    job = client.post(route, params={"filename": name}, content=content, headers=headers).json()
    while job["state"] in {"waiting", "running"}:
        time.sleep(0.02)
        job = client.get(f"jobs/{job['id']}/status").json()
    return job


def holds(folder, text):
    return any(text in path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("route", ["jobs/match", "jobs/tips", "imports"])
def test_a_read_token_cannot_end_a_writers_job(client, route):
    job = finished(client, route, "a.csv", "claim,text\nOwls are drones,Owls are drones\n")
    assert client.delete(f"jobs/{job['id']}", headers=READER).status_code == 403
    assert client.get(f"jobs/{job['id']}/status").json()["state"] == "done"
    assert client.delete(f"jobs/{job['id']}").status_code == 204


@pytest.mark.parametrize("ender", [READER, WRITER])
def test_a_readers_job_is_ended_by_either_token_and_leaves_no_file(client, temp, ender):
    job = finished(client, "jobs/match", "a.csv", POSTS, READER)
    kept = client.app.state.service.jobs.store.folder(job["id"])
    assert (kept / "results.xlsx").is_file() and not holds(temp, b"Garlic")
    assert os.name == "nt" or kept.parents[1].stat().st_mode & 0o077 == 0
    assert client.delete(f"jobs/{job['id']}", headers=ender).status_code == 204
    assert not list(temp.glob(".dejacheck*")) and not kept.exists()


def opened(archive):
    app = create_app(archive, Settings(token="w" * 16, read_only=True))
    return TestClient(app, base_url="http://127.0.0.1/api/v1", headers=WRITER)


def test_a_result_outlasts_later_jobs_and_a_restart_and_goes_after_an_hour(
    own_archive, monkeypatch
):
    posts = f'{POSTS}Ring Ramesh on +91 98111 22444 about the owls\n"open\n'
    with opened(own_archive) as client:
        rows, groups = (finished(client, f"jobs/{k}", "a.csv", posts) for k in ("match", "cluster"))
        paths = [f"jobs/{rows['id']}/{part}" for part in ("status", "file", "rows", "problems")]
        paths.append(f"jobs/{groups['id']}/groups")
        before = [client.get(path).raise_for_status().content for path in paths]
        for _ in range(25):
            finished(client, "jobs/match", "b.csv", POSTS)
        kept = client.app.state.service.jobs.store.folder(rows["id"])
    assert holds(kept.parent, b"Ramesh") and not holds(kept.parent, b"22444")
    with opened(own_archive) as client:
        assert [client.get(path).content for path in paths] == before
        assert len(client.get("jobs").json()) == 27
        monkeypatch.setattr(jobs, "KEPT_SECONDS", 0)
        client.app.state.service.jobs.drop_old()
        assert client.get(paths[0]).status_code == 404 and not kept.exists()


def test_another_archives_server_removes_the_results_that_one_left(bm25, own_archive, monkeypatch):
    with opened(bm25) as client:
        job = finished(client, "jobs/match", "a.csv", POSTS)
        kept = client.app.state.service.jobs.store.folder(job["id"])
    with opened(own_archive) as client:
        assert kept.exists() and client.get(f"jobs/{job['id']}/status").status_code == 404
    monkeypatch.setattr(job_store, "KEPT_SECONDS", 0)
    with opened(own_archive):
        assert not kept.exists()


def test_a_job_that_a_restart_cut_short_says_so(own_archive):
    long = "".join(f"Garlic cures malaria, says neighbour {n}\n" for n in range(5000))
    with opened(own_archive) as client:
        started = [client.post("jobs/match?filename=a.txt", content=long).json() for _ in range(2)]
    with opened(own_archive) as client:
        for job in started:
            now = client.get(f"jobs/{job['id']}/status").json()
            assert now["state"] == "failed" and "restarted" in now["error"]


def test_with_no_room_a_new_job_is_refused_and_the_old_one_stays(client, monkeypatch):
    job = finished(client, "jobs/match", "a.csv", POSTS)
    monkeypatch.setattr(jobs, "KEPT_BYTES", 1000)
    assert client.post("jobs/match?filename=a.csv", content=POSTS).status_code == 429
    assert client.get(f"jobs/{job['id']}/file").status_code == 200


def test_a_named_reader_lists_their_own_jobs_and_no_others(client):
    def member(name):
        token = client.post("tokens", json={"name": name}).json()["token"]
        return {"Authorization": f"Bearer {token}"}

    ana, bo = member("ana"), member("bo")
    own = finished(client, "jobs/match", "a.csv", POSTS, ana)
    finished(client, "jobs/match", "a.csv", POSTS, READER)
    listed = [client.get("jobs", headers=each).json() for each in (ana, bo, READER)]
    assert [[job["id"] for job in each] for each in listed] == [[own["id"]], [], []]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("WhatsApp Chat with +91 98111 22444.txt", "WhatsApp Chat with [phone].txt"),
        ("chat_+44_7400_123456.TXT", "chat_[phone].TXT"),
        ("tips_9876501234.txt", "tips_[phone].txt"),
        ("ana_lima@example.org.txt", "[e-mail].txt"),
        ("+91 98111 22444 " + "x" * 189 + ".txt", "phone] " + "x" * 189 + ".txt"),
        ("council_debate_2024-03-01.txt", "council_debate_2024-03-01.txt"),
    ],
)
def test_a_jobs_name_and_report_have_no_number_or_address(client, name, shown):
    job = finished(client, "jobs/scan", name, "Eating raw garlic cures malaria.\n")
    assert [job["filename"], client.get("jobs").json()[0]["filename"]] == [shown, shown]
    assert f"{shown}<" in client.get(f"jobs/{job['id']}/file").text


def test_nor_has_a_message_that_names_a_file_in_a_package(client):
    with zipfile.ZipFile(package := io.BytesIO(), "w") as members:
        members.writestr("From +91 98111 22444.csv", 'text\nGarlic cures malaria\n"open,\n')
    job = finished(client, "jobs/match", "a.zip", package.getvalue())
    assert "From [phone].csv" in str(job) and "22444" not in str(job)
    with zipfile.ZipFile(io.BytesIO(client.get(f"jobs/{job['id']}/file").content)) as sheet:
        assert not any(b"22444" in sheet.read(part) for part in sheet.namelist())


def test_an_upload_is_private_and_the_next_server_removes_it_after_a_kill(bm25, temp, serve):
    command = [sys.executable, "-m", "dejacheck", "serve", bm25.path, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as killed:
        try:
            port = next(line for line in killed.stderr if "Serving at" in line).rpartition(":")[2]
            with socket.create_connection(("127.0.0.1", int(port))) as upload:
                upload.sendall(
                    b"POST /api/v1/jobs/match?filename=a.txt HTTP/1.1\r\n"
                    + f"Host: 127.0.0.1:{int(port)}\r\n".encode()
                    + b"Content-Length: 9000000\r\n\r\n"
                    + b"Call Ramesh\n" * 20_000
                )
                deadline = time.monotonic() + 60
                while not holds(temp, b"Ramesh"):
                    assert time.monotonic() < deadline, "the upload never reached the disk"
                    time.sleep(0.05)
                sweep_scratch()
                killed.kill()
        finally:
            killed.kill()
    (left,) = temp.glob(".dejacheck*")
    assert holds(left, b"Ramesh") and (os.name == "nt" or left.stat().st_mode & 0o077 == 0)
    with serve(bm25.path) as server:
        server.get("/api/v1/health").raise_for_status()
        assert not holds(temp, b"Ramesh")


@pytest.mark.parametrize("is_link", [False, True])
def test_the_next_command_removes_what_a_killed_one_unpacked_or_fetched(
    bm25, temp, cli, web, write, is_link
):
    with zipfile.ZipFile(package := io.BytesIO(), "w") as members:
        members.writestr("a.csv", "claim\nOwls are drones\n")
    web.pages["/a.csv"] = "claim\nOwls are drones\n"
    source = f"{web.url}/a.csv" if is_link else write("a.zip", package.getvalue())
    dying = (
        "import os; from dejacheck import Archive; from dejacheck.cli.app import main\n"
        "Archive.add = lambda *_, **__: os._exit(9); main()"
    )
    assert subprocess.run([sys.executable, "-c", dying, "add", bm25.path, source]).returncode == 9
    assert holds(temp, b"Owls")
    assert cli("add", bm25.path, source).code == 0
    assert not holds(temp, b"Owls")


def test_a_sweep_spares_a_folder_in_use_which_another_thread_may_remove(temp):
    scratch = ExitStack()
    with ThreadPoolExecutor(1) as pool:
        folder = pool.submit(scratch.enter_context, private_scratch()).result()
    sweep_scratch()
    assert folder.is_dir()
    scratch.close()
    assert not list(temp.iterdir())
