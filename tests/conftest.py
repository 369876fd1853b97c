import io
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from hypothesis import HealthCheck, settings

from dejacheck import Archive
from dejacheck.cli.app import main
from tests import invented
from tests.site import local_site

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    if "DEJACHECK_DATA" not in os.environ:
        pytest.skip("DEJACHECK_DATA is not set, so the real data sets are not here")
    return Path(os.environ["DEJACHECK_DATA"])


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """The default system over the invented fact-checks. Tests must not change it."""
    made = Archive.create(tmp_path_factory.mktemp("default"))
    made.add(invented.fact_checks())
    return made


@pytest.fixture
def own_archive(archive, tmp_path):
    return archive.backup(tmp_path / "own")


@pytest.fixture
def bm25(tmp_path):
    made = Archive.create(tmp_path / "bm25", system="bm25")
    made.add(invented.fact_checks())
    return made


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command line in this process. An error that it does not handle fails the test."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["dejacheck", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


@contextmanager
def serving(folder, *options):
    command = [sys.executable, "-m", "dejacheck", "serve", folder, "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line for line in process.stderr if "Serving at" in line).split()[-1]
            with httpx.Client(base_url=url, timeout=120) as client:
                client.url, client.folder = url, folder
                yield client
        finally:
            process.terminate()
        logged = [line for line in process.stderr if "Invalid HTTP request" not in line]
        assert not logged, "the server logs neither posts nor tracebacks"


@pytest.fixture(scope="session")
def serve():
    return serving


@pytest.fixture
def web():
    with local_site() as site:
        yield site
