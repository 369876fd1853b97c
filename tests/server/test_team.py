"""Accounts, sessions, roles and named tokens."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from dejacheck import InputError
from dejacheck.desk.inbox import tips
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.team import credentials, users
from dejacheck.server.app import create_app
from dejacheck.server.settings import Settings
from tests.desk.desk import all_bytes

PASSWORD = "café au lait 42"
ROLES = {"Ana": "admin", "Bo": "editor", "Cy": "reader"}


def client_of(archive, address="127.0.0.1", app=None, **settings):
    app = app or create_app(archive, Settings(**settings))
    return TestClient(app, "http://127.0.0.1/api/v1", client=(address, 1))


def sign_in(client, name, password=PASSWORD):
    return client.post("sessions", json={"name": name, "password": password})


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def session(client, name):
    return bearer(sign_in(client, name).json()["token"])


@pytest.fixture
def team(bm25):
    for name, role in ROLES.items():
        users.add(bm25.personal_data, name, PASSWORD, role)
    return bm25


def test_one_person_needs_no_account_until_there_is_one(bm25, cli):
    client = client_of(bm25)
    assert client.get("archive").json()["role"] == "admin"
    assert client.post("tokens", json={"name": "form"}).status_code == 400
    assert "as admin" in cli("users", "add", bm25.path, "Ana", stdin=f"{PASSWORD}\r\n".encode()).out
    assert client.get("archive").status_code == 401
    assert client.get("archive", headers=session(client, " ANA ")).json()["name"] == "Ana"
    cli("users", "remove", bm25.path, "Ana")
    assert client.get("archive").status_code == 401
    assert client_of(bm25).get("archive").status_code == 200


def test_an_account_is_enough_for_a_public_server(team, tmp_path):
    assert client_of(team, host="0.0.0.0").get("archive").status_code == 401
    with pytest.raises(InputError, match="needs a token or an account"):
        client_of(team.backup(tmp_path / "replica", inbox=False), host="0.0.0.0")


def test_each_role_reaches_only_its_own_routes(team):
    client = client_of(team, token="w" * 16, read_token="r" * 16)
    visitors = {name: session(client, name) for name in ROLES}
    visitors |= {"token": bearer("w" * 16), "read token": bearer("r" * 16), "nobody": {}}
    for_admins, for_editors = {"Ana", "token"}, {"Ana", "Bo", "token"}
    for path, methods in client.get("http://127.0.0.1/openapi.json").json()["paths"].items():
        path = path.removeprefix("/api/v1/")
        for method in methods:
            if path.startswith(("users", "tokens")) or (path, method) == (
                "inbox/settings",
                "patch",
            ):
                allowed = for_admins
            elif path.startswith(("inbox", "sources", "feedback", "imports", "jobs/tips")):
                allowed = for_editors
            elif path.startswith("report"):
                allowed = for_editors | {"Cy"}
            else:
                continue
            link = path.format(id=1, name="nobody", language="en")
            codes = {
                n: client.request(method, link, headers=h).status_code for n, h in visitors.items()
            }
            assert {name for name, code in codes.items() if code not in {401, 403}} == allowed, path


def test_no_password_or_token_is_stored_as_it_is(team):
    token = credentials.add_token(team.personal_data, "form", "editor")
    secret = sign_in(client_of(team), "Ana", "cafe\u0301 au lait 42").json()["token"]
    kept = all_bytes(team.path)
    assert b"$argon2id$" in kept
    assert not [each for each in (token, secret, PASSWORD) if each.encode() in kept]


def test_a_wrong_name_and_a_wrong_password_look_alike(team):
    client = client_of(team)
    replies = [sign_in(client, "Ana", "wrong"), sign_in(client, "Eve"), sign_in(client, "Eve", "")]
    assert {(reply.status_code, reply.text) for reply in replies} == {(401, replies[0].text)}


def test_guesses_are_limited_even_at_once_and_lock_nobody_else_out(team, monkeypatch):
    stranger = client_of(team, "192.0.2.1")
    with ThreadPoolExecutor(8) as pool:
        codes = list(pool.map(lambda _: sign_in(stranger, "Ana", "wrong").status_code, range(12)))
    assert (codes.count(401), codes.count(429)) == (5, 7)
    assert sign_in(stranger, "ana").headers["Retry-After"].isdecimal()
    assert sign_in(client_of(team, "192.0.2.2", stranger.app), "Ana").status_code == 201
    real = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: real() + 901)
    assert sign_in(stranger, "Ana").status_code == 201


@pytest.mark.parametrize(
    "end", ["time", "sign out", "revoked", "new password", "own password", "removed"]
)
def test_a_session_ends(team, monkeypatch, end):
    client = client_of(team)
    ana, bo = session(client, "Ana"), session(client, "Bo")
    assert client.get("inbox/stories", headers=bo).status_code == 200
    own = {"name": "Bo", "password": PASSWORD, "new_password": "another long one"}
    later = time.time() + credentials.SESSION_SECONDS
    {
        "time": lambda: monkeypatch.setattr(time, "time", lambda: later),
        "sign out": lambda: client.delete("sessions/current", headers=bo),
        "revoked": lambda: client.delete("users/Bo/sessions", headers=ana),
        "new password": lambda: client.patch(
            "users/Bo", json={"password": "a new long one"}, headers=ana
        ),
        "own password": lambda: client.post("sessions/password", json=own, headers=bo),
        "removed": lambda: client.delete("users/bo", headers=ana),
    }[end]()
    assert client.get("inbox/stories", headers=bo).status_code == 401


def test_a_new_role_holds_at_once_and_an_admin_always_remains(team):
    client = client_of(team)
    ana, bo = session(client, "Ana"), session(client, "Bo")
    client.patch("users/Bo", json={"role": "reader"}, headers=ana)
    assert client.get("inbox/stories", headers=bo).status_code == 403
    assert client.patch("users/Ana", json={"role": "editor"}, headers=ana).status_code == 400
    assert client.delete("users/Ana", headers=ana).status_code == 400


def test_a_named_token_signs_its_changes_and_can_be_revoked(team, cli):
    tips.store(Inbox(team), [tips.Tip(text="Owls are drones")])
    client = client_of(team)
    token = bearer(cli("tokens", "add", team.path, "web form", "--role", "editor").out.strip())
    client.patch("inbox/stories/1", json={"add_tags": ["owls"]}, headers=token)
    (entry,) = client.get("inbox/stories/1/history", headers=token).json()["history"]
    cli("tokens", "remove", team.path, "Web Form")
    assert (entry["editor"], client.get("archive", headers=token).status_code) == ("web form", 401)


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [
        ("ANA", PASSWORD, "is taken"),
        ("The Command Line", PASSWORD, "is taken"),
        ("Di", "short", "10 to"),
        ("Di", "1" * 12, "too easy"),
        ("a/b", PASSWORD, "no slash"),
        (" ", PASSWORD, "1 to 60"),
    ],
)
def test_a_bad_account_is_refused_with_its_cause(team, cli, name, password, cause):
    assert cause in cli("users", "add", team.path, name, stdin=password.encode()).err
    assert len(users.everyone(team.personal_data)) == len(ROLES)


def test_a_new_password_lifts_the_lockout(team):
    client = client_of(team)
    assert [sign_in(client, "Cy", "wrong").status_code for _ in range(6)][-1] == 429
    users.change(team.personal_data, "Cy", password="a new long one")
    assert sign_in(client, "Cy", "a new long one").status_code == 201
