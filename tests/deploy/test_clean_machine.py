"""The steps of docs/deployment.md, on a Debian that has just been unpacked. It needs root.

No Docker engine and no systemd run here. The Dockerfile's own steps install dejacheck, and the
unit's own command starts it, as its own user.
"""

import configparser
import os
import re
import shlex
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.desk.services import Services, deliver
from tests.docs.pages import ROOT
from tests.drawn import phone, saved

pytestmark = pytest.mark.slow
DEPLOY, HOME, PASSWORD = ROOT / "deploy", "/var/lib/dejacheck", "a long password"
LEMON = ["Drinking hot lemon water every 15 minutes", "kills the flu virus"]
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


class Machine:
    def __init__(self, root):
        self.root = root
        own = {name: value for name, value in os.environ.items() if name.startswith("HF_HUB_")}
        # The host's authorities, in case that its network has one of its own.
        trusted = dict.fromkeys(("PIP_CERT", "SSL_CERT_FILE"), "/etc/host-certificates.crt")
        path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
        self._environment = own | trusted | {"PATH": path, "LANG": "C.UTF-8"}

    def start(self, script, user="dejacheck", **options):
        home = "/root" if user == "root" else HOME
        command = [shutil.which("chroot"), f"--userspec={user}:{user}", self.root]
        command += ["sh", "-ec", f"cd; {script}"]
        return subprocess.Popen(
            command, env=self._environment | {"HOME": home}, text=True, **options
        )

    def run(self, script, user="dejacheck"):
        process = self.start(script, user, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        printed, errors = process.communicate()
        assert process.returncode == 0, errors[-3000:]
        return printed

    def build(self):
        dockerfile = (DEPLOY / "Dockerfile").read_text()
        for step, rest in re.findall(r"^(COPY|RUN) (.*)", dockerfile, re.MULTILINE):
            if step == "RUN":
                self.run(rest, "root")
                continue
            *sources, target = rest.split()
            (folder := self.root / target.lstrip("/")).mkdir(parents=True, exist_ok=True)
            for source in map(ROOT.joinpath, sources):
                if source.is_dir():
                    shutil.copytree(source, folder, dirs_exist_ok=True)
                else:
                    shutil.copy(source, folder)

    @contextmanager
    def serving(self):
        unit = configparser.ConfigParser()
        unit.read(DEPLOY / "dejacheck.service")
        script = f"exec {unit['Service']['ExecStart']} --port 0"
        with self.start(script, stderr=subprocess.PIPE) as process:
            try:
                said = []
                while "Serving at" not in (line := process.stderr.readline()):
                    assert line, "".join(said)
                    said.append(line)
                with httpx.Client(base_url=line.split()[-1], timeout=120) as client:
                    account = {"name": "ana", "password": PASSWORD}
                    token = client.post("/api/v1/sessions", json=account).json()["token"]
                    client.headers["Authorization"] = f"Bearer {token}"
                    yield client
            finally:
                process.terminate()
                process.wait(30)
            assert "Traceback" not in process.stderr.read()


@pytest.fixture
def machine(tmp_path):
    root = tmp_path / "debian"
    subprocess.run(["debootstrap", "--variant=minbase", "bookworm", root], check=True)
    shutil.copy(CERTIFICATES, root / "etc/host-certificates.crt")
    subprocess.run(["mount", "-t", "proc", "proc", root / "proc"], check=True)
    yield Machine(root)
    subprocess.run(["umount", root / "proc"], check=True)


def until(is_done):
    end = time.monotonic() + 600
    while not is_done():
        assert time.monotonic() < end
        time.sleep(0.2)


def test_from_an_empty_server_to_a_restored_and_upgraded_tip_line(machine, web):
    machine.build()
    services = Services(web)
    lines = "".join(
        f"{name}={shlex.quote(value)}\n" for name, value in services.environment.items()
    )
    (machine.root / "etc/dejacheck.env").write_text((DEPLOY / "settings.env").read_text() + lines)
    units = [
        shutil.copy(path, machine.root / "etc/systemd/system") for path in DEPLOY.glob("dejacheck*")
    ]
    verify = ["systemd-analyze", "verify", f"--root={machine.root}", "--recursive-errors=no"]
    machine.run(
        "apt-get update -qq; apt-get install -qq --yes --no-install-recommends systemd", "root"
    )
    subprocess.run([*verify, *(Path(unit).name for unit in units)], check=True)
    machine.run(f"echo {PASSWORD} | dejacheck users add archive ana")

    with machine.serving() as client:
        record = {"id": "lemon", "claim": " ".join(LEMON), "rating": "False"}
        assert client.post("/api/v1/fact-checks", json=record).status_code == 201
        picture = services.picture_from_whatsapp("447911123456", saved(phone(LEMON)))
        deliver(client, picture, url=client.base_url)
        services.write(1, " ".join(LEMON))
        until(lambda: all("choices" in services.kinds(to) for to in (1, "+447911123456")))
        backup = machine.run("dejacheck-backup").strip()

    machine.run(f"mv archive before; mkdir -m 700 archive; tar -cC {backup} . | tar -xC archive")
    machine.run("dejacheck check archive")
    machine.build()
    with machine.serving() as client:
        (story,) = client.get("/api/v1/inbox/stories").json()["stories"]
        path = f"/api/v1/inbox/stories/{story['id']}/answer"
        assert client.post(path, json={"fact_check_id": "lemon"}).json()["held"] == 2
        machine.run("dejacheck inbox release archive")
        until(lambda: len(services.sent) == 2)
