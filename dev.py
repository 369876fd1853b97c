"""Set a fresh clone up in .venv, then run it.

python3 dev.py demo            install the core and run the demo
python3 dev.py test [ARGS...]  install everything and run pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TORCH, CPU_BUILDS = "torch==2.13.0", "https://download.pytorch.org/whl/cpu"
PIPELINE = "en_core_web_sm"
# A worker can take 3 GB. A file's tests stay on one worker, since they share servers and archives.
IN_PARALLEL = ["--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile"]
APT = ["sudo", "apt-get"] if os.name == "posix" and os.geteuid() else ["apt-get"]
TESSERACT, PACKS = Path("/usr/share/tesseract-ocr"), ("fas", "hin", "vie")
FONTS = Path("/usr/share/fonts/truetype")
SYSTEM_PACKAGES = {
    "tesseract-ocr": shutil.which("tesseract"),
    **{f"tesseract-ocr-{pack}": any(TESSERACT.glob(f"*/tessdata/{pack}.*")) for pack in PACKS},
    "fonts-dejavu-core": (FONTS / "dejavu").exists(),
    "fonts-lohit-deva": (FONTS / "lohit-devanagari").exists(),
    "chromium": shutil.which("chromium"),
    "firefox-esr": shutil.which("firefox-esr") or shutil.which("firefox"),
    "nodejs": shutil.which("node"),
    "npm": shutil.which("npm"),
    "openssl": shutil.which("openssl"),
    "strace": sys.platform != "linux" or shutil.which("strace"),
    "wordnet-base": os.environ.get("WNSEARCHDIR") or Path("/usr/share/wordnet/data.noun").exists(),
}


def run(*command, folder=ROOT):
    if code := subprocess.call(command, cwd=folder):
        sys.exit(code)


def install(name, steps):
    """Run pip with each of `steps()`, unless that was done for this version of pyproject.toml."""
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:12]
    stamp = VENV / f"installed-{name}-{digest}"
    if not stamp.exists():
        print(f"Installing into {VENV} ...", file=sys.stderr)
        for step in steps():
            run(PYTHON, "-m", "pip", "install", "--quiet", *step)
        stamp.touch()


def torch_options():
    """On Linux the usual build brings gigabytes of CUDA, which is of no use without a GPU."""
    if sys.platform != "linux" or shutil.which("nvidia-smi"):
        return [TORCH]
    probe = [PYTHON, "-m", "pip", "install", "--dry-run", "--no-deps", f"{TORCH}+cpu"]
    is_at_hand = subprocess.run(probe, capture_output=True, check=False).returncode == 0
    return [f"{TORCH}+cpu", *([] if is_at_hand else ["--extra-index-url", CPU_BUILDS])]


def install_programs():
    missing = [name for name, found in SYSTEM_PACKAGES.items() if not found]
    if missing and not shutil.which("apt-get"):
        print(f"Some tests will fail until you install: {', '.join(missing)}", file=sys.stderr)
    elif missing:
        run(*APT, "update", "-qq")
        run(*APT, "install", "-qq", "--yes", "--no-install-recommends", *missing)


def install_nginx():
    """Only its program is unpacked, since installing the package would start a server."""
    program = PYTHON.with_name("nginx")
    if program.exists() or shutil.which("nginx") or Path("/usr/sbin/nginx").exists():
        return
    if not shutil.which("apt-get"):
        print("One test will fail until you install nginx.", file=sys.stderr)
        return
    run(*APT, "update", "-qq")
    with tempfile.TemporaryDirectory() as scratch:
        run("apt-get", "download", "-qq", "nginx", folder=scratch)
        run("dpkg-deb", "--extract", next(Path(scratch).glob("*.deb")), scratch)
        shutil.copy(Path(scratch) / "usr/sbin/nginx", program)


def install_pipeline():
    """From conda-forge where micromamba is at hand, and otherwise by spaCy's own download."""
    site = next(VENV.glob("[Ll]ib/**/site-packages"))
    if (site / PIPELINE).exists():
        return
    if not shutil.which("micromamba"):
        run(PYTHON, "-m", "spacy", "download", PIPELINE)
        return
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch) / "env"
        run(
            "micromamba",
            "create",
            "-qy",
            "--no-deps",
            "-p",
            prefix,
            "-c",
            "conda-forge",
            f"spacy-model-{PIPELINE}=3.8",
        )
        for folder in next(prefix.glob(f"**/{PIPELINE}")).parent.glob(f"{PIPELINE}*"):
            shutil.copytree(folder, site / folder.name)


def main():
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything is installed)
        sys.exit("dejacheck needs Python 3.11 or later.")
    if sys.argv[1:2] == ["demo"]:
        install("core", lambda: [["--editable", "."]])
        run(PYTHON, "-m", "dejacheck", "demo")
    elif sys.argv[1:2] == ["test"]:
        install_programs()
        install(
            "all",
            lambda: [
                torch_options(),
                ["--editable", ".[train,translate,media,papers,tide,ray,parquet,mcp,dev]"],
            ],
        )
        install_pipeline()
        install_nginx()
        # Tests start hundreds of commands, and some machines tell Python to keep no bytecode.
        run(PYTHON, "-m", "compileall", "-q", "src")
        run(PYTHON, "-m", "pytest", *IN_PARALLEL, *sys.argv[2:])
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
