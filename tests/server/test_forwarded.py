"""A server with no token is for its own machine, also when a proxy stands in front of it."""

import hashlib
import hmac
import json
import os
import socket
import sys
import urllib.request

import httpx
import pytest

from dejacheck.server.peers import is_another_account
from tests.server.proxy import NO_TRACE, free_port, nginx, passing_to

TOKEN = "t" * 16
PRIVATE = (
    ("GET", "/api/v1/inbox/stories"),
    ("GET", "/api/v1/inbox/export"),
    ("GET", "/api/v1/feedback"),
    ("DELETE", "/api/v1/fact-checks/moon"),
)
LOOKUPS = (
    ("GET", "/api/v1/search?text=garlic"),
    ("GET", "/v1alpha1/claims:search?query=garlic"),
    ("GET", "/metrics"),
)
PROXIES = {
    "bare": "",
    "forwarded for": f"{NO_TRACE} proxy_set_header X-Forwarded-For $remote_addr;",
    "real ip": f"{NO_TRACE} proxy_set_header X-Real-IP $remote_addr;",
    "standard header": f"{NO_TRACE} proxy_set_header Forwarded for=$remote_addr;",
    "host is localhost": f"{NO_TRACE} proxy_set_header Host localhost;",
    "host is kept": f"{NO_TRACE} proxy_set_header Host $http_host;",
}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux names the account")


def codes(url, requests, **headers):
    with httpx.Client(base_url=url, headers=headers) as client:
        return {client.request(*each).status_code for each in requests}


@pytest.mark.parametrize("more", PROXIES.values(), ids=PROXIES)
def test_a_forwarded_request_is_refused_and_told_what_to_do(server, tmp_path, more):
    with nginx(tmp_path, passing_to(server.url, more)) as port:
        url = f"http://127.0.0.1:{port}"
        assert codes(url, (*PRIVATE, *LOOKUPS)) == {401}
        assert codes(url, PRIVATE, Authorization=f"Bearer {TOKEN}", Referer=server.url) == {401}
        assert "DEJACHECK_TOKEN" in httpx.get(f"{url}/api/v1/archive").json()["error"]["message"]
        assert codes(url, [("GET", "/api/v1/health"), ("GET", "/")]) == {200}
    assert server.get("/api/v1/fact-checks/moon").status_code == 200


def test_a_local_program_needs_no_token(server):
    for url in (server.url, server.url.replace("127.0.0.1", "localhost")):
        assert codes(url, (*PRIVATE[:-1], *LOOKUPS)) == {200}
        with urllib.request.urlopen(f"{url}/api/v1/inbox/stories") as reply:
            assert reply.status == 200


@pytest.mark.parametrize("headers", [{"Referer": "http://["}, {"Host": "localhost:many"}])
def test_an_address_that_cannot_be_read_is_refused(server, headers):
    assert codes(server.url, PRIVATE, **headers) == {401}


def test_a_token_opens_a_bare_proxy_but_not_to_another_site(serve, bm25, tmp_path):
    with (
        serve(bm25.path, "--token", TOKEN) as server,
        nginx(tmp_path, passing_to(server.url)) as port,
    ):
        url, signed_in = f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {TOKEN}"}
        assert codes(url, PRIVATE, Origin="https://other.example.org") == {401}
        assert codes(url, PRIVATE, **signed_in, **{"Sec-Fetch-Site": "cross-site"}) == {403}
        assert codes(url, PRIVATE, **signed_in, Origin=url) == {200, 204}


def test_whatsapps_signed_calls_pass_a_proxy_with_no_token(serve, bm25, tmp_path, monkeypatch):
    settings = {"TOKEN": "t", "APP_SECRET": "secret", "VERIFY_TOKEN": "verify", "PHONE_ID": "1"}
    for name, value in (settings | {"API": f"http://127.0.0.1:{free_port()}"}).items():
        monkeypatch.setenv(f"DEJACHECK_WHATSAPP_{name}", value)
    body = json.dumps({"object": "whatsapp_business_account", "entry": []}).encode()
    signature = "sha256=" + hmac.new(b"secret", body, hashlib.sha256).hexdigest()
    with serve(bm25.path) as server, nginx(tmp_path, passing_to(server.url)) as port:
        hook = f"http://127.0.0.1:{port}/hooks/whatsapp"
        asked = {"hub.mode": "subscribe", "hub.verify_token": "verify", "hub.challenge": "42"}
        assert httpx.get(hook, params=asked).text == "42"
        for given, code in ((signature, 200), ("sha256=0", 401)):
            reply = httpx.post(hook, content=body, headers={"X-Hub-Signature-256": given})
            assert reply.status_code == code


@linux_only
def test_a_proxy_that_leaves_no_trace_is_known_by_its_account(server, tmp_path):
    if os.geteuid():
        pytest.skip("only root can start nginx under another account")
    with nginx(tmp_path, passing_to(server.url, NO_TRACE), account="daemon") as port:
        url = f"http://127.0.0.1:{port}"
        assert (codes(url, PRIVATE), codes(url, LOOKUPS)) == ({403}, {200})
        assert "DEJACHECK_TOKEN" in httpx.get(f"{url}/api/v1/feedback").json()["error"]["message"]


@linux_only
@pytest.mark.parametrize(("host", "family"), [("127.0.0.1", "AF_INET"), ("::1", "AF_INET6")])
def test_a_client_that_has_hung_up_is_not_taken_for_root(host, family):
    try:
        listener = socket.create_server((host, 0), family=getattr(socket, family))
    except OSError:
        pytest.skip(f"this machine has no {host}")
    with listener, socket.create_connection(listener.getsockname()[:2]) as client:
        ends = client.getsockname()[:2], listener.getsockname()[:2]
        with listener.accept()[0]:
            assert not is_another_account(*ends)
            client.close()
            assert is_another_account(*ends)
