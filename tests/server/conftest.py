import pytest


@pytest.fixture(scope="module")
def server(archive, serve, tmp_path_factory):
    copy = archive.backup(tmp_path_factory.mktemp("served") / "archive")
    with serve(copy.path, "--newsroom", "Our Desk") as client:
        yield client
