"""The files in deploy/ agree with the program. test_clean_machine.py runs their steps."""

import configparser
import json
import re
import shlex
import shutil
import subprocess

import pytest
from dotenv import dotenv_values

from dejacheck.cli.serving import SETTINGS
from dejacheck.server.running import SECONDS_TO_EXIT
from tests.docs.pages import ROOT
from tests.docs.reader import parse

DEPLOY = ROOT / "deploy"


def test_the_example_settings_start_a_server_once_there_is_an_account(bm25, cli, serve):
    options = ("--settings", DEPLOY / "settings.env")
    known = {f"DEJACHECK_{name}" for name in SETTINGS.split()}
    assert set(dotenv_values(DEPLOY / "settings.env")) <= known
    token = cli("tokens", "add", bm25.path, "monitor").out.strip()
    with serve(bm25.path, *options) as client:
        headers = {"Host": "tips.example.org", "Authorization": f"Bearer {token}"}
        assert client.get("/metrics", headers=headers).status_code == 200


def test_the_image_and_the_unit_run_a_real_command_and_wait_for_its_exit(monkeypatch):
    unit = configparser.ConfigParser()
    unit.read(DEPLOY / "dejacheck.service")
    started = unit["Service"]["ExecStart"].replace("/etc/dejacheck.env", f"{DEPLOY}/settings.env")
    (command,) = re.findall(r"^CMD (.*)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)
    for words in (shlex.split(started), json.loads(command)):
        assert parse(words[1:])["port"] == 8000
    (grace,) = re.findall(r"stop_grace_period: (\d+)s", (DEPLOY / "compose.yaml").read_text())
    assert min(int(grace), int(unit["Service"]["TimeoutStopSec"])) > SECONDS_TO_EXIT


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "dockerfile-utils lint Dockerfile",
        "docker-compose config --quiet",
        "caddy validate --config Caddyfile",
        "caddy fmt --diff Caddyfile",
        "shellcheck install.sh backup.sh",
    ],
)
def test_each_file_passes_its_linter(tmp_path, command):
    """CONTRIBUTING.md says where these programs come from."""
    folder = shutil.copytree(DEPLOY, tmp_path / "deploy")
    shutil.copy(folder / "settings.env", folder / ".env")
    ran = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, check=False)
    assert ran.returncode == 0 and "Warning" not in ran.stdout, ran.stdout + ran.stderr
