import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest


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


@pytest.fixture
def serve():
    return serving


@pytest.fixture(scope="module")
def server(archive, tmp_path_factory):
    copy = archive.backup(tmp_path_factory.mktemp("served") / "archive")
    with serving(copy.path, "--newsroom", "Our Desk") as client:
        yield client
