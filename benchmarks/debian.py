"""Public photos, clips and language packs, from Debian's packages."""

import subprocess
import tempfile
from pathlib import Path

from benchmarks import datasets


def unpacked(package: str) -> Path:
    folder = datasets.work_folder() / "debian" / package
    if not folder.is_dir():
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
            subprocess.run(["dpkg-deb", "-x", *Path(scratch).glob("*.deb"), folder], check=True)
    return folder


def files_in(package: str, *endings: str) -> list[Path]:
    found = (p for p in unpacked(package).rglob("*") if p.is_file() and not p.is_symlink())
    return sorted(path for path in found if path.name.lower().endswith(endings))


def photos(part: str) -> list[Path]:
    """The `dev` or `test` photos of Debian 12's packages.

    A model chose them from small previews: all that a camera took, with one of each scene.
    """
    lines = Path(__file__).with_name("photos.tsv").read_text().splitlines()
    rows = (line.split("\t") for line in lines)
    return [unpacked(package) / path for own, package, path in rows if own == part]
