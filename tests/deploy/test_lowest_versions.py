"""The lowest versions that pyproject.toml allows do work."""

import os
import subprocess
import sys

import pytest

from tests.docs.pages import ROOT

TOOLS = ["pytest", "pytest-xdist", "hypothesis", "piper-tts", "matplotlib", "markdown-it-py"]
TESTS = [
    "tests/text", "tests/formats", "tests/ingest", "tests/media", "tests/cli/test_commands.py",
    "tests/server/test_running.py", "tests/server/test_jobs.py", "tests/desk/test_bots.py",
    "tests/desk/test_results_sheet.py", "tests/search/test_answers.py",
    "tests/promises/test_frozen.py",
]  # fmt: skip


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], cwd=ROOT, check=True)


@pytest.mark.slow
def test_the_core_and_the_media_extra_work_at_their_lowest(tmp_path):
    """With an empty cache, so that the models are compiled by these versions too."""
    python, pins = tmp_path / "venv" / "bin" / "python", tmp_path / "pins.txt"
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    uv(
        "pip",
        "compile",
        "pyproject.toml",
        "--extra=media",
        "--resolution=lowest-direct",
        "-o",
        pins,
    )
    uv("pip", "install", "--python", python, "--constraint", pins, "--editable", ".[media]", *TOOLS)
    needs_torch = "not agrees_with_transformers"
    command = [python, "-m", "pytest", "-q", "-n2", "--dist=loadfile", "-k", needs_torch, *TESTS]
    own = {"DEJACHECK_CACHE": str(tmp_path / "cache"), "PYTEST_DEBUG_TEMPROOT": str(tmp_path)}
    ran = subprocess.run(command, cwd=ROOT, env=os.environ | own, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout[-6000:]
