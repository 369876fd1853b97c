import time

import pytest

from dejacheck.desk.inbox.database import Inbox
from tests.desk.services import Services


@pytest.fixture
def services(web, monkeypatch):
    found = Services(web)
    for name, value in found.environment.items():
        monkeypatch.setenv(name, value)
    return found


@pytest.fixture
def inbox(own_archive):
    return Inbox(own_archive)


@pytest.fixture
def later(monkeypatch):
    """Moves the clock on by some seconds."""

    def later(seconds):
        moment = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: moment)

    return later
