"""The page behind nginx on loopback: as docs/server.md sets it up, and with a bare `proxy_pass`."""

import re
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.invented import CLAIMS
from tests.server.page.steps import choose, click, follow, look_up, type_into
from tests.server.proxy import ADDRESS, NO_TRACE, nginx, passing_to

HOST, TOKEN = "checks.example.org", "t" * 16
DOCS = Path(__file__).parents[3] / "docs" / "server.md"


@contextmanager
def as_documented(folder, upstream):
    certificate = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={HOST} -out checks.pem"
    names = f"-keyout checks.key -addext subjectAltName=DNS:{HOST}"
    subprocess.run(["openssl", *f"{certificate} {names}".split()], cwd=folder, check=True)
    site = (
        re.search(r"```nginx\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)[1]
        .replace("listen 443", f"listen {ADDRESS}")
        .replace("/etc/ssl", str(folder))
        .replace("http://127.0.0.1:8000", upstream)
    )
    with nginx(folder, site) as port:
        yield port


def test_the_page_and_the_api_over_tls_by_host_name(visit, serve, bm25, tmp_path):
    options = ("--allow-host", HOST, "--token", TOKEN)
    with serve(bm25.path, *options) as server, as_documented(tmp_path, server.url) as port:
        trusting = ssl.create_default_context(cafile=tmp_path / "checks.pem")
        with httpx.Client(base_url=f"https://127.0.0.1:{port}", verify=trusting) as client:

            def status(**headers):
                headers = {"Host": f"{HOST}:{port}", "Authorization": f"Bearer {TOKEN}"} | headers
                named = {"sni_hostname": HOST}
                return client.get("/api/v1/archive", headers=headers, extensions=named).status_code

            assert status() == 200
            assert status(Authorization="") == 401
            assert status(Host="other.example.org") == 403
            assert status(Origin="https://other.example.org") == 403

        with visit(f"https://{HOST}:{port}/", ignore_https_errors=True) as page:
            type_into(page.get_by_label("token"), TOKEN)
            click(page, "Sign in")
            look_up(page, CLAIMS["garlic"])
            click(page, "Same claim")
            expect(page.locator(".said")).to_be_visible()
            follow(page, "Archive")
            follow(page, "Import")
            # Past the 1 MB that nginx allows by itself.
            rows = "".join(f"Claim {n},{'word ' * 6000}\n" for n in range(50))
            choose(page, "checks.csv", f"claim,body\n{rows}")
            click(page, "Import")
            expect(page.locator(".figures")).to_have_text("50 added")


@pytest.mark.parametrize("more", ["", NO_TRACE])
def test_the_page_says_to_ask_for_a_way_in_and_then_works(visit, serve, bm25, tmp_path, more):
    with (
        serve(bm25.path) as server,
        nginx(tmp_path, passing_to(server.url, more)) as port,
        visit(f"http://{HOST}:{port}/#inbox") as page,
    ):
        expect(page.get_by_role("alert")).to_contain_text("make you an account")
        expect(page.get_by_label("token")).to_have_count(0)
    with (
        serve(bm25.path, "--token", TOKEN) as server,
        nginx(tmp_path, passing_to(server.url, more)) as port,
        visit(f"http://{HOST}:{port}/") as page,
    ):
        type_into(page.get_by_label("token"), TOKEN)
        click(page, "Sign in")
        look_up(page, CLAIMS["garlic"])
        click(page, "Same claim")
        expect(page.locator(".said")).to_be_visible()
