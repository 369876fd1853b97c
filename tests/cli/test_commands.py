import json
import os
import subprocess
import sys

import pytest
import typer

from dejacheck import Archive, FactCheck
from dejacheck.cli.app import app
from dejacheck.formats import files
from dejacheck.ingest import fetching
from tests import invented
from tests.invented import CLAIMS

TABLE = "id,claim,desk\n1,Garlic cures malaria,north\n2,,south\n3,Wolves were released,east\n"


def command_names(group, *before):
    yield before
    for name, command in getattr(group, "commands", {}).items():
        yield from command_names(command, *before, name)


@pytest.mark.parametrize("names", list(command_names(typer.main.get_command(app))), ids=" ".join)
def test_every_help_has_an_example(cli, names):
    assert f"dejacheck {' '.join(names)}" in cli(*names, "--help").out.partition("Example:")[2]


def test_help_lists_every_command_once_in_a_section_and_fits_80_columns(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = cli("--help").out
    assert max(map(len, text.splitlines())) <= 80
    sections = [part.splitlines() for part in text.partition("Options:")[2].split("\n\n")[1:]]
    listed = [[line.split()[0] for line in lines] for _, *lines in sections]
    assert sections[0][0] == "Everyday commands:"
    assert listed[0] == ["demo", "add", "search", "match", "serve"]
    assert max(map(len, listed)) <= 7
    # A summary that wrapped would add a name, and one that was cut would end in dots.
    names = [name for section in listed for name in section]
    assert sorted(names) == sorted(typer.main.get_command(app).commands)
    assert not any(line.endswith("...") for lines in sections for line in lines)


def test_help_imports_no_large_library():
    command = [sys.executable, "-X", "importtime", "-m", "dejacheck", "--help"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "rich", "fastapi", "httpx", "pydantic", "onnxruntime"}


def test_the_demo(cli):
    ran = cli("demo")
    assert all(
        text in ran.out
        for text in ("invented", "Checked before", "Not found", "https://example.org/")
    )
    assert "dejacheck add" in ran.out.splitlines()[-2]


def test_from_a_file_to_a_score(cli, write, tmp_path):
    folder = tmp_path / "archive"
    ran = cli("add", folder, write("a.csv", TABLE), "--system", "bm25")
    assert (ran.code, ran.out) == (0, "2 added, 0 updated, 0 unchanged, 1 skipped.\n")
    assert "a.csv, line 3" in ran.err
    found = json.loads(cli("search", folder, "-", "--json", stdin=b"garlic").out)["matches"][0]
    assert (found["id"], found["extra"]) == ("1", {"desk": "north"})
    cli("match", folder, write("q.tsv", "a\tgarlic\nb\twolves\n"), "--out", tmp_path / "a.run")
    assert (
        "MAP@5      1.0000"
        in cli("evaluate", tmp_path / "a.run", write("q", "a 0 1 1\nb 0 3 1")).out
    )
    assert cli("remove", folder, "1").code == 0
    assert "Fact-checks: 1" in cli("info", folder).out


def test_an_export_is_read_back_without_loss(cli, bm25, tmp_path):
    cli("export", bm25.path, "--out", tmp_path / "a.jsonl")
    cli("add", tmp_path / "again", tmp_path / "a.jsonl", "--system", "bm25")
    assert list(Archive(tmp_path / "again")) == invented.fact_checks()


def test_a_title_is_not_shown_as_a_claim_nor_an_escape_as_itself(cli, bm25):
    bm25.add([FactCheck(id="t", title="No, zebras \x1b[2J\x9bdo not fly", rating="False")])
    shown = cli("search", bm25.path, "zebras").out
    assert "Title: No, zebras" in shown
    assert not {"\x1b", "\x9b"} & set(shown + cli("search", bm25.path, "zebras", "--json").out)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("add new gone.csv", "no file gone.csv"),
        ("add new a.csv --system nothing", "bm25"),
        ("add new empty.csv", "no usable"),
        ("add new a.csv --system bm25 --strict", "--strict"),
        ("add new a.csv gone.csv --system bm25", "no file gone.csv"),
        ("add new a.csv --encoder ./no-model", "no model folder"),
        ("add bm25 a.csv --system english", "dejacheck upgrade"),
        ("search new garlic", "dejacheck add"),
        ("search bm25", "blank"),
        ("search bm25 garlic --since yesterday", "2024-01-31"),
        ("search bm25 garlic --language 123", "language code"),
        ("match bm25 a.csv --out a.pdf", ".jsonl"),
        ("evaluate a.csv a.csv", "not a run"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(
    cli, bm25, write, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(write("a.csv", TABLE).parent)
    write("empty.csv", "")
    ran = cli(*arguments.split())
    (line,) = [line for line in ran.err.splitlines() if not line.startswith("skipped")]
    assert (ran.code, ran.out) == (1, "")
    assert cause in line
    assert not (tmp_path / "new").exists()
    assert len(bm25) == len(CLAIMS)


def test_a_dry_run_shows_the_mapping_and_stores_nothing(cli, write, tmp_path):
    ran = cli("add", tmp_path / "new", write("a.csv", "Alegação\nÁgua cura\n"), "--dry-run")
    assert "claim <- Alegação" in ran.out
    assert "claim: Água cura" in ran.out
    assert not (tmp_path / "new").exists()


def test_offline_with_cached_models_and_without_torch(archive, write, tmp_path):
    code = "import sys; sys.modules['torch'] = None; from dejacheck.cli.app import main; main()"

    def run(*arguments):
        environment = os.environ | {
            "HF_HUB_OFFLINE": "1",
            "DEJACHECK_CACHE": str(tmp_path / "cache"),
        }
        return subprocess.run(
            [sys.executable, "-c", code, *arguments],
            env=environment,
            capture_output=True,
            text=True,
        )

    assert "Checked before" in run("search", archive.path, CLAIMS["garlic"]).stdout
    source = write("a.csv", "claim\nOne\n")
    for options, remedy in (
        (["--encoder", "example/none"], "--system bm25"),
        (["--system", "simba-2a"], "[train]"),
    ):
        (line,) = run("add", tmp_path / "new", source, *options).stderr.splitlines()
        assert remedy in line


def test_a_nightly_download_costs_only_what_changed(cli, bm25, site):
    def nightly():
        return cli("add", bm25.path, f"{site.url}/feed", "--sync").out

    assert nightly().startswith("2 added")
    assert nightly().startswith("0 added, 0 updated, 2 unchanged")
    site.table = "claim\nOne thing\nAnother, reworded\n".replace(",", "")
    assert nightly() == "1 added, 0 updated, 1 unchanged, 1 withdrawn, 0 skipped.\n"
    assert site.codes == [200, 304, 200]


def test_downloads_that_fail(cli, bm25, site, monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr(files, "SIZE_LIMIT", 10_000)  # The archive's recipe must still fit.
    site.table += "One more\n" * 2_000
    for path, cause in (("/gone", "404"), ("/slow", "timed out"), ("/feed", "holds more than")):
        assert cause in cli("add", bm25.path, site.url + path).err


@pytest.mark.parametrize("own", [".git/config", ".env", ".lock"])
def test_a_failed_first_import_removes_only_what_it_made(cli, write, tmp_path, own):
    kept, source = write(f"desk/{own}", ""), write("a.csv", TABLE)
    for folder in ("desk", "desk/new/deep"):
        assert cli("add", tmp_path / folder, source, "--system", "bm25", "--strict").code == 1
    assert [path.name for path in (tmp_path / "desk").iterdir()] == [own.split("/")[0]]
    assert kept.exists()
