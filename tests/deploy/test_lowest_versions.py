"""The lowest versions that pyproject.toml allows do work."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.docs.pages import ROOT

TOOLS = ["pytest", "pytest-xdist", "hypothesis", "markdown-it-py", "matplotlib"]
OF_THE_CORE = [
    "tests/text", "tests/formats", "tests/ingest", "tests/media", "tests/cli/test_commands.py",
    "tests/server/test_running.py", "tests/server/test_jobs.py", "tests/desk/test_bots.py",
    "tests/desk/test_results_sheet.py", "tests/search/test_answers.py",
    "tests/promises/test_frozen.py", "-k", "not agrees_with_transformers",
]  # fmt: skip
OF_PIPELINES = ["tests/archive/test_pipelines.py", "tests/assistant"]
OF_RESEARCH = ["tests/research", "tests/search/test_translation.py"]


def run(*command, **options):
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, **options)
    assert ran.returncode == 0, (ran.stdout + ran.stderr)[-6000:]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("extras", "tools", "tests"),
    [
        ("media", ["piper-tts"], OF_THE_CORE),
        ("train,translate,papers,tide,ray", ["ir-measures"], OF_RESEARCH),
        ("parquet,mcp", ["pandas==2.2.2", "polars==1.30"], OF_PIPELINES),
    ],
    ids=["media", "research", "pipelines"],
)
def test_the_lowest_versions_work(tmp_path, extras, tools, tests):
    """With an empty cache, so that the models are compiled by these versions too."""
    python, pins = tmp_path / "venv" / "bin" / "python", tmp_path / "pins.txt"
    venv.create(tmp_path / "venv")
    lowest = ["--resolution=lowest-direct", *(f"--extra={name}" for name in extras.split(","))]
    run(sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", *lowest, "-o", pins)
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"]
    run(*install, "--constraint", pins, "--editable", f".[{extras}]", *TOOLS, *tools)
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    for folder in Path(sysconfig.get_path("purelib")).glob("en_core_web_sm*"):  # spaCy's model.
        (site / folder.name).symlink_to(folder)
    own = {"DEJACHECK_CACHE": str(tmp_path / "cache"), "PYTEST_DEBUG_TEMPROOT": str(tmp_path)}
    run(python, "-m", "pytest", "-q", "-n2", "--dist=loadfile", *tests, env=os.environ | own)
