"""Public photos, clips and language packs, from Debian's packages."""

import subprocess
import tempfile
from pathlib import Path

from benchmarks import datasets


def files_in(package: str, *endings: str) -> list[Path]:
    folder = datasets.work_folder() / "debian" / package
    if not folder.is_dir():
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
            subprocess.run(["dpkg-deb", "-x", *Path(scratch).glob("*.deb"), folder], check=True)
    found = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sorted(path for path in found if path.name.lower().endswith(endings))


def wallpapers() -> list[Path]:
    """The JPEG ones, which are nearly all photos, each in one size."""
    packages = ("mate-backgrounds", "lomiri-wallpapers-16.04", "lomiri-wallpapers-20.04")
    plain = [path for name in (*packages, "ukui-wallpapers") for path in files_in(name, ".jpg")]
    sized = files_in("plasma-workspace-wallpapers", ".jpg")
    found = {path.stem.partition("_3840")[0].partition("_5640")[0]: path for path in plain}
    found |= {path.parts[-4]: path for path in sized if path.parent.name == "images"}
    return list(found.values())
