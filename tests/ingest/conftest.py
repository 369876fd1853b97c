import pytest

from dejacheck import Archive
from dejacheck.ingest import google
from dejacheck.ingest.feeds import polite


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.setattr(polite, "DELAY_SECONDS", 0)
    monkeypatch.setattr(google, "PAUSES", (0, 0))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return Archive.create(tmp_path / "archive", system="bm25")
