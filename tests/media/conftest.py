import pytest

from dejacheck import FactCheck
from tests import drawn, invented

POSTER = ["Ballots marked in pencil will not be", "counted in the Westvale election."]


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("media")
    drawn.scene(1).save(folder / "shark.jpg")
    drawn.scene(2).save(folder / "bridge.png")
    drawn.phone(POSTER).save(folder / "pencil.png")
    drawn.recording(folder / "wolves.mp4", drawn.panned(3, 0, 20))
    return folder


@pytest.fixture(scope="session")
def gallery(archive, files):
    """Four of the invented fact-checks hold media. Tests must not change it."""
    made = archive.backup(files / "archive")
    made.add(
        FactCheck(id=path.stem, claim=invented.CLAIMS[path.stem], rating="False", media=[path])
        for path in files.glob("*.*")
    )
    return made


@pytest.fixture
def own_gallery(gallery, tmp_path):
    return gallery.backup(tmp_path / "own")


@pytest.fixture(scope="session")
def say():
    return drawn.voice()
